"""Entries through the real intake and the real judging, in this process."""

from datetime import UTC, date, datetime
from zlib import crc32

from ledger import basis, intake, receipts
from schemas.entries import Row
from schemas.hours import to_millis
from schemas.receipts import Receipt, Version
from worker import draining


def rows(prefix, count, *, late=False, code=None):
    """Each is another employee's, and is late-recorded or clean."""
    recorded = date(2026, 4, 20 if late else 7)
    ids = [f"{prefix}-{number:04}" for number in range(count)]
    return [
        Row(
            each,
            f"EMP-{crc32(each.encode())}",
            "CN-1",
            date(2026, 4, 6),
            to_millis(8),
            recorded=recorded,
            exception_code=code,
        )
        for each in ids
    ]


def store(ledger, entries):
    basis.join(ledger)
    receipts.save(ledger, Receipt(id="r1", at=datetime.now(UTC), file="entries.csv", sha256=""))
    intake.store(ledger, [Version(entry, "r1", 1) for entry in entries], "r1")


def feed(ledger, entries=()):
    store(ledger, entries)
    draining.settle(ledger, reclaim_seconds=30)
