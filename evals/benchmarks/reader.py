"""The offline reader alone, on one core."""

import time
from collections.abc import Iterator
from pathlib import Path

from evals.benchmarks.rig import Measure
from evals.dataset import read_cases
from policy.loading import builtin_policy
from policy.records import review_record

_TARGET = 500


def records_a_second(corpus: Path) -> Iterator[Measure]:
    """One set of styles loads the weights and the common words, and another is timed."""
    policy = builtin_policy()
    warm_up, timed = (read_cases(corpus / split) for split in ("held-out", "fresh"))
    for case in warm_up:
        review_record(case.record, policy)
    started = time.perf_counter()
    for case in timed:
        review_record(case.record, policy)
    rate = len(timed) / (time.perf_counter() - started)
    name = f"the offline reader on one core, on {len(timed):,} written records"
    yield Measure(name, f"{rate:,.0f} a second", f"{_TARGET} or more", rate >= _TARGET)
