"""Measures of `chargewatch run`."""

from collections.abc import Iterator
from pathlib import Path

from evals.benchmarks.rig import Measure, rows_in, timed_run
from evals.benchmarks.yardsticks import bare_policy_seconds, task_an_entry_rate
from evals.chaos.service import service_in
from evals.generate.quarter import RowPlan

_BASELINE_ROWS = 4_000


def against_yardsticks(folder: Path, rows: int) -> Iterator[Measure]:
    with service_in(folder / "baseline", durable=False) as service:
        baseline = task_an_entry_rate(service, rows_in(folder, RowPlan(rows=_BASELINE_ROWS)))
    made = rows_in(folder, RowPlan(rows=rows))
    seconds = timed_run(made).seconds
    ratio = rows / seconds / baseline
    result = f"{ratio:.1f}× ({rows / seconds:,.0f} against {baseline:,.0f} a second)"
    yield Measure(f"`run` of {rows:,} rows, against a task and a write an entry", result, "8× or more", ratio >= 8)
    reading, judging = bare_policy_seconds(made)
    parts = f"{seconds:.1f} s against {reading:.1f} s reading + {judging:.1f} s judging"
    result = f"{seconds / (reading + judging):.1f}× the time ({parts})"
    yield Measure("the same, against the bare policy in one process", result)


def scaling(folder: Path, rows: int) -> Iterator[Measure]:
    shapes = {"in date order": (False, False), "shuffled": (True, False), "on one charge number": (False, True)}
    for name, (shuffled, one_number) in shapes.items():
        small, large = (
            timed_run(rows_in(folder, RowPlan(rows=size, shuffled=shuffled, one_number=one_number))).seconds
            for size in (rows // 10, rows)
        )
        result = f"{large / small:.1f}× ({small:.1f} s to {large:.1f} s)"
        yield Measure(f"{rows // 10:,} to {rows:,} rows, {name}", result, "11× or less", large / small <= 11)


def largest(folder: Path, rows: int) -> Iterator[Measure]:
    seconds, peak = timed_run(rows_in(folder, RowPlan(rows=rows)))
    result = f"{seconds:.0f} s; largest Python process {peak:.0f} MB"
    yield Measure(f"`run` of {rows:,} rows", result, "500 MB or less", 0 < peak <= 500)
