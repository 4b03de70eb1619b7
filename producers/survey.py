"""The first pass over a file of entries, which settles how it is read before anything is stored."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from producers.conventions import Rows, date_evidence, mark_evidence, settle_mark, settle_order
from producers.formats.grid import Unreadable
from producers.headers.binding import Binding
from producers.headers.columns import reader_of
from producers.headers.spellings import header_key
from producers.options import DateOrder, DecimalMark, DurationUnit, ReadOptions
from producers.values.dates import parse_moment
from producers.values.durations import UNITS, bare_number
from producers.values.text import BadValue, bare
from schemas.hours import SECOND

_DATED = ("date_worked", "recorded", "modified", "start", "end", "end_date", "transferred_on", "posted")
_CHUNK_ROWS = 200
_SAMPLE_ROWS = 2_000
_UNIT_WORDS: dict[DurationUnit, str] = {"seconds": r"sec|\(s\)", "minutes": "min", "hours": r"hour|\(h|decimal"}


@dataclass
class Survey:
    binding: Binding
    rows: int = 0
    date_order: DateOrder | None = None
    decimal_mark: DecimalMark | None = None
    units: dict[str, DurationUnit] = field(default_factory=dict)  # of bare numbers in `hours` and `duration`
    originals: dict[str, tuple[str, str]] = field(default_factory=dict)  # id: what it replaced, its `recorded`
    warnings: list[str] = field(default_factory=list)


def take_survey(binding: Binding, options: ReadOptions) -> Survey:
    survey, mapping = Survey(binding), binding.mapping
    dates, marks = date_evidence(), mark_evidence()
    sample: Rows = []
    body = binding.header.body()
    while lines := list(islice(body, _CHUNK_ROWS)):
        rows = [(number, cells) for number, cells in lines if isinstance(cells, list)]
        survey.rows += len(lines)
        if len(sample) < _SAMPLE_ROWS and not binding.missing(options.employee):
            sample += rows
        dates.take(rows, _places(binding, *_DATED))
        marks.take(rows, _places(binding, "hours", "duration"))
        survey.originals |= _originals(binding, rows)
    if binding.missing(options.employee):
        return survey  # it holds only records, whose other fields are ignored
    survey.date_order = settle_order(dates, options.date_order or mapping.date_order, survey.warnings)
    _require_dates(survey, sample)
    _settle_units(survey, sample, options.duration_unit)
    survey.decimal_mark = options.decimal_mark or mapping.decimal_mark
    # Nobody works 7,500 hours in a day, but 7,500 seconds is likely enough.
    if not survey.decimal_mark and (set(survey.units.values()) - {"hours"} or not mapping.daily):
        survey.decimal_mark = settle_mark(marks, binding.header.grid.usual_mark)
    _doubt_the_id(survey, sample)
    survey.warnings += _cautions(binding, options)
    return survey


def row_id(text: str) -> str:
    return bare(text).lstrip("0")


def _places(binding: Binding, *fields: str) -> list[int]:
    return [place for name in fields for column in binding.fields.get(name, ()) for place in column.places]


def _originals(binding: Binding, rows: Rows) -> dict[str, tuple[str, str]]:
    column = binding.header.column(binding.mapping.original or "")
    if not column or not {"entry_id", "recorded"} <= binding.fields.keys():
        return {}
    own_id, recorded = reader_of(binding.fields["entry_id"]), reader_of(binding.fields["recorded"])
    return {row_id(own_id(cells)): (row_id(column.read(cells)), recorded(cells)) for _, cells in rows}


def _require_dates(survey: Survey, sample: Rows) -> None:
    """With no column for the date, `start` must give it."""
    fields = survey.binding.fields
    if "date_worked" in fields or not sample:
        return
    for _, cells in sample:
        with suppress(BadValue):
            if parse_moment(reader_of(fields["start"])(cells), survey.date_order).day:
                return
    raise Unreadable(
        f"it has no column for date_worked, and {survey.binding.label('start')} holds no dates. "
        "Add the column, or name it with --mapping."
    )


def _settle_units(survey: Survey, sample: Rows, flag: DurationUnit | None) -> None:
    """The flag may be meant for another file of the folder, so it never overrides a header that names its unit."""
    fields, mapped = survey.binding.fields, survey.binding.mapping.duration_unit
    if "hours" in fields:
        survey.units["hours"] = "hours" if "duration" in fields else mapped or "hours"
    if "duration" in fields:
        label = survey.binding.label("duration").lower()
        named = next((unit for unit, words in _UNIT_WORDS.items() if re.search(words, label)), None)
        survey.units["duration"] = mapped or named or flag or _unit_shown(survey, sample)


def _unit_shown(survey: Survey, sample: Rows) -> DurationUnit:
    """The unit that fits the clock times, or hours where every number is small enough to be hours."""
    fields = survey.binding.fields
    duration = reader_of(fields["duration"])
    numbers = [(row, cells, float(size)) for row, cells in sample if (size := bare_number(duration(cells)))]
    votes = Counter(
        unit
        for _, cells, size in numbers[:200]
        if (seconds := _seconds_between(survey, cells))
        for unit, millis in UNITS.items()
        if abs(math.log(size * millis / SECOND / seconds)) < 1
    )
    if votes:
        return votes.most_common(1)[0][0]
    large = [row for row, _, size in numbers if size > 24]
    are_whole = all(size.is_integer() for _, _, size in numbers)
    if large and "hours" not in fields and (are_whole or 2 * len(large) > len(numbers)):
        raise Unreadable(
            f"{survey.binding.label('duration')} has large numbers and no unit. "
            "Say what they count with --duration-unit hours, minutes or seconds.",
            large[0],
        )
    return "hours"


def _seconds_between(survey: Survey, cells: list[str]) -> float | None:
    fields = survey.binding.fields
    with suppress(BadValue):
        start, end = (
            parse_moment(reader_of(fields.get(name, []))(cells), survey.date_order) for name in ("start", "end")
        )
        if start.clock is not None and end.clock is not None:
            day = date(2000, 1, 1)
            return (end.on(day).timestamp() - start.on(day).timestamp()) % 86_400
    return None


def _doubt_the_id(survey: Survey, sample: Rows) -> None:
    """A column named just `ID` may number people or timesheets. Its rows would then overwrite each other."""
    binding = survey.binding
    if header_key(binding.label("entry_id")) != "id" or "entry_id" in binding.mapping.columns:
        return
    own_id, day = (reader_of(binding.fields.get(name, [])) for name in ("entry_id", "date_worked"))
    days = {(own_id(cells), day(cells)) for _, cells in sample if own_id(cells).strip()}
    if len(days) >= 3 and len({each for each, _ in days}) * 3 <= len(days) * 2:
        fields = {name: columns for name, columns in binding.fields.items() if name != "entry_id"}
        survey.binding = replace(binding, fields=fields)
        survey.warnings.append("Its ID column repeats from day to day, so it was not taken as the entry id.")


def _cautions(binding: Binding, options: ReadOptions) -> list[str]:
    cautions = []
    if options.employee and "employee" in binding.fields:
        cautions.append("It has an employee column, so --employee was not used.")
    breaks = [name for name in binding.header.names if re.search("break|lunch|pause", name, re.I)]
    if breaks and not binding.fields.keys() & {"hours", "duration"}:
        cautions.append(f"Hours run from start to end, and {breaks[0]} is not taken off. Add an hours column.")
    return cautions
