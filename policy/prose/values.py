"""The values that a role may have in one line, each with its probability."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from policy.prose.features import Floats
from policy.prose.questions import PAST_ROLES, Role
from policy.prose.tokens import Line
from schemas.hours import HOUR, Millis

_FUTURE_ODDS = 0.01  # that a role which looks back names a day still to come
_SLIGHT = 0.01


class Values(NamedTuple):
    line: Line
    roles: Floats  # scores by token and role
    unwritten: Floats  # scores by role and Unwritten
    claimed: Millis | None
    is_stamped: bool
    request: "Values | None" = None  # of the last note above that spoke to the same question

    def dates(self, role: Role | None, *, last: bool = False) -> dict[date | None, float]:
        """A month or a period stands for its first day, or its `last`."""
        if role is None:
            return {None: 1.0}
        stamp = self.line.stamp
        nothing, implied, as_asked, *pointed = self._shares(role, self.line.dates)
        days: dict[date | None, float] = defaultdict(float, {None: nothing})
        days[stamp if self.is_stamped else None] += implied
        asked = self.request.dates(role, last=last) if self.request and as_asked > _SLIGHT else {None: 1.0}
        for day, share in asked.items():
            days[day] += as_asked * share
        for share, meanings in zip(pointed, self.line.dates.values(), strict=True):
            future_odds = _FUTURE_ODDS if role in PAST_ROLES else 1
            weights = [span.weight * (future_odds if span.first > stamp else 1) for span in meanings]
            for span, weight in zip(meanings, weights, strict=True):
                days[span.last if last else span.first] += share * weight / sum(weights)
        return days

    def hours(self, role: Role | None) -> dict[Millis | None, float]:
        if role is None:
            return {None: 1.0}
        nothing, implied, as_asked, *pointed = self._shares(role, self.line.figures)
        hours: dict[Millis | None, float] = defaultdict(float, {None: nothing})
        for share, figure in zip(pointed, self.line.figures.values(), strict=True):
            hours[figure] += share
        for total, share in (self._sums() if role is Role.DAY_TOTAL and implied > _SLIGHT else {None: 1.0}).items():
            hours[total] += implied * share
        for asked, share in (self.request.hours(role) if self.request and as_asked > _SLIGHT else {None: 1.0}).items():
            hours[asked] += as_asked * share
        return hours

    def _shares(self, role: Role, positions: Iterable[int]) -> list[float]:
        scores = [*self.unwritten[role].tolist(), *(self.roles.item(at, role) for at in positions)]
        best = max(scores)
        odds = [math.exp(score - best) for score in scores]
        total = sum(odds)
        return [odd / total for odd in odds]

    def _sums(self) -> dict[Millis | None, float]:
        """The day's total from its parts. A lone part is what was worked beside this entry."""
        choices: list[tuple[float, tuple[Millis, ...]]] = [(1.0, ())]
        for at, figure in self.line.figures.items():
            chance = (math.tanh(self.roles.item(at, Role.PART_OF_DAY) / 2) + 1) / 2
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
