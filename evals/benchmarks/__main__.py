"""`make bench`: the pipeline's speed and memory, side by side in one run on a real Redis."""

import argparse
import gc
import signal
import sys
import tempfile
from pathlib import Path

from evals.benchmarks import services, whole_runs

_GROUPS = ("yardsticks", "scaling", "largest", "workers", "latency", "ledger")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m evals.benchmarks", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the largest sizes are ten times this")
    parser.add_argument("--only", nargs="+", choices=_GROUPS, default=_GROUPS)
    options = parser.parse_args()
    gc.set_threshold(50_000, 20, 20)  # as the command line does, so that the yardsticks are not held back
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its servers are stopped too
    missed = False
    print("| Measure | Result | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="chargewatch-") as scratch:
        folder, rows = Path(scratch), options.rows
        groups = {
            "yardsticks": whole_runs.against_yardsticks(folder, rows),
            "scaling": whole_runs.scaling(folder, rows),
            "largest": whole_runs.largest(folder, 10 * rows),
            "workers": services.two_workers(folder, rows // 5),
            "latency": services.latency(folder),
            "ledger": services.large_ledger(folder, 10 * rows),
        }
        for measure in (measure for name in options.only for measure in groups[name]):
            verdict = {True: ": met", False: ": **missed**", None: ""}[measure.met]
            print(f"| {measure.name} | {measure.result} | {measure.target}{verdict} |", flush=True)
            missed |= measure.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
