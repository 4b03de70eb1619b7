"""Receipts, and the rows that each submission rejected."""

from collections.abc import Iterator, Sequence

from ledger import events, keys
from ledger.connection import Ledger
from schemas.errors import NotFound
from schemas.events import EntryRejected
from schemas.receipts import Receipt, Rejection

_PAGE = 1_000


def save(ledger: Ledger, receipt: Receipt) -> None:
    ledger.redis.hset(keys.RECEIPTS, receipt.id, receipt.model_dump_json())


def get(ledger: Ledger, receipt_id: str) -> Receipt:
    if stored := ledger.redis.hget(keys.RECEIPTS, receipt_id):
        return Receipt.model_validate_json(stored)
    raise NotFound(f"There is no receipt {receipt_id!r}. `chargewatch receipts` lists them.")


def every(ledger: Ledger) -> list[Receipt]:
    """Oldest first."""
    stored = dict(ledger.redis.hscan_iter(keys.RECEIPTS, count=_PAGE)).values()
    return sorted(map(Receipt.model_validate_json, stored), key=lambda receipt: receipt.at)


def unresolved(ledger: Ledger) -> list[Receipt]:
    """Submissions with rejected or unsent rows, unless withdrawn or followed by the same file name, whole."""
    latest = {(each.source, each.file, each.replaces): each for each in every(ledger) if not each.withdrawn_at}
    return [receipt for receipt in latest.values() if receipt.rejected or not receipt.finished]


def add_rejections(ledger: Ledger, receipt_id: str, rejections: Sequence[Rejection]) -> None:
    if rejections:
        ledger.redis.rpush(keys.receipt_rejections(receipt_id), *(each.model_dump_json() for each in rejections))
        events.publish(ledger, *(EntryRejected(receipt=receipt_id, row=each.row) for each in rejections))


def rejections(ledger: Ledger, receipt_id: str) -> Iterator[Rejection]:
    key = keys.receipt_rejections(receipt_id)
    for first in range(0, ledger.redis.llen(key), _PAGE):
        yield from map(Rejection.model_validate_json, ledger.redis.lrange(key, first, first + _PAGE - 1))
