"""The ledger's state at a glance. Reading it costs the same however many entries there are."""

from datetime import UTC, datetime
from typing import NamedTuple

from ledger import events, keys, status
from ledger.connection import Ledger
from ledger.table_store import load_state
from schemas.tables import Table


class Vitals(NamedTuple):
    now: datetime
    status: status.Status
    backlog_seconds: float  # how long the oldest queued entry has waited
    memory_used: float | None
    tables: dict[Table, datetime]  # when each was last submitted, by the source that has gone longest
    open_periods: list[str]
    closed_periods: list[str]


def read(ledger: Ledger) -> Vitals:
    with ledger.redis.pipeline(transaction=False) as pipeline:
        pipeline.xrange(keys.INTAKE, count=1).hget(keys.META, "reference").smembers(keys.PERIODS).hkeys(keys.REPORTED)
        oldest, reference, periods, reported, sent = pipeline.hgetall(keys.TABLES_SENT).execute()
    now = ledger.now()
    tables: dict[Table, datetime] = {}
    for (table, source), version in load_state(ledger, reference).in_force().items():
        at = datetime.fromtimestamp(float(sent.get(keys.table_of(table, source), version.at.timestamp())), UTC)
        tables[table] = min(at, tables.get(table, at))
    return Vitals(
        now=datetime.fromtimestamp(now, UTC),
        status=status.read(ledger),
        backlog_seconds=max(0.0, now - events.seconds_of(oldest[0][0])) if oldest else 0.0,
        memory_used=status.memory_used(ledger),
        tables=tables,
        open_periods=sorted(periods - set(reported)),
        closed_periods=sorted(reported),
    )
