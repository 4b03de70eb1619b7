"""Takes an archived period's events out of the stream, behind every consumer, and puts them back in their places."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import groupby
from secrets import token_hex

from pydantic_core import from_json

from ledger import keys, pilots
from ledger.connection import Ledger, chunks
from ledger.events import place_of

StoredEvent = tuple[str, str]  # its id and its JSON

_PAGE = 1_000
_SCRATCH_SECONDS = 600


def events_of(ledger: Ledger, period: str) -> Iterator[StoredEvent]:
    return (event for event in _stored(ledger) if from_json(event[1]).get("period") == period)


def trim(ledger: Ledger, archived: Iterable[StoredEvent]) -> int:
    """Returns how many had to stay, since a consumer has yet to read them."""
    read_by_all, stayed = min(map(place_of, _positions(ledger))), 0
    for chunk in chunks(archived, _PAGE):
        passed = [event_id for event_id, _ in chunk if place_of(event_id) <= read_by_all]
        stayed += len(chunk) - len(passed)
        if passed:
            ledger.redis.xdel(keys.EVENTS, *passed)
    return stayed


def put_back(ledger: Ledger, archived: Iterable[StoredEvent]) -> bool:
    """A stream only grows at its end, so a merged copy takes its place. False if another restore did so meanwhile."""
    copy, last = keys.scratch(token_hex(8)), "0-0"
    rebuilt = ledger.redis.hget(keys.META, "streams") or ""
    merged = heapq.merge(_stored(ledger), archived, key=lambda event: place_of(event[0]))
    distinct = (next(same) for _, same in groupby(merged, key=lambda event: event[0]))
    copied = 0
    try:
        for chunk in chunks(distinct, _PAGE):
            ledger.script("stream_copy", {"copy": copy, "events": chunk, "seconds": _SCRATCH_SECONDS})
            last, copied = chunk[-1][0], copied + len(chunk)
        arguments = {"copy": copy, "last": last, "copied": copied, "rebuilt": rebuilt}
        return not copied or bool(ledger.script("stream_swap", arguments))
    finally:
        ledger.redis.unlink(copy)


def _stored(ledger: Ledger) -> Iterator[StoredEvent]:
    after = "0-0"
    while True:
        page = ledger.redis.xrange(keys.EVENTS, f"({after}", count=_PAGE)
        yield from ((event_id, fields["json"]) for event_id, fields in page)
        if len(page) < _PAGE:
            return
        after = page[-1][0]


def _positions(ledger: Ledger) -> Iterator[str]:
    """How far the board, each consumer group and a pilot that has yet to draw its sample have read."""
    yield ledger.redis.hget(keys.CASEWORK, "cursor") or "0-0"
    for group in ledger.redis.xinfo_groups(keys.EVENTS):
        yield group["last-delivered-id"]
        if oldest := ledger.redis.xpending(keys.EVENTS, group["name"])["min"]:
            milliseconds, number = place_of(oldest)
            yield f"{milliseconds}-{number - 1}" if number else f"{milliseconds - 1}-{2**64 - 1}"
    if (pilot := pilots.latest(ledger)) and not pilots.study(ledger, pilot.number):
        yield pilot.after
