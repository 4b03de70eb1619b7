"""What a file's entries add up to, as both its receipt and `inspect` tell it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from policy.layout import parse_record
from producers.matching import MatchReport, match_report, uncovered_dates_warning
from schemas.entries import Entry, Row
from schemas.hours import Millis, as_hours
from schemas.policy import Policy
from schemas.tables import Reference


@dataclass
class EntryTally:
    hours: Millis = 0
    days: set[date] = field(default_factory=set)
    days_without_period: set[date] = field(default_factory=set)
    employees: set[str] = field(default_factory=set)
    charge_numbers: set[str] = field(default_factory=set)

    def add(self, entries: Sequence[Entry]) -> None:
        rows = [entry for entry in entries if isinstance(entry, Row)]
        records = [parse_record(entry.text) for entry in entries if not isinstance(entry, Row)]
        self.hours += sum(row.hours for row in rows) + sum(record.hours or 0 for record in records)
        self.days.update((row.date_worked for row in rows), (record.worked for record in records if record.worked))
        self.days_without_period.update(row.date_worked for row in rows if not row.period)
        self.employees.update(row.employee for row in rows)
        self.charge_numbers.update(row.charge_number for row in rows)

    def totals(self) -> dict[str, float | date | None]:
        return {
            "hours": as_hours(self.hours),
            "first_day": min(self.days, default=None),
            "last_day": max(self.days, default=None),
        }

    def fit(self, reference: Reference, policy: Policy) -> tuple[MatchReport, tuple[str, ...]]:
        """How well the rows match the tables, and every warning about those or the calendar."""
        match = match_report(self.employees, self.charge_numbers, reference)
        uncovered = uncovered_dates_warning(self.days_without_period, policy)
        return match, (*match.warnings, uncovered) if uncovered else match.warnings
