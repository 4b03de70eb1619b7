"""The board's words for the ledger's names."""

from datetime import UTC, datetime

from markupsafe import Markup

from monitoring.wording import counted, name
from schemas.casework import Cause
from schemas.determination import Doubt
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


def title_of(cause: Cause) -> str:
    if cause.note:
        return f"A note of {cause.note[:10]} was not understood"
    if template := _TITLES.get(cause.pattern):
        return template.format(number=cause.charge_number, employee=cause.employee, day=cause.day or "an unknown day")
    subject = " on ".join(filter(None, (cause.employee, cause.charge_number)))
    candidates = [name(pattern).lower() for pattern in cause.candidates]
    if cause.doubt is Doubt.TWO_ANOMALIES:
        return f"{subject}: {' and '.join(candidates)}"
    return f"{subject}: {' or '.join(candidates) or 'undecided'}?"


def with_code(text: str) -> Markup:
    """Messages put commands between backticks."""
    parts = text.split("`")
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in enumerate(parts))


def age(since: datetime) -> str:
    seconds = (datetime.now(UTC) - since).total_seconds()
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= length:
            return counted(int(seconds // length), unit)
    return "under a minute"
