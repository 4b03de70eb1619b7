"""Fits the reader's confidence to how often it is right on styles that it was not trained on."""

from collections.abc import Sequence

import numpy as np

from evals.training.corpus import CorpusCase
from policy.decision import decide
from policy.layout import parse_record
from policy.prose.judging import weigh_record
from policy.prose.panel import Panel
from policy.prose.weighing import Weighed, chance_of, log_odds
from policy.records import header_of
from schemas.patterns import ANOMALIES, Pattern, Topic
from schemas.policy import Policy

# Slope and shift on the log-odds: for a clean answer, and for a flag.
UNCALIBRATED = np.array([[1.0, 0.0], [1.0, 0.0]], np.float32)

_PRIOR = 2.0  # errors are few, so a fit is held near "no change"

Trial = tuple[CorpusCase, dict[Topic, Weighed]]


def try_out(cases: Sequence[CorpusCase], panel: Panel, policy: Policy) -> list[Trial]:
    records = (parse_record(case.record) for case in cases)
    weighed = (weigh_record(record, header_of(record, policy), policy, panel) for record in records)
    return list(zip(cases, weighed, strict=True))


def calibrate(trials: Sequence[Trial]) -> list[tuple[float, float]]:
    clean: list[tuple[float, bool]] = []
    flags: list[tuple[float, bool]] = []
    for case, topics in trials:
        pattern = decide({topic: weighed.finding for topic, weighed in topics.items()}).pattern
        if pattern is not Pattern.NEEDS_REVIEW:
            answers = flags if pattern in ANOMALIES else clean
            answers.append((log_odds(chance_of(pattern, topics)), pattern is case.pattern))
    return [_logistic_fit(clean), _logistic_fit(flags)]


def _logistic_fit(answers: list[tuple[float, bool]]) -> tuple[float, float]:
    """By Newton's method."""
    inputs = np.array([(odds, 1.0) for odds, _ in answers]).reshape(-1, 2)
    right = np.array([is_right for _, is_right in answers], float)
    fitted = np.zeros(2)
    for _ in range(25):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        slope = inputs.T @ (right - chances) - _PRIOR * (fitted - UNCALIBRATED[0])
        curve = inputs.T * (chances * (1 - chances)) @ inputs + _PRIOR * np.eye(2)
        fitted += np.linalg.solve(curve, slope)
    return float(fitted[0]), float(fitted[1])
