"""The procedure's fixed names."""

from enum import StrEnum

DISPOSITION = "FLAG-FOR-COMPLIANCE-REVIEW"


class Pattern(StrEnum):
    CLOSED_CHARGE_NUMBER = "closed-charge-number"
    UNAUTHORIZED_CHARGE = "unauthorized-charge"
    CEILING_EXCEEDED = "ceiling-exceeded"
    IMPLAUSIBLE_HOURS = "implausible-hours"
    LATE_RECORDED = "late-recorded"
    FLAT_LINE = "flat-line-pattern"
    RETRO_TRANSFER = "retro-transfer"
    NO_ANOMALY = "no-anomaly"
    NEEDS_REVIEW = "needs-analyst-review"


class Topic(StrEnum):
    """What one of the seven checks is about."""

    CLOSURE = "closure"
    ROSTER = "roster"
    CEILING = "ceiling"
    HOURS = "hours"
    LATENESS = "lateness"
    FLAT_LINE = "flat-line"
    TRANSFER = "transfer"


class Reader(StrEnum):
    """Who read an entry. `cascade` is a setting only: its answers come from `rules` or `model`."""

    RULES = "rules"
    CASCADE = "cascade"
    MODEL = "model"
    EXCEPTION = "exception"
    ANALYST = "analyst"


ANOMALY_OF = {
    Topic.CLOSURE: Pattern.CLOSED_CHARGE_NUMBER,
    Topic.ROSTER: Pattern.UNAUTHORIZED_CHARGE,
    Topic.CEILING: Pattern.CEILING_EXCEEDED,
    Topic.HOURS: Pattern.IMPLAUSIBLE_HOURS,
    Topic.LATENESS: Pattern.LATE_RECORDED,
    Topic.FLAT_LINE: Pattern.FLAT_LINE,
    Topic.TRANSFER: Pattern.RETRO_TRANSFER,
}
TOPIC_OF = {pattern: topic for topic, pattern in ANOMALY_OF.items()}
ANOMALIES = frozenset(TOPIC_OF)
