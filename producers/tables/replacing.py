"""Replaces the reference tables in force."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from ledger import amending, keys, receipts
from ledger import basis as bases
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.table_store import TableVersion, load_content, save_content
from ledger.writes import Writes
from producers.options import ReadOptions
from producers.submission import Producer, new_receipt
from producers.tables.floods import refuse_a_flood
from producers.tables.reading import TableFile, read_tables
from schemas.errors import InputRefused
from schemas.events import ReferenceReplaced
from schemas.receipts import Receipt, Rejection
from schemas.tables import Person, Reference, Seat, Table, TableRow

_OLD_PSEUDONYMS = (
    "What is already stored keeps its old pseudonyms, so a person whose aliases changed may count as two or look "
    "to be off the roster. Submit their rosters and notes again. Then `chargewatch withdraw RECEIPT` their "
    "entries and submit those again, or use --replaces on their --source; otherwise rows with no id count twice."
)
_DROPPED = (
    "It replaces the whole {table} table. Stored rows that it lacks, and that no longer count: {count:,}. "
    "If it was meant to add rows, submit the table again with the earlier rows too."
)


def read_for(producer: Producer, path: Path, options: ReadOptions, source: str | None = None) -> list[TableFile]:
    current = bases.current(producer.ledger)
    stored, others = current.books.reference.people or (), _people_of_other_sources(producer.ledger, current, source)
    return read_tables(path, options, producer.key, current.policy, stored, others)


def people_after(ledger: Ledger, files: Sequence[TableFile], source: str | None) -> list[Person] | None:
    """Everybody's aliases once these files are stored. `None` where no file is a people table."""
    if not any(file.table is Table.PEOPLE for file in files):
        return None
    own = [row for file in files for row in file.rows if isinstance(row, Person)]
    return [*own, *_people_of_other_sources(ledger, bases.current(ledger), source)]


def replace_tables(
    ledger: Ledger,
    files: Sequence[TableFile],
    *,
    source: str | None = None,
    snapshot: date | None = None,
    confirmed: bool = False,
) -> list[Receipt]:
    """Each file replaces its table for one source, and all of them take effect together."""
    if snapshot and not any(file.table is Table.ROSTER for file in files):
        raise InputRefused("--snapshot applies to a roster, and none was given. Leave the flag out.")
    while True:
        basis = bases.current(ledger)
        named = _has_pseudonyms(ledger, basis, {(file.table, source) for file in files})
        prepared = [_prepare(ledger, basis, file, source, snapshot, named) for file in files]
        changed = [(receipt, version) for receipt, version in prepared if version]
        writes = Writes()
        for receipt, _ in prepared:
            writes.add("HSET", keys.RECEIPTS, receipt.id, receipt.model_dump_json())
        for file in files:
            writes.add("HSET", keys.TABLES_SENT, keys.table_of(file.table, source), str(ledger.now()))
        if not changed:
            stored = bases.switch(ledger, basis, writes)
        else:
            proposal = amending.propose(ledger, basis, [*basis.reference.tables, *(each for _, each in changed)])
            if not confirmed:
                refuse_a_flood(ledger, basis, proposal)
            replaced = [ReferenceReplaced(table=v.table, receipt=r.id, rows=r.new + r.duplicate) for r, v in changed]
            stored = amending.enact(ledger, proposal, writes, replaced)
        if stored:
            for file, (receipt, _) in zip(files, prepared, strict=True):
                rejections = [Rejection(source=file.name, row=row, reason=why) for row, why in file.rejected]
                receipts.add_rejections(ledger, receipt.id, rejections)
            return [receipt for receipt, _ in prepared]


def _people_of_other_sources(ledger: Ledger, basis: Basis, source: str | None) -> list[Person]:
    versions = [each for each in basis.reference.in_force().values() if each.table is Table.PEOPLE]
    others = (load_content(ledger, each.content) for each in versions if each.source != source)
    return [person for content in others for person in content.people or ()]


def _has_pseudonyms(ledger: Ledger, basis: Basis, replaced: set[tuple[Table, str | None]]) -> bool:
    """Whether anything that names people will stay as it is stored."""
    staying = basis.reference.in_force().keys() - replaced
    return any(table in (Table.ROSTER, Table.NOTES) for table, _ in staying) or bool(ledger.redis.exists(keys.NUMBERS))


def _prepare(
    ledger: Ledger, basis: Basis, file: TableFile, source: str | None, snapshot: date | None, has_pseudonyms: bool
) -> tuple[Receipt, TableVersion | None]:
    """There is no new version where the table is already as the file has it."""
    in_force = basis.reference.in_force().get((file.table, source))
    before = (load_content(ledger, in_force.content).rows(file.table) or ()) if in_force else ()
    rows = file.rows + (_dropped_seats(before, file.rows, snapshot) if snapshot else ())
    known = set(before)
    duplicate = sum(row in known for row in file.rows)
    counts = {
        "rows_read": len(file.rows) + file.skipped + len(file.rejected),
        "new": len(file.rows) - duplicate,
        "duplicate": duplicate,
        "skipped": file.skipped,
        "rejected": len(file.rejected),
        "superseded": len(known - set(rows)),
    }
    renames = has_pseudonyms and file.table is Table.PEOPLE and known != set(rows)
    warnings = (*file.warnings, _OLD_PSEUDONYMS) if renames else file.warnings
    if counts["superseded"] and file.table in (Table.AMENDMENTS, Table.NOTES):  # these seldom shrink on purpose
        warnings += (_DROPPED.format(table=file.table, count=counts["superseded"]),)
    receipt = new_receipt(file.name, file.sha256, source).model_copy(
        update={**counts, "table": file.table, "warnings": warnings, "finished": True}
    )
    if in_force and known == set(rows):
        return receipt, None
    content = save_content(ledger, Reference.model_validate({file.table.value: rows}))
    return receipt, TableVersion(table=file.table, source=source, content=content, receipt=receipt.id, at=receipt.at)


def _dropped_seats(before: Sequence[TableRow], now: Sequence[TableRow], snapshot: date) -> tuple[Seat, ...]:
    """A leaver's seat lasts through the snapshot's day, and is kept when they later come back."""
    starts: dict[tuple[str, str], date] = {}
    for seat in (row for row in now if isinstance(row, Seat)):
        pair = (seat.employee, seat.charge_number)
        starts[pair] = min(starts.get(pair, date.max), seat.effective_from or date.min)
    return tuple(
        seat._replace(effective_to=min(seat.effective_to or snapshot, snapshot))
        for seat in before
        if isinstance(seat, Seat)
        and (seat.effective_from or date.min) <= snapshot
        and (
            (start := starts.get((seat.employee, seat.charge_number))) is None
            or (seat.effective_to is not None and seat.effective_to < start)
        )
    )
