"""Does the entry take hours past the funded ceiling?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, latest
from schemas.facts import Fact, Facts, Kind
from schemas.hours import Millis, format_hours
from schemas.patterns import Topic
from schemas.policy import Policy

_AMENDMENTS = (Kind.CEILING_SET, Kind.CEILING_CHANGED_BY)
_INCOMPLETE = Undecided("An amendment to the ceiling is named without its figure or its date.")


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    ceiling = ceiling_on(stated, worked)
    if facts.from_row:
        # A running total drifts, so a row brings only the side of `ceiling_on` that it is on.
        side = latest(stated, Kind.OVER_CEILING, Kind.WITHIN_CEILING)
        if side is None:
            return None
        over = side.kind is Kind.OVER_CEILING
        return _verdict(stated, side, "The running total" if over else None, side.hours, ceiling)

    to_date = latest((fact for fact in stated if fact.hours is not None), Kind.TO_DATE)
    if ceiling is None or ceiling.hours is None or to_date is None or to_date.hours is None:
        in_question = facts.claimed is Topic.CEILING or any(fact.stated for fact in stated)
        return Undecided("The ceiling or the hours to date are missing.") if in_question else None
    total = f"The total of {format_hours(to_date.hours)} hours" if to_date.hours > ceiling.hours else None
    if total is None and any(_may_be_exceeded(a, ceiling.hours, to_date.hours, facts) for a in _amendments(stated)):
        return _INCOMPLETE
    # Where the master's own figures look sound, it is the note that shows the anomaly.
    master = latest(stated, Kind.MASTER_CEILING)
    looks_sound = master and master.hours is not None and to_date.hours <= master.hours
    return _verdict(stated, ceiling if looks_sound else to_date, total, ceiling.hours, ceiling)


def _may_be_exceeded(amendment: Fact, ceiling: Millis, to_date: Millis, facts: Facts) -> bool:
    """Whether an amendment that lacks its figure or its date may be a cut that the hours are over."""
    if amendment.hours is None:
        return facts.claimed is Topic.CEILING
    amended = amendment.hours + (ceiling if amendment.kind is Kind.CEILING_CHANGED_BY else 0)
    return amendment.since is None and to_date > amended


def ceiling_on(stated: list[Fact], day: date) -> Fact | None:
    """The fact that sets the ceiling on a day, with that ceiling as its `hours`."""
    ceiling = latest((f for f in stated if f.hours is not None), Kind.MASTER_CEILING, Kind.CEILING_CORRECTED)
    in_effect = [
        (amendment.since, amendment.hours, amendment)
        for amendment in _amendments(stated)
        if amendment.since and amendment.since <= day and amendment.hours is not None
    ]
    for _, hours, amendment in sorted(in_effect, key=lambda item: item[0]):
        if amendment.kind is Kind.CEILING_SET:
            ceiling = amendment
        elif ceiling and ceiling.hours is not None:
            ceiling = amendment._replace(hours=ceiling.hours + hours)
    return ceiling


def _amendments(stated: list[Fact]) -> list[Fact]:
    standing: list[Fact] = []
    for fact in stated:
        if fact.kind is Kind.CEILING_RESCINDED and standing:
            standing.pop()
        elif fact.kind in _AMENDMENTS:
            if standing and _restates(fact, standing[-1]):
                fact = _completed(fact, standing.pop())
            standing.append(fact)
    return standing


def _restates(later: Fact, earlier: Fact) -> bool:
    """A note that repeats an amendment, with a missing or corrected value, is no second amendment."""
    if later.stated is None or later.kind is not earlier.kind:
        return False
    if None in (later.hours, later.since, earlier.hours):
        return True
    if later.kind is Kind.CEILING_SET:
        return earlier.hours == later.hours
    return earlier.since == later.since or (earlier.since is None and earlier.hours == later.hours)


def _completed(later: Fact, earlier: Fact) -> Fact:
    """A correction gives only what it corrects."""
    if later.hours is None and later.since is None:
        return later
    return later._replace(since=later.since or earlier.since, hours=later.hours or earlier.hours)


def _verdict(stated: list[Fact], total: Fact, over: str | None, limit: Millis | None, ceiling: Fact | None) -> Finding:
    if over is None or limit is None:
        return Clean(ceiling) if ceiling and ceiling.kind is not Kind.MASTER_CEILING else CLEAN
    if any(amendment.since is None or amendment.hours is None for amendment in _amendments(stated)):
        return _INCOMPLETE
    return Anomaly(total, f"{over} is above the ceiling of {format_hours(limit)} in effect on the date worked.")
