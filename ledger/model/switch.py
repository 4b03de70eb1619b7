"""The switch that stops every worker from using a model, and which model that is."""

from datetime import UTC, datetime
from typing import NamedTuple

import redis
from pydantic import ValidationError

from ledger import events, keys
from ledger.connection import Ledger
from ledger.model import asks
from schemas.base import Strict
from schemas.events import AiSwitched


class Turn(Strict):
    on: bool
    by: str
    at: datetime
    reason: str | None = None


class Switch(NamedTuple):
    on: bool
    number: int  # of turns so far; a reply counts only under the number that it was asked under
    by: str | None = None
    at: datetime | None = None
    reason: str | None = None


class Supplier(Strict):
    """The model of the worker that started last."""

    model: str
    provider: str
    host: str
    hosted: bool


def read(ledger: Ledger) -> Switch:
    """It starts on. If it cannot be read, it is off."""
    try:
        if not (number := ledger.redis.llen(keys.AI_TURNS)):
            return Switch(True, 0)
        return Switch(number=number, **dict(Turn.model_validate_json(ledger.redis.lindex(keys.AI_TURNS, number - 1))))
    except (redis.RedisError, ValidationError):
        return Switch(False, -1, reason="the switch cannot be read")


def turn(ledger: Ledger, *, on: bool, by: str, reason: str | None = None) -> None:
    """Off also hands every entry that waits for a model, or that one failed, to the offline reader."""
    if on and read(ledger).on:
        return
    event = AiSwitched(on=on, by=by)
    turned = Turn(on=on, by=by, at=datetime.now(UTC), reason=reason)
    event_id = ledger.script("ai_turn", {"turn": turned.model_dump_json(), "event": events.encode(event)})
    events.announce(ledger, [(event, event_id)])
    if not on:
        asks.cancel_all(ledger)


def was_on_since(ledger: Ledger, number: int) -> bool:
    return any(Turn.model_validate_json(each).on for each in ledger.redis.lrange(keys.AI_TURNS, number, -1))


def supplier(ledger: Ledger) -> Supplier | None:
    stored = ledger.redis.get(keys.AI_SUPPLIER)
    return Supplier.model_validate_json(stored) if stored else None


def name_supplier(ledger: Ledger, named: Supplier) -> None:
    ledger.redis.set(keys.AI_SUPPLIER, named.model_dump_json())
