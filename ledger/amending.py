"""Changes to the tables, the note readings, the policy and the reader, each with the entries that it bears on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from secrets import token_hex
from typing import NamedTuple

from ledger import basis as bases
from ledger import keys, walks
from ledger.archive import marking
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.table_store import ReferenceState, TableVersion, merged, save_content
from ledger.writes import Writes
from policy.notes import read_note
from policy.rows.books import Books
from policy.rows.changes import touched_ceilings, touched_rows
from schemas.events import BaseEvent, PolicyApplied, ReaderChanged
from schemas.facts import NoteReading
from schemas.patterns import Reader
from schemas.policy import Policy
from schemas.tables import Reference

_EVERY_ENTRY = (walks.EVERY_RECORD, walks.EVERY_ROW)


class Proposal(NamedTuple):
    """A basis that is not yet in force, and what it bears on."""

    basis: Basis
    walks: Sequence[str]
    ceilings: set[str]
    archived_periods: list[str]


def propose(
    ledger: Ledger,
    basis: Basis,
    tables: Sequence[TableVersion] | None = None,
    *,
    policy: Policy | None = None,
    restated: Mapping[str, NoteReading] | None = None,
) -> Proposal:
    """Only notes that have no reading yet are read, unless the policy changes how the rules read them."""
    state = ReferenceState(
        version=token_hex(8),
        tables=basis.reference.tables if tables is None else tuple(tables),
        changed_at=datetime.now(UTC),
    )
    known = {**basis.books.reference.note_readings, **(restated or {})}
    books = books_of(merged(ledger, state), known, policy or basis.policy, read_again=policy is not None)
    content = save_content(ledger, Reference.model_construct(note_readings=books.reference.note_readings))
    proposed = replace(
        basis,
        policy=policy or basis.policy,
        reference=state.model_copy(update={"note_readings": content}),
        books=books,
    )
    touched = _EVERY_ENTRY if policy else _walks(basis.books, books)
    archived = marking.touched_by_tables(ledger, basis, books)
    return Proposal(proposed, touched, touched_ceilings(basis.books, books), archived)


def books_of(tables: Reference, known: Mapping[str, NoteReading], policy: Policy, *, read_again: bool) -> Books:
    """With a reading of every note. An analyst's or a model's is kept, even when the rules read again."""
    readings = {digest: reading for digest, reading in known.items() if reading.reader is not Reader.RULES}
    for note in set(tables.notes or ()):
        if note.digest not in readings:
            kept = None if read_again else known.get(note.digest)
            readings[note.digest] = kept or read_note(note, policy)
    return Books(tables.model_copy(update={"note_readings": dict(sorted(readings.items()))}))


def enact(ledger: Ledger, proposal: Proposal, writes: Writes, announce: Sequence[BaseEvent] = ()) -> bool:
    """False if the basis changed since the proposal was made."""
    state = proposal.basis.reference
    writes.add("HSET", keys.REFERENCES, state.version, state.model_dump_json())
    writes.add("HSET", keys.META, "reference", state.version)
    _retire(ledger, bases.current(ledger).reference, writes)
    stale = map(keys.ceiling_subject, proposal.ceilings)
    announce = [*announce, *marking.mark_changed(ledger, proposal.archived_periods, writes)]
    return bases.switch(ledger, proposal.basis, writes, walks=proposal.walks, stale=stale, announce=announce)


def restate_notes(ledger: Ledger, readings: Mapping[str, NoteReading]) -> None:
    """Stores what an analyst or a model says that notes mean, by `Note.digest`, and judges their rows again."""
    _until_it_holds(ledger, lambda basis: enact(ledger, propose(ledger, basis, restated=readings), Writes()))


def withdraw_tables(ledger: Ledger, receipt: str) -> None:
    """What the table's source had before comes back into force."""

    def change(basis: Basis) -> bool:
        kept = [version for version in basis.reference.tables if version.receipt != receipt]
        return len(kept) == len(basis.reference.tables) or enact(ledger, propose(ledger, basis, kept), Writes())

    _until_it_holds(ledger, change)


def apply_policy(ledger: Ledger, policy: Policy, by: str) -> None:
    applied = [PolicyApplied(policy_version=policy.version)]
    _until_it_holds(
        ledger,
        lambda basis: (
            basis.policy.version == policy.version
            or enact(ledger, propose(ledger, basis, policy=policy), bases.policy_writes(policy, by), applied)
        ),
    )


def change_reader(ledger: Ledger, reader: Reader) -> None:
    def change(basis: Basis) -> bool:
        writes = Writes()
        writes.add("HSET", keys.META, "reader", reader)
        touched = () if basis.reader is reader else _EVERY_ENTRY
        marked = marking.mark_changed(ledger, basis.archived if touched else (), writes)
        return bases.switch(ledger, basis, writes, walks=touched, announce=[ReaderChanged(reader=reader), *marked])

    _until_it_holds(ledger, change)
    if reader is not Reader.CASCADE:
        _forget_models_notes(ledger)


def _retire(ledger: Ledger, state: ReferenceState, writes: Writes) -> None:
    """Each state lists every earlier submission. Only a withdrawal or a report's audit pack needs that list."""
    if state.version and not ledger.redis.sismember(keys.REPORTED_REFERENCES, state.version):
        in_force = state.model_copy(update={"tables": tuple(state.in_force().values())})
        writes.add("HSET", keys.REFERENCES, state.version, in_force.model_dump_json())


def _forget_models_notes(ledger: Ledger) -> None:
    basis = bases.current(ledger)
    reference = basis.books.reference
    by_model = {digest for digest, reading in reference.note_readings.items() if reading.reader is Reader.MODEL}
    if notes := [note for note in reference.notes or () if note.digest in by_model]:
        restate_notes(ledger, {note.digest: read_note(note, basis.policy) for note in notes})


def _until_it_holds(ledger: Ledger, change: Callable[[Basis], bool]) -> None:
    while not change(bases.current(ledger)):
        pass


def _walks(old: Books, new: Books) -> list[str]:
    found = set()
    for employee, number, first, last in touched_rows(old, new):
        if employee:
            found.add(walks.over(keys.by_employee(employee), keys.days(first, last), number))
        elif number:
            found.add(walks.over(keys.by_number(number), keys.days(first, last)))
        else:
            return [walks.EVERY_ROW]
    return sorted(found)
