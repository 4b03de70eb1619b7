"""How a file would be read. Nothing is stored."""

from collections import Counter
from datetime import date
from pathlib import Path

from policy.layout import parse_record
from producers.headers.columns import Column
from producers.matching import MatchReport, match_report, uncovered_dates_warning
from producers.options import DateOrder, DurationUnit, ReadOptions
from producers.pseudonyms import Pseudonyms
from producers.sources import Source, open_source
from schemas.base import Strict
from schemas.entries import Arrival, ReadOutcome, Record, Rejected, Row, Skipped
from schemas.hours import as_hours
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
    tally = _Tally(reference)
    for outcome in source:
        tally.add(outcome)
    match = match_report(tally.employees, tally.charge_numbers, reference)
    uncovered = uncovered_dates_warning(tally.days_without_period, policy)
    return Inspection.model_validate(
        {
            **_layout(source),
            "file": source.name,
            "sha256": source.sha256,
            "encoding": source.encoding,
            "rows": source.rows,
            "entries": tally.entries,
            "skipped": tally.skipped,
            "rejected": tally.rejected,
            "first_rejections": [Rejection(source=source.name, **each._asdict()) for each in tally.first_rejections],
            "hours": as_hours(tally.millis),
            "first_day": min(tally.days, default=None),
            "last_day": max(tally.days, default=None),
            "checks": {topic: tally.checks[topic] for topic in Topic},
            "match": match,
            "warnings": [*source.warnings, *match.warnings, *([uncovered] if uncovered else [])],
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


class _Tally:
    def __init__(self, reference: Reference) -> None:
        self.entries = self.rejected = self.millis = 0
        self.skipped: Counter[str] = Counter()
        self.checks: Counter[Topic] = Counter()
        self.first_rejections: list[Rejected] = []
        self.employees: set[str] = set()
        self.charge_numbers: set[str] = set()
        self.days: set[date] = set()
        self.days_without_period: set[date] = set()
        self._covered = _covered_by_tables(reference)

    def add(self, outcome: ReadOutcome) -> None:
        match outcome:
            case Arrival(Row() as row):
                self._add_row(row)
            case Arrival(Record() as record):
                self._add_record(record)
            case Skipped(reason=reason):
                self.skipped[reason] += 1
            case Rejected():
                self.rejected += 1
                if self.rejected <= _REJECTIONS_SHOWN:
                    self.first_rejections.append(outcome)

    def _add_row(self, row: Row) -> None:
        self.entries += 1
        self.millis += row.hours
        self.employees.add(row.employee)
        self.charge_numbers.add(row.charge_number)
        self.days.add(row.date_worked)
        if not row.period:
            self.days_without_period.add(row.date_worked)
        self.checks.update(topic for topic, numbers in self._covered.items() if row.charge_number in numbers)
        self.checks[Topic.HOURS] += row.daily
        self.checks[Topic.FLAT_LINE] += row.daily
        self.checks[Topic.LATENESS] += row.recorded is not None
        self.checks[Topic.TRANSFER] += row.transferred_on is not None

    def _add_record(self, record: Record) -> None:
        parsed = parse_record(record.text)
        self.entries += 1
        self.millis += parsed.hours or 0
        self.days.update([parsed.worked] if parsed.worked else [])
        self.checks.update(Topic)  # a record's notes may speak to any of them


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
