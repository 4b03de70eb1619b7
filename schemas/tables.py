"""The reference tables, after validation and pseudonyms."""

from datetime import date
from enum import StrEnum
from hashlib import sha256
from typing import NamedTuple, TypeAlias

from pydantic import BaseModel, ConfigDict

from schemas.facts import NoteReading
from schemas.hours import Millis


class Table(StrEnum):
    CHARGE_NUMBERS = "charge_numbers"
    ROSTER = "roster"
    AMENDMENTS = "amendments"
    NOTES = "notes"
    PEOPLE = "people"


class ChargeNumber(NamedTuple):
    charge_number: str
    work_authorisation: str | None = None
    start: date | None = None
    end: date | None = None
    ceiling_hours: Millis | None = None
    opening_hours: Millis = 0
    parent: str | None = None
    opening_as_of: date | None = None


class Seat(NamedTuple):
    """One roster row. Both dates are days on the roster."""

    employee: str
    charge_number: str
    effective_from: date | None = None
    effective_to: date | None = None
    full_time: bool = False


class Amendment(NamedTuple):
    amendment: str
    charge_number: str
    effective: date | None = None
    new_end: date | None = None
    new_ceiling: Millis | None = None


class Note(NamedTuple):
    """`text` is one line."""

    date: date
    text: str
    charge_number: str | None = None
    employee: str | None = None

    @property
    def line(self) -> str:
        return f"{self.date}  {self.text}"

    @property
    def digest(self) -> str:
        return sha256(f"{self.line}\t{self.charge_number}\t{self.employee}".encode()).hexdigest()[:20]


class Person(NamedTuple):
    """`alias` is a keyed digest of a name, address or staff number, so the table names nobody."""

    employee: str
    alias: str


TableRow: TypeAlias = ChargeNumber | Seat | Amendment | Note | Person


class Reference(BaseModel):
    """Any of the tables. `None` is a table that was never given; an empty one was given empty."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    charge_numbers: tuple[ChargeNumber, ...] | None = None
    roster: tuple[Seat, ...] | None = None
    amendments: tuple[Amendment, ...] | None = None
    notes: tuple[Note, ...] | None = None
    people: tuple[Person, ...] | None = None
    note_readings: dict[str, NoteReading] = {}  # by `Note.digest`

    def rows(self, table: Table) -> tuple[TableRow, ...] | None:
        rows: tuple[TableRow, ...] | None = getattr(self, table.value)
        return rows
