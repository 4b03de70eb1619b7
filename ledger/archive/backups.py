"""The whole ledger to a file, and back into an empty one.

Redis cannot give a snapshot without stopping, so producers are asked to wait, the keys are copied a page at a time,
and the copy counts only if nothing changed meanwhile.
"""

import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import redis

from ledger import keys
from ledger.archive import container, keyspace
from ledger.archive.container import Line, Sealed
from ledger.connection import Ledger, chunks
from schemas.errors import ChargewatchError, LedgerUnavailable

_PATIENCE_SECONDS = 120
_ATTEMPTS = 3  # however long they take
_PAUSE_SECONDS = 10
_LOOK_SECONDS = 0.25
_PAGE = 500

# Watching a key costs time for each one already watched. These are many, and change only with SEQUENCE or CASEWORK.
_COVERED = (
    keys.by_employee(""),
    keys.by_number(""),
    keys.totals(""),
    keys.receipt_entries(""),
    keys.case_entries(""),
)

_Keys = dict[str, tuple[str, int | None]]  # each key's type, and when it expires


def back_up(ledger: Ledger, folder: Path, patience: float = _PATIENCE_SECONDS) -> Sealed:
    if not ledger.redis.exists(keys.META):
        raise ChargewatchError(f"The ledger at {ledger.address} is empty. Check CHARGEWATCH_REDIS_URL.")
    client, deadline, attempts = keyspace.verbatim(ledger.redis), time.monotonic() + patience, 0
    try:
        while (attempts := attempts + 1) <= _ATTEMPTS or time.monotonic() < deadline:
            _pause_producers(ledger)
            now = datetime.now(UTC)
            name = f"chargewatch-{now:%Y%m%dT%H%M%SZ}-{{:.8}}.backup.gz".format
            try:
                _require_quiet(ledger)
                return container.write(
                    folder, name, "backup", {"at": now.isoformat(timespec="seconds")}, _copy(ledger, client)
                )
            except redis.WatchError:
                continue
    finally:
        client.connection_pool.disconnect()
        ledger.redis.delete(keys.BACKING_UP)
    raise LedgerUnavailable(
        "The ledger kept changing, so no consistent backup could be made. "
        "Try again once `chargewatch status` says Settled, at a time when nobody is working on the board."
    )


def restore(ledger: Ledger, backup: Sealed) -> None:
    """No other command will use the ledger until this has finished. After a crash, it starts again."""
    client = keyspace.verbatim(ledger.redis)
    if not client.hexists(keys.META, keys.UNFINISHED) and next(_names(client), None):
        raise ChargewatchError(
            f"The ledger at {ledger.address} is not empty, and a backup is restored only into an empty one. "
            "Give a new --data-dir or an empty Redis, and start the service there afterwards."
        )
    client.hset(keys.META, keys.UNFINISHED, backup.digest)
    for names in chunks((name for name in _names(client) if name != keys.META), _PAGE):
        client.unlink(*names)
    meta: dict[str, str] = {}
    with client.pipeline(transaction=False) as pipeline:
        for kind, key, values in backup.lines():
            if key == keys.META:
                meta.update(values)
            else:
                keyspace.load(pipeline, kind, key, values)
                pipeline.execute()
    with client.pipeline() as pipeline:
        pipeline.delete(keys.META).hset(keys.META, mapping=meta).execute()
    client.connection_pool.disconnect()


def _copy(ledger: Ledger, client: Any) -> Iterator[Line]:
    """Raises `WatchError`, as early as it can tell, if anything that lasts has changed."""
    with client.pipeline() as watch:
        watch.watch(keys.SEQUENCE, keys.CASEWORK, keys.EVENTS)
        found, pulse = _survey(ledger, client), _pulse(ledger)
        for names in chunks((name for name in _lasting(found) if not name.startswith(_COVERED)), _PAGE):
            watch.watch(*names)
        next_look = 0.0
        for key, (kind, expires) in found.items():
            for line in keyspace.dump(client, key, kind):
                yield line
                if time.monotonic() > next_look:
                    next_look = time.monotonic() + _LOOK_SECONDS
                    _pause_producers(ledger)
                    _require(_pulse(ledger) == pulse)
            if expires:
                yield ["expiry", key, expires]
        _require(_lasting(_survey(ledger, client)) == _lasting(found))
        watch.multi()
        watch.execute()


def _survey(ledger: Ledger, client: Any) -> _Keys:
    found: _Keys = {}
    for names in chunks(sorted(set(_names(client))), _PAGE):
        _pause_producers(ledger)
        with client.pipeline(transaction=False) as pipeline:
            for name in names:
                pipeline.type(name).pttl(name)
            replies, now = pipeline.execute(), int(ledger.now() * 1000)
        for name, kind, left in zip(names, replies[::2], replies[1::2], strict=True):
            if kind != "none":
                found[name] = kind, now + left if left >= 0 else None
    return found


def _names(client: Any) -> Iterator[str]:
    names = client.scan_iter(match=f"{keys.PREFIX}*", count=_PAGE)
    return (name for name in names if name != keys.BACKING_UP and not name.startswith(keys.scratch("")))


def _lasting(found: _Keys) -> list[str]:
    """Heartbeats, sessions and leases change all the time, and nothing else depends on them."""
    return [name for name, (_, expires) in found.items() if not expires and name != keys.WORKERS]


def _pause_producers(ledger: Ledger) -> None:
    ledger.script("pause", {"seconds": _PAUSE_SECONDS})


def _pulse(ledger: Ledger) -> tuple[str | None, str | None]:
    return ledger.redis.get(keys.SEQUENCE), ledger.redis.hget(keys.CASEWORK, "turn")


def _require_quiet(ledger: Ledger) -> None:
    before = _pulse(ledger)
    time.sleep(_LOOK_SECONDS)
    _require(_pulse(ledger) == before)


def _require(unchanged: bool) -> None:
    if not unchanged:
        raise redis.WatchError
