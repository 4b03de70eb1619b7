"""What a period close hands to the report, beside the determinations."""

from datetime import date, datetime
from typing import NamedTuple

from schemas.base import Strict
from schemas.hours import Millis
from schemas.receipts import Receipt


class ControlTotal(NamedTuple):
    """Hours that the labor distribution holds for a charge number, over the period or one week."""

    charge_number: str
    hours: Millis
    week_ending: date | None = None


class Closing(Strict):
    period: str
    revision: int  # of the report, from 1
    sequence: int  # the report shows the answers that stood at this ledger sequence number
    previous_sequence: int | None = None  # that of the revision before
    closed_at: datetime
    pending: int = 0  # this period's entries still waiting at that point
    dead: int = 0
    unresolved: tuple[Receipt, ...] = ()  # submissions whose rejected or unsent rows may belong here
    control: tuple[ControlTotal, ...] | None = None
    case_outcomes: dict[str, int] | None = None  # how many of the period's cases ended each way
