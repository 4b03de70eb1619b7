"""The four answers that a check can give. `None` is "not checked"."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple, TypeAlias

from schemas.facts import Fact, Kind


class Anomaly(NamedTuple):
    fact: Fact  # its line is the quote
    reason: str


class Clean(NamedTuple):
    fact: Fact | None = None  # the line that explains a doubt away, if it took one


class Undecided(NamedTuple):
    reason: str
    unread: bool = False  # the record may decide, but the reader did not understand it


Finding: TypeAlias = Anomaly | Clean | Undecided | None

CLEAN = Clean()


def latest(facts: Iterable[Fact], *kinds: Kind) -> Fact | None:
    found = None
    for fact in facts:
        if fact.kind in kinds:
            found = fact
    return found


def covers(fact: Fact, day: date) -> bool:
    """Both ends are included, and an end that is not given is open."""
    return (fact.since is None or fact.since <= day) and (fact.until is None or day <= fact.until)
