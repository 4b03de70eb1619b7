"""Is the day too long, or is one clock window claimed twice?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, latest
from schemas.facts import Fact, Facts, Kind
from schemas.hours import format_hours
from schemas.patterns import Topic
from schemas.policy import Policy


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    today = [f for f in stated if f.since is None or f.since <= worked <= (f.until or f.since)]
    total = latest((fact for fact in today if fact.hours is not None), Kind.CLAIMED, Kind.DAY_TOTAL)
    windows = latest(today, Kind.OVERLAP, Kind.NO_OVERLAP)
    excuse = latest(today, Kind.DAY_EXCUSED, Kind.DAY_UNEXCUSED)

    if windows and windows.kind is Kind.OVERLAP:
        return Anomaly(windows, "Two charge numbers claim one clock window.")
    if excuse and excuse.kind is Kind.DAY_EXCUSED:
        return Clean(excuse)
    if total and total.hours is not None and total.hours > policy.thresholds.max_day:
        hours, most = format_hours(total.hours), format_hours(policy.thresholds.max_day)
        claimed = latest(today, Kind.CLAIMED)
        shown_by = claimed if claimed and claimed.hours == total.hours else total
        return Anomaly(shown_by, f"The day totals {hours} hours, above the maximum of {most}.")
    if windows or (total and total.kind is Kind.DAY_TOTAL):
        return Clean(windows or total)
    if facts.from_row:
        return None
    if total is None or facts.claimed is Topic.HOURS:
        return Undecided("The record gives no total or clock windows for the day.")
    return CLEAN
