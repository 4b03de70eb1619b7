"""Measures of a running service."""

import math
import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evals.benchmarks.rig import REPEATS, Measure, settle
from evals.chaos.service import Process, Service, service_in
from evals.generate.records import generate_records
from ledger import basis, events, intake
from ledger.connection import chunks
from schemas.entries import Record, Row
from schemas.events import EntryDetermined
from schemas.hours import HOUR
from schemas.receipts import Version

_ENTRIES_A_SECOND = 200
_LATENCY_SECONDS = 10
_WARM_UP_RECORDS = 2_000


class _Turn(NamedTuple):
    seconds: float
    redis_seconds: float


def two_workers(folder: Path, records: int) -> Iterator[Measure]:
    """One warm worker and two take turns, with `records` a worker each turn, so that a slow minute costs both."""
    cases = generate_records(2 * _WARM_UP_RECORDS + REPEATS * 3 * records)
    supply = (Version(Record(case.id, case.record), "benchmark", row) for row, case in enumerate(cases))
    with service_in(folder / "workers", durable=False) as service:
        basis.join(service.ledger)
        both = [service.start_worker(), service.start_worker()]
        for worker in both:
            worker.freeze()
        for worker in both:
            _turn(service, [worker], islice(supply, _WARM_UP_RECORDS))
        turns = [_turn(service, both[:n], islice(supply, n * records)) for _ in range(REPEATS) for n in (1, 2)]
    one, two = (n * REPEATS * records / sum(turn.seconds for turn in turns[n - 1 :: 2]) for n in (1, 2))
    judged = REPEATS * 3 * records
    result = f"{two / one:.2f}× ({two:,.0f} against {one:,.0f} a second)"
    yield Measure(f"two workers against one, on {judged:,} records", result, "1.6× or more", two / one >= 1.6)
    each = sum(turn.redis_seconds for turn in turns) / judged
    result = f"{each * 1e6:.0f} µs, so one Redis feeds about {1 / each / one:.0f} workers"
    yield Measure("Redis's CPU time to serve the judging of a record", result)


def _turn(service: Service, workers: Sequence[Process], records: Iterator[Version]) -> _Turn:
    """The workers are frozen before and after, so only the judging is timed."""
    for batch in chunks(records, intake.BATCH):
        intake.store(service.ledger, batch, "benchmark")
    started, redis_before = time.perf_counter(), _redis_cpu(service)
    for worker in workers:
        worker.wake()
    settle(service)
    turn = _Turn(time.perf_counter() - started, _redis_cpu(service) - redis_before)
    for worker in workers:
        worker.freeze()
    return turn


def latency(folder: Path) -> Iterator[Measure]:
    with service_in(folder / "latency", durable=True) as service:
        basis.join(service.ledger)
        service.start_worker()
        sent, started = {}, time.time()
        for number in range(_ENTRIES_A_SECOND * _LATENCY_SECONDS):
            due = started + number / _ENTRIES_A_SECOND
            time.sleep(max(0, due - time.time()))
            row = Row(f"L-{number}", f"EMP-{number}", "CN-1", date(2026, 4, 6), 8 * HOUR)
            sent[row.entry_id] = due  # not when it was sent, so that a slow store counts too
            intake.store(service.ledger, [Version(row, "benchmark", number)], "benchmark")
        settle(service)
        waits = sorted(
            event.time.timestamp() - sent[event.entry_id]
            for event in events.read(service.ledger)
            if isinstance(event, EntryDetermined) and event.time
        )
    p95 = waits[math.ceil(0.95 * len(waits)) - 1]
    name = f"store to event at {_ENTRIES_A_SECOND} entries a second, `appendfsync always`"
    yield Measure(name, f"p95 {p95 * 1000:.0f} ms of {len(waits):,}", "under 1 s", p95 < 1)


def _redis_cpu(service: Service) -> float:
    cpu = service.ledger.redis.info("cpu")
    return float(cpu["used_cpu_user"] + cpu["used_cpu_sys"])
