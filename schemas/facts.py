"""Facts: what one line of a record states. Prose, header fields and table rows all become these."""

from datetime import date
from enum import StrEnum
from typing import NamedTuple

from schemas.hours import Millis
from schemas.patterns import Reader, Topic

NO_END = date.max


class Kind(StrEnum):
    """A value is `topic.name`. The comment gives the values that it carries; any may be unknown."""

    PERFORMANCE = "closure.performance"  # the master's period of performance: since, until
    MASTER_CLOSED = "closure.master-closed"  # until: the date in the master's CLOSED status
    CLOSED = "closure.closed"  # until: the last chargeable day
    NOT_STARTED = "closure.not-started"  # since: the first chargeable day
    EXTENDED = "closure.extended"  # since, until (NO_END when reopened with no end)
    EXTENSION_PENDING = "closure.pending"
    EXTENSION_RESCINDED = "closure.rescinded"
    NOT_IN_MASTER = "closure.not-in-master"
    CLOSURE_UNREAD = "closure.unread"

    SEAT = "roster.seat"  # a roster row: since, until
    ADDED = "roster.added"  # since, until
    REMOVED = "roster.removed"  # since: the effective date; or until: the last day on
    ON_ROSTER = "roster.on"
    OFF_ROSTER = "roster.off"
    ADD_PENDING = "roster.add-pending"
    REMOVAL_PENDING = "roster.removal-pending"
    ADD_RESCINDED = "roster.add-rescinded"
    REMOVAL_RESCINDED = "roster.removal-rescinded"
    ROSTER_UNREAD = "roster.unread"

    MASTER_CEILING = "ceiling.master"  # hours
    TO_DATE = "ceiling.to-date"  # hours charged to date, this entry included
    CEILING_SET = "ceiling.set"  # hours: the new ceiling; since
    CEILING_CHANGED_BY = "ceiling.changed-by"  # hours: the increment; since
    CEILING_CORRECTED = "ceiling.corrected"  # hours: what the master should say
    CEILING_STANDS = "ceiling.stands"
    CEILING_PENDING = "ceiling.pending"
    CEILING_RESCINDED = "ceiling.rescinded"
    OVER_CEILING = "ceiling.over"  # a row's running total is above the ceiling in effect
    WITHIN_CEILING = "ceiling.within"
    CEILING_UNREAD = "ceiling.unread"

    CLAIMED = "hours.claimed"  # hours: this entry's own
    DAY_TOTAL = "hours.day-total"  # hours; since: the day, if the line names one
    OVERLAP = "hours.overlap"  # since: the day, if named
    NO_OVERLAP = "hours.no-overlap"  # since: the day, if named
    DAY_EXCUSED = "hours.excused"  # since, until: the days, if named
    DAY_UNEXCUSED = "hours.unexcused"
    HOURS_UNREAD = "hours.unread"

    RECORDED = "lateness.recorded"  # since: the header's date
    ENTERED = "lateness.entered"  # since: when the entry was first made
    CAPTURED = "lateness.captured"  # since: when the time was captured; until: the day of work, if named
    OUTAGE = "lateness.outage"  # since, until
    NOT_CAPTURED = "lateness.not-captured"
    LATENESS_UNREAD = "lateness.unread"

    FLAT = "flat-line.flat"
    VARIES = "flat-line.varies"
    FULL_TIME = "flat-line.full-time"  # since, until
    NOT_FULL_TIME = "flat-line.not-full-time"
    FLAT_LINE_UNREAD = "flat-line.unread"

    DISTRIBUTION = "transfer.distribution"  # since: the day that the labor distribution closes
    MOVED = "transfer.moved"  # since: the day of the move
    AFTER_CLOSE = "transfer.after-close"
    BEFORE_CLOSE = "transfer.before-close"
    DOCUMENTED = "transfer.documented"
    UNDOCUMENTED = "transfer.undocumented"
    APPROVED = "transfer.approved"
    UNAPPROVED = "transfer.unapproved"
    MOVE_PENDING = "transfer.pending"
    TRANSFER_UNREAD = "transfer.unread"


TOPIC_OF_KIND = {kind: Topic(kind.partition(".")[0]) for kind in Kind}

# A line that seems to bear on the topic, which the reader did not understand.
UNREAD = {topic: Kind(f"{topic}.unread") for topic in Topic}


class Fact(NamedTuple):
    kind: Kind
    line: str  # verbatim, without its indent
    since: date | None = None
    until: date | None = None
    hours: Millis | None = None
    stated: date | None = None  # a note's or audit line's own date; header and table facts have none
    confidence: float = 1.0


class Facts(NamedTuple):
    """All that is known about one entry, already narrowed to its employee and charge number."""

    worked: date | None
    employee: str
    claimed: Topic | None  # the topic of the exception code
    by_topic: dict[Topic, list[Fact]]  # oldest first, so that a later fact wins; no key means no facts
    from_row: bool = False  # a row's missing data is "not checked", where a record's is undecided


class NoteFact(NamedTuple):
    """A fact from the notes table, with whom and what it is about; `None` is anybody or any number."""

    fact: Fact
    employee: str | None = None
    charge_number: str | None = None  # or a work authorisation


class NoteReading(NamedTuple):
    facts: tuple[NoteFact, ...]
    reader: Reader = Reader.RULES
    by: str | None = None  # the analyst or model
