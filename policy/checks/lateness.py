"""Was the entry recorded too long after the work?"""

from datetime import date, timedelta

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, covers, latest
from schemas.facts import Fact, Facts, Kind
from schemas.policy import Policy


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    if explanation := _captured_on_time(stated, worked, facts.employee, policy):
        return Clean(explanation)
    first = _first_recorded(stated, worked)
    if first is None or first.since is None:
        return None if facts.from_row else Undecided("The date that the entry was first recorded is missing.")
    days = days_taken(worked, first.since, facts.employee, policy)
    rule = policy.lateness
    if days <= rule.max_days:
        return CLEAN
    start = "the date worked" if rule.start == "date-worked" else "the timesheet's end"
    return Anomaly(first, f"It was recorded {days} {rule.count} days after {start}; the limit is {rule.max_days}.")


def days_taken(worked: date, recorded: date, employee: str, policy: Policy) -> int:
    rule = policy.lateness
    start = worked
    if rule.start == "timesheet-end" and rule.timesheet_ends:
        start += timedelta(days=(rule.timesheet_ends - worked).days % rule.timesheet_days)
    elapsed = (recorded - start).days
    if rule.count == "calendar":
        return elapsed
    days = (start + timedelta(days=offset) for offset in range(1, elapsed + 1))
    return sum(policy.calendar.is_working_day(day, employee) for day in days)


def _first_recorded(stated: list[Fact], worked: date) -> Fact | None:
    """The audit trail outranks the header."""
    entered = [(f.since, f) for f in stated if f.kind is Kind.ENTERED and f.since and f.since >= worked]
    return min(entered, key=lambda pair: pair[0])[1] if entered else latest(stated, Kind.RECORDED)


def _captured_on_time(stated: list[Fact], worked: date, employee: str, policy: Policy) -> Fact | None:
    explanation = None
    for fact in stated:
        if fact.kind is Kind.CAPTURED and fact.until in (None, worked):
            in_time = fact.since is None or (
                fact.since >= worked and days_taken(worked, fact.since, employee, policy) <= policy.lateness.max_days
            )
            # A later note that dates the same capture too late corrects the earlier one.
            if in_time or (explanation and explanation.kind is Kind.CAPTURED and explanation.stated != fact.stated):
                explanation = fact if in_time else None
        elif fact.kind is Kind.OUTAGE and fact.since and fact.until and covers(fact, worked):
            explanation = fact
        elif fact.kind is Kind.NOT_CAPTURED:
            explanation = None
    return explanation
