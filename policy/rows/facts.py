"""A row, its day and the tables into facts, one topic at a time.

A fact that many rows share is made once, so no list that is returned here may be changed.
"""

import re
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from policy.rows import lines
from policy.rows.books import Books, Term
from policy.rows.day import Day, is_time
from policy.rows.flat_lines import FlatLine
from policy.rows.running_totals import Crossings, is_over
from schemas.entries import Row
from schemas.facts import Fact, Kind
from schemas.hours import Millis
from schemas.policy import Policy

# "Form no. A-12" and the initial in "N. Patel" are no refusals.
_ONLY_LOOKS_LIKE_NO = re.compile(r"\bno?\b[.:\s#-]*(?=\d)|\bno[.:#]\s*(?=[a-z]{1,4}-?\d)|\bn\.\s*(?=\w\w)")


class Surroundings(NamedTuple):
    """All that other entries contribute to one row's answer."""

    period: str
    day: Day
    crossings: Mapping[str, Crossings]  # by the charge number that carries the ceiling
    period_closed: bool
    flat_line: FlatLine | None


def closure(row: Row, books: Books, policy: Policy) -> list[Fact]:
    if (term := books.term(row.charge_number)) is None:
        charge_class = policy.class_of(row.charge_number)
        expected = charge_class and charge_class.kind == "direct" and books.reference.charge_numbers is not None
        missing = expected and row.charge_number not in books.master
        return [Fact(Kind.NOT_IN_MASTER, lines.not_in_master(row))] if missing else []
    if books.reference.amendments is None:
        return [term.performance]  # the master may lag, so it alone establishes nothing
    return _under(term, row.date_worked)


@lru_cache(maxsize=16_384)
def _under(term: Term, worked: date) -> list[Fact]:
    performance = term.performance
    if performance.since and worked < performance.since:
        return [performance, performance._replace(kind=Kind.NOT_STARTED)]
    in_effect = [extension for extension in term.extensions if extension.since and extension.since <= worked]
    governing = in_effect[-1] if in_effect else performance
    if governing.until is None or worked <= governing.until:
        return [performance, *in_effect[-1:]]
    if undated := [e for e in term.extensions if e.since is None and e.until and worked <= e.until]:
        return [performance._replace(until=governing.until), undated[-1]._replace(until=None)]
    return [performance, governing._replace(kind=Kind.CLOSED, since=None)]


def ceiling(row: Row, books: Books, around: Surroundings) -> list[Fact]:
    """The nearest ceiling that the row is over, or else the nearest that it is within."""
    within: list[Fact] = []
    for each, limit in books.limits(row.charge_number, row.date_worked):
        over = is_over(row, each, limit, around.crossings.get(each.charge_number, {}))
        if over:
            return [*each.facts, _side(each.charge_number, limit, over)]
        if over is not None and not within:
            within = [*each.facts, _side(each.charge_number, limit, over)]
    return within


@lru_cache(maxsize=8_192)
def _side(number: str, limit: Millis, over: bool) -> Fact:
    line = lines.ceiling_side(number, limit, over=over)
    return Fact(Kind.OVER_CEILING if over else Kind.WITHIN_CEILING, line, hours=limit)


def hours(row: Row, day: Day, policy: Policy) -> list[Fact]:
    if not is_time(row, policy):
        return []
    facts = [Fact(Kind.DAY_TOTAL, lines.day_total(row, day.total, day.entries), hours=day.total)]
    if other := day.overlaps.get(row.entry_id):
        facts.append(Fact(Kind.OVERLAP, lines.overlap(row, other)))
    return facts


def lateness(row: Row, day: Day) -> list[Fact]:
    if original := day.replaces.get(row.entry_id):
        return [Fact(Kind.RECORDED, lines.recorded_first(original), original.recorded)] if original.recorded else []
    return _recorded(row.recorded) if row.recorded else []


@lru_cache(maxsize=1_024)
def _recorded(day: date) -> list[Fact]:
    return [Fact(Kind.RECORDED, lines.field("Entry recorded", day), day)]


def flat_line(row: Row, full_time: list[Fact], around: Surroundings) -> list[Fact]:
    if not (row.daily and around.period_closed):
        return []
    if around.flat_line != (row.charge_number, around.day.total):
        return [Fact(Kind.VARIES, lines.hours_vary(row, around.period))]
    return [Fact(Kind.FLAT, lines.flat_line(row, around.period, around.day.total)), *full_time]


def transfer(row: Row, around: Surroundings, policy: Policy) -> list[Fact]:
    origin, moved = row.transferred_from, row.transferred_on
    original = around.day.replaces.get(row.entry_id)
    if original and original.charge_number != row.charge_number:
        origin, moved = origin or original.charge_number, moved or row.posted or row.recorded
    if moved is None or not (closes := policy.calendar.distribution_close(row.date_worked, around.period)):
        return []
    line = lines.transfer(row, origin, moved)
    # A row has no column for documentation, so its approval stands for both.
    support = [Fact(kind, line) for kind in (Kind.DOCUMENTED, _approval(row.transfer_approval or "", policy)) if kind]
    return [Fact(Kind.DISTRIBUTION, lines.distribution(closes), closes), Fact(Kind.MOVED, line, moved), *support]


def _approval(text: str, policy: Policy) -> Kind | None:
    """`None` where the text says both, as in "approved, no further action"."""
    if not any(map(str.isalnum, text)):
        return Kind.UNAPPROVED
    words = re.findall(r"[\w/]+", _ONLY_LOOKS_LIKE_NO.sub("", text.casefold()))
    if set(words).isdisjoint(word.casefold() for word in policy.vocabulary.not_approved):
        return Kind.APPROVED
    return None if words[0] in ("approved", "yes") and len(words) > 2 else Kind.UNAPPROVED
