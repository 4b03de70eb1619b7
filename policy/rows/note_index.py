"""Which facts from the notes table bear on which rows."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date

from policy.decision import by_topic
from schemas.facts import TOPIC_OF_KIND, Fact, Kind, NoteFact
from schemas.patterns import Topic
from schemas.tables import Reference

Scope = tuple[str | None, str | None]  # employee, charge number; None is any

# For these, rows have columns and arithmetic of their own, and a note does not say which row it means.
_FROM_ROWS_ONLY = {Kind.TO_DATE, Kind.ENTERED, Kind.FLAT, Kind.VARIES, Kind.MOVED, Kind.DISTRIBUTION}
_FROM_ROWS_ONLY |= {Kind.AFTER_CLOSE, Kind.BEFORE_CLOSE, Kind.MOVE_PENDING}
_NEEDS_ITS_DAY = {Kind.DAY_TOTAL, Kind.OVERLAP, Kind.NO_OVERLAP, Kind.DAY_EXCUSED}


class NoteIndex:
    def __init__(self, reference: Reference) -> None:
        numbers: dict[str, list[str | None]] = defaultdict(list)
        for row in reference.charge_numbers or ():
            if row.work_authorisation:
                numbers[row.work_authorisation].append(row.charge_number)
        self.by_scope: dict[Scope, list[Fact]] = {}
        for note in sorted(set(reference.notes or ()), key=lambda note: (note.line, note.digest)):
            reading = reference.note_readings.get(note.digest)
            for found in filter(_says_what_it_is_about, reading.facts if reading else ()):
                employee, named = _scope(found)
                for number in numbers.get(named or "") or [named]:
                    self.by_scope.setdefault((employee, number), []).append(found.fact)

    def about(self, employee: str | None, lineage: Iterable[str]) -> dict[Topic, list[Fact]]:
        if not self.by_scope:
            return {}
        scopes = [(who, number) for number in (*lineage, None) for who in dict.fromkeys((None, employee))]
        found = [fact for scope in scopes for fact in self.by_scope.get(scope, ())]
        return by_topic(found) if found else {}


def _scope(found: NoteFact) -> Scope:
    """A closure or a ceiling holds for everybody, and a day's hours for every charge number."""
    topic = TOPIC_OF_KIND[found.fact.kind]
    if topic in (Topic.CLOSURE, Topic.CEILING):
        return None, found.charge_number
    return found.employee, None if topic is Topic.HOURS else found.charge_number


def _says_what_it_is_about(found: NoteFact) -> bool:
    """A fact with no subject would otherwise count against the whole company."""
    fact, topic = found.fact, TOPIC_OF_KIND[found.fact.kind]
    if fact.kind in _FROM_ROWS_ONLY or (fact.kind in _NEEDS_ITS_DAY and fact.since is None):
        return False
    if fact.kind is Kind.CAPTURED:
        return isinstance(fact.until, date)
    if topic in (Topic.CLOSURE, Topic.CEILING):
        return bool(found.charge_number)
    if topic is Topic.ROSTER:
        return bool(found.employee and found.charge_number)
    return bool(found.employee) or fact.kind is Kind.OUTAGE
