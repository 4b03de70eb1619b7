"""How a file would be read. Nothing is stored."""

from collections import Counter
from datetime import date
from pathlib import Path

from producers.headers.columns import Column
from producers.matching import MatchReport
from producers.options import DateOrder, DurationUnit, ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.sources import Source, open_source
from producers.tally import EntryTally
from schemas.base import Strict
from schemas.entries import Arrival, Entry, ReadOutcome, Record, Rejected, Skipped
from schemas.patterns import Topic
from schemas.policy import Policy
from schemas.receipts import Rejection
from schemas.tables import Reference

_REJECTIONS_SHOWN = 10


class Inspection(Strict):
    """Reconciles: rows = entries + the skipped + rejected."""

    file: str
    sha256: str
    format: str
    encoding: str | None
    sheet: str | None = None
    mapping: str | None = None
    header_row: int | None = None
    columns: dict[str, list[str]]  # for each field, the columns that are tried in turn
    unused_columns: list[str]
    date_order: DateOrder | None = None
    units: dict[str, DurationUnit]  # for each column of hours, what a bare number counts
    rows: int
    entries: int
    skipped: dict[str, int]  # by reason
    rejected: int
    first_rejections: list[Rejection]
    hours: float
    first_day: date | None
    last_day: date | None
    checks: dict[Topic, int]  # the entries that have data for each
    match: MatchReport
    warnings: list[str]


def inspect_source(
    path: Path,
    options: ReadOptions,
    pseudonyms: Pseudonyms,
    policy: Policy,
    reference: Reference | None = None,
    name: str | None = None,
) -> Inspection:
    """Raises `InputRefused` wherever submitting the file would."""
    source = open_source(path, options, pseudonyms, name)
    reference = reference or Reference()
    tally, counts = EntryTally(), _Counts(reference)
    for outcome in source:
        counts.add(outcome)
        if isinstance(outcome, Arrival):
            tally.add([outcome.entry])
    match, misfits = tally.fit(reference, policy)
    return Inspection.model_validate(
        {
            **_layout(source),
            **tally.totals(),
            "file": source.name,
            "sha256": source.sha256,
            "encoding": source.encoding,
            "rows": source.rows,
            "entries": counts.entries,
            "skipped": counts.skipped,
            "rejected": counts.rejected,
            "first_rejections": [Rejection(source=source.name, **each._asdict()) for each in counts.first_rejections],
            "checks": {topic: counts.checks[topic] for topic in Topic},
            "match": match,
            "warnings": [*source.warnings, *misfits],
        }
    )


def _layout(source: Source) -> dict[str, object]:
    if not (survey := source.survey):
        return {"format": "records", "columns": {}, "unused_columns": [], "units": {}}
    binding, header = survey.binding, survey.binding.header
    fields = binding.fields if not binding.missing("anyone") else _only_records(binding.fields)
    return {
        "format": header.grid.format,
        "sheet": header.grid.sheet,
        "mapping": binding.mapping.name,
        "header_row": header.row or None,
        "columns": {field: [each.label for each in columns] for field, columns in fields.items() if field != "names"},
        "unused_columns": header.unused(column for columns in fields.values() for column in columns),
        "date_order": survey.date_order,
        "units": {binding.label(field): unit for field, unit in survey.units.items()},
    }


def _only_records(fields: dict[str, list[Column]]) -> dict[str, list[Column]]:
    return {field: columns for field, columns in fields.items() if field == "record"}


class _Counts:
    def __init__(self, reference: Reference) -> None:
        self.entries = self.rejected = 0
        self.skipped: Counter[str] = Counter()
        self.checks: Counter[Topic] = Counter()
        self.first_rejections: list[Rejected] = []
        self._covered = _covered_by_tables(reference)

    def add(self, outcome: ReadOutcome) -> None:
        match outcome:
            case Arrival(entry):
                self.entries += 1
                self.checks.update(self._topics_with_data(entry))
            case Skipped(reason=reason):
                self.skipped[reason] += 1
            case Rejected():
                self.rejected += 1
                if self.rejected <= _REJECTIONS_SHOWN:
                    self.first_rejections.append(outcome)

    def _topics_with_data(self, entry: Entry) -> list[Topic]:
        if isinstance(entry, Record):
            return list(Topic)  # its notes may speak to any of them
        has_data = {topic: entry.charge_number in numbers for topic, numbers in self._covered.items()} | {
            Topic.HOURS: entry.daily,
            Topic.FLAT_LINE: entry.daily,
            Topic.LATENESS: entry.recorded is not None,
            Topic.TRANSFER: entry.transferred_on is not None,
        }
        return [topic for topic, has in has_data.items() if has]


def _covered_by_tables(reference: Reference) -> dict[Topic, set[str]]:
    master = reference.charge_numbers or ()
    covered = {
        Topic.CLOSURE: {row.charge_number for row in master if row.start or row.end},
        Topic.ROSTER: {seat.charge_number for seat in reference.roster or ()},
        Topic.CEILING: {row.charge_number for row in master if row.ceiling_hours is not None},
    }
    for numbers in covered.values():
        while children := {row.charge_number for row in master if row.parent in numbers} - numbers:
            numbers |= children
    return covered
