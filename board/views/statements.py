"""What an analyst may say that a note says, and the facts that this becomes."""

from contextlib import suppress
from datetime import date
from typing import NamedTuple

from ledger.readings import stamp
from policy.rows.books import Books
from producers.limits import MAX_TABLE_HOURS
from schemas.errors import InputRefused
from schemas.facts import NO_END, Fact, Kind, NoteFact, NoteReading
from schemas.hours import Millis, format_hours, to_millis
from schemas.tables import Note

_LABELS = {"employee": "Employee", "number": "Charge number", "since": "From", "until": "Until", "hours": "Hours"}


class Meaning(NamedTuple):
    words: str
    needs: tuple[str, ...]
    may_have: tuple[str, ...] = ()


MEANINGS = {
    Kind.CLOSED: Meaning("The charge number is closed after Until", ("number", "until")),
    Kind.EXTENDED: Meaning("The charge number is extended or reopened", ("number",), ("since", "until")),
    Kind.EXTENSION_RESCINDED: Meaning("An extension is rescinded", ("number",)),
    Kind.ADDED: Meaning(
        "The employee is added to the roster, effective From", ("employee", "number", "since"), ("until",)
    ),
    Kind.REMOVED: Meaning("The employee's last day on the roster is Until", ("employee", "number", "until")),
    Kind.OFF_ROSTER: Meaning("The employee is not on the roster", ("employee", "number")),
    Kind.ADD_RESCINDED: Meaning("An addition to the roster is rescinded", ("employee", "number")),
    Kind.REMOVAL_RESCINDED: Meaning("A removal from the roster is rescinded", ("employee", "number")),
    Kind.CEILING_SET: Meaning("The ceiling becomes Hours, effective From", ("number", "hours", "since")),
    Kind.CEILING_CHANGED_BY: Meaning("The ceiling changes by Hours, effective From", ("number", "hours", "since")),
    Kind.CEILING_RESCINDED: Meaning("A change to the ceiling is rescinded", ("number",)),
    Kind.DAY_EXCUSED: Meaning("A long day or an overlap is accounted for", ("employee", "since", "until")),
    Kind.OUTAGE: Meaning("An outage delayed recording", ("since", "until"), ("employee", "number")),
    Kind.CAPTURED: Meaning("The work done on Until was captured on From", ("employee", "since", "until"), ("number",)),
    Kind.FULL_TIME: Meaning("The employee is assigned full time", ("employee", "number"), ("since", "until")),
    Kind.APPROVED: Meaning("A transfer is approved", ("employee",), ("number",)),
}


class Statement(NamedTuple):
    """One part of the form, as it was typed."""

    kind: str = ""
    employee: str = ""
    number: str = ""
    since: str = ""
    until: str = ""
    hours: str = ""


class NoteForm(NamedTuple):
    note: Note
    stamp: str
    stated_by: str | None
    statements: list[Statement]
    blank: Statement


def form_for(note: Note, reading: NoteReading) -> NoteForm:
    """Filled in with what was understood, and with whom and what the rest seemed to be about."""
    blank = Statement(employee=note.employee or "", number=note.charge_number or "")
    understood = list(dict.fromkeys(map(_as_statement, reading.facts)))
    return NoteForm(note, stamp(reading), reading.by, understood or [blank], blank)


def _as_statement(found: NoteFact) -> Statement:
    fact = found.fact
    return Statement(
        fact.kind if fact.kind in MEANINGS else "",
        found.employee or "",
        found.charge_number or "",
        str(fact.since or ""),
        "" if fact.until in (None, NO_END) else str(fact.until),
        "" if fact.hours is None else format_hours(fact.hours),
    )


def as_fact(statement: Statement, note: Note) -> NoteFact:
    """Values that the meaning has no use for are left out."""
    if statement.kind not in MEANINGS:
        raise InputRefused("Choose what the note says from the list.")
    kind = Kind(statement.kind)
    meaning = MEANINGS[kind]
    given = {name: getattr(statement, name).strip() for name in (*meaning.needs, *meaning.may_have)}
    if missing := [_LABELS[name] for name in meaning.needs if not given[name]]:
        raise InputRefused(f'"{meaning.words}" needs {" and ".join(missing)}. Go back and fill it in.')
    since, until = _day(given.get("since")), _day(given.get("until"))
    if since and until and until < since and kind is not Kind.CAPTURED:
        raise InputRefused("Until is before From. Go back and correct one of them.")
    until = until or (NO_END if kind is Kind.EXTENDED else None)
    fact = Fact(kind, note.line, since, until, _hours(given.get("hours")), stated=note.date)
    return NoteFact(fact, given.get("employee") or None, given.get("number") or None)


def in_words(found: NoteFact) -> str:
    statement = _as_statement(found)
    values = (f"{label} {value}" for name, label in _LABELS.items() if (value := getattr(statement, name)))
    return f"{MEANINGS[found.fact.kind].words} ({', '.join(values)})."


def notes_with_line(books: Books, line: str | None) -> list[Note]:
    return list(dict.fromkeys(note for note in books.reference.notes or () if note.line == line)) if line else []


def _day(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        raise InputRefused(f"{text!r} is not a date. Write it like 2026-03-31.") from None


def _hours(text: str | None) -> Millis | None:
    if not text:
        return None
    with suppress(ArithmeticError, ValueError):
        if abs(float(text)) <= MAX_TABLE_HOURS:
            return to_millis(text)
    raise InputRefused(f"{text!r} is not a number of hours. Write it like 1200 or 37.5.")
