"""Rebuilds the reader's weights from the corpus: python -m evals.training

One network is trained with a fifth of the writing styles left out. It is scored on them, and they fit its confidence.
A second, trained in the same way on every style, is the one that ships.
"""

import argparse
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import policy.prose
from evals.training.calibration import UNCALIBRATED, Trial, calibrate, try_out
from evals.training.corpus import CorpusCase, load_cases
from evals.training.examples import Example, examples_of, varied
from evals.training.fitting import fit
from evals.training.phrases import Grammar
from policy.loading import builtin_policy
from policy.prose.features import Floats
from policy.prose.judging import reading_of
from policy.prose.network import WEIGHTS_FILE, Network
from schemas.patterns import ANOMALIES, Pattern

FOLDS = 5
_PHRASES_A_PASS = 2000


def main() -> None:
    options = _options()
    cases = load_cases(options.corpus / "train")
    left_out = sorted({case.source for case in cases})[options.fold :: FOLDS]
    kept = [case for case in cases if case.source not in left_out]
    with ProcessPoolExecutor(options.jobs) as pool:
        trial_run = pool.submit(_train, kept, options)
        final_run = None if options.trial_only else pool.submit(_train, cases, options)
        weights = trial_run.result()
        unseen = [case for case in cases if case.source in left_out]
        trials = try_out(unseen, Network(weights | {"calibration": UNCALIBRATED}), builtin_policy())
        calibration = {"calibration": np.array(calibrate(trials), np.float32)}
        print(f"Left out: {', '.join(left_out)}\n{_report(trials, Network(weights | calibration))}", flush=True)
        if final_run:
            halved = {name: array.astype(np.float16) for name, array in (final_run.result() | calibration).items()}
            np.savez_compressed(options.out, allow_pickle=False, **halved)
            print(f"Wrote {options.out}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m evals.training", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("corpus"), help="holds train/ and phrases/")
    parser.add_argument("--out", type=Path, default=Path(policy.prose.__file__).with_name(WEIGHTS_FILE))
    parser.add_argument("--epochs", type=int, default=56)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fold", type=int, choices=range(FOLDS), default=0, help="which styles to leave out")
    parser.add_argument("--trial-only", action="store_true", help="score the left-out styles and write nothing")
    parser.add_argument("--jobs", type=int, choices=(1, 2), default=2, help="networks trained at once")
    return parser.parse_args()


def _train(cases: Sequence[CorpusCase], options: argparse.Namespace) -> dict[str, Floats]:
    rules = builtin_policy()
    written = [example for case in cases for example in examples_of(case, rules)]
    grammar = Grammar(options.corpus / "phrases", written)

    def one_pass(rng: random.Random) -> list[Example]:
        return varied(written + [grammar.example(rng) for _ in range(_PHRASES_A_PASS)], rng)

    return fit(one_pass, options.epochs, options.seed).exported()


def _report(trials: Sequence[Trial], network: Network) -> str:
    rules = builtin_policy()
    readings = [(case, reading_of(topics, rules, network)) for case, topics in trials]
    right = [(case, reading) for case, reading in readings if reading.pattern is case.pattern]
    wrong = [reading.pattern for case, reading in readings if reading.pattern is not case.pattern]
    credited = [reading.quote in case.evidence for case, reading in right if case.pattern in ANOMALIES]
    counts = {
        "right": (len(right), len(trials)),
        "wrong flags": (sum(pattern in ANOMALIES for pattern in wrong), len(trials)),
        "silent misses": (wrong.count(Pattern.NO_ANOMALY), len(trials)),
        "credited lines": (sum(credited), len(credited)),
    }
    return "\n".join(
        f"{name}: {part} of {whole} ({part / max(whole, 1):.1%})" for name, (part, whole) in counts.items()
    )


if __name__ == "__main__":
    main()
