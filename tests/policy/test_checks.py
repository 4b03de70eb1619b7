"""The decision table, on its boundaries. Facts are given outright, so no prose is read."""

from datetime import date, timedelta

import pytest

from policy.decision import by_topic, decide, run_checks
from policy.layout import parse_record
from policy.records import header_facts
from schemas.determination import Doubt
from schemas.facts import Fact, Facts, Kind
from schemas.hours import to_millis
from schemas.patterns import TOPIC_OF, Pattern, Topic
from tests.policy.records_for_tests import POLICY, a_record

WORKED = date(2026, 5, 12)
CLEAN, REVIEW = Pattern.NO_ANOMALY, Pattern.NEEDS_REVIEW


def fact(kind, since=None, until=None, hours=None):
    """Days count from the date worked."""
    days = (None if offset is None else WORKED + timedelta(days=offset) for offset in (since, until))
    return Fact(kind, "", *days, None if hours is None else to_millis(hours))


def reading(*stated, **header):
    record = parse_record(a_record(**header))
    notes = [f._replace(line=f"note {n}", stated=WORKED + timedelta(days=n)) for n, f in enumerate(stated, 1)]
    claimed = TOPIC_OF.get(POLICY.surface_pattern(record.exception_code))
    facts = Facts(WORKED, record.employee, claimed, by_topic(header_facts(record) + notes))
    return decide(run_checks(facts, list(Topic), POLICY))


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ([], REVIEW),
        ([fact(Kind.CLOSED)], Pattern.CLOSED_CHARGE_NUMBER),
        ([fact(Kind.EXTENDED, until=0)], CLEAN),
        ([fact(Kind.EXTENDED, until=-1)], Pattern.CLOSED_CHARGE_NUMBER),
        ([fact(Kind.EXTENDED)], REVIEW),
        ([fact(Kind.EXTENDED, 0, 30)], CLEAN),
        ([fact(Kind.EXTENDED, 1, 30)], Pattern.CLOSED_CHARGE_NUMBER),
        ([fact(Kind.EXTENDED, until=30), fact(Kind.EXTENSION_RESCINDED)], Pattern.CLOSED_CHARGE_NUMBER),
        ([fact(Kind.EXTENDED, until=-1), fact(Kind.EXTENDED, until=30)], CLEAN),
        ([fact(Kind.EXTENDED, until=30), fact(Kind.EXTENSION_PENDING)], CLEAN),
    ],
)
def test_a_number_closed_in_the_master_is_settled_by_the_last_word_on_it(stated, expected):
    assert reading(*stated, closed="2026-04-30").pattern is expected


def test_a_note_closes_a_number_that_the_master_has_open_from_the_day_after_its_last():
    assert reading(fact(Kind.CLOSED, until=0)).pattern is CLEAN
    assert reading(fact(Kind.CLOSED, until=-1)).pattern is Pattern.CLOSED_CHARGE_NUMBER


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ([fact(Kind.ADDED, 0)], CLEAN),
        ([fact(Kind.ADDED, 1)], Pattern.UNAUTHORIZED_CHARGE),
        ([fact(Kind.ADDED, -9, 0)], CLEAN),
        ([fact(Kind.ADDED, -9, -1)], Pattern.UNAUTHORIZED_CHARGE),
        ([fact(Kind.ADDED)], REVIEW),
        ([fact(Kind.REMOVED, -1)], Pattern.UNAUTHORIZED_CHARGE),
        ([fact(Kind.REMOVED, 0)], REVIEW),
        ([fact(Kind.REMOVED, 1)], CLEAN),
        ([fact(Kind.REMOVED, until=0)], CLEAN),
        ([fact(Kind.REMOVED, until=-1)], Pattern.UNAUTHORIZED_CHARGE),
        ([fact(Kind.REMOVED, -5), fact(Kind.REMOVAL_RESCINDED)], CLEAN),
        ([fact(Kind.REMOVED, -9), fact(Kind.ADDED, -2)], CLEAN),
        ([fact(Kind.ADDED, -5), fact(Kind.ADDED, 5)], Pattern.UNAUTHORIZED_CHARGE),
        ([fact(Kind.REMOVAL_PENDING)], CLEAN),
        ([fact(Kind.OFF_ROSTER)], Pattern.UNAUTHORIZED_CHARGE),
    ],
)
def test_the_roster_is_judged_as_it_stood_on_the_date_worked(stated, expected):
    assert reading(*stated).pattern is expected


