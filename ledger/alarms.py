"""The alarms that stand, the webhook's outbox, and the lease that keeps one monitor at work."""

from typing import cast

from ledger import events, keys
from ledger.connection import Ledger
from schemas.events import AlarmCleared, AlarmRaised, Event

_LEASE_SECONDS = 15
_OUTBOX_LIMIT = 1_000


def active(ledger: Ledger) -> list[AlarmRaised]:
    """Oldest first, each with the figures that it was raised on."""
    stored = sorted(ledger.redis.hvals(keys.ALARMS))
    return [cast(AlarmRaised, _decode(value)) for value in stored]


def record(ledger: Ledger, event: AlarmRaised | AlarmCleared, *, for_webhook: bool) -> None:
    """Does nothing if the alarm is already raised, or already clear."""
    arguments = {
        "key": f"{event.alarm}\t{event.subject or ''}",
        "raise": isinstance(event, AlarmRaised),
        "event": events.encode(event),
        "outbox": _OUTBOX_LIMIT if for_webhook else 0,
    }
    if event_id := ledger.script("alarm", arguments):
        events.announce(ledger, [(event, event_id)])


def next_unsent(ledger: Ledger) -> Event | None:
    stored = ledger.redis.lindex(keys.OUTBOX, 0)
    return _decode(stored) if stored else None


def mark_sent(ledger: Ledger, event: Event) -> None:
    if next_unsent(ledger) == event:
        ledger.redis.lpop(keys.OUTBOX)


def unsent(ledger: Ledger) -> int:
    return int(ledger.redis.llen(keys.OUTBOX))


def hold_lease(ledger: Ledger, name: str) -> bool:
    return bool(ledger.script("lease", {"name": name, "seconds": _LEASE_SECONDS}))


def release_lease(ledger: Ledger, name: str) -> None:
    if ledger.redis.get(keys.MONITOR) == name:
        ledger.redis.delete(keys.MONITOR)


def monitor_running(ledger: Ledger) -> bool:
    return bool(ledger.redis.exists(keys.MONITOR))


def _decode(value: str) -> Event:
    event_id, _, text = value.partition(" ")
    return events.decode(event_id, {"json": text})
