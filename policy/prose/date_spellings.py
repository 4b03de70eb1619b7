"""The ways that people write a date, and the days that each may mean."""

import math
import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from policy.prose.vocabulary import CARDINALS, MONTHS, ORDINALS, RELATIVE_DAYS, SHIFTS, WEEKDAYS, any_of
from schemas.calendar import Calendar

_DAY_FIRST_ODDS = 0.15
_DOTTED_ODDS = 100  # 02.07. is seldom February


class Span(NamedTuple):
    """One meaning of a date. A month or a period has two ends, and a day is both."""

    first: date
    last: date
    weight: float = 1.0


class When(NamedTuple):
    """What a date is read against."""

    stamp: date
    worked: date | None
    calendar: Calendar
    day_first_odds: float = _DAY_FIRST_ODDS


_Parts = dict[str, str]


def _day(year: int, month: int, day: int, weight: float = 1.0) -> Iterator[Span]:
    if 1900 <= year <= 2200 and 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]:
        yield Span(date(year, month, day), date(year, month, day), weight)


def _in_year(year: str | None, month: int, day: int, when: When, weight: float = 1.0) -> Iterator[Span]:
    if year:
        yield from _day(int(year) + (2000 if len(year) == 2 else 0), month, day, weight)
        return
    yield from _day(when.stamp.year, month, day, weight)
    # Only near the turn of the year is "January 9" likely to be in another one.
    if when.stamp.month - month >= 9:
        yield from _day(when.stamp.year + 1, month, day, weight)
    elif month - when.stamp.month >= 10:
        yield from _day(when.stamp.year - 1, month, day, weight)


def _year_first(parts: _Parts, when: When) -> Iterator[Span]:
    return _day(int(parts["year"]), int(parts["month"]), int(parts["day"]))


def _either_order(parts: _Parts, when: When) -> Iterator[Span]:
    one, two, year = int(parts["one"]), int(parts["two"]), parts.get("year")
    yield from _in_year(year, one, two, when)
    if one != two:
        yield from _in_year(year, two, one, when, when.day_first_odds * (_DOTTED_ODDS if "." in parts.values() else 1))


def _day_number(text: str) -> int:
    return ORDINALS.get(text) or int(text.rstrip("stndrh"))


def _named_month(parts: _Parts, when: When) -> Iterator[Span]:
    return _in_year(parts.get("year"), MONTHS[parts["month"]], _day_number(parts["day"]), when)


def _day_alone(parts: _Parts, when: When) -> Iterator[Span]:
    for shift in (-1, 0, 1):
        year, month = divmod(when.stamp.year * 12 + when.stamp.month - 1 + shift, 12)
        for span in _day(year, month + 1, _day_number(parts["day"])):
            yield span._replace(weight=math.exp(-abs((span.first - when.stamp).days) / 8))


def _whole_month(parts: _Parts, when: When) -> Iterator[Span]:
    shifted = (when.stamp.month + SHIFTS.get(parts.get("which", ""), 0) - 1) % 12 + 1
    month = 12 if "year_end" in parts else MONTHS.get(parts.get("month", ""), shifted)
    for first, _, weight in _in_year(parts.get("year"), month, 1, when):
        last = first.replace(day=monthrange(first.year, month)[1])
        yield Span(
            last if "end" in parts or "year_end" in parts else first, first if "start" in parts else last, weight
        )


def _nth_weekday(parts: _Parts, when: When) -> Iterator[Span]:
    for first, last, weight in _whole_month({"month": parts["month"]}, when):
        days = [first + timedelta(days=offset) for offset in range(last.day)]
        named = [day for day in days if day.weekday() == WEEKDAYS[parts["name"]]]
        day = named[ORDINALS.get(parts["nth"], 0) - 1]
        yield Span(day, day, weight)


def _counted(parts: _Parts, when: When) -> Iterator[Span]:
    count = int(parts["count"]) if parts["count"].isdigit() else CARDINALS.get(parts["count"], 1)
    days = count * {"day": 1, "week": 7, "fortnight": 14}[parts["unit"]]
    day = when.stamp + timedelta(days=-days if parts["way"] == "ago" else days)
    yield Span(day, day)


def _relative(parts: _Parts, when: When) -> Iterator[Span]:
    day = when.stamp + timedelta(days=RELATIVE_DAYS[parts["name"]])
    yield Span(day, day)


def _weekday(parts: _Parts, when: When) -> Iterator[Span]:
    ahead = (WEEKDAYS[parts["name"]] - when.stamp.weekday()) % 7
    in_this_week = WEEKDAYS[parts["name"]] - when.stamp.weekday()
    if "week" in parts:
        day = when.stamp + timedelta(days=in_this_week + 7 * SHIFTS[parts["week"]])
        yield Span(day, day)
        return
    which = parts.get("which", "")
    offsets = {
        -1: {ahead - 7: 1.0, in_this_week - 7: 1.0},
        0: {ahead: 1.0},
        1: {ahead or 7: 1.0, in_this_week + 7: 1.0},
        "coming": {ahead or 7: 1.0},
        "": {ahead: 1.0, ahead - 7: 0.5},
    }[SHIFTS.get(which, which)]
    for offset, weight in offsets.items():
        day = when.stamp + timedelta(days=offset)
        yield Span(day, day, weight)