@pytest.mark.parametrize(
    ("stated", "to_date", "expected"),
    [
        ([], "3000.0", CLEAN),
        ([], "3000.1", Pattern.CEILING_EXCEEDED),
        ([fact(Kind.CEILING_SET, 0, hours=3100)], "3100.0", CLEAN),
        ([fact(Kind.CEILING_SET, 1, hours=3100)], "3100.0", Pattern.CEILING_EXCEEDED),
        ([fact(Kind.CEILING_CHANGED_BY, -9, hours=50), fact(Kind.CEILING_CHANGED_BY, -2, hours=50)], "3100.0", CLEAN),
        ([fact(Kind.CEILING_SET, -3, hours=4000), fact(Kind.CEILING_RESCINDED)], "3100.0", Pattern.CEILING_EXCEEDED),
        ([fact(Kind.CEILING_SET, -3, hours=3050), fact(Kind.CEILING_SET, hours=3500)], "3100.0", CLEAN),
        ([fact(Kind.CEILING_SET, -3)], "3100.0", REVIEW),
        ([fact(Kind.CEILING_CORRECTED, hours=30000)], "3100.0", CLEAN),
        ([fact(Kind.CEILING_CHANGED_BY, hours=-300)], "2700.0", CLEAN),
        ([fact(Kind.CEILING_CHANGED_BY, hours=-300)], "2700.1", REVIEW),
        (
            [fact(Kind.CEILING_CHANGED_BY, -2, hours=500), fact(Kind.CEILING_CHANGED_BY, -2, hours=50)],
            "3100.0",
            Pattern.CEILING_EXCEEDED,
        ),
        ([fact(Kind.TO_DATE)], "not available", REVIEW),
    ],
)
def test_hours_to_date_are_held_to_the_ceiling_in_effect(stated, to_date, expected):
    assert reading(*stated, to_date=to_date).pattern is expected


def test_a_cut_that_the_master_lacks_is_quoted_from_its_note():
    cut = reading(fact(Kind.CEILING_CHANGED_BY, -1, hours=-2000))
    assert (cut.pattern, cut.quote) == (Pattern.CEILING_EXCEEDED, "note 1")


@pytest.mark.parametrize(
    ("stated", "header", "expected"),
    [
        ([], {"hours": "16.0"}, CLEAN),
        ([], {"hours": "16.01"}, Pattern.IMPLAUSIBLE_HOURS),
        ([], {"code": "EX-17"}, REVIEW),
        ([fact(Kind.DAY_TOTAL, 0, hours=17)], {}, Pattern.IMPLAUSIBLE_HOURS),
        ([fact(Kind.DAY_TOTAL, -1, hours=17)], {}, CLEAN),
        ([fact(Kind.DAY_TOTAL, hours=9)], {"hours": "18.0"}, CLEAN),
        ([fact(Kind.DAY_EXCUSED, 0)], {"hours": "18.0"}, CLEAN),
        ([fact(Kind.DAY_EXCUSED, 1)], {"hours": "18.0"}, Pattern.IMPLAUSIBLE_HOURS),
        ([fact(Kind.DAY_EXCUSED, 0), fact(Kind.DAY_UNEXCUSED)], {"hours": "18.0"}, Pattern.IMPLAUSIBLE_HOURS),
        ([fact(Kind.OVERLAP, 0)], {}, Pattern.IMPLAUSIBLE_HOURS),
    ],
)
def test_a_long_day_needs_an_excuse_for_that_very_day(stated, header, expected):
    assert reading(*stated, **header).pattern is expected


