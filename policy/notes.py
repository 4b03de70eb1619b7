"""Reads one row of the notes table, apart from any entry."""

from schemas.facts import NoteReading
from schemas.policy import Policy
from schemas.tables import Note


def read_note(note: Note, policy: Policy) -> NoteReading:
    return NoteReading(())
