"""Whether one employee's period is a flat line."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from policy.periods import period_of
from policy.rows.day import reversals
from schemas.entries import Row
from schemas.hours import Millis
from schemas.policy import Policy


class FlatLine(NamedTuple):
    charge_number: str
    daily: Millis


def find_flat_line(employee: str, period: str, rows: Iterable[Row], policy: Policy) -> FlatLine | None:
    worked, on_leave = _work_by_day(period, rows, policy)
    shapes = _shapes(worked, on_leave)
    numbers = {row.charge_number for of_day in worked.values() for row in of_day}
    if len(shapes) != 1 or len(numbers) != 1:
        return None
    calendar = policy.calendar
    working = [day for day in calendar.days_of(period) if calendar.is_working_day(day, employee)]
    expected = [day for day in working if day not in on_leave]
    if not expected or len(expected) < policy.thresholds.flat_line_min_share * len(working):
        return None
    return shapes.pop() if all(day in worked for day in expected) else None


def rules_out_flat_line(period: str, rows: Iterable[Row], policy: Policy) -> bool:
    """Whether some whole days already differ, which spares reading the rest of the period."""
    return len(_shapes(*_work_by_day(period, rows, policy))) > 1


def _work_by_day(period: str, rows: Iterable[Row], policy: Policy) -> tuple[dict[date, list[Row]], set[date]]:
    by_day: dict[date, list[Row]] = {}
    for row in rows:
        if row.daily and row.hours and period_of(row, policy) == period:
            by_day.setdefault(row.date_worked, []).append(row)
    worked: dict[date, list[Row]] = {}
    on_leave = set()
    for day, of_day in by_day.items():
        gone = {row.entry_id for pair in reversals(of_day) for row in pair}
        for row in (row for row in of_day if row.entry_id not in gone):
            kind = charge_class.kind if (charge_class := policy.class_of(row.charge_number)) else "direct"
            if kind == "leave":
                on_leave.add(day)
            elif kind != "not-time":
                worked.setdefault(day, []).append(row)
    return worked, on_leave


def _shapes(worked: dict[date, list[Row]], on_leave: set[date]) -> set[FlatLine]:
    """Each charge number with its day's total, over the days without leave."""
    totals = {day: sum(row.hours for row in of_day) for day, of_day in worked.items() if day not in on_leave}
    return {FlatLine(row.charge_number, total) for day, total in totals.items() for row in worked[day]}
