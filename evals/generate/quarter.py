"""One period of timecard rows, made a day at a time, each with the pattern that it has after the close."""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from itertools import cycle
from typing import NamedTuple

from evals.generate.procedure import CODE_OF, DAY, PERIODS, pattern_of
from schemas.patterns import Pattern

PERIOD = PERIODS[1]
DAYS = PERIOD.weekdays()

# The charge numbers with a story. Everybody's usual numbers follow them.
CLOSED, OVERRUN, SOLO = "CN-3000-01", "CN-3001-02", "CN-3002-03"
EXTENDED, TOPPED_UP = "CN-3003-04", "CN-3004-05"
CLOSED_ON, EXTENDED_FROM, LEAVERS_LAST_DAY, TOPPED_UP_FROM = DAYS[14], DAYS[44], DAYS[51], DAYS[50]

_SMALLEST_STAFF_WITH_FLAT_LINES = 8


@dataclass(frozen=True)
class RowPlan:
    rows: int = 3000
    seed: int = 0
    shuffled: bool = False  # in the file; otherwise by date
    one_number: bool = False  # every row on one charge number, whose ceiling is crossed in the last days
    elevated: bool = False  # about 12% of rows carry an anomaly, against 2%; more in a small quarter


class PlantedRow(NamedTuple):
    """The columns of entries.csv, then the right answer."""

    entry_id: str
    employee: str
    charge_number: str
    date_worked: date
    hours: float  # whole quarter hours, which are exact
    recorded: date
    start: str
    end: str
    exception_code: str
    transferred_from: str
    transferred_on: date | None
    transfer_approval: str
    pattern: Pattern


class _Plant(Enum):
    LATE = auto()
    ON_CLOSED = auto()
    ON_OVERRUN = auto()
    LONG_DAY = auto()
    JUST_IN_TIME = auto()
    UNAPPROVED_MOVE = auto()
    OVERLAP = auto()
    FULL_DAY = auto()
    APPROVED_MOVE = auto()


@dataclass(slots=True)
class _Shift:
    number: str
    start: float
    hours: float
    days_to_record: int
    anomaly: Pattern | None = None
    false_claim: Pattern | None = None
    moved_with: str | None = None  # the approval of a move after the close, empty if there is none