@pytest.mark.parametrize(
    ("stated", "recorded", "expected"),
    [
        ([], "2026-05-15", CLEAN),
        ([], "2026-05-16", Pattern.LATE_RECORDED),
        ([], "not available", REVIEW),
        ([fact(Kind.ENTERED, 4)], "2026-05-13", Pattern.LATE_RECORDED),
        ([fact(Kind.ENTERED, 1)], "2026-05-20", CLEAN),
        ([fact(Kind.CAPTURED, 3)], "2026-05-20", CLEAN),
        ([fact(Kind.CAPTURED, 4)], "2026-05-20", Pattern.LATE_RECORDED),
        ([fact(Kind.CAPTURED, 0), fact(Kind.CAPTURED, 7)], "2026-05-20", Pattern.LATE_RECORDED),
        ([fact(Kind.CAPTURED, 1, 1)], "2026-05-20", Pattern.LATE_RECORDED),
        ([fact(Kind.OUTAGE, -3, -1)], "2026-05-20", Pattern.LATE_RECORDED),
    ],
)
def test_the_fourth_day_is_late_by_the_audit_trail_unless_captured_in_time(stated, recorded, expected):
    assert reading(*stated, recorded=recorded).pattern is expected


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ([], REVIEW),
        ([fact(Kind.FLAT)], Pattern.FLAT_LINE),
        ([fact(Kind.VARIES)], CLEAN),
        ([fact(Kind.FULL_TIME, -40, 0), fact(Kind.FLAT)], CLEAN),
        ([fact(Kind.FULL_TIME, -40, -1), fact(Kind.FLAT)], Pattern.FLAT_LINE),
        ([fact(Kind.FULL_TIME), fact(Kind.NOT_FULL_TIME), fact(Kind.FLAT)], Pattern.FLAT_LINE),
    ],
)
def test_a_flat_line_is_accounted_for_only_by_an_assignment_in_force(stated, expected):
    assert reading(*stated, code="EX-31").pattern is expected


@pytest.mark.parametrize(
    ("moved", "support", "expected"),
    [
        (52, [Kind.UNDOCUMENTED, Kind.UNAPPROVED], CLEAN),
        (53, [Kind.DOCUMENTED, Kind.UNAPPROVED], Pattern.RETRO_TRANSFER),
        (53, [Kind.UNDOCUMENTED, Kind.APPROVED], Pattern.RETRO_TRANSFER),
        (53, [Kind.DOCUMENTED, Kind.UNAPPROVED, Kind.APPROVED], CLEAN),
        (53, [], REVIEW),
        (None, [Kind.UNDOCUMENTED], REVIEW),
    ],
)
def test_a_move_after_the_close_needs_documentation_and_approval(moved, support, expected):
    assert reading(fact(Kind.DISTRIBUTION, 52), fact(Kind.MOVED, moved), *map(fact, support)).pattern is expected


def test_one_anomaly_stands_beside_an_undecided_topic():
    assert reading(fact(Kind.OFF_ROSTER), closed="2026-04-30").pattern is Pattern.UNAUTHORIZED_CHARGE


def test_two_anomalies_go_to_an_analyst_with_both_lines():
    both = reading(fact(Kind.OFF_ROSTER), fact(Kind.FLAT))
    assert (both.pattern, both.doubt) == (REVIEW, Doubt.TWO_ANOMALIES)
    assert [candidate.evidence_quote for candidate in both.candidates] == ["note 1", "note 2"]


def test_an_unread_line_leaves_only_the_days_that_it_covers_undecided():
    assert reading(fact(Kind.HOURS_UNREAD, -3, 0)).doubt is Doubt.READER
    assert reading(fact(Kind.HOURS_UNREAD, -3, -1)).pattern is CLEAN
