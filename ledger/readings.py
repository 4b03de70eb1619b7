"""Analysts' readings of entries and notes. Each is refused if another was stored since the analyst looked."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis.exceptions import LockError

from ledger import actions, amending, keys, opinions
from ledger import basis as bases
from ledger.casework import cases
from ledger.connection import Ledger
from ledger.tokens import digest
from schemas.casework import Action
from schemas.determination import Opinion
from schemas.errors import Conflict
from schemas.facts import NoteReading
from schemas.patterns import Reader
from schemas.tables import Note

_HOLD_SECONDS = 60
_WAIT_SECONDS = 10


def decisions_on(ledger: Ledger, entry_id: str) -> list[Opinion]:
    return [opinion for opinion in opinions.of(ledger, entry_id) if opinion.reader is Reader.ANALYST]


def decide(ledger: Ledger, entry_id: str, opinion: Opinion, seen: int, action: Action) -> None:
    """`seen` is how many decisions the entry had when the analyst looked."""
    with _alone(ledger):
        if len(earlier := decisions_on(ledger, entry_id)) != seen:
            who = earlier[-1].by if earlier else "Someone"
            raise Conflict(f"{who} decided this entry while you were reading it. Look at it again.")
        held_in = [case.id for case in cases.of_entry(ledger, entry_id)]
        opinions.add(ledger, entry_id, opinion)
        actions.record(ledger, action, held_in)


def of_note(ledger: Ledger, note: Note) -> NoteReading:
    return bases.current(ledger).books.reference.note_readings.get(note.digest, NoteReading(()))


def stamp(reading: NoteReading) -> str:
    return digest(repr(reading))[:16]


def state_note(ledger: Ledger, note: Note, reading: NoteReading, seen: str, action: Action) -> None:
    """`seen` is the `stamp` of the reading that the analyst was shown."""
    with _alone(ledger):
        if stamp(standing := of_note(ledger, note)) != seen:
            who = standing.by or "The reader"
            raise Conflict(f"{who} gave this note a new reading while you were reading it. Look at it again.")
        amending.restate_notes(ledger, {note.digest: reading})
        actions.record(ledger, action)


@contextmanager
def _alone(ledger: Ledger) -> Iterator[None]:
    try:
        with ledger.redis.lock(keys.DECIDING, timeout=_HOLD_SECONDS, sleep=0.02, blocking_timeout=_WAIT_SECONDS):
            yield
    except LockError:
        raise Conflict("Another decision is still being stored. Look again in a minute.") from None
