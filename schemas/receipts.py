"""What became of one submitted file."""

from datetime import date, datetime
from typing import NamedTuple

from schemas.base import Strict
from schemas.entries import Entry
from schemas.tables import Table


class Receipt(Strict):
    """Reconciles: rows_read = new + duplicate + corrected + skipped + rejected."""

    id: str
    at: datetime
    file: str
    sha256: str
    table: Table | None = None  # set where the file is a reference table
    source: str | None = None
    replaces: tuple[date, date] | None = None
    rows_read: int = 0
    new: int = 0
    duplicate: int = 0
    corrected: int = 0
    skipped: int = 0
    rejected: int = 0
    superseded: int = 0  # stored rows that this file no longer has
    hours: float = 0  # of the new, duplicate and corrected rows
    first_day: date | None = None
    last_day: date | None = None
    warnings: tuple[str, ...] = ()
    finished: bool = False  # false while storing, and after a producer that was cut off
    withdrawn_at: datetime | None = None


class Rejection(Strict):
    """A line of rejected.jsonl."""

    source: str
    row: int
    reason: str


class Version(NamedTuple):
    """One content of an entry, and where it came from."""

    entry: Entry
    receipt: str
    row: int
    number: int = 1
    source: str | None = None
    overrides: bool = False  # came with --replaces, so it wins whatever its `modified`
    removed: bool = False  # marks that a later file no longer had the entry
    withdrawn: bool = False  # its submission was undone
