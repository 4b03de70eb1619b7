"""What the network is asked about every line, and the fact that each answer stands for."""

from enum import IntEnum, auto
from typing import NamedTuple

from schemas.facts import Kind


class Role(IntEnum):
    """The part that a date or a figure can play. The network points at the one that plays it."""

    LAST_DAY = 0
    NEW_END = auto()
    REOPENED_FROM = auto()
    SEAT_FROM = auto()
    SEAT_UNTIL = auto()
    OFF_FROM = auto()
    LAST_DAY_ON = auto()
    CEILING_FROM = auto()
    DAY = auto()
    EXCUSED_DAY = auto()
    ENTERED_ON = auto()
    CAPTURED_ON = auto()
    CAPTURED_FOR = auto()
    OUTAGE_FROM = auto()
    OUTAGE_UNTIL = auto()
    FULL_TIME_FROM = auto()
    FULL_TIME_UNTIL = auto()
    DISTRIBUTION_ON = auto()
    MOVED_ON = auto()
    NEW_CEILING = auto()
    CEILING_CHANGE = auto()
    TO_DATE = auto()
    DAY_TOTAL = auto()
    PART_OF_DAY = auto()  # any number of figures may be this


class Unwritten(IntEnum):
    """What a role may be instead of one of the line's dates or figures."""

    NOTHING = 0
    IMPLIED = 1  # a date is the line's own, and a day's total is the sum of its parts
    AS_ASKED = 2  # the line grants a request, which gave the value


# These look back, so "Tuesday" is the one just gone.
PAST_ROLES = frozenset(
    {Role.DAY, Role.ENTERED_ON, Role.CAPTURED_ON, Role.CAPTURED_FOR, Role.OUTAGE_FROM, Role.MOVED_ON}
)


class Answer(NamedTuple):
    label: str  # as in the corpus
    kind: Kind
    since: Role | None = None
    until: Role | None = None
    hours: Role | None = None


REOPENED = Answer("reopened", Kind.EXTENDED, since=Role.REOPENED_FROM)
CEILING_CUT = Answer("ceiling_cut", Kind.CEILING_CHANGED_BY, Role.CEILING_FROM, hours=Role.CEILING_CHANGE)

# A line gives each question one of its answers, or none. Where it states two, the earlier listed is the one.
QUESTIONS: tuple[tuple[Answer, ...], ...] = (
    (
        Answer("extended", Kind.EXTENDED, Role.REOPENED_FROM, Role.NEW_END),
        REOPENED,
        Answer("extension_rescinded", Kind.EXTENSION_RESCINDED),
        Answer("closed", Kind.CLOSED, until=Role.LAST_DAY),
        Answer("extension_pending", Kind.EXTENSION_PENDING),
    ),
    (
        Answer("added", Kind.ADDED, Role.SEAT_FROM, Role.SEAT_UNTIL),
        Answer("removed", Kind.REMOVED, since=Role.OFF_FROM),
        Answer("last_day_on", Kind.REMOVED, until=Role.LAST_DAY_ON),
        Answer("add_rescinded", Kind.ADD_RESCINDED),
        Answer("removal_rescinded", Kind.REMOVAL_RESCINDED),
        Answer("off_roster", Kind.OFF_ROSTER),
        Answer("add_pending", Kind.ADD_PENDING),
        Answer("removal_pending", Kind.REMOVAL_PENDING),
        Answer("on_roster", Kind.ON_ROSTER),
    ),
    (
        Answer("ceiling", Kind.CEILING_SET, Role.CEILING_FROM, hours=Role.NEW_CEILING),
        Answer("ceiling_raised", Kind.CEILING_CHANGED_BY, Role.CEILING_FROM, hours=Role.CEILING_CHANGE),
        CEILING_CUT,
        Answer("ceiling_is", Kind.CEILING_CORRECTED, hours=Role.NEW_CEILING),
        Answer("ceiling_rescinded", Kind.CEILING_RESCINDED),
        Answer("ceiling_pending", Kind.CEILING_PENDING),
        Answer("ceiling_stands", Kind.CEILING_STANDS),
    ),
    (Answer("to_date", Kind.TO_DATE, hours=Role.TO_DATE),),
    (Answer("day_total", Kind.DAY_TOTAL, Role.DAY, hours=Role.DAY_TOTAL),),
    (Answer("overlap", Kind.OVERLAP, Role.DAY), Answer("no_overlap", Kind.NO_OVERLAP, Role.DAY)),
    (Answer("day_excused", Kind.DAY_EXCUSED, Role.EXCUSED_DAY), Answer("day_unexcused", Kind.DAY_UNEXCUSED)),
    (Answer("entered", Kind.ENTERED, Role.ENTERED_ON),),
    (Answer("outage", Kind.OUTAGE, Role.OUTAGE_FROM, Role.OUTAGE_UNTIL),),
    (
        Answer("not_captured", Kind.NOT_CAPTURED),
        Answer("captured", Kind.CAPTURED, Role.CAPTURED_ON, Role.CAPTURED_FOR),
    ),
    (Answer("flat", Kind.FLAT), Answer("varies", Kind.VARIES)),
    (
        Answer("full_time", Kind.FULL_TIME, Role.FULL_TIME_FROM, Role.FULL_TIME_UNTIL),
        Answer("not_full_time", Kind.NOT_FULL_TIME),
    ),
    (Answer("distribution", Kind.DISTRIBUTION, Role.DISTRIBUTION_ON),),
    (Answer("moved", Kind.MOVED, Role.MOVED_ON), Answer("move_pending", Kind.MOVE_PENDING)),
    (Answer("after_close", Kind.AFTER_CLOSE), Answer("before_close", Kind.BEFORE_CLOSE)),
    (Answer("undocumented", Kind.UNDOCUMENTED), Answer("documented", Kind.DOCUMENTED)),
    (Answer("unapproved", Kind.UNAPPROVED), Answer("approved", Kind.APPROVED)),
)

# Scores are a table with a row for each question. Column 0 is "the line does not say".
COLUMNS = 1 + max(map(len, QUESTIONS))
