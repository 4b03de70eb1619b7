"""What `ai status` and `drill stop` say."""

from collections import Counter
from datetime import UTC, datetime

from ledger import basis
from ledger.connection import Ledger
from ledger.model import asks, calls, drills, switch
from policy.model.choosing import ASKS_A_MODEL
from schemas.base import Strict
from schemas.drills import Drill, supported_level
from schemas.model import Failure
from schemas.patterns import Reader


class AiStatus(Strict):
    on: bool
    by: str | None
    at: datetime | None
    reason: str | None
    reader: Reader
    supplier: switch.Supplier | None
    dependent: bool  # only a hosted model makes a dependent capability
    level: str
    level_why: str
    outstanding: int
    unanswered: dict[Failure, int]
    totals: calls.CallTotals
    running_drill: Drill | None
    drills: list[Drill]


def read_status(ledger: Ledger) -> AiStatus:
    now, supplier, finished = switch.read(ledger), switch.supplier(ledger), drills.finished(ledger)
    reader, level = basis.current(ledger).reader, supported_level(finished, datetime.now(UTC))
    return AiStatus(
        on=now.on,
        by=now.by,
        at=now.at,
        reason=now.reason,
        reader=reader,
        supplier=supplier,
        dependent=reader in ASKS_A_MODEL and supplier is not None and supplier.hosted,
        level=level.name,
        level_why=level.why,
        outstanding=asks.counts(ledger).outstanding,
        unanswered=Counter(asks.failures(ledger).values()),
        totals=calls.totals(ledger),
        running_drill=drills.running(ledger),
        drills=finished,
    )


def describe(now: AiStatus) -> str:
    totals, supplier = now.totals, now.supplier
    turned = f", by {now.by} at {now.at:%Y-%m-%d %H:%M} UTC" if now.at else ""
    lines = {
        "Switch": f"{'on' if now.on else 'off'}{turned}{f' ({now.reason})' if now.reason else ''}",
        "Reader": now.reader,
        "Model": f"{supplier.model} at {supplier.host}" if supplier else "not set",
        "Dependent": "yes, the model is hosted" if now.dependent else "no",
        "Level": f"{now.level}: {now.level_why}",
        "Calls": f"{totals.calls} ({_listed(totals.outcomes)}); {totals.calls_today} today",
        "Tokens": f"{totals.input_tokens} in, {totals.cached_tokens} of them cached; {totals.output_tokens} out",
        "Latency": totals.calls and f"{totals.latency_ms // totals.calls} ms a call",
        "Cost": totals.cost is not None and f"{totals.cost:.4f}",
        "Caught": f"{totals.breaches} disposition breaches, {totals.invented_quotes} invented quotes",
        "Outstanding": str(now.outstanding),
        "Unanswered": _listed({str(why): count for why, count in now.unanswered.items()}),
        "Budget": totals.budget_spent and "spent for today (UTC)",
        "Breaker": totals.breaker_open and "open: the server is being left alone",
        "Drill": now.running_drill and f"running since {now.running_drill.started_at:%Y-%m-%d %H:%M} UTC",
    }
    return "\n".join(f"{label:<13}{value}" for label, value in lines.items() if value)


def describe_calls(ledger: Ledger) -> str:
    """For the end of a run, whose ledger is about to go."""
    totals, unanswered = calls.totals(ledger), Counter(map(str, asks.failures(ledger).values()))
    cost = "" if totals.cost is None else f" Cost: {totals.cost:.4f}."
    return (
        f"Model calls: {totals.calls} ({_listed(totals.outcomes)}). Unanswered: {_listed(unanswered)}. "
        f"Tokens: {totals.input_tokens} in, {totals.output_tokens} out.{cost} "
        f"Disposition breaches: {totals.breaches}. Invented quotes: {totals.invented_quotes}."
    )


def describe_drill(drill: Drill) -> str:
    began = (
        "never" if drill.seconds_to_manual_work is None else f"after {drill.seconds_to_manual_work / 60:.1f} minutes"
    )
    return (
        f"The drill {f'failed: {drill.failure}' if drill.failure else 'passed'}.\n"
        f"Took part: {', '.join(drill.participants)}\n"
        f"Manual work began: {began}\n"
        f"Entries decided: {drill.decided} ({_listed(drill.decided_by)}), {drill.decided_an_hour} an hour"
    )


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in sorted(counts.items())) or "none"
