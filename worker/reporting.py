"""The two steps of a period close: settle a shard, then report."""

from collections.abc import Iterator
from datetime import UTC, datetime
from zlib import crc32

from ledger import answers, closes, intake, keys, queue, receipts, sweeps
from ledger import basis as bases
from ledger.archive.catalog import refuse_if_archived
from ledger.basis import Basis
from ledger.casework import projection
from ledger.closes import StoredClose
from ledger.connection import Ledger, chunks
from ledger.model import asks
from ledger.versions import winner
from monitoring.reports.building import build_report
from policy.periods import period_of
from schemas.closing import Closing, ControlTotal
from schemas.determination import Revision
from schemas.events import PeriodClosed
from schemas.receipts import Receipt
from schemas.report import CellStatus
from worker.draining import settle

_EMPLOYEES_A_STEP = 100
_WHEN_IT_WAS_MADE = {"revision", "sequence", "previous_sequence", "closed_at"}


def settle_shard(ledger: Ledger, period: str, shard: int, shards: int, reclaim_seconds: float) -> None:
    """A shard is a share of the period's employees, whose flat lines it works out."""
    settle(ledger, reclaim_seconds)
    if not (asks.held_in(ledger, period) or period in answers.periods(ledger)):
        return
    refuse_if_archived(ledger, period)
    closes.begin(ledger, period)
    queue.judge_again(ledger, asks.held_in(ledger, period))  # a closed period waits for no model
    mine = (each for each in closes.employees(ledger, period) if crc32(each.encode()) % shards == shard)
    for employees in chunks(mine, _EMPLOYEES_A_STEP):
        subjects = [keys.flat_line_subject(period, employee) for employee in employees]
        stamp = sweeps.mark_stale(ledger, subjects)
        sweeps.sweep_subjects(ledger, bases.current(ledger), dict.fromkeys(subjects, stamp))
    settle(ledger, reclaim_seconds)


def report_period(
    ledger: Ledger, period: str, control: tuple[ControlTotal, ...] | None, reclaim_seconds: float
) -> int | None:
    """The report's revision: a new one only if something is new. `None` for a period with no entries."""
    settle(ledger, reclaim_seconds)
    while period in (basis := bases.current(ledger)).closed:
        last = closes.get(ledger, period)
        closing = _closing(ledger, basis, period, control, last.closing if last else None)
        if last and _nothing_new(ledger, last.closing, closing):
            return last.closing.revision
        report = build_report(closing, basis.policy_for(period), _answers(ledger, closing))
        closed = PeriodClosed(
            period=period,
            revision=closing.revision,
            entries=report.totals.entries,
            flagged=report.totals.flagged,
            raised=len(report.cells(CellStatus.RAISED)),
            complete=report.complete,
        )
        if closes.store(ledger, StoredClose(closing=closing, report=report, reference=basis.reference.version), closed):
            return closing.revision
    return None


def _closing(
    ledger: Ledger, basis: Basis, period: str, control: tuple[ControlTotal, ...] | None, last: Closing | None
) -> Closing:
    sequence, pending, dead = closes.fix_sequence(ledger)
    return Closing(
        period=period,
        revision=last.revision + 1 if last else 1,
        sequence=sequence,
        previous_sequence=last.sequence if last else None,
        closed_at=datetime.now(UTC),
        pending=_count_in(ledger, basis, period, pending),
        dead=_count_in(ledger, basis, period, dead),
        unresolved=tuple(each for each in receipts.unresolved(ledger) if _may_belong(each, period, basis)),
        control=last.control if last and control is None else control,
        case_outcomes=projection.case_outcomes(ledger, period),
    )


def _nothing_new(ledger: Ledger, last: Closing, closing: Closing) -> bool:
    same = last.model_dump(exclude=_WHEN_IT_WAS_MADE) == closing.model_dump(exclude=_WHEN_IT_WAS_MADE)
    return same and not closes.changed_since(ledger, last.period, last.sequence)


def _answers(ledger: Ledger, closing: Closing) -> Iterator[tuple[Revision, Revision | None]]:
    for now, before in answers.as_of(ledger, closing.period, closing.sequence, closing.previous_sequence):
        if now:
            yield now, before


def _count_in(ledger: Ledger, basis: Basis, period: str, entry_ids: list[str]) -> int:
    return sum(
        found in (period, None) for chunk in chunks(entry_ids, intake.BATCH) for found in _periods(ledger, basis, chunk)
    )


def _periods(ledger: Ledger, basis: Basis, entry_ids: list[str]) -> list[str | None]:
    """`None` for an entry that cannot be read, which may belong to any period."""
    try:
        stored = intake.versions_of(ledger, entry_ids).values()
        return [period_of(winner(versions).entry, basis.policy) for versions in stored]
    except ValueError:
        return [None] if len(entry_ids) == 1 else [_periods(ledger, basis, [each])[0] for each in entry_ids]


def _may_belong(receipt: Receipt, period: str, basis: Basis) -> bool:
    days = basis.policy_for(period).calendar.days_of(period)
    if not (days and receipt.first_day and receipt.last_day):
        return True
    return receipt.first_day <= days[-1] and days[0] <= receipt.last_day
