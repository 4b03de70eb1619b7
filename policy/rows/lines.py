"""The wording of each line of a row's record. Facts carry these lines, and the record is made of them."""

from datetime import date

from schemas.calendar import iso
from schemas.entries import Row
from schemas.hours import Millis, format_hours
from schemas.tables import Amendment, ChargeNumber, Seat


def field(label: str, value: object) -> str:
    return f"{label + ':':<22}{'not available' if value is None else value}"


def performance(start: date | None, end: date | None) -> str:
    return f"Period of performance:  {start or 'no start'} to {end or 'no end'}"


def ceiling(row: ChargeNumber) -> str:
    return f"Funded hour ceiling:    {format_hours(row.ceiling_hours or 0)} on {row.charge_number}"


def ceiling_side(number: str, limit: Millis, *, over: bool) -> str:
    side = "above" if over else "within"
    return f"With this entry, the hours on {number} are {side} the ceiling of {format_hours(limit)} in effect that day."


def amendment(row: Amendment) -> str:
    changes = [f"ends {row.new_end}"] if row.new_end else []
    if row.new_ceiling is not None:
        changes.append(f"ceiling {format_hours(row.new_ceiling)} hours")
    effective = f"effective {row.effective}" if row.effective else "with no effective date"
    return f"Amendment {row.amendment} to {row.charge_number}, {effective}: {', '.join(changes)}."


def seat(row: Seat) -> str:
    span = f" from {row.effective_from}" if row.effective_from else ""
    span += f" to {row.effective_to}" if row.effective_to else ""
    return f"{row.employee} is on the roster of {row.charge_number}{span}{', full time' if row.full_time else ''}."


def no_seat(employee: str, number: str) -> str:
    return f"{employee} is not on the roster of {number}."


def not_in_master(row: Row) -> str:
    return f"{row.charge_number} is not in the charge number master."


def day_total(row: Row, total: Millis, entries: int) -> str:
    parts = "1 entry" if entries == 1 else f"{entries} entries"
    return f"Day total for {row.employee} on {iso(row.date_worked)} is {format_hours(total)} hours, in {parts}."


def overlap(row: Row, other: Row) -> str:
    return f"This entry's window ({_window(row)}) overlaps that of entry {other.entry_id} ({_window(other)})."


def _window(row: Row) -> str:
    clock = "%H:%M:%S" if any(moment and moment.second for moment in (row.start, row.end)) else "%H:%M"
    return f"{row.start:%Y-%m-%d {clock}} to {row.end:{clock}} on {row.charge_number}"


def recorded_first(original: Row) -> str:
    return f"This entry replaces reversed entry {original.entry_id}, which was recorded on {original.recorded}."


def flat_line(row: Row, period: str, daily: Millis) -> str:
    return (
        f"{row.employee} charged {format_hours(daily)} hours to {row.charge_number} on every working day of {period}."
    )


def hours_vary(row: Row, period: str) -> str:
    return f"The daily hours of {row.employee} are not the same on every working day of {period}."


def transfer(row: Row, origin: str | None, moved: date | None) -> str:
    when = f"on {moved}" if moved else "on a date that is not given"
    approval = " ".join((row.transfer_approval or "none").split())
    return f"Hours moved from {origin or 'another charge number'} to {row.charge_number} {when}; approval: {approval}."


def distribution(closes: date) -> str:
    return f"The labor distribution for the date worked closes on {closes}."
