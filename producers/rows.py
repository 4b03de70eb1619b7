"""The rows of an export into entries."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import NoReturn, TypeVar

from producers.filler import BARE_TOTAL, filler_reason, is_total
from producers.identity import RowIds
from producers.limits import MAX_ENTRY_HOURS
from producers.names import name_key
from producers.picking import Picker, Texts
from producers.pseudonyms import Pseudonyms
from producers.records import read_record
from producers.survey import Survey, row_id
from producers.values.dates import parse_moment, parse_stamp, parse_zone
from producers.values.durations import MINUTE, bare_number, parse_duration
from producers.values.text import BadRow, BadValue, Memo, parse_approval, parse_code, parse_name, parse_prose, quoted
from producers.windows import clock_window
from schemas.calendar import PERIOD_NAME
from schemas.entries import Arrival, ReadOutcome, Rejected, Row, Skipped
from schemas.hours import HOUR, Millis

_Value = TypeVar("_Value")

_MOST_ROUNDING: Millis = 15 * MINUTE
_MILLISECOND = timedelta(milliseconds=1)


class RowReader:
    """One reading of one file, from top to bottom."""

    def __init__(self, survey: Survey, pseudonyms: Pseudonyms, employee: str | None) -> None:
        self._survey, self._binding, self._pseudonyms = survey, survey.binding, pseudonyms
        self._header, self._mapping = self._binding.header, self._binding.mapping
        self._holds_rows = not self._binding.missing(employee)
        self._only_employee = "" if "employee" in self._binding.fields else employee or ""
        self._ids = RowIds(self._binding, pseudonyms)
        self._picker = Picker(self._binding)
        self._prepare_values()

    def _prepare_values(self) -> None:
        order, mark = self._survey.date_order, self._survey.decimal_mark
        self._entry_id = self._named("entry_id", parse_name)
        self._prose = self._named("remarks", parse_prose)
        self._employees = self._memo("employee", self._reference)
        self._charge_numbers = self._memo("charge_number", _charge_number)
        self._periods = self._memo("period", _period)
        self._exception_codes = self._memo("exception_code", parse_code)
        self._origins = self._memo("transferred_from", parse_code)
        self._approvals = self._memo("transfer_approval", parse_approval)
        self._zones = self._memo("zone", parse_zone)
        self._modified = self._memo("modified", self._instant)
        self._starts, self._ends = (self._memo(end, partial(parse_moment, order=order)) for end in ("start", "end"))
        self._worked, self._recorded, self._end_days, self._transferred, self._posted = (
            self._memo(field, lambda text: parse_stamp(text, order).day)
            for field in ("date_worked", "recorded", "end_date", "transferred_on", "posted")
        )
        self._hours, self._durations = (
            self._memo(field, partial(parse_duration, unit=unit, mark=mark, most_hours=MAX_ENTRY_HOURS))
            for field in ("hours", "duration")
            for unit in [self._survey.units.get(field, "hours")]
        )

    def __iter__(self) -> Iterator[ReadOutcome]:
        for number, cells in self._header.body():
            yield Rejected(number, cells) if isinstance(cells, str) else self._outcome(number, cells)

    def _outcome(self, number: int, cells: list[str]) -> ReadOutcome:
        if self._mapping.skip and (reason := self._picker.reason_to_skip(cells)):
            return Skipped(number, reason)
        texts = self._picker.texts(cells)
        if texts.record and (not self._holds_rows or "\n" in texts.record):
            return read_record(texts.record, number, self._pseudonyms)
        try:
            return Arrival(self._row(texts, cells), number)
        except BadRow as fault:
            filler = filler_reason(self._header, number, cells) or self._total(texts, cells)
            return Skipped(number, filler) if filler else Rejected(number, str(fault))

    def _row(self, texts: Texts, cells: list[str]) -> Row:
        if not self._holds_rows:
            raise BadRow("it has no record. Put the record's text in a field named record.")
        employee = self._employees[texts.employee or self._only_employee] or self._empty("employee")
        opening, closing = self._starts[texts.start], self._ends[texts.end]
        day = self._worked[texts.date_worked] or opening.day or self._empty("date_worked")
        last_day = closing.day or self._end_days[texts.end_date]
        try:
            start, end = clock_window(day, opening, closing, last_day, self._zones[texts.zone])
        except BadValue as fault:
            raise BadRow.at(self._binding.label("end"), fault) from None
        hours = self._stated_hours(texts)
        if hours is None:
            hours = self._hours_between(start, end, are_timestamps=opening.day is not None)
        if self._mapping.reversal and self._picker.is_reversal(cells):
            hours = -abs(hours)
        row = Row(
            self._entry_id(texts.entry_id) or "",
            employee,
            self._charge_numbers[texts.charge_number] or self._empty("charge_number"),
            day,
            hours,
            self._periods[texts.period],
            self._first_recorded(texts) if self._survey.originals else self._recorded[texts.recorded],
            self._modified[texts.modified],
            start,
            end,
            self._exception_codes[texts.exception_code],
            self._origins[texts.transferred_from],
            self._transferred[texts.transferred_on],
            self._approvals[texts.transfer_approval],
            self._posted[texts.posted],
            self._prose(texts.remarks) if texts.remarks else None,
            self._mapping.daily and not (start is None and last_day and (last_day - day).days > 1),
        )
        if not row.entry_id:
            row = Row(self._ids.next_for(row, cells), *row[1:])
        return self._without_names(row, texts, cells) if row.remarks or row.transfer_approval else row

    def _stated_hours(self, texts: Texts) -> Millis | None:
        """An exact duration beats a rounded decimal. One that is far from it measures something else."""
        hours, duration = self._hours[texts.hours], self._durations[texts.duration]
        if hours is None or duration is None:
            return duration if hours is None else hours
        is_exact = self._survey.units["duration"] != "hours" or bare_number(texts.duration) is None
        return duration if is_exact and (not hours or abs(hours - duration) <= _MOST_ROUNDING) else hours

    def _hours_between(self, start: datetime | None, end: datetime | None, *, are_timestamps: bool) -> Millis:
        stated_in = next(iter(self._survey.units), None)
        if not (start and end) or (stated_in and not are_timestamps):
            if stated_in:
                self._empty(stated_in)
            raise BadRow("it has no hours, and no times of start and end to give them. Fill them in.")
        if (hours := (end - start) // _MILLISECOND) > MAX_ENTRY_HOURS * HOUR:
            raise BadRow(f"its start and end are more than {MAX_ENTRY_HOURS:,} hours apart. Correct them.")
        return hours

    def _first_recorded(self, texts: Texts) -> date | None:
        """A replacement was recorded when its original was. If that row is not here, we cannot tell."""
        current, passed = row_id(texts.entry_id), set()
        while current in self._survey.originals and current not in passed:
            passed.add(current)
            current, recorded = self._survey.originals[current]
            if not current:
                return self._recorded[recorded]
        return None

    def _without_names(self, row: Row, texts: Texts, cells: list[str]) -> Row:
        names = [texts.employee or self._only_employee, *self._picker.names(cells)]
        remarks, approval = (
            text and self._pseudonyms.scrub(text, row.employee, names) for text in (row.remarks, row.transfer_approval)
        )
        if remarks is row.remarks and approval is row.transfer_approval:
            return row
        return row._replace(remarks=remarks, transfer_approval=approval)

    def _total(self, texts: Texts, cells: list[str]) -> str | None:
        identifying = [texts.charge_number, texts.date_worked or texts.start]
        identifying += [] if self._only_employee else [texts.employee]
        is_unlabelled = self._header.row and not "".join([*identifying, texts.entry_id, texts.remarks]).strip()
        has_hours = bool((texts.hours + texts.duration).strip())
        return "subtotal" if (is_unlabelled and has_hours) or is_total(cells, identifying) else None

    def _reference(self, text: str) -> str | None:
        name = parse_name(text)
        if not name or not name_key(name) or BARE_TOTAL.fullmatch(name):
            return None
        return self._pseudonyms.reference(name)

    def _instant(self, text: str) -> datetime | None:
        moment = parse_stamp(text, self._survey.date_order)
        if moment.day is None:
            return None
        instant = moment.on(moment.day)
        return instant.astimezone(UTC).replace(tzinfo=None) if moment.zone else instant

    def _empty(self, field: str) -> NoReturn:
        raise BadRow.at(self._binding.label(field), "is empty. Fill it in")

    def _named(self, field: str, parse: Callable[[str], _Value]) -> Callable[[str], _Value]:
        def parse_or_blame(text: str) -> _Value:
            try:
                return parse(text)
            except BadValue as fault:
                raise BadRow.at(self._binding.label(field), fault) from None

        return parse_or_blame

    def _memo(self, field: str, parse: Callable[[str], _Value]) -> Memo[_Value]:
        return Memo(self._named(field, parse))


def _charge_number(text: str) -> str | None:
    code = parse_code(text)
    return None if code and BARE_TOTAL.fullmatch(code) else code


def _period(text: str) -> str | None:
    period = parse_name(text)
    if period and not PERIOD_NAME.fullmatch(period):
        raise BadValue(f"is {quoted(text)}, which cannot name a period. Write it like 2026-P01")
    return period.upper() if period and re.fullmatch(r"\d{4}-[pq]\d+", period) else period
