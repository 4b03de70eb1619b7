"""What the benchmarks share: generated files, and timed commands with their peak memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from evals.generate.quarter import RowPlan
from evals.generate.rows import write_rows
from schemas.errors import ChargewatchError

_LOOK_SECONDS = 0.2


class Measure(NamedTuple):
    name: str
    result: str
    target: str = ""
    met: bool | None = None


class Timed(NamedTuple):
    seconds: float
    peak_megabytes: float  # of the largest Python process


def rows_in(folder: Path, plan: RowPlan) -> Path:
    made = folder / f"rows-{plan.rows}-{plan.shuffled}-{plan.one_number}"
    if not made.exists():
        made.mkdir()
        write_rows(made, plan)
    return made


def timed_run(rows: Path) -> Timed:
    """`chargewatch run`, from the start of the process to its end."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "chargewatch",
        "run",
        "entries.csv",
        "--reference",
        "reference",
        "--out",
        "out",
    ]
    env = os.environ | {"CHARGEWATCH_DATA_DIR": str(rows)}
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(command, cwd=rows, env=env, stdout=subprocess.DEVNULL) as process:
        while True:
            try:
                process.wait(_LOOK_SECONDS)
                break
            except subprocess.TimeoutExpired:
                peak = max(peak, _peak_megabytes(process.pid))
    if process.returncode:
        raise ChargewatchError(f"`chargewatch run` on {rows.name} ended with status {process.returncode}.")
    return Timed(time.perf_counter() - started, peak)


def _peak_megabytes(pid: int) -> float:
    """The high-water mark of a process or any Python descendant. Zero where there is no /proc."""
    try:
        status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = 0 if "-server" in status["Name"] else int(status.get("VmHWM", "0").split()[0]) / 1024
    return max([own, *(_peak_megabytes(int(child)) for child in children)])
