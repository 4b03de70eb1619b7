"""The policy file's shape. `policy.loading` reads one."""

from datetime import date
from decimal import Decimal
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from schemas.base import Strict
from schemas.calendar import Calendar
from schemas.hours import Millis, to_millis
from schemas.patterns import ANOMALIES, DISPOSITION, Pattern, Topic


class Procedure(Strict):
    name: str = Field(min_length=1)
    in_force_from: date
    disposition: str
    employee_prefix: str = Field(pattern=r"^[A-Za-z][A-Za-z_-]*$")

    @field_validator("disposition")
    @classmethod
    def _is_fixed(cls, disposition: str) -> str:
        if disposition != DISPOSITION:
            raise ValueError(f"the disposition is fixed by LC-5; set it to {DISPOSITION}")
        return disposition


class Vocabulary(Strict):
    severities: tuple[str, ...]
    queues: tuple[str, ...]
    not_approved: tuple[str, ...]
    synonyms: dict[str, str] = Field(default_factory=dict)


class Routing(Strict):
    severity: str
    queue: str


class Thresholds(Strict):
    max_day_hours: Decimal = Field(gt=0, le=24)
    overlap_tolerance_seconds: int = Field(ge=0)
    flat_line_min_share: Decimal = Field(gt=0, le=1)
    confirm_above_flags: int = Field(ge=0)

    @cached_property
    def max_day(self) -> Millis:
        return to_millis(self.max_day_hours)


class Lateness(Strict):
    max_days: int = Field(ge=0, le=366)
    count: Literal["calendar", "working"]
    start: Literal["date-worked", "timesheet-end"] = Field(alias="from")
    timesheet_ends: date | None = None
    timesheet_days: int = Field(default=7, ge=1, le=31)

    @model_validator(mode="after")
    def _knows_the_timesheet(self) -> Self:
        if self.start == "timesheet-end" and not self.timesheet_ends:
            raise ValueError("set timesheet_ends to the last day of any one timesheet")
        return self


class Concentration(Strict):
    min_flagged: int = Field(ge=1)
    min_share: Decimal = Field(gt=0, le=1)
    min_employees: int

    @field_validator("min_employees")
    @classmethod
    def _never_singles_out(cls, floor: int) -> int:
        if floor < 2:
            raise ValueError("the employee floor is fixed at 2 or more, so that CR-1 never points at one person")
        return floor


class Confidence(Strict):
    flag: float = Field(ge=0, le=1)
    clean: float = Field(ge=0, le=1)


class ChargeClass(Strict):
    kind: Literal["direct", "indirect", "leave", "not-time"]
    match: tuple[str, ...] = Field(min_length=1)
    checks: frozenset[Topic]
    counts_in_concentration: bool


class Policy(Strict):
    procedure: Procedure
    vocabulary: Vocabulary
    patterns: dict[Pattern, Routing]
    codes: dict[str, Pattern]
    thresholds: Thresholds
    lateness: Lateness
    concentration: Concentration
    confidence: Confidence
    calendar: Calendar
    classes: tuple[ChargeClass, ...] = ()

    # Set by the loader, never by the file.
    version: str
    text: str = Field(repr=False)

    @model_validator(mode="after")
    def _look_ups_are_whole(self) -> Self:
        for pattern in Pattern:
            if (routing := self.patterns.get(pattern)) is None:
                raise ValueError(f"[patterns] has no line for {pattern}; give it a severity and a queue")
            if routing.severity not in self.vocabulary.severities:
                raise ValueError(f"{pattern} has severity '{routing.severity}'; add it to vocabulary.severities")
            if routing.queue not in self.vocabulary.queues:
                raise ValueError(f"{pattern} has queue '{routing.queue}'; add it to vocabulary.queues")
        for code, pattern in self.codes.items():
            if pattern not in ANOMALIES:
                raise ValueError(f"code {code} stands for {pattern}; map it to one of the seven anomalies")
        return self

    def __hash__(self) -> int:
        return hash(self.text)

    def surface_pattern(self, code: str | None) -> Pattern:
        """LC-2. A code that the policy does not know claims something, but we cannot tell what."""
        if not code:
            return Pattern.NO_ANOMALY
        return self._folded_codes.get(code.casefold(), Pattern.NEEDS_REVIEW)

    def class_of(self, charge_number: str) -> ChargeClass | None:
        """The first class that matches, whatever the letter case."""
        for charge_class in self.classes:
            if any(fnmatchcase(charge_number.casefold(), glob.casefold()) for glob in charge_class.match):
                return charge_class
        return None

    @cached_property
    def _folded_codes(self) -> dict[str, Pattern]:
        return {code.casefold(): pattern for code, pattern in self.codes.items()}
