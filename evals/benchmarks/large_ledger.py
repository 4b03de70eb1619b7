"""Measures that share one very large ledger, since loading it takes minutes."""

import os
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from evals.benchmarks.pages import page_times
from evals.benchmarks.rig import Measure, memory_gauge, rows_in, settle
from evals.chaos.service import Service, service_in
from evals.generate.quarter import PERIOD, RowPlan
from ledger import events, keys

_SLOW_MICROSECONDS = 10_000


def large_ledger(folder: Path, rows: int) -> Iterator[Measure]:
    made = rows_in(folder, RowPlan(rows=rows))
    with service_in(folder / "large", durable=False) as service, memory_gauge() as peak_megabytes:
        started = time.perf_counter()
        service.start("submit", made / "entries.csv", "--reference", made / "reference").must_succeed()
        service.start_worker(os.cpu_count() or 1)
        settle(service)
        service.start("close", PERIOD.name, "--out", made / "out").must_succeed()
        seconds, peak = time.perf_counter() - started, peak_megabytes()
        result = f"{seconds:.0f} s; largest Python process {peak:.0f} MB"
        yield Measure(f"{rows:,} rows submitted, judged and closed", result, "500 MB or less", 0 < peak <= 500)

        each = service.ledger.redis.info("memory")["used_memory"] / rows
        yield Measure("Redis memory then, events included", f"{each:,.0f} bytes a row", "1.5 KB or less", each <= 1500)
        yield from _amendments(service, made)
        yield from page_times(service, rows)


def _amendments(service: Service, made: Path) -> Iterator[Measure]:
    redis = service.ledger.redis
    redis.config_set("slowlog-log-slower-than", _SLOW_MICROSECONDS)
    redis.slowlog_reset()
    results = [_amend(service, made, ends) for ends in (date(2026, 6, 12), date(2026, 4, 3))]
    longest = max((entry["duration"] for entry in redis.slowlog_get(128)), default=_SLOW_MICROSECONDS) / 1000
    yield Measure("one amendment to that ledger, then a wider one", "; ".join(results))
    yield Measure("the longest Redis call meanwhile", f"{longest:.0f} ms or less", "100 ms or less", longest <= 100)


def _amend(service: Service, made: Path, ends: date) -> str:
    """Cuts one charge number's period of performance short."""
    ledger = service.ledger
    number = max(ledger.redis.smembers(keys.NUMBERS))
    file = made / f"cut-{ends}" / "amendments.csv"
    file.parent.mkdir()
    file.write_text(f"amendment,charge_number,effective,new_end\nCUT,{number},2026-01-05,{ends}\n")
    last = events.newest_id(ledger)
    service.start("submit", "--reference", file.parent, "--source", "benchmark", "--yes").must_succeed()
    settle(service)
    since = list(events.read(ledger, after=last))
    times = [event.time for event in since if event.time]
    revised = sum(event.event == "entry.determined" for event in since)
    return f"{revised:,} entries revised in {(times[-1] - times[0]).total_seconds():.2f} s"
