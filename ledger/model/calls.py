"""What all workers share about calls: the day's budget, the breaker, and the record of each."""

from datetime import UTC, datetime

from ledger import events, keys
from ledger.connection import Ledger
from schemas.base import Strict
from schemas.events import ModelCalled
from schemas.model import Failure

_FAILURES_TO_OPEN = 3  # questions in a row, each after its retries
_REST_SECONDS = 60

_SUMS = ("input_tokens", "cached_tokens", "output_tokens", "latency_ms")


class CallTotals(Strict):
    calls: int
    outcomes: dict[str, int]
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    latency_ms: int
    cost: float | None  # none without a rate card
    breaches: int
    invented_quotes: int
    calls_today: int
    budget_spent: bool
    breaker_open: bool


def admit(ledger: Ledger, switch_number: int, limit: int | None) -> Failure | float | None:
    """`None` lets one call go, and counts it. A number is the seconds to wait before asking again."""
    now = ledger.now()
    refusal = ledger.script(
        "call_admit",
        {
            "switch": switch_number,
            "limit": -1 if limit is None else limit,
            "day": _day(now),
            "now": str(now),
            "failures_to_open": _FAILURES_TO_OPEN,
            "rest_until": str(now + _REST_SECONDS),
        },
    )
    if not refusal:
        return None
    return float(refusal) if refusal[0].isdigit() else Failure(refusal)


def pause(ledger: Ledger, seconds: float) -> None:
    """Every worker waits, since a provider's limit is on them all."""
    ledger.redis.hset(keys.BREAKER, "paused_until", ledger.now() + seconds)


def open_breaker(ledger: Ledger, seconds: float) -> None:
    ledger.redis.hset(keys.BREAKER, "open_until", ledger.now() + seconds)


def server_failed(ledger: Ledger) -> None:
    if ledger.redis.hincrby(keys.BREAKER, "failures") == _FAILURES_TO_OPEN:
        open_breaker(ledger, _REST_SECONDS)


def server_answered(ledger: Ledger) -> None:
    was_open = int(ledger.redis.hget(keys.BREAKER, "failures") or 0) >= _FAILURES_TO_OPEN
    ledger.redis.hdel(keys.BREAKER, "failures", *(["open_until"] if was_open else []))


def record(ledger: Ledger, call: ModelCalled) -> None:
    counted = {name: getattr(call, name) for name in _SUMS}
    counted |= {f"outcome:{call.outcome}": 1, "breaches": call.breach, "invented_quotes": call.invented_quote}
    with ledger.redis.pipeline() as pipeline:
        for name, amount in counted.items():
            pipeline.hincrby(keys.CALL_TOTALS, name, int(amount))
        if call.cost is not None:
            pipeline.hincrbyfloat(keys.CALL_TOTALS, "cost", call.cost)
        pipeline.execute()
    events.publish(ledger, call)


def totals(ledger: Ledger) -> CallTotals:
    now = ledger.now()
    with ledger.redis.pipeline(transaction=False) as pipeline:
        pipeline.hgetall(keys.CALL_TOTALS).hget(keys.CALL_DAYS, _day(now)).hget(keys.BREAKER, "open_until")
        stored, today, open_until = pipeline.execute()
    outcomes = {name.partition(":")[2]: int(count) for name, count in sorted(stored.items()) if ":" in name}
    return CallTotals(
        calls=sum(outcomes.values()),
        outcomes=outcomes,
        cost=stored.get("cost"),
        calls_today=today or 0,
        budget_spent=stored.get("spent_on") == _day(now),
        breaker_open=float(open_until or 0) > now,
        **{name: stored.get(name, 0) for name in (*_SUMS, "breaches", "invented_quotes")},
    )


def _day(now: float) -> str:
    return datetime.fromtimestamp(now, UTC).date().isoformat()
