"""The regression gate: one run's figures against another's."""

import json
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from evals.figures import MEANINGS, Figure, Meaning
from evals.runs import SCORES_FILE
from evals.scores import Scores
from schemas.errors import InputRefused

_NOT_MEASURED = Figure(count=0, of=0)


class Verdict(StrEnum):
    WITHIN = "within its band"
    BETTER = "better"
    WORSE = "WORSE"
    LOST = "NO LONGER MEASURED"
    NOT_COMPARED = "not compared"


class Change(NamedTuple):
    title: str
    before: Figure
    after: Figure
    verdict: Verdict

    @property
    def fails(self) -> bool:
        return self.verdict in (Verdict.WORSE, Verdict.LOST)


def read_scores(path: Path) -> Scores:
    """From a run's folder, or from what `eval --json` printed."""
    remedy = "Give a run's folder, or a file that `chargewatch eval FILE --json` printed."
    file = path / SCORES_FILE if path.is_dir() else path
    try:
        return Scores.model_validate(json.loads(file.read_bytes()))
    except OSError as error:
        raise InputRefused(f"{file}: {error.strerror}. {remedy}") from error
    except (ValueError, RecursionError) as error:
        raise InputRefused(f"{file} does not hold a run's scores. {remedy}") from error


def compare(baseline: Scores, candidate: Scores) -> list[Change]:
    if baseline.run.data_hash != candidate.run.data_hash:
        raise InputRefused(
            f"These runs are on different cases ({baseline.run.data_hash} and {candidate.run.data_hash}), "
            "so their figures cannot be compared. Score both readers on one file."
        )
    changes = []
    for name, meaning in MEANINGS.items():
        before, after = (scores.figures.get(name, _NOT_MEASURED) for scores in (baseline, candidate))
        if before.of or after.of:
            changes.append(Change(meaning.title, before, after, _verdict(meaning, before, after)))
    return changes


def _verdict(meaning: Meaning, before: Figure, after: Figure) -> Verdict:
    if meaning.band is None or not before.of:
        return Verdict.NOT_COMPARED
    if not after.of:
        return Verdict.LOST
    rise = 100 * (Fraction(after.count, after.of) - Fraction(before.count, before.of))
    if abs(rise) <= Fraction(str(meaning.band)):
        return Verdict.WITHIN
    return Verdict.BETTER if (rise > 0) == meaning.higher_is_better else Verdict.WORSE
