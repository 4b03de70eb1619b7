"""Runs a reader over labelled cases, saves its answers and scores them beside the floors."""

from collections.abc import Sequence
from pathlib import Path
from statistics import mode

from evals.adversarial import Mode
from evals.case import Case
from evals.dataset import content_hash
from evals.readers import Contestant, exception_floor, majority_floor
from evals.runs import SCORES_FILE, Run, collect
from evals.scores import Graded, Scores, score
from schemas.errors import ChargewatchError
from schemas.policy import Policy


def run_of(cases: Sequence[Case], reader: Contestant, policy: Policy) -> Run:
    return Run(
        data_hash=content_hash(cases),
        policy_version=policy.version,
        reader=reader.name,
        reader_version=reader.version,
    )


def evaluate(
    cases: Sequence[Case], reader: Contestant, policy: Policy, folder: Path, adversarial: bool = False
) -> Scores:
    run = run_of(cases, reader, policy)
    commonest = mode(sorted(case.pattern for case in cases))
    floors = {
        floor.name: [Graded(case, floor.read(case.record)) for case in cases]
        for floor in (exception_floor(policy), majority_floor(commonest, policy))
    }
    try:
        answers = collect(folder, run, cases, Mode if adversarial else [Mode.PLAIN], reader)
        scores = score(run, cases, answers, floors, policy)
        (folder / SCORES_FILE).write_text(f"{scores.model_dump_json(indent=2)}\n", "utf-8")
    except OSError as error:
        raise ChargewatchError(
            f"{folder}: the run cannot be saved: {error.strerror}. Give --out a folder that you can write to."
        ) from error
    return scores
