"""Durable positions in outside feeds."""

from ledger import keys
from ledger.connection import Ledger


def get(ledger: Ledger, name: str) -> str | None:
    position: str | None = ledger.redis.hget(keys.CURSORS, name)
    return position


def move(ledger: Ledger, name: str, position: str) -> None:
    ledger.redis.hset(keys.CURSORS, name, position)
