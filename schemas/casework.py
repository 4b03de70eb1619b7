"""Cases, and what analysts do with them."""

from datetime import UTC, date, datetime
from enum import StrEnum
from typing import NamedTuple

from pydantic import Field

from schemas.base import Strict
from schemas.determination import Doubt
from schemas.hours import Millis
from schemas.patterns import Pattern

UNDECIDED = "undecided"  # the list that stands beside the policy's queues


class Outcome(StrEnum):
    EXPLAINED = "explained"
    REFERRED = "referred"
    FIXED_AT_SOURCE = "fixed-at-source"
    FALSE_FLAG = "false-flag"


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"  # by an analyst, with an outcome
    CLEARED = "cleared"  # every entry left it while it was open


class Cause(NamedTuple):
    """What a case's entries have in common. A field that is `None` may differ between them."""

    period: str
    pattern: Pattern
    charge_number: str | None = None
    employee: str | None = None
    day: date | None = None  # the day worked, or that of a late recording or a transfer
    doubt: Doubt | None = None
    candidates: tuple[Pattern, ...] = ()
    note: str | None = None  # the line of a note that was not understood


class Case(NamedTuple):
    id: str
    cause: Cause
    opened_at: datetime  # or reopened
    queue: str = UNDECIDED
    severity: str = "none"
    weight: int = 0  # the severity's place in the policy's list
    summary: str = ""  # why its first entry is in it
    charge_numbers: tuple[str, ...] = ()  # the first few
    entries: int = 0
    hours: Millis = 0
    owner: str | None = None
    outcome: Outcome | None = None
    reopened: bool = False
    version: int = 0  # moves with every change that someone who acts on the case must have seen

    @property
    def state(self) -> State:
        if self.outcome:
            return State.CLOSED
        return State.OPEN if self.entries else State.CLEARED


class Act(StrEnum):
    TAKE = "take"
    RELEASE = "release"
    COMMENT = "comment"
    CLOSE_CASE = "close-case"
    REOPEN = "reopen"  # never by a person: an entry joined a closed case
    DECIDE = "decide"
    STATE_NOTE = "state-note"
    CLOSE_PERIOD = "close-period"
    IMPORT = "import"
    RETRY = "retry"
    SWITCH_AI = "switch-ai"
    GRANT = "grant"
    REVOKE = "revoke"


class Action(Strict):
    """Appended, and never changed."""

    act: Act
    by: str | None
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    period: str | None = None
    case: str | None = None
    entry_id: str | None = None
    text: str | None = None
    outcome: Outcome | None = None
    pattern: Pattern | None = None
    surface_pattern: Pattern | None = None
    quote: str | None = None
    record: str | None = None  # as it stood when it was decided