def _period(parts: _Parts, when: When) -> Iterator[Span]:
    number = ORDINALS.get(parts["number"]) or CARDINALS.get(parts["number"]) or int(parts["number"])
    periods = [period for period in when.calendar.periods if period.first.year == when.stamp.year]
    if 1 <= number <= len(periods):
        yield Span(periods[number - 1].first, periods[number - 1].last)


_MONTH = rf"(?P<month>{any_of(MONTHS)})"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|{any_of(ORDINALS)})"
_YEAR = r"(?:(?:,? |[-/]| of )?(?P<year>20[2-4]\d(?! ?h)|(?<![ ,])[2-4]\d))?"
_WEEKDAY = rf"(?P<name>{any_of(WEEKDAYS)})"
_SHIFT = any_of(SHIFTS)
WORD_END = r"(?![a-z\d]|[.,:]\d)"

# The first that fits is taken.
_SPELLINGS: list[tuple[str, Callable[[_Parts, When], Iterator[Span]]]] = [
    (r"(?P<year>20\d\d)[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:t[\d:]+z?)?", _year_first),
    (r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)", _year_first),
    (r"(?P<one>\d\d?)(?P<joint>[-/.])(?P<two>\d\d?)[-/.](?P<year>20\d\d|[2-4]\d)(?!/)", _either_order),
    (r"(?P<one>\d\d?)/(?P<two>\d\d?)", _either_order),
    (r"(?P<one>[0-3]\d)-(?P<two>[0-3]\d)(?! ?h)", _either_order),
    (r"(?P<one>[0-3]\d)(?P<joint>\.)(?P<two>0[1-9]|1[0-2])(?! ?h)\.?", _either_order),
    (rf"{_DAY}(?:\.? | day of | of |[-/])?{_MONTH}(?! \d\d?(?:st|nd|rd|th)){_YEAR}", _named_month),
    (rf"{_MONTH}(?:\.? the |\.? |[-/.])?{_DAY}{_YEAR}", _named_month),
    (rf"(?P<end>end(?: of |-| (?=may))|last day of ){_MONTH}{_YEAR}", _whole_month),
    (rf"(?P<start>start|beginning) of {_MONTH}(?!\.? \d\d?\b){_YEAR}", _whole_month),
    (rf"(?:(?P<end>end)|(?P<start>start|beginning|first|1st)) of (?:the |(?P<which>{_SHIFT}) )?month", _whole_month),
    (r"(?P<end>month[ -]end)", _whole_month),
    (rf"(?P<nth>first|second|third|last) {_WEEKDAY} (?:in|of) {_MONTH}", _nth_weekday),
    (r"(?P<year_end>end of (?:the |this )?year|year[ -]end)", _whole_month),
    (rf"(?!may|mar\b){_MONTH}{_YEAR}", _whole_month),
    (
        rf"(?:20\d\d-)?(?:p|period )(?P<number>\d\d?|(?<= )(?:one|two|three|four))(?![/-]\d| {any_of(MONTHS)}\b)",
        _period,
    ),
    (rf"(?P<number>{any_of(ORDINALS)})[ -]period", _period),
    (r"(?P<day>\d\d?(?:st|nd|rd|th))", _day_alone),
    (rf"(?<=the )(?P<day>{any_of(ORDINALS)})(?= ?[,.;]|$| and | to | so | but )", _day_alone),
    (
        rf"(?P<count>\d\d?|a|{any_of(CARDINALS)}) (?P<unit>day|week|fortnight)s? (?P<way>ago|from (?:today|now))",
        _counted,
    ),
    (rf"(?P<name>{any_of(RELATIVE_DAYS)})", _relative),
    (rf"{_WEEKDAY} (?:of )?(?P<week>{_SHIFT}) week", _weekday),
    (rf"(?P<week>{_SHIFT}) week,? (?:on )?{_WEEKDAY}", _weekday),
    (rf"{_WEEKDAY} (?P<which>last|next)(?= ?[,.;]|$)", _weekday),
    (rf"(?:(?P<which>{_SHIFT}|coming) )?{_WEEKDAY}", _weekday),
]
_READERS = [(re.compile(pattern + WORD_END), reader) for pattern, reader in _SPELLINGS]
ANY_DATE = re.compile(
    r"(?<![a-z\d])(?<!\d[.:,])(?:"
    + "|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern, _ in _SPELLINGS)
    + f"){WORD_END}"
)


def spelt_at(text: str, start: int, when: When) -> tuple[list[Span], int, bool]:
    """The meanings of the date that ANY_DATE found at `start`, where it ends, and whether it is only a weekday."""
    match, reader = next((match, reader) for pattern, reader in _READERS if (match := pattern.match(text, start)))
    parts = {name: part for name, part in match.groupdict().items() if part}
    return list(reader(parts, when)), match.end(), reader is _weekday
