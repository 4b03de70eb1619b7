"""The policy's calendars: monitoring periods, distribution closes, holidays and schedules."""

import re
from bisect import bisect_right
from datetime import date, timedelta
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from schemas.base import Strict

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]

# A period names a folder of reports, so it may not hold a path.
PERIOD_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9 ._-]{0,38}[A-Za-z0-9])?")

_QUARTER = re.compile(r"([12]\d{3})-Q([1-4])")
_DAY = timedelta(days=1)

# Writing a date is slow, and a million rows have a few hundred.
iso = lru_cache(maxsize=4_096)(date.isoformat)


class Span(Strict):
    first: date = Field(alias="from")
    last: date = Field(alias="to")

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.last < self.first:
            raise ValueError(f"'to' ({self.last}) is before 'from' ({self.first})")
        return self


class Period(Span):
    name: str = Field(pattern=f"^{PERIOD_NAME.pattern}$")
    distribution_closes: date | None = None

    @model_validator(mode="after")
    def _closes_after_it_ends(self) -> Self:
        if self.distribution_closes and self.distribution_closes < self.last:
            raise ValueError(f"{self.name} ends on {self.last}, after its distribution closes")
        return self


class Distribution(Span):
    """From `from` to `to`, labor is distributed every `every_days` days, or once if that is not set."""

    every_days: int | None = Field(default=None, ge=1)
    closes_after_days: int = Field(ge=0, le=366)

    def close_for(self, day: date) -> date:
        last = self.last
        if self.every_days:
            days_left = self.every_days - 1 - (day - self.first).days % self.every_days
            last = min(last, day + timedelta(days=days_left))
        return last + timedelta(days=self.closes_after_days)


class Schedule(Strict):
    """A repeating cycle such as 9/80: from `starts`, one letter a day, W for work and - for off."""

    name: str
    starts: date
    cycle: str = Field(pattern=r"^[W\- ]*W[W\- ]*$")
    employees: tuple[str, ...] = ("*",)

    def works_on(self, day: date) -> bool:
        cycle = self.cycle.replace(" ", "")
        return cycle[(day - self.starts).days % len(cycle)] == "W"


class Calendar(Strict):
    working_days: Annotated[frozenset[Weekday], Field(min_length=1)]
    holidays: frozenset[date] = frozenset()
    periods: tuple[Period, ...]
    distributions: tuple[Distribution, ...] = ()
    schedules: tuple[Schedule, ...] = ()

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        for spans in (self.periods, self.distributions):
            for earlier, later in pairwise(spans):
                if later.first <= earlier.last:
                    raise ValueError(f"the span from {later.first} starts before the one above it ends")
        if len({period.name.casefold() for period in self.periods}) < len(self.periods):
            raise ValueError("two periods have the same name")
        return self

    def period_name(self, day: date) -> str:
        period = self.period_on(day)
        return period.name if period else f"{day.year}-Q{(day.month + 2) // 3}"

    def period_on(self, day: date) -> Period | None:
        index = bisect_right(self._firsts, day) - 1
        return self.periods[index] if index >= 0 and day <= self._reaches[index] else None

    def knows(self, name: str) -> bool:
        return name in self._names or bool(_QUARTER.fullmatch(name))

    def days_of(self, name: str) -> list[date]:
        """Every day of a listed period or a calendar quarter; none for any other name."""
        for period, reach in zip(self.periods, self._reaches, strict=True):
            if period.name == name:
                return _days(period.first, reach)
        if not (quarter := _QUARTER.fullmatch(name)):
            return []
        first = date(int(quarter[1]), 3 * int(quarter[2]) - 2, 1)
        return _days(first, (first + 92 * _DAY).replace(day=1) - _DAY)

    def distribution_close(self, day: date, period_name: str) -> date | None:
        for distribution in self.distributions:
            if distribution.first <= day <= distribution.last:
                return distribution.close_for(day)
        period = next((p for p in self.periods if p.name == period_name), None) or self.period_on(day)
        return period.distribution_closes if period else None

    def is_working_day(self, day: date, employee: str | None = None) -> bool:
        if day in self.holidays:
            return False
        for schedule in self.schedules:
            if employee and any(fnmatchcase(employee, pattern) for pattern in schedule.employees):
                return schedule.works_on(day)
        return day.weekday() in self._weekdays

    @cached_property
    def _weekdays(self) -> frozenset[int]:
        return frozenset(get_args(Weekday).index(name) for name in self.working_days)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(period.name for period in self.periods)

    @cached_property
    def _firsts(self) -> list[date]:
        return [period.first for period in self.periods]

    @cached_property
    def _reaches(self) -> list[date]:
        """Each period's last day, with the days off that lie between it and the next."""
        reaches = [period.last for period in self.periods]
        for index, (earlier, later) in enumerate(pairwise(self.periods)):
            if not any(map(self.is_working_day, _days(earlier.last + _DAY, later.first - _DAY))):
                reaches[index] = later.first - _DAY
        return reaches


def _days(first: date, last: date) -> list[date]:
    return [first + offset * _DAY for offset in range((last - first).days + 1)]
