"""Builds a period's report in one pass over its answers."""

from collections.abc import Iterable

from monitoring.reports.completeness import Gaps, is_complete
from monitoring.reports.history import History
from monitoring.reports.totals import Tally
from policy.concentration import CellCounter
from schemas.closing import Closing
from schemas.determination import Revision
from schemas.policy import Policy
from schemas.report import CellStatus, Report

MAX_CELLS = 20_000


def build_report(closing: Closing, policy: Policy, answers: Iterable[tuple[Revision, Revision | None]]) -> Report:
    """Each pair is an entry's revision at this close and at the one before, in entry id order."""
    tally, counter, gaps, history = Tally(), CellCounter(), Gaps(closing), History(closing)
    for revision, previous in answers:
        history.add(revision, previous)
        if not revision.removed:
            answer = revision.answer
            tally.add(answer)
            counter.add(answer)
            gaps.add(answer)

    cells = counter.cells(policy.concentration)
    # CR-1's own findings come first, and are never cut.
    kept = max(MAX_CELLS, sum(cell.status is not CellStatus.BELOW for cell in cells))
    completeness = gaps.completeness(policy.calendar, tally.employees)
    days = policy.calendar.days_of(closing.period)
    return Report(
        period=closing.period,
        revision=closing.revision,
        sequence=closing.sequence,
        closed_at=closing.closed_at,
        first_day=min(days, default=None),
        last_day=max(days, default=None),
        procedure=policy.procedure.name,
        policy_version=policy.version,
        complete=is_complete(completeness),
        totals=tally.totals(),
        anomalies=tally.anomalies(policy),
        exception_report=tally.comparison(),
        concentration_rule=policy.concentration,
        concentration=tuple(cells[:kept]),
        concentration_left_out=len(cells[kept:]),
        coverage=tally.coverage(),
        completeness=completeness,
        withdrawn=tuple(history.withdrawn),
        withdrawn_left_out=history.withdrawn_left_out,
        changes=history.changes(),
        case_outcomes=closing.case_outcomes,
    )
