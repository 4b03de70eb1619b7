"""The Python call that submits entries to a service."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path

from chargewatch.runtime.redis_server import service_url
from ledger.connection import OUTAGES, connect, unavailable
from producers.files import spooled
from producers.options import DateOrder, DecimalMark, DurationUnit, ReadOptions
from producers.pseudonym_key import load_key
from producers.submission import Producer
from schemas.errors import ChargewatchError, InputRefused
from schemas.receipts import Receipt
from schemas.settings import load_settings

__all__ = ["ChargewatchError", "Receipt", "submit"]

_Entries = Iterable[Mapping[str, object]]
_NAME = "Python call"


def submit(
    entries: str | PathLike[str] | _Entries,
    *,
    source: str | None = None,
    mapping: str | None = None,
    date_order: DateOrder | None = None,
    employee: str | None = None,
    decimal_mark: DecimalMark | None = None,
    duration_unit: DurationUnit | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    redis_url: str | None = None,
) -> Receipt:
    """Stores a file, or entries given as dictionaries, and returns once they are stored.

    Each keyword is the flag of `chargewatch submit` of the same name, and CHARGEWATCH_* settings apply.
    A bad entry is counted in the receipt's `rejected`. Any other failure raises `ChargewatchError`,
    and sending the same entries again is safe.
    """
    options = ReadOptions(mapping, date_order, employee, decimal_mark, duration_unit, sheet, encoding)
    settings = load_settings(redis_url=redis_url)
    ledger = connect(service_url(settings))
    with closing(ledger.redis), _as_file(entries) as (path, name):
        try:
            producer = Producer(ledger, load_key(settings), max_backlog=settings.max_backlog)
            return producer.submit(producer.open(path, options, name), source=source).receipt
        except OUTAGES as error:
            raise unavailable(error, ledger.address) from None


@contextmanager
def _as_file(entries: str | PathLike[str] | _Entries) -> Iterator[tuple[Path, str | None]]:
    if isinstance(entries, str | PathLike):
        yield Path(entries), None
        return
    with spooled(b"[") as path:
        with path.open("a", encoding="ascii") as file:
            for number, entry in enumerate([entries] if isinstance(entries, Mapping) else entries, 1):
                file.write(("," if number > 1 else "") + _as_json(entry, number))
            file.write("]")
        yield path, _NAME


def _as_json(entry: object, number: int) -> str:
    """Dates, times, durations and decimals are read from their usual text."""
    try:
        return json.dumps(dict(entry) if isinstance(entry, Mapping) else entry, default=str, skipkeys=True)
    except (ValueError, RecursionError):
        raise InputRefused(f"{_NAME}, row {number}: it is not a flat dictionary of values. Flatten it.") from None
