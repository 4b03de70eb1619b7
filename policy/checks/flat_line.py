"""Do the same hours stand on every working day, with nothing to account for them?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, covers, latest
from schemas.facts import Fact, Facts, Kind
from schemas.patterns import Topic
from schemas.policy import Policy


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    assignment = latest((f for f in stated if covers(f, worked)), Kind.FULL_TIME, Kind.NOT_FULL_TIME)
    if assignment and assignment.kind is Kind.FULL_TIME:
        return Clean(assignment)
    hours = latest(stated, Kind.FLAT, Kind.VARIES)
    if hours is None:
        if facts.from_row:
            return None
        if facts.claimed is Topic.FLAT_LINE:
            return Undecided("The record says nothing about the period's daily hours.")
        return CLEAN
    if hours.kind is Kind.VARIES:
        return Clean(hours)
    return Anomaly(hours, "The same hours stand on every working day, with no full-time assignment.")
