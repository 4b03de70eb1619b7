"""From a reader's reading to the stored, published answer."""

from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from schemas.hours import Millis, as_hours
from schemas.patterns import ANOMALIES, DISPOSITION, Pattern, Reader, Topic


class Doubt(StrEnum):
    """Why an answer is `needs-analyst-review`."""

    RECORD = "record-does-not-decide"
    READER = "reader-did-not-understand"
    TWO_ANOMALIES = "two-anomalies"
    QUOTE = "quote-not-in-evidence"
    NO_MODEL = "model-unavailable"


class Candidate(NamedTuple):
    """A pattern that an undecided entry may be. It has a quote only where a line establishes it."""

    pattern: Pattern
    evidence_quote: str | None
    reason: str


class Reading(NamedTuple):
    """What any reader hands to the recheck. Only the rules fill in more than the first three."""

    reader: Reader
    pattern: Pattern
    quote: str | None = None
    confidence: float | None = None
    reason: str | None = None
    doubt: Doubt | None = None
    candidates: tuple[Candidate, ...] = ()
    not_checked: tuple[Topic, ...] = ()


class Opinion(NamedTuple):
    """A model's or an analyst's reading of one entry. It stands until the entry's evidence changes."""

    reader: Reader
    evidence: str  # digest of the record that was read, without its remarks
    pattern: Pattern
    quote: str | None
    by: str
    at: datetime


class Subject(NamedTuple):
    """Which entry a determination is about. A record may give its date or hours as missing."""

    entry_id: str
    period: str
    charge_number: str
    employee_ref: str
    date_worked: date | None
    hours: Millis | None
    exception_code: str | None


class Determination(NamedTuple):
    """The recheck's answer. It holds nothing that drifts, so equal inputs give equal answers."""

    entry_id: str
    period: str
    charge_number: str
    employee_ref: str
    date_worked: date | None
    hours: Millis | None
    pattern: Pattern
    surface_pattern: Pattern
    severity: str
    review_queue: str
    evidence_quote: str | None
    candidates: tuple[Candidate, ...]
    not_checked: tuple[Topic, ...]
    confidence: float | None
    why: str
    reader: Reader
    policy_version: str
    doubt: Doubt | None = None
    reversed: bool = False
    counted: bool = True  # in CR-1

    @property
    def flagged(self) -> bool:
        return self.pattern in ANOMALIES

    @property
    def quotes(self) -> set[str]:
        """Its own line, or its candidates'."""
        return {quote for quote in (self.evidence_quote, *(each.evidence_quote for each in self.candidates)) if quote}

    @property
    def divergent(self) -> bool:
        return self.pattern != self.surface_pattern


class Withdrawal(NamedTuple):
    """Why a revision no longer carries the flag that the one before it did."""

    pattern: Pattern
    cause: str
    effective: date | None
    arrived: datetime


class Revision(NamedTuple):
    """One stored answer for an entry."""

    answer: Determination
    number: int
    at: datetime
    version: int  # which version of the entry was judged, from 1
    removed: bool = False  # superseded or withdrawn: it has left the exports and totals
    withdrawal: Withdrawal | None = None
    from_row: bool = False

    def published(self) -> dict[str, Any]:
        """A line of determinations.jsonl."""
        answer = self.answer
        return {
            "entry_id": answer.entry_id,
            "revision": self.number,
            "period": answer.period,
            "charge_number": answer.charge_number,
            "employee_ref": answer.employee_ref,
            "date_worked": answer.date_worked,
            "hours": None if answer.hours is None else as_hours(answer.hours),
            "pattern": answer.pattern,
            "surface_pattern": answer.surface_pattern,
            "severity": answer.severity,
            "review_queue": answer.review_queue,
            "disposition": DISPOSITION,
            "evidence_quote": answer.evidence_quote,
            "candidates": [candidate._asdict() for candidate in answer.candidates],
            "not_checked": answer.not_checked,
            "confidence": answer.confidence,
            "why": answer.why,
            "reader": answer.reader,
            "policy_version": answer.policy_version,
            "doubt": answer.doubt,
            "reversed": answer.reversed,
        }
