"""Where a ceiling is crossed, worked out from totals by day so that few entries need be read."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from typing import NamedTuple

from policy.rows.books import Ceiling
from schemas.entries import Row
from schemas.hours import Millis

# For each day that goes over, the first entry id that is above the ceiling; "" is the whole day.
Crossings = dict[date, str]


class DayTotal(NamedTuple):
    charged: Millis
    reversed: Millis  # zero or less


Totals = Mapping[str, Mapping[date, DayTotal]]  # by charge number
EntriesOn = Callable[[list[str], date], Iterable[tuple[str, Millis]]]  # ids and hours on some numbers, one day


def find_crossings(ceiling: Ceiling, totals: Totals, entries_on: EntriesOn) -> Crossings:
    """The total runs in order of date and then entry id, with a day's negative hours netted first."""
    crossings: Crossings = {}
    running = ceiling.opening
    for day, numbers in sorted(_counted_days(ceiling, totals).items()):
        before = running + sum(totals[number][day].reversed for number in numbers)
        running = before + sum(totals[number][day].charged for number in numbers)
        limit = ceiling.limit_on(day)
        if limit is None or running <= limit:
            continue
        crossings[day] = "" if before > limit else _first_over(entries_on(numbers, day), limit - before)
    return crossings


def is_over(row: Row, ceiling: Ceiling, limit: Millis, crossings: Crossings) -> bool | None:
    """`None` for work inside opening hours that are already above the ceiling: its place in them is unknown."""
    as_of = ceiling.members.get(row.charge_number)
    if as_of and row.date_worked <= as_of:
        return None if ceiling.opening > limit else False
    first = crossings.get(row.date_worked)
    return first is not None and row.entry_id >= first


def total_with(row: Row, ceiling: Ceiling, totals: Totals, entries_on: EntriesOn) -> Millis:
    """The hours to date, this entry included."""
    days = _counted_days(ceiling, totals)
    earlier = sum(sum(totals[number][day]) for day in days if day < row.date_worked for number in days[day])
    today = entries_on(days.get(row.date_worked, []), row.date_worked)
    return ceiling.opening + earlier + sum(hours for each, hours in today if hours < 0 or each <= row.entry_id)


def _counted_days(ceiling: Ceiling, totals: Totals) -> dict[date, list[str]]:
    days: dict[date, list[str]] = {}
    for number, as_of in ceiling.members.items():
        for day in totals.get(number, ()):
            if as_of is None or day > as_of:
                days.setdefault(day, []).append(number)
    return days


def _first_over(entries: Iterable[tuple[str, Millis]], room: Millis) -> str:
    for entry_id, hours in sorted(entries):
        room -= max(hours, 0)
        if room < 0:
            return entry_id
    return "\U0010ffff"  # the day changed while it was read, so it will be worked out again
