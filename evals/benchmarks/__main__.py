"""`make bench`: the pipeline's speed and memory, side by side in one run on a real Redis."""

import argparse
import gc
import signal
import sys
import tempfile
from pathlib import Path

from evals.benchmarks import reader, scaling, services, whole_runs
from evals.benchmarks.large_ledger import large_ledger

_GROUPS = ("yardsticks", "scaling", "workers", "latency", "ledger", "reader")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m evals.benchmarks", description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000, help="the size of the timed run; the others follow it")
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
            "scaling": scaling.tenfold(folder, 3 * rows),
            "workers": services.two_workers(folder, 8 * rows // 100),
            "latency": services.latency(folder),
            "ledger": large_ledger(folder, 10 * rows),
            "reader": reader.records_a_second(Path("corpus")),
        }
        for measure in (measure for name in options.only for measure in groups[name]):
            verdict = {True: ": met", False: ": **missed**", None: ""}[measure.met]
            print(f"| {measure.name} | {measure.result} | {measure.target}{verdict} |", flush=True)
            missed |= measure.met is False
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
