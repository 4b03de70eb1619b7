"""The advisory `elevated` mark: a charge number whose anomaly rate stands out from the period's.

One person's anomalies come in runs, so a charge number's count varies more than independent entries
would. The count is therefore tested against a negative binomial, whose spread is measured on the period
itself, and Benjamini and Hochberg's procedure allows for the number of charge numbers tested.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, lgamma, log, log1p
from typing import NamedTuple

FALSE_MARK_RATE = 0.05
MIN_RATIO = 2  # on a very large charge number, even a trifling excess is beyond chance


class Cluster(NamedTuple):
    """One employee's entries on one charge number."""

    entries: int
    flagged: int


class _Sums(NamedTuple):
    entries: int
    flagged: int
    squared_entries: int


def elevated(cells: Mapping[str, Sequence[Cluster]], min_flagged: int, min_employees: int) -> set[str]:
    sums = {name: _sums(clusters) for name, clusters in cells.items()}
    spread = _spread_between_employees(cells.values())
    tested = {
        name: _without_a_lone_outlier(clusters)
        for name, clusters in cells.items()
        if sums[name].flagged >= min_flagged and sum(c.flagged > 0 for c in clusters) >= min_employees
    }

    def standing_out(set_aside: set[str]) -> set[str]:
        usual = _total(cell for name, cell in sums.items() if name not in set_aside)
        chances = {}
        for name, flagged in tested.items():
            others = usual if name in set_aside else _less(usual, sums[name])
            chances[name] = _chance(flagged, sums[name], others, spread)
        return _discoveries(chances, len(cells))

    # The clearest cases inflate the period's rate and hide the rest, so look again without them.
    clearest = standing_out(set())
    return clearest | standing_out(clearest)


def _sums(clusters: Sequence[Cluster]) -> _Sums:
    return _total(_Sums(entries, flagged, entries**2) for entries, flagged in clusters)


def _total(parts: Iterable[_Sums]) -> _Sums:
    return _Sums(*map(sum, zip(_Sums(0, 0, 0), *parts, strict=True)))


def _less(whole: _Sums, part: _Sums) -> _Sums:
    return _Sums(*(a - b for a, b in zip(whole, part, strict=True)))


def _without_a_lone_outlier(clusters: Sequence[Cluster]) -> int:
    """The flags, counting no more for any employee than for the next, so that one person makes no mark."""
    flags = sorted(cluster.flagged for cluster in clusters)
    return sum(flags) - flags[-1] + flags[-2]


def _spread_between_employees(cells: Iterable[Sequence[Cluster]]) -> float:
    """The variance of employees' rates over the squared mean, within charge numbers.

    It is how much more often two entries are both flagged when they are one person's than two people's.
    """
    seen = expected = 0.0
    for clusters in cells:
        if len(clusters) > 1:
            entries, flagged, squared_entries = _sums(clusters)
            squared_flags = sum(cluster.flagged**2 for cluster in clusters)
            both_flagged = (flagged**2 - squared_flags) / (entries**2 - squared_entries)
            seen += squared_flags - flagged
            expected += both_flagged * (squared_entries - entries)
    return max(seen / expected - 1, 0) if expected else 0


def _chance(flagged: int, cell: _Sums, others: _Sums, spread: float) -> float:
    """Of so many flags or more, were the cell like the others, whose own rate is only an estimate."""
    if not others.entries:
        return 1
    mean = cell.entries * (others.flagged + 1) / others.entries
    if flagged < MIN_RATIO * mean:
        return 1
    clustering = cell.squared_entries / cell.entries**2 + others.squared_entries / others.entries**2
    return _negative_binomial_tail(flagged, mean, shape=1 / (spread * clustering + 1 / (others.flagged + 1)))


def _negative_binomial_tail(count: int, mean: float, shape: float) -> float:
    odds = mean / (mean + shape)
    ways = lgamma(count + shape) - lgamma(shape) - lgamma(count + 1)
    term = exp(ways + shape * log1p(-odds) + count * log(odds))
    tail = 0.0
    while term > tail * 1e-9:
        tail += term
        term *= odds * (count + shape) / (count + 1)
        count += 1
    return tail


def _discoveries(chances: Mapping[str, float], tests: int) -> set[str]:
    ranked = enumerate(sorted(chances.values()), start=1)
    limit = max((chance for rank, chance in ranked if chance <= FALSE_MARK_RATE * rank / tests), default=-1)
    return {name for name, chance in chances.items() if chance <= limit}
