"""`chargewatch run` against its two yardsticks."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median

from evals.benchmarks.rig import REPEATS, Measure, rows_in, seconds_to_run
from evals.benchmarks.yardsticks import bare_policy_seconds, task_an_entry
from evals.chaos.service import service_in
from evals.generate.quarter import RowPlan

_BASELINE_ROWS = 4_000


def against_yardsticks(folder: Path, rows: int) -> Iterator[Measure]:
    """The baseline and the run take turns, so that a slow minute costs both."""
    made = rows_in(folder, RowPlan(rows=rows))
    with (
        service_in(folder / "baseline", durable=False) as service,
        task_an_entry(service, rows_in(folder, RowPlan(rows=_BASELINE_ROWS))) as baseline_rate,
    ):
        turns = [(baseline_rate(), seconds_to_run(made)) for _ in range(REPEATS)]
    baseline, seconds = map(median, zip(*turns, strict=True))
    ratio = rows / seconds / baseline
    result = f"{ratio:.1f}× ({rows / seconds:,.0f} against {baseline:,.0f} a second)"
    yield Measure(f"`run` of {rows:,} rows, against a task and a write an entry", result, "8× or more", ratio >= 8)
    reading, judging = bare_policy_seconds(made)
    parts = f"{seconds:.1f} s against {reading:.1f} s reading + {judging:.1f} s judging"
    result = f"{seconds / (reading + judging):.1f}× the time ({parts})"
    yield Measure("the same, against the bare policy in one process", result)
