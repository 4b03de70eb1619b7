"""The rows of one reference table into values."""

from collections.abc import Callable
from datetime import date
from typing import NoReturn, TypeVar

from producers.headers.columns import Column
from producers.limits import MAX_TABLE_HOURS
from producers.names import SOMEBODY, name_key
from producers.options import DateOrder, DecimalMark
from producers.pseudonyms import Pseudonyms
from producers.values.dates import parse_stamp
from producers.values.durations import parse_duration
from producers.values.text import BadRow, BadValue, folded, parse_code, parse_name, parse_prose, parse_yes_no
from schemas.hours import Millis
from schemas.tables import Amendment, ChargeNumber, Note, Person, Seat, Table, TableRow

_Value = TypeVar("_Value")

DATE_FIELDS = ("start", "end", "opening_as_of", "effective_from", "effective_to", "effective", "new_end", "date")
HOURS_FIELDS = ("ceiling_hours", "opening_hours", "new_ceiling")

_NO_END = ("open", "open ended", "open-ended", "ongoing", "present", "current", "indefinite")


class TableRowReader:
    def __init__(
        self,
        columns: dict[str, Column],
        order: DateOrder | None,
        mark: DecimalMark | None,
        pseudonyms: Pseudonyms,
    ) -> None:
        self._columns, self._pseudonyms = columns, pseudonyms
        self._order, self._mark = order, mark
        self._cells: list[str] = []

    def read(self, table: Table, cells: list[str]) -> list[TableRow]:
        self._cells = cells
        match table:
            case Table.CHARGE_NUMBERS:
                return [self._charge_number()]
            case Table.ROSTER:
                return [self._seat()]
            case Table.AMENDMENTS:
                return [self._amendment()]
            case Table.NOTES:
                return [self._note()]
            case Table.PEOPLE:
                return [*self._aliases()]

    def _charge_number(self) -> ChargeNumber:
        return ChargeNumber(
            self._required("charge_number", parse_code),
            self._value("work_authorisation", parse_code),
            *self._span("start", "end"),
            ceiling_hours=self._value("ceiling_hours", self._hours),
            opening_hours=self._value("opening_hours", self._hours) or 0,
            parent=self._value("parent", parse_code),
            opening_as_of=self._value("opening_as_of", self._day),
        )

    def _seat(self) -> Seat:
        return Seat(
            self._pseudonyms.reference(self._required("employee", _person)),
            self._required("charge_number", parse_code),
            *self._span("effective_from", "effective_to"),
            full_time=self._value("full_time", parse_yes_no),
        )

    def _amendment(self) -> Amendment:
        return Amendment(
            self._value("amendment", parse_name) or "(unnumbered)",
            self._required("charge_number", parse_code),
            self._value("effective", self._day),
            self._value("new_end", self._extended_to),
            self._value("new_ceiling", self._hours),
        )

    def _note(self) -> Note:
        name = self._value("employee", _person)
        employee = self._pseudonyms.reference(name) if name else None
        text = self._pseudonyms.scrub(self._required("text", parse_prose), employee or SOMEBODY, [name or ""])
        return Note(self._required("date", self._day), text, self._value("charge_number", parse_code), employee)

    def _aliases(self) -> list[Person]:
        """The employee's own name or number is an alias too, so that notes give up neither."""
        name, alias = self._required("employee", _person), self._value("alias", _person)
        employee = self._pseudonyms.reference(name)
        names = [*([] if self._pseudonyms.is_reference(name) else [name]), *([alias] if alias else [])]
        return [Person(employee, self._pseudonyms.alias(each)) for each in names]

    def _span(self, opening: str, closing: str) -> tuple[date | None, date | None]:
        first, last = self._value(opening, self._day), self._value(closing, self._last_day)
        if first and last and last < first:
            self._fail(closing, f"is {last}, before the start on {first}. Correct one of them")
        return first, last

    def _day(self, text: str) -> date | None:
        return parse_stamp(text, self._order).day

    def _last_day(self, text: str) -> date | None:
        return None if folded(text) in _NO_END else parse_stamp(text, self._order, open_ended=True).day

    def _extended_to(self, text: str) -> date | None:
        """In an amendment, no date means no change, so an extension without end needs a date."""
        return self._last_day(text) or (date(2200, 12, 31) if folded(text).strip("0-./: ") else None)

    def _hours(self, text: str) -> Millis | None:
        hours = parse_duration(text, "hours", self._mark, MAX_TABLE_HOURS)
        if hours and hours < 0:
            raise BadValue("is negative. Give the whole figure, not a change to it")
        return hours

    def _value(self, field: str, parse: Callable[[str], _Value]) -> _Value:
        try:
            return parse(self._columns[field].read(self._cells) if field in self._columns else "")
        except BadValue as fault:
            self._fail(field, str(fault))

    def _required(self, field: str, parse: Callable[[str], _Value | None]) -> _Value:
        return self._value(field, parse) or self._fail(field, "is empty. Fill it in")

    def _fail(self, field: str, fault: str) -> NoReturn:
        raise BadRow.at(self._columns[field].label, fault)


def _person(text: str) -> str | None:
    name = parse_name(text)
    return name if name and name_key(name) else None
