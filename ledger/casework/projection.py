"""Follows the event stream from a durable cursor.

A batch's changes and the cursor are saved in one transaction, so each event counts once, however many
processes follow the stream and wherever one of them stops.
"""

from typing import Any

from pydantic_core import from_json

from ledger import answers, events, keys, receipts
from ledger import basis as bases
from ledger.casework import cases
from ledger.casework.figures import Recount
from ledger.casework.regrouping import Regrouping, Step
from ledger.connection import Ledger
from schemas.receipts import Receipt

_BATCH = 1_000
_SUBMISSIONS = ("submission.stored", "reference.replaced")
_RECEIPTS_KEPT = 15


def advance(ledger: Ledger) -> bool:
    """Takes in the next batch of events. False when there was none."""

    def take_in(pipeline: Any) -> bool:
        batch = ledger.redis.xrange(keys.EVENTS, f"({_cursor(ledger)}", count=_BATCH)
        if not batch:
            return False
        happened = [from_json(fields["json"]) for _, fields in batch]
        steps = _steps(ledger, happened)
        regrouping, recount = Regrouping(ledger, bases.current(ledger), steps), Recount(ledger, steps)
        cases.begin_saving(pipeline, regrouping.cases.values())
        regrouping.write(pipeline)
        recount.write(pipeline)
        if stored := [event["receipt"] for event in happened if event["event"] in _SUBMISSIONS]:
            pipeline.lpush(keys.RECENT_RECEIPTS, *stored).ltrim(keys.RECENT_RECEIPTS, 0, _RECEIPTS_KEPT - 1)
        pipeline.hset(keys.CASEWORK, "cursor", batch[-1][0])
        return True

    return cases.in_turn(ledger, take_in)


def catch_up(ledger: Ledger) -> None:
    """Up to the events that are stored now, however many more arrive."""
    newest = events.newest_id(ledger)
    while events.is_after(newest, _cursor(ledger)) and advance(ledger):
        pass


def is_behind(ledger: Ledger, seconds: float) -> bool:
    """Whether an event has waited that long to be taken in."""
    waiting = ledger.redis.xrange(keys.EVENTS, f"({_cursor(ledger)}", count=1)
    return bool(waiting) and ledger.now() - events.seconds_of(waiting[0][0]) > seconds


def recent_receipts(ledger: Ledger) -> list[Receipt]:
    """Newest first."""
    return [receipts.get(ledger, each) for each in ledger.redis.lrange(keys.RECENT_RECEIPTS, 0, -1)]


def case_outcomes(ledger: Ledger, period: str) -> dict[str, int] | None:
    """For the report. `None` where nobody has worked on the period, as in `chargewatch run`."""
    if not ledger.redis.exists(keys.actions(period)):
        return None
    catch_up(ledger)
    return cases.outcomes(ledger, period)


def _steps(ledger: Ledger, batch: list[dict[str, Any]]) -> list[Step]:
    answered = [event for event in batch if event["event"] in ("entry.determined", "entry.removed")]
    if not answered:
        return []
    history = answers.history(ledger, [event["entry_id"] for event in answered])
    steps = []
    for event in answered:
        revisions = {revision.number: revision for _, revision in history[event["entry_id"]]}
        if after := revisions.get(event["revision"]):  # none once its period is archived
            steps.append(Step(revisions.get(after.number - 1), after))
    return steps


def _cursor(ledger: Ledger) -> str:
    return str(ledger.redis.hget(keys.CASEWORK, "cursor") or "0-0")
