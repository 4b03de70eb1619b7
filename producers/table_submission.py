"""Replaces reference tables, and undoes submissions."""

from collections import Counter
from collections.abc import Sequence
from datetime import UTC, date, datetime
from pathlib import Path

from ledger import amending, intake, keys, receipts, trials
from ledger import basis as bases
from ledger import events as event_stream
from ledger.amending import Proposal
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.dossiers import Dossier
from ledger.table_store import TableVersion, load_content, save_content
from ledger.writes import Writes
from policy.rows.review import review_row
from producers.options import ReadOptions
from producers.submission import Producer, new_receipt
from producers.tables import TableFile, read_tables
from schemas.entries import Row
from schemas.errors import ChargewatchError, InputRefused
from schemas.events import ReferenceReplaced, SubmissionWithdrawn
from schemas.patterns import ANOMALIES, Pattern
from schemas.receipts import Receipt, Rejection
from schemas.tables import Reference, Seat, Table, TableRow

_CELLS_SHOWN = 15


class NeedsConfirming(ChargewatchError):
    """The tables would raise more flags than the policy allows unasked. Nothing was stored."""


def read_for(producer: Producer, path: Path, options: ReadOptions) -> list[TableFile]:
    current = bases.current(producer.ledger)
    return read_tables(path, options, producer.key, current.policy, current.books.reference.people or ())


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
        prepared = [_prepare(ledger, basis, file, source, snapshot) for file in files]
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
                _refuse_a_flood(ledger, basis, proposal)
            replaced = [ReferenceReplaced(table=v.table, receipt=r.id, rows=r.new + r.duplicate) for r, v in changed]
            stored = amending.enact(ledger, proposal, writes, replaced)
        if stored:
            for file, (receipt, _) in zip(files, prepared, strict=True):
                rejections = [Rejection(source=file.name, row=row, reason=why) for row, why in file.rejected]
                receipts.add_rejections(ledger, receipt.id, rejections)
            return [receipt for receipt, _ in prepared]


def withdraw(ledger: Ledger, receipt_id: str) -> Receipt:
    """Takes back what a submission changed, keeping its history. Safe to repeat."""
    receipt = receipts.get(ledger, receipt_id)
    intake.undo(ledger, receipt_id)
    amending.withdraw_tables(ledger, receipt_id)
    if not receipt.withdrawn_at:
        receipt = receipt.model_copy(update={"withdrawn_at": datetime.now(UTC)})
        receipts.save(ledger, receipt)
        event_stream.publish(ledger, SubmissionWithdrawn(receipt=receipt_id))
    return receipt


def _prepare(
    ledger: Ledger, basis: Basis, file: TableFile, source: str | None, snapshot: date | None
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
    receipt = new_receipt(file.name, file.sha256, source).model_copy(
        update={**counts, "table": file.table, "warnings": file.warnings, "finished": True}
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


def _refuse_a_flood(ledger: Ledger, basis: Basis, proposal: Proposal) -> None:
    limit = basis.policy.thresholds.confirm_above_flags
    touched = trials.touched_entries(ledger, proposal)
    if len(touched) <= limit:
        return
    after = {
        dossier.version.entry.entry_id: cell
        for dossier in trials.read_under(ledger, proposal.basis, touched)
        if (cell := _flag_on(dossier, proposal.basis))
    }
    for dossier in trials.read_under(ledger, basis, list(after)):
        if _flag_on(dossier, basis) == after[dossier.version.entry.entry_id]:
            del after[dossier.version.entry.entry_id]
    if len(after) > limit:
        cells = Counter(after.values()).most_common(_CELLS_SHOWN)
        shown = "".join(f"\n  {count:>7,}  {pattern} on {number}" for (number, pattern), count in cells)
        raise NeedsConfirming(
            f"These tables would raise {len(after):,} new flags, above the policy's {limit:,}:{shown}\n"
            "Nothing was stored. If the file is one of several, name its --source; if it drops leavers, add "
            "--snapshot DATE; if it is right, submit it again with --yes."
        )


def _flag_on(dossier: Dossier, basis: Basis) -> tuple[str, Pattern] | None:
    row, around = dossier.version.entry, dossier.around
    if not isinstance(row, Row) or around is None:
        return None
    pattern = review_row(row, around, basis.books, basis.policy_for(around.period)).reading.pattern
    return (row.charge_number, pattern) if pattern in ANOMALIES else None
