"""The intake stream: packets of pending entry ids, shared out through a consumer group."""

from collections.abc import Sequence
from typing import NamedTuple

import redis

from ledger import events, keys
from ledger.connection import Ledger, chunks
from schemas.events import EntryDead

_PACKETS_A_BATCH = 10
_REQUEUE_CHUNK = 2_000

# A packet that outlives two workers is split, and an entry that outlives three more is set aside.
_DELIVERIES_BEFORE_SPLIT = 2
_DELIVERIES_BEFORE_DEAD = 3


class Packet(NamedTuple):
    id: str
    entry_ids: list[str]


def claim(ledger: Ledger, worker: str, reclaim_seconds: float) -> list[Packet]:
    """One packet that a silent worker holds, alone in case it is what killed that worker; else a new batch."""
    try:
        while abandoned := _held(ledger, count=1, idle=max(1, int(reclaim_seconds * 1000))):
            if packets := _reclaim(ledger, worker, *abandoned[0], reclaim_seconds):
                return packets
        reply = ledger.redis.xreadgroup(keys.GROUP, worker, {keys.INTAKE: ">"}, count=_PACKETS_A_BATCH)
    except redis.ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        create_group(ledger)
        return claim(ledger, worker, reclaim_seconds)
    return _packets(reply[0][1]) if reply else []


def held_by_others(ledger: Ledger, up_to: str) -> list[Packet]:
    """Packets that a close may work on without waiting for their worker: none that is suspected of killing one."""
    held = _held(ledger, count=1_000, last=up_to)
    safe = [packet for packet, deliveries in held if deliveries < _DELIVERIES_BEFORE_DEAD]
    return [packet for each in safe for packet in _packets(ledger.redis.xrange(keys.INTAKE, each, each))]


def last_packet(ledger: Ledger) -> str | None:
    newest = ledger.redis.xrevrange(keys.INTAKE, count=1)
    return str(newest[0][0]) if newest else None


def has_work(ledger: Ledger) -> bool:
    with ledger.redis.pipeline(transaction=False) as pipeline:
        return any(pipeline.xlen(keys.INTAKE).llen(keys.WALKS).hlen(keys.STALE).execute())


def judge_again(ledger: Ledger, entry_ids: Sequence[str]) -> None:
    """Makes entries pending, dead ones too."""
    for chunk in chunks(entry_ids, _REQUEUE_CHUNK):
        ledger.script("requeue", {"ids": chunk})


def bury(
    ledger: Ledger, entry_id: str, reason: str, packets: Sequence[str] = (), read_under: tuple[str, str] | None = None
) -> None:
    """`reason` is published, so it holds nothing of the entry. `read_under` is the basis's number and its stamp."""
    event = EntryDead(entry_id=entry_id, reason=reason)
    arguments = {"id": entry_id, "reason": reason, "event": events.encode(event), "packets": packets}
    if event_id := ledger.script("bury", {**arguments, "read_under": read_under or ()}):
        events.announce(ledger, [(event, event_id)])


def state_of(ledger: Ledger, entry_id: str) -> str | None:
    """The word pending, or "dead: " and the reason; `None` for an entry that waits for nothing."""
    if reason := ledger.redis.hget(keys.DEAD, entry_id):
        return f"dead: {reason}"
    return "pending" if any(ledger.redis.hexists(key, entry_id) for key in (keys.PENDING, keys.HELD)) else None


def dead_letters(ledger: Ledger) -> dict[str, str]:
    return dict(sorted(ledger.redis.hscan_iter(keys.DEAD, count=1_000)))


def _held(ledger: Ledger, *, count: int, idle: int | None = None, last: str = "+") -> list[tuple[str, int]]:
    held = ledger.redis.xpending_range(keys.INTAKE, keys.GROUP, "-", last, count, idle=idle)
    return [(packet["message_id"], packet["times_delivered"]) for packet in held]


def _reclaim(ledger: Ledger, worker: str, packet_id: str, deliveries: int, seconds: float) -> list[Packet]:
    packets = _packets(ledger.redis.xclaim(keys.INTAKE, keys.GROUP, worker, int(seconds * 1000), [packet_id]))
    for packet in packets:
        if len(packet.entry_ids) > 1 and deliveries >= _DELIVERIES_BEFORE_SPLIT:
            ledger.script("requeue", {"split": True, "ids": packet.entry_ids, "packets": [packet.id]})
            return []
        if deliveries >= _DELIVERIES_BEFORE_DEAD:
            bury(ledger, packet.entry_ids[0], "the worker stopped each time that it held this entry", [packet.id])
            return []
    return packets


def _packets(messages: list[tuple[str, dict[str, str]]]) -> list[Packet]:
    return [Packet(packet_id, fields["ids"].split("\t")) for packet_id, fields in messages if fields]


def create_group(ledger: Ledger) -> None:
    try:
        ledger.redis.xgroup_create(keys.INTAKE, keys.GROUP, id="0", mkstream=True)
    except redis.ResponseError as error:
        if "BUSYGROUP" not in str(error):
            raise
