"""The event stream."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import ValidationError

from ledger import counters, keys
from ledger.connection import Ledger
from schemas.errors import LedgerDisagrees
from schemas.events import BaseEvent, Event, event_adapter

E = TypeVar("E", bound=BaseEvent)

_PAGE = 1_000
_WAIT_MS = 1_000


def encode(event: BaseEvent) -> str:
    return event.model_dump_json(exclude_none=True)


def decode(event_id: str, fields: dict[str, str]) -> Event:
    try:
        return _stamped(event_adapter().validate_json(fields.get("json", "")), event_id)
    except ValidationError:
        raise LedgerDisagrees(
            f"Event {event_id} has a name, version or field that this version does not know. Upgrade chargewatch."
        ) from None


def publish(ledger: Ledger, *events: BaseEvent) -> None:
    with ledger.redis.pipeline() as pipeline:
        added: Counter[str] = Counter()
        for event in events:
            pipeline.xadd(keys.EVENTS, {"json": encode(event)})
            added.update(counters.increments(event))
        for name, count in added.items():
            pipeline.hincrby(keys.COUNTERS, name, count)
        announce(ledger, zip(events, pipeline.execute(), strict=False))


def announce(ledger: Ledger, stored: Iterable[tuple[BaseEvent, str]]) -> None:
    """Tells this process's listener of events that a script has stored, each with its id."""
    if ledger.on_event:
        for event, event_id in stored:
            ledger.on_event(_stamped(event, event_id))


def read(ledger: Ledger, *, after: str = "0", follow: bool = False) -> Iterator[Event]:
    while True:
        reply = ledger.redis.xread({keys.EVENTS: after}, count=_PAGE, block=_WAIT_MS if follow else None)
        if not reply and not follow:
            return
        for event_id, fields in reply[0][1] if reply else ():
            yield decode(event_id, fields)
            after = event_id


def newest_id(ledger: Ledger) -> str:
    newest = ledger.redis.xrevrange(keys.EVENTS, count=1)
    return str(newest[0][0]) if newest else "0-0"


def place_of(stream_id: str) -> tuple[int, int]:
    """Its millisecond and its number within that, which order the ids of any stream."""
    milliseconds, _, number = stream_id.partition("-")
    return int(milliseconds), int(number or 0)


def is_after(stream_id: str, other: str) -> bool:
    return place_of(stream_id) > place_of(other)


def seconds_of(stream_id: str) -> float:
    return place_of(stream_id)[0] / 1000


def _stamped(event: E, event_id: str) -> E:
    return event.model_copy(update={"id": event_id, "time": datetime.fromtimestamp(seconds_of(event_id), UTC)})
