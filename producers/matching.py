"""How well a file fits the tables and the calendar. A poor fit flags whole departments, so it is told early."""

import re
from collections.abc import Collection, Iterable
from datetime import date

from schemas.base import Strict
from schemas.policy import Policy
from schemas.tables import Reference

_FEW = 0.5


class MatchReport(Strict):
    """A count of matches is `None` where there is no table to match."""

    employees: int
    employees_matched: int | None
    charge_numbers: int
    charge_numbers_matched: int | None
    warnings: tuple[str, ...]

    @property
    def summary(self) -> str | None:
        parts = []
        if self.employees_matched is not None:
            parts.append(f"{self.employees_matched:,} of {self.employees:,} employees")
        if self.charge_numbers_matched is not None:
            parts.append(f"{self.charge_numbers_matched:,} of {self.charge_numbers:,} charge numbers")
        return f"{' and '.join(parts)} match the tables." if parts and self.employees else None


def match_report(employees: Collection[str], charge_numbers: Collection[str], reference: Reference) -> MatchReport:
    seats, master = reference.roster or (), reference.charge_numbers or ()
    rostered = {seat.employee for seat in seats}
    listed = {seat.charge_number for seat in seats} | {row.charge_number for row in master}
    people = len(rostered.intersection(employees)) if rostered else None
    numbers = len(listed.intersection(charge_numbers)) if listed else None
    warnings = []
    if people is not None and people < _FEW * len(employees):
        warnings.append(
            f"Employees on any roster: {people:,} of {len(employees):,}. If the export and the roster "
            "name people differently, join them with a people table, or they will be flagged as off the roster."
        )
    if numbers is not None and numbers < _FEW * len(charge_numbers):
        warnings.append(
            f"Charge numbers in the tables: {numbers:,} of {len(charge_numbers):,}. The rest cannot "
            "be checked against them. Check that both use the same column and spelling."
        )
    return MatchReport(
        employees=len(employees),
        employees_matched=people,
        charge_numbers=len(charge_numbers),
        charge_numbers_matched=numbers,
        warnings=(*warnings, *_near_misses(set(charge_numbers) - listed, listed)),
    )


def _near_misses(unlisted: set[str], listed: set[str]) -> list[str]:
    by_outline = {_outline(number): number for number in sorted(listed)} if unlisted else {}
    if not (near := sorted(number for number in unlisted if _outline(number) in by_outline)):
        return []
    return [
        f"Charge numbers that differ from the tables only in case, punctuation or leading zeros: {len(near):,}, "
        f"such as {near[0]} and {by_outline[_outline(near[0])]}. They do not match until they are spelt alike."
    ]


def _outline(charge_number: str) -> str:
    return re.sub(r"[\W_]", "", charge_number).casefold().lstrip("0")


def uncovered_dates_warning(days: Iterable[date], policy: Policy) -> str | None:
    """`days` are the dates worked of the rows that state no period."""
    if not (outside := sorted(day for day in set(days) if policy.calendar.period_on(day) is None)):
        return None
    span = str(outside[0]) if len(outside) == 1 else f"{len(outside):,} dates from {outside[0]} to {outside[-1]}"
    return (
        f"No period of the policy covers {span}, so calendar quarters are used. "
        "Add periods to the policy's calendar if that is wrong."
    )
