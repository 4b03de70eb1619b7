"""What must be settled once for a whole file: the order of day and month, and the decimal mark."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, TypeVar

from producers.formats.grid import Unreadable
from producers.options import DateOrder, DecimalMark, ReadOptions
from producers.values.dates import possible_orders
from producers.values.durations import possible_marks
from producers.values.text import Memo, quoted

_Choice = TypeVar("_Choice", DateOrder, DecimalMark)

Rows = list[tuple[int, list[str]]]


class Example(NamedTuple):
    row: int
    text: str

    def __str__(self) -> str:
        return f"{quoted(self.text)} in row {self.row}"


class Evidence(Generic[_Choice]):
    """The first value that shows each choice, and the first that could be read either way."""

    def __init__(self, possible: Callable[[str], tuple[_Choice, ...]]) -> None:
        self._possible: Memo[tuple[_Choice, ...]] = Memo(possible)
        self.shown: dict[_Choice, Example] = {}
        self.unclear: Example | None = None

    def take(self, rows: Rows, places: Iterable[int]) -> None:
        for place in places:
            if not any(map(self._adds_something, {cells[place] for _, cells in rows})):
                continue
            for number, cells in rows:
                choices = self._possible[cells[place]]
                if len(choices) == 1:
                    self.shown.setdefault(choices[0], Example(number, cells[place]))
                elif choices and not self.unclear:
                    self.unclear = Example(number, cells[place])

    def _adds_something(self, text: str) -> bool:
        choices = self._possible[text]
        return choices[0] not in self.shown if len(choices) == 1 else bool(choices and not self.unclear)


def date_evidence() -> Evidence[DateOrder]:
    return Evidence(possible_orders)


def mark_evidence() -> Evidence[DecimalMark]:
    return Evidence(possible_marks)


def settle_order(dates: Evidence[DateOrder], stated: DateOrder | None, warnings: list[str]) -> DateOrder | None:
    if stated:
        if against := next((example for order, example in dates.shown.items() if order != stated), None):
            warnings.append(f"Dates were read as {stated}, but {against} is not in that order.")
        return stated
    remedy = "Say which is right with --date-order dmy or --date-order mdy."
    if len(dates.shown) > 1:
        day_first, month_first = dates.shown["dmy"], dates.shown["mdy"]
        raise Unreadable(f"{day_first} has the day first, but {month_first} has the month first. {remedy}")
    if dates.unclear and not dates.shown:
        raise Unreadable(
            f"{quoted(dates.unclear.text)} may have the day or the month first, and no other date shows it. " + remedy,
            dates.unclear.row,
        )
    return next(iter(dates.shown), None)


def settle_mark(numbers: Evidence[DecimalMark], usual: DecimalMark | None) -> DecimalMark | None:
    """For numbers that may well run to thousands."""
    if len(numbers.shown) == 1:
        return next(iter(numbers.shown))
    if numbers.unclear and (numbers.shown or not usual):
        raise Unreadable(
            f"{quoted(numbers.unclear.text)} may have thousands or decimals. "
            "Say which mark starts the decimals with --decimal-mark point or --decimal-mark comma.",
            numbers.unclear.row,
        )
    return usual


def settle_table(
    rows: Rows, dated: list[int], numbered: list[int], options: ReadOptions, usual: DecimalMark | None
) -> tuple[DateOrder | None, DecimalMark | None]:
    """`dated` and `numbered` are the places of its dates and of its hours."""
    dates, marks = date_evidence(), mark_evidence()
    dates.take(rows, dated)
    marks.take(rows, numbered)
    # The flag may be meant for the entries beside this table, so what the table itself shows comes first.
    order = settle_order(dates, None if len(dates.shown) == 1 else options.date_order, warnings=[])
    return order, options.decimal_mark or settle_mark(marks, usual)
