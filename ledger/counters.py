"""Running totals of the events. Each moves in the same atomic step as its event, so the two always agree."""

from bisect import bisect_left
from collections import Counter

from ledger import keys
from ledger.connection import Ledger
from schemas.events import BaseEvent, EntryDetermined, ModelCalled, SubmissionStored

LATENCY_BOUNDS_MS = (50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000, 1_800_000)
ROW_OUTCOMES = ("new", "duplicate", "corrected", "skipped", "rejected")


def increments(event: BaseEvent) -> dict[str, int]:
    """What one event adds. A name is `family` or `family:label`."""
    if isinstance(event, EntryDetermined):
        added = {f"pattern:{event.pattern}": 1}
        if event.pattern is not event.surface_pattern:
            added["divergent"] = 1
        if event.latency_ms is not None:
            added[f"latency:{bisect_left(LATENCY_BOUNDS_MS, event.latency_ms)}"] = 1
            added["latency-ms"] = event.latency_ms
        return added
    added = {f"event:{event.event}": 1}
    if isinstance(event, SubmissionStored):
        added.update({f"rows:{outcome}": getattr(event, outcome) for outcome in ROW_OUTCOMES})
    elif isinstance(event, ModelCalled):
        added.update({"breaches": int(event.breach), "invented-quotes": int(event.invented_quote)})
    return added


def read(ledger: Ledger) -> Counter[str]:
    return Counter({name: int(count) for name, count in ledger.redis.hgetall(keys.COUNTERS).items()})
