"""Reads one row of the notes table, apart from any entry."""

from schemas.facts import NoteReading
from schemas.policy import Policy
from schemas.tables import Note


def read_note(note: Note, policy: Policy) -> NoteReading:
    from policy.prose.table_notes import facts_of_note  # loads numpy, which only notes need

    return NoteReading(tuple(facts_of_note(note, policy)))
