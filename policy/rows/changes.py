"""Which stored rows a change of tables can bear on."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from policy.rows.books import Books, Term
from schemas.facts import Fact, Kind
from schemas.patterns import Topic
from schemas.tables import Seat


class Touched(NamedTuple):
    """The rows of an employee, a charge number or both, between two dates. Neither is every row."""

    employee: str | None
    charge_number: str | None
    first: date = date.min
    last: date = date.max


def touched_rows(old: Books, new: Books) -> set[Touched]:
    if (old.reference.charge_numbers is None) != (new.reference.charge_numbers is None):
        return {Touched(None, None)}
    numbers = {*old.master, *new.master}
    touched = {*_by_roster(old, new), *_by_notes(old, new)}
    for number in numbers:
        touched.update(_by_master(number, old, new))
    return touched


def touched_ceilings(old: Books, new: Books) -> set[str]:
    return {number for number in {*old.master, *new.master} if old.ceiling(number) != new.ceiling(number)}


def _by_master(number: str, old: Books, new: Books) -> Iterator[Touched]:
    if old.lineage(number) != new.lineage(number) or (number in old.master) != (number in new.master):
        yield Touched(None, number)
        return
    before, after = old.term(number), new.term(number)
    if before != after or (old.reference.amendments is None) != (new.reference.amendments is None):
        if before is None or after is None or Topic.CLOSURE in new.notes.about(None, new.lineage(number)):
            yield from [Touched(None, number)] if before or after else []
        else:
            yield from _outside(number, before, after)
    yield from _by_ceiling(number, old, new)


def _outside(number: str, before: Term, after: Term) -> Iterator[Touched]:
    """With no note on it, days inside every version of the period of performance are clean either way."""
    ends = [fact.until for term in (before, after) for fact in (term.performance, *term.extensions) if fact.until]
    starts = [term.performance.since for term in (before, after) if term.performance.since]
    if ends:
        yield Touched(None, number, first=min(ends))
    if starts:
        yield Touched(None, number, last=max(starts))


def _by_ceiling(number: str, old: Books, new: Books) -> Iterator[Touched]:
    """Entries that change side are found when the crossings are worked out again; these are the rest."""
    before, after = old.ceiling(number), new.ceiling(number)
    if before == after:
        return
    last = date.max
    # With a figure in the master throughout, and no note, a row within the ceiling reads the same.
    if before and after and _has_master(before.facts) and _has_master(after.facts):
        noted = any(fact.stated for fact in set(before.facts) ^ set(after.facts))
        included = [day for each in (before, after) for day in each.members.values() if day]
        if not noted and not included:
            return
        last = date.max if noted else max(included)
    for member in {*old.family(number), *new.family(number)}:
        yield Touched(None, member, last=last)


def _has_master(facts: list[Fact]) -> bool:
    return any(fact.kind is Kind.MASTER_CEILING for fact in facts)


def _by_roster(old: Books, new: Books) -> Iterator[Touched]:
    before: set[Seat] = set(old.reference.roster or ())
    after: set[Seat] = set(new.reference.roster or ())
    gained_or_lost = {seat.charge_number for seat in before} ^ {seat.charge_number for seat in after}
    for seat in before ^ after:
        employee = None if seat.charge_number in gained_or_lost else seat.employee
        yield from (Touched(employee, member) for member in new.family(seat.charge_number))


def _by_notes(old: Books, new: Books) -> Iterator[Touched]:
    before, after = old.notes.by_scope, new.notes.by_scope
    for scope in {*before, *after}:
        if before.get(scope) != after.get(scope):
            employee, number = scope
            yield from (Touched(employee, member) for member in (new.family(number) if number else [None]))
