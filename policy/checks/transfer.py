"""Did hours move after the labor distribution closed, without documentation or approval?"""

from datetime import date

from policy.checks.findings import CLEAN, Anomaly, Clean, Finding, Undecided, latest
from schemas.facts import Fact, Facts, Kind
from schemas.patterns import Topic
from schemas.policy import Policy


def check(stated: list[Fact], worked: date, facts: Facts, policy: Policy) -> Finding:
    move = latest((fact for fact in stated if fact.since and fact.since >= worked), Kind.MOVED) or latest(
        stated, Kind.MOVED
    )
    timing = latest(stated, Kind.AFTER_CLOSE, Kind.BEFORE_CLOSE)
    if move is None and (timing is None or latest(stated, Kind.MOVE_PENDING)):
        if facts.from_row:
            return None
        if facts.claimed is Topic.TRANSFER and not latest(stated, Kind.MOVE_PENDING):
            return Undecided("The record does not show when the hours were moved.")
        return CLEAN

    documentation = latest(stated, Kind.DOCUMENTED, Kind.UNDOCUMENTED)
    approval = latest(stated, Kind.APPROVED, Kind.UNAPPROVED)
    lacking = [f for f in (approval, documentation) if f and f.kind in (Kind.UNAPPROVED, Kind.UNDOCUMENTED)]
    if documentation and approval and not lacking:
        return Clean(approval)
    after_close = _after_close(stated, move, timing, worked)
    if after_close is None:
        return Undecided("The record does not settle whether the move came before or after the distribution closed.")
    if not after_close:
        return Clean(move)
    if not lacking:
        return Undecided("Hours moved after close; the record does not show both documentation and approval.")
    missing = " or ".join("approval" if f.kind is Kind.UNAPPROVED else "documentation" for f in lacking)
    return Anomaly(lacking[0], f"Hours moved after the labor distribution closed, with no {missing}.")


def _after_close(stated: list[Fact], move: Fact | None, timing: Fact | None, worked: date) -> bool | None:
    # A close before the date worked is another period's.
    closes = [f.since for f in stated if f.kind is Kind.DISTRIBUTION and f.since and f.since >= worked]
    by_dates = move.since > closes[-1] if move and move.since and closes else None
    in_words = timing.kind is Kind.AFTER_CLOSE if timing else None
    said = {by_dates, in_words} - {None}
    return said.pop() if len(said) == 1 else None
