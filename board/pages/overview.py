"""The overview: open work, what was found, what was not checked, and whether the service is alive."""

from bisect import bisect
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Request, Response

from board.access import Viewer
from board.context import TheBoard
from board.rendering import render
from board.selection import queues_of
from board.views.charts import timeline
from ledger import alarms, answers, basis, status
from ledger.casework import figures, projection
from schemas.casework import Case, State
from schemas.patterns import ANOMALY_OF
from schemas.policy import Policy

router = APIRouter()

_AGES = ("Under a day", "1 to 7 days", "7 to 30 days", "Over 30 days")
_AGE_LIMITS = (timedelta(days=1), timedelta(days=7), timedelta(days=30))
_NOTICEABLE_LAG_SECONDS = 3


@dataclass
class _Work:
    """One queue's open cases."""

    entries: int = 0
    by_age: list[int] = field(default_factory=lambda: [0] * len(_AGES))


@router.get("/")
def overview(request: Request, user: Viewer, board: TheBoard, period: str = "") -> Response:
    ledger = board.ledger
    periods = answers.periods(ledger)
    found = figures.read(ledger, [period] if period else periods)
    return render(
        request,
        "overview.html",
        period=period,
        periods=periods,
        ages=_AGES,
        work=_open_work(board.cases.current(), period, basis.current(ledger).policy),
        figures=found,
        by_pattern={pattern: found.count(pattern) for pattern in ANOMALY_OF.values()},
        timeline=timeline(found.flags_by_day),
        progress=status.read(ledger),
        last_receipt=next((each for each in projection.recent_receipts(ledger) if not each.table), None),
        behind=projection.is_behind(ledger, _NOTICEABLE_LAG_SECONDS),
        alarms=alarms.active(ledger),
        monitored=alarms.monitor_running(ledger),
    )


def _open_work(every: list[Case], period: str, policy: Policy) -> dict[str, _Work]:
    now = datetime.now(UTC)
    work = {queue: _Work() for queue in queues_of(policy, *{case.queue for case in every})}
    for case in every:
        if case.state is State.OPEN and period in ("", case.cause.period):
            work[case.queue].entries += case.entries
            work[case.queue].by_age[bisect(_AGE_LIMITS, now - case.opened_at)] += 1
    return work
