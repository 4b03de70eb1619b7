"""What the benchmarks share: generated files, warm workers, and the clock and memory gauge."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from evals.chaos.service import Service, wait_until
from evals.generate.quarter import RowPlan
from evals.generate.rows import write_rows
from ledger import status
from schemas.errors import ChargewatchError

KEY = b"a key for benchmarks"
REPEATS = 3  # how many turns each side of a comparison takes

_LOOK_SECONDS = 0.02
_GAUGE_SECONDS = 0.2


class Measure(NamedTuple):
    name: str
    result: str
    target: str = ""
    met: bool | None = None


def rows_in(folder: Path, plan: RowPlan) -> Path:
    made = folder / f"rows-{plan.rows}-{plan.shuffled}-{plan.one_number}"
    if not made.exists():
        made.mkdir()
        write_rows(made, plan)
    return made


def seconds_to_run(rows: Path) -> float:
    """`chargewatch run`, from the start of the process to its end."""
    command = [sys.executable, "-P", "-m", "chargewatch", "run", "entries.csv", "--reference", "reference"]
    env = os.environ | {"CHARGEWATCH_DATA_DIR": str(rows)}
    started = time.perf_counter()
    if failed := subprocess.call([*command, "--out", "out"], cwd=rows, env=env, stdout=subprocess.DEVNULL):
        raise ChargewatchError(f"`chargewatch run` on {rows.name} ended with status {failed}.")
    return time.perf_counter() - started


def settle(service: Service) -> None:
    wait_until(lambda: status.read(service.ledger).settled, "the workers to finish", every=_LOOK_SECONDS)


@contextmanager
def memory_gauge() -> Iterator[Callable[[], float]]:
    """Reads the most megabytes that any Python process started from this one has held. Zero with no /proc."""
    peak, done = 0.0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not done.wait(_GAUGE_SECONDS):
            peak = max([peak, *map(_megabytes, _descendants(os.getpid()))])

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield lambda: peak
    finally:
        done.set()


def _descendants(pid: int) -> Iterator[int]:
    for child in map(int, _about(pid, f"task/{pid}/children").split()):
        yield child
        yield from _descendants(child)


def _megabytes(pid: int) -> float:
    fields = dict(line.split(":", 1) for line in _about(pid, "status").splitlines())
    return 0 if "-server" in fields.get("Name", "") else int(fields.get("VmHWM", "0").split()[0]) / 1024


def _about(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""
