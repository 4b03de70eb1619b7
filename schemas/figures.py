"""Figures that more than one output gives."""

from collections.abc import Iterable
from typing import Self

from schemas.base import Strict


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
