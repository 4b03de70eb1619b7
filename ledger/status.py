"""How far the work has got, and whether the Redis is fit for a service."""

from typing import NamedTuple

import redis

from ledger import keys
from ledger.connection import Ledger

_WORKER_SILENCE_SECONDS = 15
_BYTES_AN_ANSWER = 900
_FULL = 0.99


class Status(NamedTuple):
    """In distinct entries: accepted = determined + pending + dead."""

    accepted: int
    determined: int
    pending: int
    dead: int
    settled: bool
    workers: int


def read(ledger: Ledger) -> Status:
    alive_since = ledger.now() - _WORKER_SILENCE_SECONDS
    counts = ledger.script("status", {"since": str(alive_since)})
    stored, removed, pending, dead, walks, stale, workers, held, asks = counts
    pending += held
    accepted = stored - removed
    return Status(accepted, accepted - pending - dead, pending, dead, not (pending or walks or stale or asks), workers)


def worker_seen(ledger: Ledger, name: str) -> None:
    now = ledger.now()
    ledger.script("heartbeat", {"name": name, "now": str(now), "since": str(now - _WORKER_SILENCE_SECONDS)})


def worker_gone(ledger: Ledger, name: str) -> None:
    ledger.redis.zrem(keys.WORKERS, name)


def memory_used(ledger: Ledger, unanswered: int = 0) -> float | None:
    """The share of `maxmemory` in use, where there is a limit, once so many more entries have their answers."""
    info = _info(ledger, "memory")
    if not info.get("maxmemory"):
        return None
    return (int(info["used_memory"]) + unanswered * _BYTES_AN_ANSWER) / int(info["maxmemory"])


def is_full(ledger: Ledger) -> bool:
    return (memory_used(ledger) or 0) >= _FULL


def durability_warnings(ledger: Ledger) -> list[str]:
    warnings = []
    if _info(ledger, "persistence").get("aof_enabled") == 0:
        warnings.append("Redis has no append-only file, so a restart loses entries. Set `appendonly yes`.")
    if _info(ledger, "memory").get("maxmemory_policy", "noeviction") != "noeviction":
        warnings.append("Redis may evict keys when it is full, which loses entries. Set `maxmemory-policy noeviction`.")
    return warnings


def _info(ledger: Ledger, section: str) -> dict[str, int | str]:
    try:
        return dict(ledger.redis.info(section))
    except redis.ResponseError:  # fakeredis and some hosted services have no INFO
        return {}
