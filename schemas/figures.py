"""Figures that more than one output gives."""

from collections.abc import Iterable
from math import sqrt
from typing import Self

from schemas.base import Strict

_Z_95 = 1.959964


class Latency(Strict):
    """Nearest-rank percentiles, in milliseconds: each is a value that was measured."""

    samples: int
    p50: int
    p95: int
    max: int

    @classmethod
    def of(cls, measured: Iterable[int]) -> Self | None:
        ordered = sorted(measured)
        if not ordered:
            return None
        p50, p95 = (ordered[(percent * len(ordered) + 99) // 100 - 1] for percent in (50, 95))
        return cls(samples=len(ordered), p50=p50, p95=p95, max=ordered[-1])


def wilson(hits: int, trials: int, places: int) -> tuple[float, float] | None:
    """Wilson's 95% interval of a share."""
    if not trials:
        return None
    centre, total = hits + _Z_95**2 / 2, trials + _Z_95**2
    spread = _Z_95 * sqrt(hits * (trials - hits) / trials + _Z_95**2 / 4)
    return round(abs(centre - spread) / total, places), round((centre + spread) / total, places)
