"""Finds the dates in a line. One spelling may mean several days, each with its likelihood."""

import math
import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from policy.prose.date_spellings import ANY_DATE, WORD_END, Span, When, spelt_at
from policy.prose.vocabulary import MONTHS, any_of

# Notes speak of days near their own: a meaning this much further off is e times less likely.
_DAYS_OF_DOUBT = 20
_SHOWN_ODDS = 50  # a writer keeps to one order within a line
_NEARBY_DAYS = 100

_DOTTED = re.compile(r"(\d\d?)\.(?:(\d\d)|(\d)\.)(?!\d)")
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)(?!\d)")
_BETWEEN_WEEKDAY_AND_DATE = re.compile(r"[ ,.(]*(?:the )?")

_TO = r"(?: ?- ?| (?:to|and|through|thru|till|until) )"
_NTH = r"(\d\d?)(?:st|nd|rd|th)?"
_SHORT_RANGE = re.compile(rf"\d(?:st|nd|rd|th)?{_TO}\d")
_MONTH_FIRST_RANGE = re.compile(
    rf"\b({any_of(MONTHS)})\.? {_NTH}{_TO}{_NTH}{WORD_END}(?!/| ?(?:h|[ap]m\b|{any_of(MONTHS)}\b))"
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
    for found in ANY_DATE.finditer(text):
        spans, end, by_weekday = spelt_at(text, found.start(), when)
        if spans:
            mention = Mention(found.start(), end, _by_likelihood(spans, when), by_weekday)
            before = mentions[-1] if mentions else None
            if before and before.by_weekday and _names_the_day(before, mention, text):
                mention = mention._replace(start=mentions.pop().start)
            mentions.append(mention)
    return mentions


def _names_the_day(weekday: Mention, mention: Mention, text: str) -> bool:
    return bool(_BETWEEN_WEEKDAY_AND_DATE.fullmatch(text, weekday.end, mention.start))


def dotted_date(text: str, start: int, stamp: date) -> Span | None:
    """The day that a figure may also be: "16.5." ends a sentence about hours, or is a day in May."""
    if match := _DOTTED.match(text, start):
        one, two = int(match[1]), int(match[2] or match[3])
        for month, day in ((two, one), (one, two)) if match[2] else ((two, one),):
            with suppress(ValueError):
                if abs(((meant := date(stamp.year, month, day)) - stamp).days) < _NEARBY_DAYS:
                    return Span(meant, meant)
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
