"""Closed periods and their stored reports."""

from ledger import basis as bases
from ledger import events, keys
from ledger.connection import Ledger
from ledger.writes import Writes
from schemas.base import Strict
from schemas.closing import Closing
from schemas.events import PeriodChanged, PeriodClosed
from schemas.report import Report


class StoredClose(Strict):
    closing: Closing
    report: Report
    reference: str  # the version of the tables that stood; see `table_store.load_state`


def begin(ledger: Ledger, period: str) -> None:
    """From here on the period keeps its policy, and a flat line is an ordinary check in it."""
    while period not in (basis := bases.current(ledger)).closed:
        writes = Writes()
        writes.add("HSET", keys.CLOSED, period, basis.policy.version)
        bases.switch(ledger, basis, writes)


def employees(ledger: Ledger, period: str) -> list[str]:
    return sorted(set(ledger.redis.sscan_iter(keys.period_employees(period), count=5_000)))


def fix_sequence(ledger: Ledger) -> tuple[int, list[str], list[str]]:
    """The sequence number to report as of, with the entries that are pending and dead at it."""
    with ledger.redis.pipeline() as pipeline:
        sequence, pending, dead = pipeline.get(keys.SEQUENCE).hkeys(keys.PENDING).hkeys(keys.DEAD).execute()
    return int(sequence or 0), pending, dead


def changed_since(ledger: Ledger, period: str, sequence: int) -> bool:
    return int(ledger.redis.hget(keys.CHANGED, period) or 0) > sequence


def get(ledger: Ledger, period: str, revision: int | None = None) -> StoredClose | None:
    """One revision of a period's report; the latest by default."""
    stored = ledger.redis.lindex(keys.closes(period), -1 if revision is None else revision - 1)
    return StoredClose.model_validate_json(stored) if stored and revision != 0 else None


def standing(ledger: Ledger, period: str) -> tuple[int, bool]:
    """How many revisions the period's report has, and whether an answer has changed since the last."""
    with ledger.redis.pipeline() as pipeline:
        pipeline.llen(keys.closes(period)).hget(keys.REPORTED, period).hget(keys.CHANGED, period)
        revisions, reported, changed = pipeline.execute()
    return revisions, bool(revisions) and int(changed or 0) > int(reported or 0)


def store(ledger: Ledger, close: StoredClose, closed: PeriodClosed) -> bool:
    """False if another close stored this revision first."""
    closing = close.closing
    changed = PeriodChanged(period=closing.period)
    ids = ledger.script(
        "report",
        {
            "key": keys.closes(closing.period),
            "period": closing.period,
            "revision": closing.revision,
            "sequence": str(closing.sequence),
            "reference": close.reference,
            "close": close.model_dump_json(by_alias=True),
            "closed": events.encode(closed),
            "changed": events.encode(changed),
        },
    )
    if ids:
        events.announce(ledger, zip((closed, changed), ids, strict=False))
    return bool(ids)
