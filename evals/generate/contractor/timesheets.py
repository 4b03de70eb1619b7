"""Every line that the contractor's labor system ever holds, with the nights on which it holds it."""

import random
from collections.abc import Callable, Iterator
from datetime import date
from itertools import cycle
from typing import NamedTuple

from evals.generate.contractor import company
from evals.generate.contractor.company import Employee, Role, week_end
from evals.generate.procedure import DAY
from schemas.patterns import Pattern

_DAYS_BETWEEN_INCIDENTS = 9  # of ordinary work on a main program


class Line(NamedTuple):
    employee: Employee
    number: str
    worked: date
    hours: float  # whole quarter hours, which are exact
    entered: date
    posted: date
    pattern: Pattern = Pattern.NO_ANOMALY  # in the end
    kind: str = "Original"
    approval: str = ""
    reversed: bool = False
    gone: date = date.max  # the first night without it, once it is edited or deleted
    edited: date | None = None  # the first night with it, if it is the result of an edit

    def stands_on(self, night: date) -> bool:
        return (self.edited or self.entered) <= night < self.gone


def all_lines(staff: list[Employee], seed: int) -> Iterator[Line]:
    chance = random.Random(seed)
    quiet_days = [None] * (_DAYS_BETWEEN_INCIDENTS - 1)
    incidents = cycle(step for incident in _INCIDENTS for step in (incident, *quiet_days))
    for employee in staff:
        eventful = employee.role is Role.ORDINARY and employee.program in company.MAIN_PROGRAMS
        for line in _timesheets(employee, chance):
            incident = next(incidents) if eventful and line.number.startswith(employee.program) else None
            yield from incident(line) if incident else [line]


def _timesheets(employee: Employee, chance: random.Random) -> Iterator[Line]:
    days = [day for day in company.DAYS if not employee.is_off(day)]
    if employee.role is Role.LEAVER:
        days = [day for day in days if day < company.LEAVERS_DROPPED]
    on_leave = chance.choice(days)
    # A week's timesheet goes in on Friday, or by the second working day after it ends.
    submitted = {end: end + chance.choice((-2, -2, 1, 2)) * DAY for end in sorted(set(map(week_end, days)))}
    submitted[company.HOLIDAY - DAY] = company.HOLIDAY + 2 * DAY
    for day in days:
        entered = submitted[week_end(day)]
        if day in (company.HOLIDAY, on_leave):
            code = company.HOLIDAY_PAY if day == company.HOLIDAY else company.LEAVE
            yield Line(employee, code, day, 8.0, entered, entered)
        else:
            number, hours = _work(employee, chance)
            yield Line(employee, number, day, hours, entered, entered, _pattern(employee, day))
    if employee.role is Role.LEAVER:
        yield Line(employee, company.PAYOUT, days[-1], 96.0, company.DAYS[-1], company.DAYS[-1])


def _work(employee: Employee, chance: random.Random) -> tuple[str, float]:
    usual = 9.0 if employee.nine_eighty else 8.0
    if employee.role is Role.OVERHEAD:
        return company.OVERHEAD, usual
    if employee.role in (Role.FULL_TIME, Role.FLAT_LINER):
        return f"{employee.program}.01", usual
    return f"{employee.program}.0{chance.randint(1, 2)}", usual + chance.randint(-3, 4) / 4


def _pattern(employee: Employee, day: date) -> Pattern:
    if employee.role is Role.FLAT_LINER:
        return Pattern.FLAT_LINE
    if employee.role is Role.LEAVER_STILL_CHARGING and day > company.LEAVERS_DROPPED:
        return Pattern.UNAUTHORIZED_CHARGE
    if employee.program == company.OVERRUN and day > company.CEILING_REACHED:
        return Pattern.CEILING_EXCEEDED
    return Pattern.NO_ANOMALY


def _entered_late(line: Line) -> list[Line]:
    entered = week_end(line.worked) + 8 * DAY
    return [line._replace(entered=entered, posted=entered, pattern=Pattern.LATE_RECORDED)]


def _long_day(line: Line) -> list[Line]:
    return [line._replace(hours=17.5, pattern=Pattern.IMPLAUSIBLE_HOURS)]


def _on_another_program(line: Line) -> list[Line]:
    other = next(program for program in company.MAIN_PROGRAMS if program != line.employee.program)
    return [line._replace(number=f"{other}.01", pattern=Pattern.UNAUTHORIZED_CHARGE)]


def _on_the_closed_task(line: Line) -> list[Line]:
    closed = company.closed_task(line.employee.program)
    return [line._replace(number=closed, pattern=Pattern.CLOSED_CHARGE_NUMBER)]


def _on_a_task_that_the_master_lacks(line: Line) -> list[Line]:
    return [line._replace(number=company.UNKNOWN_TASK, pattern=Pattern.NEEDS_REVIEW)]


def _mistyped_then_edited(line: Line) -> list[Line]:
    mended = line.entered + 2 * DAY
    return [line._replace(hours=line.hours + 10, gone=mended), line._replace(edited=mended)]


def _doubled_then_deleted(line: Line) -> list[Line]:
    return [line, line._replace(number=_other_task(line), hours=9.5, gone=line.entered + 2 * DAY)]


def _moved_on_the_day_of_the_close(line: Line) -> list[Line]:
    wrong = line._replace(number=company.closed_task(line.employee.program))
    return _reposted(wrong, line, days_after_week=3)


def _hours_corrected_after_the_close(line: Line) -> list[Line]:
    return _reposted(line._replace(hours=line.hours + 1), line, days_after_week=9)


def _moved_after_the_close_with_approval(line: Line) -> list[Line]:
    return _reposted(line, line._replace(number=_other_task(line), approval="LT-204"), days_after_week=9)


def _moved_after_the_close_without_approval(line: Line) -> list[Line]:
    moved = line._replace(number=_other_task(line), pattern=Pattern.RETRO_TRANSFER)
    return _reposted(line, moved, days_after_week=9)


def _reposted(wrong: Line, right: Line, days_after_week: int) -> list[Line]:
    day = week_end(wrong.worked) + days_after_week * DAY
    wrong = wrong._replace(reversed=True)
    return [
        wrong,
        wrong._replace(kind="Reversal", hours=-wrong.hours, entered=day, posted=day),
        right._replace(kind="Repost", entered=day, posted=day),
    ]


def _other_task(line: Line) -> str:
    return line.number[:-1] + ("2" if line.number.endswith("1") else "1")


_INCIDENTS: tuple[Callable[[Line], list[Line]], ...] = (
    _entered_late,
    _mistyped_then_edited,
    _long_day,
    _doubled_then_deleted,
    _on_the_closed_task,
    _moved_on_the_day_of_the_close,
    _on_another_program,
    _hours_corrected_after_the_close,
    _moved_after_the_close_without_approval,
    _moved_after_the_close_with_approval,
    _on_a_task_that_the_master_lacks,
)
