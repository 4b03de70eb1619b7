"""A timecard entry, as a row or as a record, after validation and pseudonyms.

Values that are stored once an entry are named tuples, kept as JSON arrays to save memory.
A new field goes last and has a default, so that stored values keep opening.
"""

from datetime import date, datetime
from typing import NamedTuple, TypeAlias

from schemas.hours import Millis


class Row(NamedTuple):
    """One line of a labor system's export. No text but `remarks` holds a control character."""

    entry_id: str
    employee: str
    charge_number: str
    date_worked: date
    hours: Millis
    period: str | None = None  # only where the row states it
    recorded: date | None = None
    modified: datetime | None = None  # naive; in UTC where the export gave a zone
    start: datetime | None = None  # both or neither, aware or naive alike; `end` is never before `start`
    end: datetime | None = None
    exception_code: str | None = None
    transferred_from: str | None = None
    transferred_on: date | None = None
    transfer_approval: str | None = None
    posted: date | None = None
    remarks: str | None = None
    daily: bool = True  # false where a row sums several days


class Record(NamedTuple):
    """A whole extract in the record layout, judged on its own text."""

    entry_id: str
    text: str
    modified: datetime | None = None


Entry: TypeAlias = Row | Record


class Arrival(NamedTuple):
    """An entry, and the row of its file that it came from."""

    entry: Entry
    row: int


class Skipped(NamedTuple):
    """A blank, subtotal or superseded row: counted, and no rejection."""

    row: int
    reason: str


class Rejected(NamedTuple):
    """`reason` gives the cause and the remedy, and never a person's name."""

    row: int
    reason: str


ReadOutcome: TypeAlias = Arrival | Skipped | Rejected
