"""Walks: ranges of an index whose entries are to be judged again. They are made pending a chunk at a time."""

import json
from collections.abc import Iterator

from ledger import indexes, keys
from ledger.connection import Ledger

_CHUNK = 2_000


def over(index: str, bounds: tuple[str, str] | None = None, only_number: str | None = None) -> str:
    return json.dumps([index, *(bounds or keys.days()), only_number or ""])


# Its charge numbers are listed only when it is walked, so that one first seen during a change is not missed.
EVERY_ROW = over(keys.NUMBERS)
EVERY_RECORD = over(keys.RECORDS)


def advance(ledger: Ledger) -> bool:
    """Makes the next chunk pending. False when there was none."""
    if not ledger.redis.llen(keys.WALKS):
        return False
    ledger.script("walk", {"limit": _CHUNK, "by_number": keys.by_number("")})
    return True


def entries_of(ledger: Ledger, walk: str) -> Iterator[str]:
    """The ids that a walk would make pending now."""
    index, first, last, only_number = json.loads(walk)
    for each in map(keys.by_number, ledger.redis.smembers(index)) if walk == EVERY_ROW else [index]:
        members = indexes.scan(ledger, each, (first, last))
        yield from (member[1] for member in members if not only_number or member[2] == only_number)
