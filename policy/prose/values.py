"""The values that a role may have in one line, each with its probability."""

from collections import defaultdict
from datetime import date
from typing import NamedTuple

import numpy as np

from policy.prose.features import Floats
from policy.prose.network import mean_softmax
from policy.prose.questions import PAST_ROLES, Role
from policy.prose.tokens import Line
from schemas.hours import HOUR, Millis

_FUTURE_ODDS = 0.01  # that a role which looks back names a day still to come


class Values(NamedTuple):
    line: Line
    roles: Floats  # network, token, role: scores
    unwritten: Floats  # network, Unwritten, role: scores
    claimed: Millis | None

    def dates(self, role: Role | None, *, last: bool = False) -> dict[date | None, float]:
        """A month or a period stands for its first day, or its `last`."""
        if role is None:
            return {None: 1.0}
        nothing, implied, *pointed = self._shares(role, list(self.line.dates))
        days: dict[date | None, float] = defaultdict(float, {None: nothing, self.line.stamp: implied})
        for share, meanings in zip(pointed, self.line.dates.values(), strict=True):
            weights = [
                span.weight * (_FUTURE_ODDS if role in PAST_ROLES and span.first > self.line.stamp else 1)
                for span in meanings
            ]
            for span, weight in zip(meanings, weights, strict=True):
                days[span.last if last else span.first] += share * weight / sum(weights)
        return days

    def hours(self, role: Role | None) -> dict[Millis | None, float]:
        if role is None:
            return {None: 1.0}
        nothing, implied, *pointed = self._shares(role, list(self.line.figures))
        hours: dict[Millis | None, float] = defaultdict(float, {None: nothing})
        for share, figure in zip(pointed, self.line.figures.values(), strict=True):
            hours[figure] += share
        for total, share in (self._sums() if role is Role.DAY_TOTAL and implied > 0.001 else {None: 1.0}).items():
            hours[total] += implied * share
        return hours

    def _shares(self, role: Role, positions: list[int]) -> list[float]:
        scores = np.concatenate([self.unwritten[:, :, role], self.roles[:, positions, role]], axis=1)
        shares: list[float] = mean_softmax(scores).tolist()
        return shares

    def _sums(self) -> dict[Millis | None, float]:
        """The day's total from its parts. A lone part is what was worked beside this entry."""
        scores = self.roles[:, list(self.line.figures), Role.PART_OF_DAY]
        chances = (np.tanh(scores / 2).mean(axis=0) / 2 + 0.5).tolist()
        choices: list[tuple[float, tuple[Millis, ...]]] = [(1.0, ())]
        for chance, figure in zip(chances, self.line.figures.values(), strict=True):
            taken = [(share * chance, (*parts, figure)) for share, parts in choices]
            left = [(share * (1 - chance), parts) for share, parts in choices]
            choices = sorted(taken + left, reverse=True)[:6]
        sums: dict[Millis | None, float] = defaultdict(float)
        for share, parts in choices:
            sums[total_of(parts, self.line, self.claimed)] += share
        return sums


def total_of(parts: tuple[Millis, ...], line: Line, claimed: Millis | None) -> Millis | None:
    if len(parts) == 1:
        return None if claimed is None else claimed + parts[0]
    return sum(parts) or sum(end - start for start, end in line.windows) * HOUR // 60 or None
