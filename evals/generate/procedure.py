"""What the generators know of TK-4-2026. It is stated again here so that labels owe nothing to `policy`."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

from schemas.patterns import ANOMALIES, Pattern

DAY = timedelta(days=1)

CODE_OF = {
    Pattern.CLOSED_CHARGE_NUMBER: "EX-04",
    Pattern.CEILING_EXCEEDED: "EX-11",
    Pattern.IMPLAUSIBLE_HOURS: "EX-17",
    Pattern.LATE_RECORDED: "EX-23",
    Pattern.FLAT_LINE: "EX-31",
    Pattern.RETRO_TRANSFER: "EX-38",
}


class Period(NamedTuple):
    name: str
    first: date
    last: date
    distribution_closes: date

    def weekdays(self) -> list[date]:
        days = (self.first + offset * DAY for offset in range((self.last - self.first).days + 1))
        return [day for day in days if day.weekday() < 5]


PERIODS = (
    Period("2026-P01", date(2026, 1, 5), date(2026, 3, 27), date(2026, 4, 10)),
    Period("2026-P02", date(2026, 3, 30), date(2026, 6, 19), date(2026, 7, 3)),
    Period("2026-P03", date(2026, 6, 22), date(2026, 9, 18), date(2026, 10, 2)),
    Period("2026-P04", date(2026, 9, 21), date(2026, 12, 11), date(2026, 12, 25)),
)


def pattern_of(anomalies: list[Pattern]) -> Pattern:
    """LC-7: two anomalies on one entry go to an analyst."""
    if len(anomalies) > 1:
        return Pattern.NEEDS_REVIEW
    return anomalies[0] if anomalies else Pattern.NO_ANOMALY


class Cells:
    """CR-1 over entries whose patterns are known."""

    def __init__(self) -> None:
        self._entries: Counter[tuple[str, str]] = Counter()
        self._flagged: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)

    def add(self, period: str, charge_number: str, employee: str, pattern: Pattern) -> None:
        self._entries[period, charge_number] += 1
        if pattern in ANOMALIES:
            self._flagged[period, charge_number][employee] += 1

    def statuses(self) -> dict[tuple[str, str], str]:
        return {cell: self._status(cell) for cell in sorted(self._entries)}

    def _status(self, cell: tuple[str, str]) -> str:
        by_employee = self._flagged[cell]
        if by_employee.total() < 3 or 100 * by_employee.total() < 40 * self._entries[cell]:
            return "below"
        return "raised" if len(by_employee) >= 2 else "held-back"
