"""Runs a check on each likely reading of the lines, so that doubt counts only where it changes the finding."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from policy.checks.findings import Anomaly, Finding, Undecided
from policy.prose.statements import Statement
from schemas.facts import Fact
from schemas.patterns import TOPIC_OF, Pattern, Topic

MOST_SURE = 0.99  # the left-out styles are too few to show more

_MAX_READINGS = 32
_NEGLIGIBLE = 0.001


class Weighed(NamedTuple):
    """One topic: its likeliest finding with the facts behind it, and the chance of an anomaly and of none."""

    finding: Finding
    facts: list[Fact]
    anomaly: float
    clean: float

    @property
    def sureness(self) -> float:
        return max(self.anomaly, self.clean, 1 - self.anomaly - self.clean)


def weigh(statements: Sequence[Statement], check: Callable[[list[Fact]], Finding]) -> Weighed:
    if not statements:
        finding = check([])
        return Weighed(finding, [], float(_outcome(finding) == "anomaly"), float(_outcome(finding) == "clean"))
    chances = {"anomaly": 0.0, "clean": 0.0, "undecided": 0.0}
    likeliest: dict[str, tuple[Finding, list[Fact]]] = {}
    for chance, facts in _readings(statements):
        finding = check(facts)
        outcome = _outcome(finding)
        chances[outcome] += chance
        likeliest.setdefault(outcome, (finding, facts))
    finding, facts = likeliest[max(likeliest, key=lambda outcome: chances[outcome])]
    total = sum(chances.values()) or 1.0
    return Weighed(finding, facts, chances["anomaly"] / total, chances["clean"] / total)


def chance_of(pattern: Pattern, topics: Mapping[Topic, Weighed]) -> float:
    """That this is the record's answer, before calibration."""
    if pattern is Pattern.NO_ANOMALY:
        return math.prod(topic.clean for topic in topics.values())
    if pattern is Pattern.NEEDS_REVIEW:
        return max(0.0, 1 - sum(chance_of(other, topics) for other in Pattern if other is not pattern))
    return math.prod(w.anomaly if t is TOPIC_OF[pattern] else 1 - w.anomaly for t, w in topics.items())


def log_odds(chance: float) -> float:
    chance = min(max(chance, _NEGLIGIBLE), 1 - _NEGLIGIBLE)
    return math.log(chance / (1 - chance))


def calibrated(chance: float, slope: float, shift: float) -> float:
    """How often answers given this chance were right, on styles that training left out."""
    return min(1 / (1 + math.exp(-(slope * log_odds(chance) + shift))), MOST_SURE)


def _outcome(finding: Finding) -> str:
    if isinstance(finding, Anomaly):
        return "anomaly"
    return "undecided" if isinstance(finding, Undecided) else "clean"


def _readings(statements: Sequence[Statement]) -> list[tuple[float, list[Fact]]]:
    """Likeliest first."""
    readings: list[tuple[float, list[Fact]]] = [(1.0, [])]
    for statement in statements:
        grown = [(chance * statement.silence, facts) for chance, facts in readings]
        grown += [(chance * f.confidence, [*facts, f]) for chance, facts in readings for f in statement.facts]
        grown.sort(key=lambda reading: -reading[0])
        readings = [r for r in grown[:_MAX_READINGS] if r[0] >= grown[0][0] * _NEGLIGIBLE]
    return readings
