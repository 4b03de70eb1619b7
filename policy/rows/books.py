"""The reference tables, indexed for judging rows."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple, TypeVar, cast

from policy.checks.ceiling import ceiling_on
from policy.rows import lines
from policy.rows.note_index import NoteIndex
from schemas.facts import Fact, Kind
from schemas.hours import Millis
from schemas.patterns import Topic
from schemas.tables import Amendment, ChargeNumber, Reference, Seat

_Method = TypeVar("_Method", bound=Callable[..., Any])

_MOST_REMEMBERED = 200_000  # a worker may run for years on the same tables, and each day brings new questions


class Term(NamedTuple):
    """A charge number's period of performance, with what it inherits."""

    performance: Fact
    extensions: tuple[Fact, ...]  # in order of effective date


class Ceiling(NamedTuple):
    """A funded ceiling, and the charge numbers that roll up into it."""

    charge_number: str
    facts: list[Fact]
    opening: Millis
    members: dict[str, date | None]  # each with the last day that `opening` already includes

    def limit_on(self, day: date) -> Millis | None:
        fact = ceiling_on(self.facts, day)
        return fact.hours if fact else None


class Assignment(NamedTuple):
    """What the tables say of one employee on one charge number."""

    roster: list[Fact]  # none where neither the number nor an ancestor has a roster
    full_time: list[Fact]
    noted: dict[Topic, list[Fact]]


def _amendment_order(row: Amendment) -> tuple[date, str]:
    """Of two that take effect on one day, A-10 comes after A-9."""
    return row.effective or date.min, re.sub(r"\d+", lambda digits: digits[0].zfill(12), row.amendment)


def _seat_as(kind: Kind, seat: Seat) -> Fact:
    return Fact(kind, lines.seat(seat), seat.effective_from, seat.effective_to)


def _remembered(method: _Method) -> _Method:
    """Row after row asks the same. Unlike `functools.cache`, this lets replaced tables be freed at once."""

    def answer(books: "Books", *question: object) -> Any:
        key = (method, question)
        try:
            return books._answers[key]
        except KeyError:
            if len(books._answers) >= _MOST_REMEMBERED:
                books._answers.clear()
            found = books._answers[key] = method(books, *question)
            return found

    return cast(_Method, answer)


class Books:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        self.master = {row.charge_number: row for row in reference.charge_numbers or ()}
        self.notes = NoteIndex(reference)
        self._children: dict[str, list[str]] = defaultdict(list)
        self._amendments: dict[str, list[Amendment]] = defaultdict(list)
        self._seats: dict[str, dict[str, list[Seat]]] = {}
        authorised: dict[str | None, list[str]] = defaultdict(list)
        for row in self.master.values():
            authorised[row.work_authorisation].append(row.charge_number)
            if row.parent:
                self._children[row.parent].append(row.charge_number)
        for amendment in sorted(reference.amendments or (), key=_amendment_order):
            named = amendment.charge_number
            for number in [named] if named in self.master else authorised[named]:
                self._amendments[number].append(amendment)
        for seat in sorted(reference.roster or (), key=lines.seat):
            self._seats.setdefault(seat.charge_number, {}).setdefault(seat.employee, []).append(seat)
        self._answers: dict[object, Any] = {}

    def family(self, number: str) -> list[str]:
        """A charge number, then its descendants."""
        family = [number]
        for member in family:
            family.extend(child for child in self._children.get(member, ()) if child != number)
        return family

    @_remembered
    def lineage(self, number: str) -> list[str]:
        """A charge number, then its ancestors."""
        lineage = [number]
        while (row := self.master.get(lineage[-1])) and row.parent and row.parent not in lineage:
            lineage.append(row.parent)
        return lineage

    @_remembered
    def assignment(self, employee: str, number: str) -> Assignment:
        lineage = self.lineage(number)
        rosters = [self._seats[member] for member in lineage if member in self._seats]
        seats = [seat for roster in rosters for seat in roster.get(employee, ())]
        seated = [_seat_as(Kind.SEAT, seat) for seat in seats]
        return Assignment(
            roster=seated if seated or not rosters else [Fact(Kind.OFF_ROSTER, lines.no_seat(employee, number))],
            full_time=[_seat_as(Kind.FULL_TIME, seat) for seat in seats if seat.full_time],
            noted=self.notes.about(employee, lineage),
        )

    @_remembered
    def ceilings_over(self, number: str) -> list[Ceiling]:
        return [ceiling for member in self.lineage(number) if (ceiling := self.ceiling(member))]

    @_remembered
    def limits(self, number: str, day: date) -> list[tuple[Ceiling, Millis]]:
        """The ceilings that are in effect on a day, the nearest first."""
        return [(each, limit) for each in self.ceilings_over(number) if (limit := each.limit_on(day)) is not None]

    @_remembered
    def term(self, number: str) -> Term | None:
        rows = [self.master[member] for member in self.lineage(number) if member in self.master]
        start = next((row.start for row in rows if row.start), None)
        end = None
        amendments: list[Amendment] = []
        for row in rows:
            amendments += (a for a in self._amendments.get(row.charge_number, ()) if a.new_end)
            if end := row.end:
                break
        if not (start or end or amendments):
            return None
        amendments.sort(key=lambda amendment: amendment.effective or date.min)
        extensions = tuple(Fact(Kind.EXTENDED, lines.amendment(a), a.effective, a.new_end) for a in amendments)
        return Term(Fact(Kind.PERFORMANCE, lines.performance(start, end), start, end), extensions)

    @_remembered
    def ceiling(self, number: str) -> Ceiling | None:
        if (row := self.master.get(number)) is None:
            return None
        facts = [
            Fact(Kind.CEILING_SET, lines.amendment(amendment), amendment.effective, hours=amendment.new_ceiling)
            for amendment in self._amendments.get(number, ())
            if amendment.new_ceiling is not None
        ]
        if row.ceiling_hours is not None:
            facts.insert(0, Fact(Kind.MASTER_CEILING, lines.ceiling(row), hours=row.ceiling_hours))
        if not facts:
            return None
        facts += self.notes.about(None, [number]).get(Topic.CEILING, ())
        members: dict[str, date | None] = {}
        return Ceiling(number, facts, self._open(row, None, members), members)

    def _open(self, row: ChargeNumber, inherited: date | None, members: dict[str, date | None]) -> Millis:
        """A parent's own opening hours are taken to include its children's; without any, theirs add up."""
        as_of = row.opening_as_of or inherited
        if row.opening_hours:
            members.update(dict.fromkeys(self.family(row.charge_number), as_of))
            return row.opening_hours
        members[row.charge_number] = as_of
        children = [child for child in self._children.get(row.charge_number, ()) if child not in members]
        return sum(self._open(self.master[child], as_of, members) for child in children)
