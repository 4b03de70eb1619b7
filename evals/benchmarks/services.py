"""Measures of a running service."""

import math
import os
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from evals.benchmarks.pages import page_times
from evals.benchmarks.rig import Measure, rows_in
from evals.chaos.service import Service, service_in
from evals.generate.quarter import RowPlan
from evals.generate.records import generate_records, write_cases
from ledger import basis, events, intake, keys, status
from schemas.entries import Row
from schemas.events import EntryDetermined
from schemas.hours import HOUR
from schemas.receipts import Version

_ENTRIES_A_SECOND = 200
_LATENCY_SECONDS = 10
_SLOW_MICROSECONDS = 10_000


def two_workers(folder: Path, records: int) -> Iterator[Measure]:
    write_cases(folder / "records.jsonl", generate_records(records))
    rates, redis_seconds = {}, 0.0
    for workers in (1, 2):
        with service_in(folder / f"workers-{workers}", durable=False) as service:
            service.start("submit", folder / "records.jsonl").must_succeed()
            for _ in range(workers):
                service.start("worker")
            before = _redis_cpu(service)
            _settle(service)
            redis_seconds = (_redis_cpu(service) - before) / records
            times = [
                event.time for event in events.read(service.ledger) if isinstance(event, EntryDetermined) and event.time
            ]
        # From a fifth of the way in, when every worker has started and loaded the reader.
        steady = times[len(times) // 5 :]
        rates[workers] = sum(each > steady[0] for each in steady) / (steady[-1] - steady[0]).total_seconds()
    ratio = rates[2] / rates[1]
    result = f"{ratio:.2f}× ({rates[2]:,.0f} against {rates[1]:,.0f} a second)"
    yield Measure(f"two workers against one, on {records:,} records", result, "1.6× or more", ratio >= 1.6)
    result = f"{redis_seconds * 1e6:.0f} µs, so one Redis feeds about {1 / redis_seconds / rates[1]:.0f} workers"
    yield Measure("Redis's CPU time to serve the judging of a record", result)


def latency(folder: Path) -> Iterator[Measure]:
    with service_in(folder / "latency", durable=True) as service:
        basis.join(service.ledger)
        service.start("worker")
        while not status.read(service.ledger).workers:
            time.sleep(0.1)
        sent, started = {}, time.time()
        for number in range(_ENTRIES_A_SECOND * _LATENCY_SECONDS):
            due = started + number / _ENTRIES_A_SECOND
            time.sleep(max(0, due - time.time()))
            row = Row(f"L-{number}", f"EMP-{number}", "CN-1", date(2026, 4, 6), 8 * HOUR)
            sent[row.entry_id] = due  # not when it was sent, so that a slow store counts too
            intake.store(service.ledger, [Version(row, "benchmark", number)], "benchmark")
        _settle(service)
        waits = sorted(
            event.time.timestamp() - sent[event.entry_id]
            for event in events.read(service.ledger)
            if isinstance(event, EntryDetermined) and event.time
        )
    p95 = waits[math.ceil(0.95 * len(waits)) - 1]
    name = f"store to event at {_ENTRIES_A_SECOND} entries a second, `appendfsync always`"
    yield Measure(name, f"p95 {p95 * 1000:.0f} ms of {len(waits):,}", "under 1 s", p95 < 1)


def large_ledger(folder: Path, rows: int) -> Iterator[Measure]:
    made = rows_in(folder, RowPlan(rows=rows))
    with service_in(folder / "large", durable=False) as service:
        redis = service.ledger.redis
        redis.config_set("slowlog-log-slower-than", _SLOW_MICROSECONDS)
        service.start("submit", made / "entries.csv", "--reference", made / "reference").must_succeed()
        service.start("worker", "--concurrency", os.cpu_count() or 1)
        _settle(service)
        each = redis.info("memory")["used_memory"] / rows
        yield Measure(
            f"Redis memory with {rows:,} rows, events included",
            f"{each:,.0f} bytes a row",
            "1.5 KB or less",
            each <= 1500,
        )

        redis.slowlog_reset()
        results = [_amend(service, made, ends) for ends in (date(2026, 6, 12), date(2026, 4, 3))]
        longest = max((entry["duration"] for entry in redis.slowlog_get(128)), default=_SLOW_MICROSECONDS) / 1000
        yield Measure("one amendment to that ledger, then a wider one", "; ".join(results))
        yield Measure("the longest Redis call meanwhile", f"{longest:.0f} ms or less", "100 ms or less", longest <= 100)
        yield from page_times(service, rows)


def _amend(service: Service, made: Path, ends: date) -> str:
    """Cuts one charge number's period of performance short."""
    ledger = service.ledger
    number = max(ledger.redis.smembers(keys.NUMBERS))
    file = made / f"cut-{ends}" / "amendments.csv"
    file.parent.mkdir()
    file.write_text(f"amendment,charge_number,effective,new_end\nCUT,{number},2026-01-05,{ends}\n")
    last = ledger.redis.xrevrange(keys.EVENTS, count=1)[0][0]
    service.start("submit", "--reference", file.parent, "--source", "benchmark", "--yes").must_succeed()
    _settle(service)
    times = [event.time for event in events.read(ledger, after=last) if event.time]
    return f"{len(times) - 1:,} entries revised in {(times[-1] - times[0]).total_seconds():.2f} s"


def _settle(service: Service) -> None:
    while not status.read(service.ledger).settled:
        time.sleep(0.1)


def _redis_cpu(service: Service) -> float:
    cpu = service.ledger.redis.info("cpu")
    return float(cpu["used_cpu_user"] + cpu["used_cpu_sys"])
