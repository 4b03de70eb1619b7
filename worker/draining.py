"""Works through pending entries, a batch at a time."""

import os
import socket
import time
from collections.abc import Sequence
from datetime import UTC, datetime

import redis

from ledger import basis as bases
from ledger import committing, dossiers, events, queue, sweeps, walks
from ledger.archive import late
from ledger.basis import Basis
from ledger.committing import Judged
from ledger.connection import Ledger
from ledger.queue import Packet
from policy.model.choosing import ASKS_A_MODEL
from worker.judging import judge
from worker.model.consulting import Consultation

_SETTLE_ROUNDS = 4


def drain(ledger: Ledger, reclaim_seconds: float, for_seconds: float) -> None:
    """Stops when there is nothing to do, or after the batch that is in hand when the time is up."""
    deadline = time.monotonic() + for_seconds
    while time.monotonic() < deadline:
        walked = walks.advance(ledger)
        packets = queue.claim(ledger, _name(), reclaim_seconds)
        if not _work(ledger, packets) and not walked:
            return


def settle(ledger: Ledger, reclaim_seconds: float) -> None:
    """Does all the work that is outstanding now, without waiting on any other worker or chasing new arrivals."""
    for _ in range(_SETTLE_ROUNDS):
        sweeps.sweep(ledger, bases.current(ledger))
        while walks.advance(ledger):
            pass
        if last := queue.last_packet(ledger):
            while (packets := queue.claim(ledger, _name(), reclaim_seconds)) and _work(ledger, packets):
                if events.is_after(packets[0].id, last):
                    break
            for packet in queue.held_by_others(ledger, last):
                _work(ledger, [packet])
        if not queue.has_work(ledger):
            return


def _work(ledger: Ledger, packets: Sequence[Packet]) -> bool:
    """Sweeps come first, so that a new row is judged against a ceiling that already counts it."""
    basis = bases.current(ledger)
    swept = sweeps.sweep(ledger, basis)
    if packets:
        stamps = committing.read_stamps(ledger, packets)
        if basis.archived:
            stamps = late.set_aside(ledger, basis, stamps)
        committing.commit(ledger, basis, packets, stamps, _judge_all(ledger, basis, list(stamps), stamps))
    return swept or bool(packets)


def _judge_all(ledger: Ledger, basis: Basis, entry_ids: list[str], stamps: dict[str, str]) -> list[Judged]:
    """A batch that raises is halved until the entry at fault is alone."""
    try:
        now, batch = datetime.now(UTC), dossiers.read(ledger, basis, entry_ids)
        if basis.reader in ASKS_A_MODEL:
            return Consultation(ledger, basis).judge_all(batch, now)
        return [Judged(dossier, judge(dossier, basis, now)) for dossier in batch]
    except redis.RedisError:
        raise
    except Exception as error:
        if len(entry_ids) == 1:
            read_under = basis.number, stamps[entry_ids[0]]
            queue.bury(ledger, entry_ids[0], f"judging it raised {type(error).__name__}", read_under=read_under)
            return []
    middle = len(entry_ids) // 2
    halves = entry_ids[:middle], entry_ids[middle:]
    return [judged for half in halves for judged in _judge_all(ledger, basis, half, stamps)]


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
