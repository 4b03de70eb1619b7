"""Rebuilds the reader's weights from the corpus: python -m evals.training

Several networks are trained apart on corpus/train. Together they are scored on corpus/held-out, which also fits their
confidence.
"""

import argparse
import random
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

import policy.prose
from evals.training.calibration import UNCALIBRATED, Trial, calibrate, try_out
from evals.training.corpus import load_cases
from evals.training.examples import Example, examples_of
from evals.training.fitting import fit
from evals.training.phrases import Grammar
from evals.training.variations import varied
from policy.loading import builtin_policy
from policy.prose.features import Floats
from policy.prose.judging import reading_of
from policy.prose.panel import CALIBRATION, WEIGHTS_FILE, Panel
from schemas.patterns import ANOMALIES, Pattern

_PHRASES_A_PASS = 3000


def main() -> None:
    options = _options()
    with ProcessPoolExecutor(options.jobs) as pool:
        trained = pool.map(partial(_train, options), range(len(options.sizes)))
        weights = {name: array for network in trained for name, array in network.items()}
    held_out = load_cases(options.corpus / "held-out")
    trials = try_out(held_out, Panel.of(weights | {CALIBRATION: UNCALIBRATED}), builtin_policy())
    weights[CALIBRATION] = np.array(calibrate(trials), np.float32)
    np.savez_compressed(options.out, allow_pickle=False, **weights)
    print(f"{_report(trials, Panel.of(weights))}\nWrote {options.out}")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m evals.training", description=__doc__)
    parser.add_argument("--corpus", type=Path, default=Path("corpus"), help="holds train/, held-out/ and phrases/")
    parser.add_argument("--out", type=Path, default=Path(policy.prose.__file__).with_name(WEIGHTS_FILE))
    parser.add_argument("--sizes", type=int, nargs="+", default=[96, 160], help="features a token, for each network")
    parser.add_argument("--epochs", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="networks trained at once; the weights do not depend on it")
    return parser.parse_args()


def _train(options: argparse.Namespace, member: int) -> dict[str, Floats]:
    """One network's weights, named and rounded as they are stored."""
    rules = builtin_policy()
    written = [example for case in load_cases(options.corpus / "train") for example in examples_of(case, rules)]
    grammar = Grammar(options.corpus / "phrases", written)

    def one_pass(rng: random.Random) -> list[Example]:
        return varied(written + [grammar.example(rng) for _ in range(_PHRASES_A_PASS)], rng)

    tagger = fit(one_pass, options.sizes[member], options.epochs, seed=100 * options.seed + member)
    return {f"{member}.{name}": array.astype(np.float16) for name, array in tagger.exported().items()}


def _report(trials: Sequence[Trial], panel: Panel) -> str:
    rules = builtin_policy()
    readings = [(case, reading_of(topics, rules, panel)) for case, topics in trials]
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
