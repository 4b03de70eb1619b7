"""Dates as people write them. One spelling may mean several days, each with its likelihood."""

import math
import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from policy.prose.vocabulary import MONTHS, ORDINALS, RELATIVE_DAYS, WEEKDAYS, any_of
from schemas.calendar import Calendar

# Notes speak of days near their own: a meaning this much further off is e times less likely.
_DAYS_OF_DOUBT = 20
_DAY_FIRST_ODDS = 0.15
_DOTTED_ODDS = 100  # 02.07. is seldom February
_SHOWN_ODDS = 50  # a writer keeps to one order within a line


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
    month = 12 if "year_end" in parts else MONTHS.get(parts.get("month", ""), when.stamp.month)
    for first, _, weight in _in_year(parts.get("year"), month, 1, when):
        last = first.replace(day=monthrange(first.year, month)[1])
        yield Span(last if "end" in parts or "year_end" in parts else first, last, weight)


def _relative(parts: _Parts, when: When) -> Iterator[Span]:
    day = when.stamp + timedelta(days=RELATIVE_DAYS[parts["name"]])
    yield Span(day, day)


def _weekday(parts: _Parts, when: When) -> Iterator[Span]:
    ahead = (WEEKDAYS[parts["name"]] - when.stamp.weekday()) % 7
    in_this_week = WEEKDAYS[parts["name"]] - when.stamp.weekday()
    offsets = {
        "last": {ahead - 7: 1.0, in_this_week - 7: 1.0},
        "next": {ahead or 7: 1.0, in_this_week + 7: 1.0},
        "coming": {ahead or 7: 1.0},
        "this": {ahead: 1.0},
    }.get(parts.get("which", ""), {ahead: 1.0, ahead - 7: 0.5})
    for offset, weight in offsets.items():
        day = when.stamp + timedelta(days=offset)
        yield Span(day, day, weight)


def _period(parts: _Parts, when: When) -> Iterator[Span]:
    number = ORDINALS.get(parts["number"]) or int(parts["number"])
    periods = [period for period in when.calendar.periods if period.first.year == when.stamp.year]
    if 1 <= number <= len(periods):
        yield Span(periods[number - 1].first, periods[number - 1].last)


_MONTH = rf"(?P<month>{any_of(MONTHS)})"
_DAY = rf"(?P<day>\d\d?(?:st|nd|rd|th)?|{any_of(ORDINALS)})"
_YEAR = r"(?:(?:,? |[-/]| of )?(?P<year>20[2-4]\d(?! ?h)|(?<![ ,])[2-4]\d))?"
_END = r"(?![a-z\d]|[.,:]\d)"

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
    (rf"(?P<end>end|last day) of {_MONTH}{_YEAR}", _whole_month),
    (r"(?P<end>end of (?:the |this )?month|month[ -]end)", _whole_month),
    (r"(?P<year_end>end of (?:the |this )?year|year[ -]end)", _whole_month),
    (rf"(?!may|mar\b){_MONTH}{_YEAR}", _whole_month),
    (r"(?:20\d\d-)?(?:p|period )(?P<number>\d\d?)", _period),
    (rf"(?P<number>{any_of(ORDINALS)})[ -]period", _period),
    (r"(?P<day>\d\d?(?:st|nd|rd|th))", _day_alone),
    (rf"(?<=the )(?P<day>{any_of(ORDINALS)})(?= ?[,.;]|$| and | to | so | but )", _day_alone),
    (rf"(?P<name>{any_of(RELATIVE_DAYS)})", _relative),
    (rf"(?:(?P<which>last|next|this|coming) )?(?P<name>{any_of(WEEKDAYS)})", _weekday),
]
_READERS = [(re.compile(pattern + _END), reader) for pattern, reader in _SPELLINGS]
_ANY_DATE = re.compile(
    r"(?<![a-z\d])(?<!\d[.:,])(?:"
    + "|".join(re.sub(r"\?P<\w+>", "?:", pattern) for pattern, _ in _SPELLINGS)
    + f"){_END}"
)
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?!\d)")
_BETWEEN_WEEKDAY_AND_DATE = re.compile(r"[ ,.(]*(?:the )?")

_TO = r"(?: ?- ?| (?:to|and|through|thru|till|until) )"
_NTH = r"(\d\d?)(?:st|nd|rd|th)?"
_SHORT_RANGE = re.compile(rf"\d(?:st|nd|rd|th)?{_TO}\d")
_MONTH_FIRST_RANGE = re.compile(
    rf"\b({any_of(MONTHS)})\.? {_NTH}{_TO}{_NTH}{_END}(?!/| ?(?:h|[ap]m\b|{any_of(MONTHS)}\b))"
)
_MONTH_LAST_RANGE = re.compile(rf"(?<![\w/.:-]){_NTH}{_TO}{_NTH} ({any_of(MONTHS)})\b")


class Mention(NamedTuple):
    start: int
    end: int
    meanings: tuple[Span, ...]  # likeliest first; the weights add up to one
    by_weekday: bool


def spell_out_ranges(text: str) -> str:
    """ "Oct 5 to 6" and "3 to 10 Feb", with the month at both ends."""
    if not _SHORT_RANGE.search(text):
        return text
    text = _MONTH_FIRST_RANGE.sub(r"\1 \2 to \1 \3", text)
    return _MONTH_LAST_RANGE.sub(r"\1 \3 to \2 \3", text)


def find_dates(text: str, when: When) -> list[Mention]:
    """The dates in lower-case text. "Friday, July 3" is one."""
    for one, two in _SLASHED.findall(text):
        if max(int(one), int(two)) > 12:
            when = when._replace(day_first_odds=_SHOWN_ODDS if int(one) > 12 else 1 / _SHOWN_ODDS)
    mentions: list[Mention] = []
    for found in _ANY_DATE.finditer(text):
        if mention := _read(text, found.start(), when):
            before = mentions[-1] if mentions else None
            if before and before.by_weekday and _names_the_day(before, mention, text):
                mention = mention._replace(start=mentions.pop().start)
            mentions.append(mention)
    return mentions


def _names_the_day(weekday: Mention, mention: Mention, text: str) -> bool:
    return bool(_BETWEEN_WEEKDAY_AND_DATE.fullmatch(text, weekday.end, mention.start))


def _read(text: str, start: int, when: When) -> Mention | None:
    for pattern, reader in _READERS:
        if match := pattern.match(text, start):
            parts = {name: part for name, part in match.groupdict().items() if part}
            meanings = _by_likelihood(list(reader(parts, when)), when)
            return Mention(start, match.end(), meanings, reader is _weekday) if meanings else None
    return None


def _by_likelihood(spans: list[Span], when: When) -> tuple[Span, ...]:
    if len(spans) == 1:
        return (Span(spans[0].first, spans[0].last),)
    weights = [span.weight * math.exp(-_distance(span.first, when) / _DAYS_OF_DOUBT) + 1e-12 for span in spans]
    total = sum(weights)
    weighed = [span._replace(weight=weight / total) for span, weight in zip(spans, weights, strict=True)]
    return tuple(sorted(weighed, key=lambda span: -span.weight))


def _distance(day: date, when: When) -> int:
    return 0 if day == when.worked else abs((day - when.stamp).days)
