"""What a line is read against: whom and what the reader is asking about, and what the header says."""

from dataclasses import dataclass
from datetime import date

from policy.checks.lateness import days_taken
from policy.layout import ParsedRecord
from schemas.hours import Millis
from schemas.patterns import TOPIC_OF, Topic
from schemas.policy import Policy

# What a header may show. It tells the network what a terse line is likely to be about.
SIGNS = ("header", "closed", "over-ceiling", "no-to-date", "long-day", "late", "no-recorded", *Topic)


@dataclass(frozen=True, slots=True)
class Setting:
    """A row of the notes table has no header, so it gives only names."""

    policy: Policy
    employee: str | None
    numbers: tuple[str, ...]  # the charge number and its work authorisation
    worked: date | None = None
    performance_end: date | None = None
    claimed: Millis | None = None
    ceiling: Millis | None = None
    to_date: Millis | None = None
    signs: tuple[str, ...] = ()
    other_numbers: tuple[str, ...] = ()  # known to be charge numbers, whatever their form


def setting_of(record: ParsedRecord, policy: Policy) -> Setting:
    return Setting(
        policy,
        record.employee,
        tuple(filter(None, (record.charge_number, record.work_authorisation))),
        record.worked,
        record.closed_on or record.performance[1],
        record.hours,
        record.ceiling,
        record.to_date,
        _signs(record, policy),
    )


def _signs(record: ParsedRecord, policy: Policy) -> tuple[str, ...]:
    worked, recorded = record.worked, record.recorded
    days = days_taken(worked, recorded, record.employee, policy) if worked and recorded else 0
    shown = {
        "header": True,
        "closed": record.closed,
        "over-ceiling": record.ceiling is not None and (record.to_date or 0) > record.ceiling,
        "no-to-date": record.to_date is None,
        "long-day": (record.hours or 0) > policy.thresholds.max_day,
        "late": days > policy.lateness.max_days,
        "no-recorded": recorded is None,
    }
    claimed = TOPIC_OF.get(policy.surface_pattern(record.exception_code))
    return tuple(sign for sign in SIGNS if shown.get(sign) or sign == claimed)
