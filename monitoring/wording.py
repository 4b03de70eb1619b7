"""Names, counts and rules, in the words that people read everywhere."""

from datetime import UTC, datetime

from schemas.determination import Doubt
from schemas.patterns import Pattern, Topic
from schemas.policy import Policy
from schemas.report import CellStatus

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
    CellStatus.RAISED: "Raised",
    CellStatus.HELD_BACK: "Held back",
    CellStatus.BELOW: "Below",
    Doubt.TWO_ANOMALIES: "Two anomalies are established",
    Doubt.RECORD: "The record does not decide",
    Doubt.READER: "The reader did not understand a line",
    Doubt.QUOTE: "No line of evidence was given",
    Doubt.NO_MODEL: "The model was unavailable",
}

CAUTION = "A flag marks an entry for compliance review. It is not a finding of misconduct or of intent."


def name(value: str | None) -> str:
    """`program-control` as "Program control"."""
    if value is None:
        return ""
    return NAMES.get(value) or value.replace("-", " ").replace("_", " ").capitalize()


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def percent(part: int, whole: int) -> str:
    """Rounded down, so that a share just short of a threshold never reads as reaching it."""
    tenths = part * 1000 // whole if whole else 0
    return "<0.1%" if part and not tenths else f"{tenths / 10:g}%"


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC) if at.tzinfo else at:%Y-%m-%d %H:%M} UTC"


def rules(policy: Policy) -> dict[Pattern, str]:
    """When each anomaly is established, with this policy's numbers."""
    limits, late = policy.thresholds, policy.lateness
    start = "the date worked" if late.start == "date-worked" else "the end of its timesheet"
    return {
        Pattern.CLOSED_CHARGE_NUMBER: "The date worked is outside the period of performance, as amended by then.",
        Pattern.UNAUTHORIZED_CHARGE: "The employee is off the authorised roster on the date worked.",
        Pattern.CEILING_EXCEEDED: "Hours to date, this entry included, are above the ceiling in effect that day.",
        Pattern.IMPLAUSIBLE_HOURS: (
            f"The day totals more than {limits.max_day_hours} hours, or two charge numbers "
            f"overlap by more than {counted(limits.overlap_tolerance_seconds, 'second')}."
        ),
        Pattern.LATE_RECORDED: f"First captured more than {counted(late.max_days, f'{late.count} day')} after {start}.",
        Pattern.FLAT_LINE: "The same hours on one charge number every working day, with no full-time assignment.",
        Pattern.RETRO_TRANSFER: "Hours moved after the labor distribution closed, without documentation or approval.",
    }
