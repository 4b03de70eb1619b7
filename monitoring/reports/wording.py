"""The words and figures that the page and the workbook share."""

from datetime import UTC, datetime

from schemas.determination import Doubt
from schemas.patterns import Pattern, Topic
from schemas.report import Report, Status

NAMES: dict[str, str] = {
    Pattern.CLOSED_CHARGE_NUMBER: "Closed charge number",
    Pattern.UNAUTHORIZED_CHARGE: "Unauthorized charge",
    Pattern.CEILING_EXCEEDED: "Ceiling exceeded",
    Pattern.IMPLAUSIBLE_HOURS: "Implausible hours",
    Pattern.LATE_RECORDED: "Late recorded",
    Pattern.FLAT_LINE: "Flat-line pattern",
    Pattern.RETRO_TRANSFER: "Retro transfer",
    Pattern.NO_ANOMALY: "No anomaly",
    Pattern.NEEDS_REVIEW: "Needs analyst review",
    Topic.CLOSURE: "Closure",
    Topic.ROSTER: "Roster",
    Topic.CEILING: "Ceiling",
    Topic.HOURS: "Hours in a day",
    Topic.LATENESS: "Lateness",
    Topic.FLAT_LINE: "Flat line",
    Topic.TRANSFER: "Transfer",
    Status.RAISED: "Raised",
    Status.HELD_BACK: "Held back",
    Status.BELOW: "Below",
    Doubt.TWO_ANOMALIES: "Two anomalies are established",
    Doubt.RECORD: "The record does not decide",
    Doubt.READER: "The reader did not understand a line",
    Doubt.QUOTE: "No line of evidence was given",
    Doubt.NO_MODEL: "The model was unavailable",
}

CAUTION = "A flag marks an entry for compliance review. It is not a finding of misconduct or of intent."


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(part: int, whole: int) -> str:
    """Rounded down, so that a share just short of a threshold never reads as reaching it."""
    tenths = part * 1000 // whole if whole else 0
    return "<0.1%" if part and not tenths else f"{tenths / 10:g}%"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC) if at.tzinfo else at:%Y-%m-%d %H:%M} UTC"


def share_needed(report: Report) -> str:
    return f"{(report.concentration_rule.min_share * 100).normalize():f}%"


def shortfalls(report: Report) -> list[str]:
    """Each reason why the report is incomplete, as a sentence."""
    found = report.completeness
    submissions = len(found.unresolved) + found.unresolved_left_out
    differences = len(found.control.differences) + found.control.differences_left_out if found.control else 0
    reasons = [
        (found.pending, "entry was", "entries were", "still waiting to be judged"),
        (found.dead, "entry", "entries", "could not be judged"),
        (submissions, "submission has", "submissions have", "rejected or unsent rows"),
        (differences, "total differs", "totals differ", "from the labor distribution"),
        (len(found.days_without_entries), "working day has", "working days have", "no entries"),
    ]
    return [f"{counted(count, one, many)} {rest}." for count, one, many, rest in reasons if count]
