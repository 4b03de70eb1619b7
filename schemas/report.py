"""report.json: a closed period in figures. It names no employee, and every list in it is bounded."""

from collections import Counter
from collections.abc import Collection
from datetime import date, datetime
from enum import StrEnum
from typing import Self

from schemas.base import Strict
from schemas.determination import Doubt
from schemas.patterns import ANOMALIES, Pattern, Reader, Topic
from schemas.policy import Concentration


class Totals(Strict):
    """entries = flagged + undecided + clean."""

    entries: int
    flagged: int
    undecided: int
    clean: int
    divergent: int
    reversed: int  # among the clean
    outside_concentration: int  # reversed, or of a class that CR-1 does not count
    hours: float
    flagged_hours: float
    employees: int
    charge_numbers: int
    by_pattern: dict[Pattern, int]
    by_doubt: dict[Doubt, int]
    by_reader: dict[Reader, int]


def compared(pattern: Pattern, surface: Pattern, *, is_reversed: bool) -> tuple[Pattern, Pattern]:
    """A reversed entry is clean because it was undone, which shows nothing against its exception."""
    return pattern, Pattern.NO_ANOMALY if is_reversed else surface


class Comparison(Strict):
    """The exception report beside the whole record, on the entries that the record decides."""

    agreed: int  # it named the anomaly that the record establishes
    missed: int  # it had no line
    misnamed: int  # it had another code
    false_alarms: int  # it had a line, and the record is clean

    @classmethod
    def of(cls, answers: Counter[tuple[Pattern, Pattern]], patterns: Collection[Pattern] = ANOMALIES) -> Self:
        """`answers` counts the entries by `compared`."""
        found = sum(count for (pattern, _), count in answers.items() if pattern in patterns)
        agreed = sum(answers[pattern, pattern] for pattern in patterns)
        missed = sum(answers[pattern, Pattern.NO_ANOMALY] for pattern in patterns)
        false_alarms = sum(answers[Pattern.NO_ANOMALY, claimed] for claimed in patterns)
        return cls(agreed=agreed, missed=missed, misnamed=found - agreed - missed, false_alarms=false_alarms)


class Anomalies(Strict):
    pattern: Pattern
    severity: str
    review_queue: str
    flagged: int
    exception_report: Comparison


class CellStatus(StrEnum):
    RAISED = "raised"
    HELD_BACK = "held-back"
    BELOW = "below"


class Tests(Strict):
    """CR-1's (a), (b) and (c)."""

    flagged: bool
    share: bool
    employees: bool


class Cell(Strict):
    charge_number: str
    entries: int
    flagged: int
    share: float  # for reading only: the test compares whole numbers
    distinct_employees: int  # among the flagged entries
    status: CellStatus
    passes: Tests
    undecided: int
    two_anomalies: int  # among the undecided, so not among the flagged
    elevated: bool  # advisory; it never changes `status`


class Coverage(Strict):
    topic: Topic
    checked: int
    not_checked: int


class Submission(Strict):
    """A file whose rejected or unsent rows may belong to the period."""

    receipt: str
    file: str
    at: datetime
    rejected: int
    finished: bool


class Difference(Strict):
    charge_number: str
    week_ending: date | None
    control_hours: float
    entry_hours: float
    difference: float  # entries less control


class Reconciliation(Strict):
    compared: int
    differences: tuple[Difference, ...]
    differences_left_out: int


class Completeness(Strict):
    pending: int
    dead: int
    unresolved: tuple[Submission, ...]
    unresolved_left_out: int
    control: Reconciliation | None  # None: no control totals were given
    working_days: int | None  # None: the calendar does not know the period
    days_without_entries: tuple[date, ...]


class WithdrawnFlag(Strict):
    entry_id: str
    charge_number: str
    date_worked: date | None
    pattern: Pattern
    now: Pattern
    cause: str
    effective: date | None
    arrived: datetime


class Change(Strict):
    entry_id: str
    charge_number: str
    before: Pattern | None  # None: it was not in the period
    now: Pattern | None  # None: it has left


class Changes(Strict):
    """Since the previous close. Only entries that were or are flagged or undecided are listed."""

    added: int
    removed: int
    changed_pattern: int
    revised: int  # a new revision with the same pattern
    entries: tuple[Change, ...]
    entries_left_out: int


class Report(Strict):
    format: int = 1
    period: str
    revision: int
    sequence: int
    closed_at: datetime
    first_day: date | None
    last_day: date | None
    procedure: str
    policy_version: str
    complete: bool
    totals: Totals
    anomalies: tuple[Anomalies, ...]
    exception_report: Comparison
    concentration_rule: Concentration
    concentration: tuple[Cell, ...]
    concentration_left_out: int
    coverage: tuple[Coverage, ...]
    completeness: Completeness
    withdrawn: tuple[WithdrawnFlag, ...]
    withdrawn_left_out: int
    changes: Changes | None  # None at the first close
    case_outcomes: dict[str, int] | None

    def cells(self, status: CellStatus) -> list[Cell]:
        return [cell for cell in self.concentration if cell.status is status]