class Quarter:
    """Read `rows()` to its end before the tallies: the reference tables are fitted to them."""

    def __init__(self, plan: RowPlan) -> None:
        self._plan = plan
        self._random = random.Random(plan.seed)
        self._staff = [f"EMP-{1000 + index}" for index in range(-(-plan.rows // len(DAYS)))]
        rate = 0.15 if plan.elevated else 0.02
        self._plant_every = max(1, min(round(0.9 / rate), len(self._staff)))
        self._plants = cycle(_Plant)
        self._days_worked = 0
        self._made = 0

        few = max(1, round(len(self._staff) * rate / 7))
        flat = few if len(self._staff) >= _SMALLEST_STAFF_WITH_FLAT_LINES else 0
        self._flat_liners = set(self._staff[:flat])
        self.full_timers = set(self._staff[flat : 2 * flat])
        self.leavers = set(self._staff[2 * flat : 2 * flat + 5 * few : 2])
        usual = [f"CN-{3003 + n}-{(n + 3) % 9 + 1:02}" for n in range(max(5, len(self._staff) // 25))]
        self._usual = [OVERRUN] if plan.one_number else usual
        self.overrun_from = DAYS[-9 if plan.elevated else -1] if plan.one_number else DAYS[40]

        self.seats: set[tuple[str, str]] = set()
        self.hours: Counter[tuple[str, date]] = Counter()  # in quarter hours

    def rows(self) -> Iterator[PlantedRow]:
        """In order of date and entry id."""
        steady = len(self._flat_liners) + len(self.full_timers)
        others = list(range(steady, len(self._staff)))
        for index, day in enumerate(DAYS):
            room = self._plan.rows // len(DAYS) + (index < self._plan.rows % len(DAYS))
            self._random.shuffle(others)  # whoever comes last has the day off
            for person in (*range(steady), *others):
                if not room:
                    break
                shifts = [self._steady(person)] if person < steady else self._varied(person, room)
                room -= len(shifts)
                for shift in shifts:
                    yield self._row(self._staff[person], day, shift)

    def _number(self, position: int) -> str:
        return self._usual[position % len(self._usual)]

    def _steady(self, person: int) -> _Shift:
        number = SOLO if person == 0 and not self._plan.one_number else self._number(person)
        if self._staff[person] in self._flat_liners:
            return _Shift(number, 8, 8.0, 0, anomaly=Pattern.FLAT_LINE)
        return _Shift(number, 8, 8.0, 0, false_claim=Pattern.FLAT_LINE)

    def _varied(self, person: int, room: int) -> list[_Shift]:
        draw = self._random.random
        shift = _Shift(self._number(person), 7 + int(draw() * 5) / 2, 6 + int(draw() * 15) / 4, int(draw() * 2))
        second = self._number(person + 1) if room > 1 and not self._plan.one_number else None
        self._days_worked += 1
        if self._days_worked % self._plant_every == 0:
            return self._planted(next(self._plants), shift, second)
        if second and draw() < 0.12:
            afternoon = _Shift(second, shift.start + 4.5, shift.hours - 4, shift.days_to_record)
            shift.hours = 4.0
            return [shift, afternoon]
        return [shift]

    def _planted(self, plant: _Plant, shift: _Shift, second: str | None) -> list[_Shift]:
        match plant:
            case _Plant.LATE:
                shift.days_to_record, shift.anomaly = self._random.randint(4, 12), Pattern.LATE_RECORDED
            case _Plant.JUST_IN_TIME:
                shift.days_to_record, shift.false_claim = 3, Pattern.LATE_RECORDED
            case _Plant.LONG_DAY:
                shift.start, shift.hours = 5, self._random.choice((16.25, 17.0, 18.5))
                shift.anomaly = Pattern.IMPLAUSIBLE_HOURS
            case _Plant.FULL_DAY:
                shift.start, shift.hours, shift.false_claim = 5, 16.0, Pattern.IMPLAUSIBLE_HOURS
            case _Plant.UNAPPROVED_MOVE:
                shift.moved_with, shift.anomaly = self._random.choice(("", "pending")), Pattern.RETRO_TRANSFER
            case _Plant.APPROVED_MOVE:
                shift.moved_with = f"LT-{self._random.randint(1000, 9999)}"
                shift.false_claim = Pattern.RETRO_TRANSFER
            case _Plant.ON_CLOSED if not self._plan.one_number:
                shift.number = CLOSED
            case _Plant.ON_OVERRUN:
                shift.number = OVERRUN
            case _Plant.OVERLAP if second:
                shift.hours, shift.anomaly = 5.0, Pattern.IMPLAUSIBLE_HOURS
                return [shift, _Shift(second, shift.start + 3, 4.0, 0, Pattern.IMPLAUSIBLE_HOURS)]
        return [shift]

    def _row(self, employee: str, day: date, shift: _Shift) -> PlantedRow:
        self._made += 1
        self.seats.add((employee, shift.number))
        self.hours[shift.number, day] += int(shift.hours * 4)
        anomalies = self._anomalies(employee, day, shift)
        moved = shift.moved_with is not None
        return PlantedRow(
            f"R-{self._made:08}",
            employee,
            shift.number,
            day,
            shift.hours,
            day + shift.days_to_record * DAY,
            _clock(shift.start),
            _clock(shift.start + shift.hours),
            self._exception_code(day, shift, anomalies),
            "CN-2900-01" if moved else "",
            PERIOD.distribution_closes + self._random.randint(1, 20) * DAY if moved else None,
            shift.moved_with or "",
            pattern_of(anomalies),
        )

    def _anomalies(self, employee: str, day: date, shift: _Shift) -> list[Pattern]:
        anomalies = [shift.anomaly] if shift.anomaly else []
        if shift.number == CLOSED and day > CLOSED_ON:
            anomalies.append(Pattern.CLOSED_CHARGE_NUMBER)
        if shift.number == OVERRUN and day >= self.overrun_from:
            anomalies.append(Pattern.CEILING_EXCEEDED)
        if day > LEAVERS_LAST_DAY and employee in self.leavers:
            anomalies.append(Pattern.UNAUTHORIZED_CHARGE)
        return anomalies

    def _exception_code(self, day: date, shift: _Shift, anomalies: list[Pattern]) -> str:
        """The labor system misses a third of what it has a code for, and knows nothing of amendments."""
        if anomalies:
            return CODE_OF.get(anomalies[0], "") if self._random.random() < 2 / 3 else ""
        if shift.false_claim:
            return CODE_OF[shift.false_claim]
        if shift.number == EXTENDED and day >= EXTENDED_FROM:
            return CODE_OF[Pattern.CLOSED_CHARGE_NUMBER]
        if shift.number == TOPPED_UP and day >= TOPPED_UP_FROM:
            return CODE_OF[Pattern.CEILING_EXCEEDED]
        return ""


def _clock(hours: float) -> str:
    return f"{int(hours):02}:{int(hours % 1 * 60):02}"
