"""The append-only log of what people did."""

from collections.abc import Iterator, Sequence
from typing import Any

from ledger import keys
from ledger.connection import Ledger
from schemas.casework import Action

_PAGE = 1_000


def record(ledger: Ledger, action: Action, cases: Sequence[str] = ()) -> None:
    with ledger.redis.pipeline() as pipeline:
        append(pipeline, action, cases)
        pipeline.execute()


def append(pipeline: Any, action: Action, cases: Sequence[str] = ()) -> None:
    """As part of the caller's transaction. The action also shows in the history of its case, or of `cases`."""
    stored = action.model_dump_json()
    pipeline.rpush(keys.actions(action.period), stored)
    for case in [action.case] if action.case else cases:
        pipeline.rpush(keys.case_actions(case), stored)


def of_period(ledger: Ledger, period: str) -> Iterator[Action]:
    """Oldest first."""
    key = keys.actions(period)
    for first in range(0, ledger.redis.llen(key), _PAGE):
        yield from map(Action.model_validate_json, ledger.redis.lrange(key, first, first + _PAGE - 1))


def of_case(ledger: Ledger, case: str, last: int) -> list[Action]:
    return _last(ledger, keys.case_actions(case), last)


def on_the_service(ledger: Ledger, last: int) -> list[Action]:
    return _last(ledger, keys.actions(None), last)


def _last(ledger: Ledger, key: str, count: int) -> list[Action]:
    return [Action.model_validate_json(stored) for stored in ledger.redis.lrange(key, -count, -1)]
