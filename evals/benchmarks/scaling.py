"""How the time grows with the rows. Start-up is left out, since a fixed cost would hide the growth."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from evals.benchmarks.rig import KEY, Measure, rows_in, settle
from evals.chaos.service import service_in
from evals.generate.quarter import PERIOD, RowPlan
from producers.options import ReadOptions
from producers.submission import Producer
from producers.tables.replacing import read_for, replace_tables
from schemas.settings import Settings
from worker.app import create_app
from worker.closing import close_period

_SHAPES = {"in date order": (False, False), "shuffled": (True, False), "on one charge number": (False, True)}


def tenfold(folder: Path, rows: int) -> Iterator[Measure]:
    for name, (shuffled, one_number) in _SHAPES.items():
        few, many = (
            rows_in(folder, RowPlan(rows=size, shuffled=shuffled, one_number=one_number)) for size in (rows // 10, rows)
        )
        before, large, after = map(_seconds_of_work, (few, many, few))
        small = (before + after) / 2  # so that a drift in the machine's speed costs both sizes
        result = f"{large / small:.1f}× ({small:.1f} s to {large:.1f} s)"
        yield Measure(f"{rows // 10:,} to {rows:,} rows, {name}", result, "11× or less", large / small <= 11)


def _seconds_of_work(made: Path) -> float:
    """To store every row, then judge them, then close the period, as `run` does."""
    with TemporaryDirectory(dir=made.parent) as scratch, service_in(Path(scratch, "s"), durable=False) as service:
        ledger, options = service.ledger, ReadOptions()
        producer = Producer(ledger, KEY)
        replace_tables(ledger, read_for(producer, made / "reference", options))
        worker = service.start_worker(os.cpu_count() or 1)
        settle(service)
        worker.freeze()
        with create_app(ledger, Settings(), service.url) as app:
            started = time.perf_counter()
            producer.submit(producer.open(made / "entries.csv", options))
            worker.wake()
            settle(service)
            close_period(app, ledger, PERIOD.name)
            return time.perf_counter() - started
