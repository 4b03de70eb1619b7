"""Recent activity: the event stream, read as a consumer group and folded into counts by the hour."""

from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

import redis

from ledger import counters, events, keys
from ledger.connection import Ledger
from schemas.errors import LedgerDisagrees
from schemas.events import SubmissionStored

RECENT_HOURS = 24
EARLIER_DAYS = 14
FED = "fed"  # in `latest`: a submission that brought something new

_BATCH = 2_000
_CONSUMER = "monitor"  # one name, so that a new monitor inherits what the last one left unacknowledged


class Activity(NamedTuple):
    """Counts are named as in `counters.increments`."""

    recent: Counter[str]
    earlier: Counter[str]
    latest: dict[str, datetime]  # by the event's name


class Folded(NamedTuple):
    caught_up: bool
    unreadable: list[str]  # ids of events that fit no schema


def fold(ledger: Ledger) -> Folded:
    """Takes in one batch."""
    inherited = _read(ledger, "0")
    batch = inherited or _read(ledger, ">")
    counts: Counter[str] = Counter()
    latest: dict[str, str] = {}
    unreadable = []
    for event_id, fields in batch:
        try:
            event = events.decode(event_id, fields or {})
        except LedgerDisagrees:
            unreadable.append(event_id)
            continue
        hour = _hour(events.seconds_of(event_id))
        counts.update({f"{hour}\t{name}": count for name, count in counters.increments(event).items()})
        latest[event.event] = event_id
        if isinstance(event, SubmissionStored) and (event.new or event.corrected):
            latest[FED] = event_id
    if batch:
        added = {field: str(count) for field, count in counts.items()}
        ledger.script("fold", {"ids": [event_id for event_id, _ in batch], "counts": added, "latest": latest})
    return Folded(not inherited and len(batch) < _BATCH, unreadable)


def read(ledger: Ledger, now: datetime) -> Activity:
    """Also forgets the hours that are too old to count."""
    activity = Activity(Counter(), Counter(), {})
    expired = []
    for field, count in ledger.redis.hgetall(keys.HOURLY).items():
        hour, _, name = field.partition("\t")
        age = _hour(now.timestamp()) - int(hour)
        if age >= RECENT_HOURS + 24 * EARLIER_DAYS:
            expired.append(field)
        else:
            (activity.recent if age < RECENT_HOURS else activity.earlier)[name] += int(count)
    if expired:
        ledger.redis.hdel(keys.HOURLY, *expired)
    for name, event_id in ledger.redis.hgetall(keys.LATEST).items():
        activity.latest[name] = datetime.fromtimestamp(events.seconds_of(event_id), UTC)
    return activity


def _hour(seconds: float) -> int:
    return int(seconds // 3600)


def _read(ledger: Ledger, position: str) -> list[tuple[str, dict[str, str] | None]]:
    try:
        reply = ledger.redis.xreadgroup(keys.MONITOR_GROUP, _CONSUMER, {keys.EVENTS: position}, count=_BATCH)
    except redis.ResponseError as error:
        if "NOGROUP" not in str(error):
            raise
        ledger.redis.xgroup_create(keys.EVENTS, keys.MONITOR_GROUP, id="0", mkstream=True)
        return _read(ledger, position)
    return list(reply[0][1]) if reply else []
