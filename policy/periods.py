"""Which monitoring period an entry belongs to."""

from policy.layout import parse_record
from policy.records import subject_of
from schemas.entries import Entry, Row
from schemas.policy import Policy


def period_of(entry: Entry, policy: Policy) -> str:
    """The one that it states, or else that of its date worked."""
    if isinstance(entry, Row):
        return entry.period or policy.calendar.period_name(entry.date_worked)
    return subject_of(parse_record(entry.text), policy).period
