"""The board's words for the ledger's names."""

from datetime import UTC, datetime

from monitoring.reports.wording import NAMES, counted
from schemas.casework import Cause
from schemas.patterns import Pattern

_TITLES = {
    Pattern.CLOSED_CHARGE_NUMBER: "{number} charged while closed",
    Pattern.UNAUTHORIZED_CHARGE: "{employee} not on the roster of {number}",
    Pattern.CEILING_EXCEEDED: "{number} past its funded ceiling",
    Pattern.IMPLAUSIBLE_HOURS: "Hours of {employee} on {day}",
    Pattern.LATE_RECORDED: "Time of {employee} recorded late, on {day}",
    Pattern.FLAT_LINE: "The same hours every day for {employee}",
    Pattern.RETRO_TRANSFER: "Hours of {employee} moved to {number} after close",
}


def name(value: str) -> str:
    """`program-control` as "Program control"."""
    return NAMES.get(value) or value.replace("-", " ").replace("_", " ").capitalize()


def title_of(cause: Cause) -> str:
    if cause.note:
        return f"A note of {cause.note[:10]} was not understood"
    if template := _TITLES.get(cause.pattern):
        return template.format(number=cause.charge_number, employee=cause.employee, day=cause.day or "an unknown day")
    subject = " on ".join(filter(None, (cause.employee, cause.charge_number)))
    question = ", ".join(name(pattern).lower() for pattern in cause.candidates) or "undecided"
    return f"{subject}: {question}?"


def age(since: datetime) -> str:
    seconds = (datetime.now(UTC) - since).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return "under a minute"
