from datetime import date

import pytest

from monitoring.reports import building
from monitoring.reports.building import build_report
from policy.loading import parse_policy
from schemas.closing import ControlTotal
from schemas.determination import Withdrawal
from schemas.hours import HOUR, to_millis
from schemas.patterns import Topic
from schemas.receipts import Receipt
from schemas.report import Report
from tests.monitoring.answers import (
    CLEAN,
    CLOSED_AT,
    LATE,
    POLICY,
    UNDECIDED,
    a_closing,
    a_report,
    a_revision,
    an_answer,
    every_working_day,
)

WITHDRAWAL = Withdrawal(LATE, "A note shows an outage.", date(2026, 2, 1), CLOSED_AT)


def differences(answers, *control):
    found = a_report(answers, control=control).completeness.control
    return [(row.charge_number, row.week_ending, row.difference) for row in found.differences]


def test_totals_add_up_and_survive_storage():
    report = a_report([an_answer(LATE), an_answer(UNDECIDED, hours=None, date_worked=None), an_answer()])

    totals = report.totals
    assert (totals.entries, totals.flagged, totals.undecided, totals.clean) == (3, 1, 1, 1)
    assert (totals.hours, totals.flagged_hours) == (16, 8)
    assert Report.model_validate_json(report.model_dump_json()) == report
    assert "EMP-" not in report.model_dump_json()


def test_exception_report_is_judged_in_each_direction_on_decided_entries():
    answers = [an_answer(LATE, "EX-23")] + [an_answer(LATE)] * 2 + [an_answer(LATE, "EX-04")] * 3
    answers += [an_answer(CLEAN, "EX-11")] * 4
    answers += [an_answer(UNDECIDED, "EX-11"), an_answer(CLEAN, "EX-11", reversed=True)]

    errors = a_report(answers).exception_report

    assert dict(errors) == {"agreed": 1, "missed": 2, "misnamed": 3, "false_alarms": 4}


def test_coverage_counts_what_each_check_could_not_see():
    report = a_report([an_answer(not_checked=(Topic.ROSTER,)), an_answer()])

    assert {row.topic: row.checked for row in report.coverage} == dict.fromkeys(Topic, 2) | {"roster": 1}


@pytest.mark.parametrize(
    "gap",
    [
        {"pending": 1},
        {"dead": 1},
        {"unresolved": [Receipt(id="r1", at=CLOSED_AT, file="a.csv", sha256="", rejected=1)]},
        {"control": [ControlTotal("CN-1", 481 * HOUR)]},
        {"control": []},
    ],
)
def test_any_gap_makes_the_report_incomplete(gap):
    assert a_report(every_working_day(), control=[ControlTotal("CN-1", 480 * HOUR)]).complete
    assert not a_report(every_working_day(), **gap).complete


def test_working_day_without_entries_is_named():
    report = a_report(every_working_day()[1:])

    assert (report.complete, report.completeness.days_without_entries) == (False, (date(2026, 1, 5),))


def test_day_that_everybody_has_off_is_no_gap():
    schedule = '[[calendar.schedules]]\nname = "4/10"\nstarts = 2026-01-05\ncycle = "WWWW---"\n'
    answers = [answer for answer in every_working_day() if answer.date_worked.weekday() < 4]

    assert a_report(answers, parse_policy(POLICY.text + schedule)).complete


def test_control_totals_find_what_is_missing_on_either_side():
    found = differences([an_answer()], ControlTotal("CN-2", 40 * HOUR))

    assert found == [("CN-2", None, -40), ("CN-1", None, 8)]


def test_weekly_control_finds_hours_in_the_wrong_week_and_ignores_other_periods():
    control = [ControlTotal("CN-1", 8 * HOUR, week) for week in (date(2026, 2, 1), date(2026, 8, 2))]

    assert differences([an_answer()], *control) == [
        ("CN-1", date(2026, 2, 1), -8),
        ("CN-1", date(2026, 2, 8), 8),
    ]


def test_control_rounded_to_two_decimals_agrees():
    answers = [an_answer(hours=HOUR // 3)]

    assert differences(answers, ControlTotal("CN-1", to_millis("0.33"))) == []
    assert differences(answers, ControlTotal("CN-1", to_millis("0.34")))


def test_second_close_says_what_changed_and_removed_entries_leave_the_totals():
    flag, clean = a_revision(an_answer(LATE)), a_revision(an_answer())
    gone = flag._replace(number=2, removed=True)
    pairs = [
        (flag, flag),
        (clean, None),
        (clean._replace(number=2), clean),
        (clean._replace(number=2, withdrawal=WITHDRAWAL), flag),
        (gone, flag),
        (gone, gone),
        (gone, None),
    ]

    report = build_report(a_closing(revision=2, previous_sequence=3), POLICY, pairs)

    changes = report.changes
    assert (changes.added, changes.revised, changes.changed_pattern, changes.removed) == (1, 1, 1, 1)
    assert [(change.before, change.now) for change in changes.entries] == [(LATE, CLEAN), (LATE, None)]
    assert (report.totals.entries, report.totals.flagged) == (4, 1)
    assert [(w.pattern, w.cause, w.effective, w.arrived) for w in report.withdrawn] == [WITHDRAWAL]


def test_long_lists_are_bounded_and_say_how_many_were_left_out(monkeypatch):
    monkeypatch.setattr(building, "MAX_CELLS", 100)
    answers = (an_answer(charge_number=f"CN-{n}") for n in range(1_005))
    pairs = ((a_revision(a, 2, withdrawal=WITHDRAWAL), a_revision(a._replace(pattern=LATE))) for a in answers)

    report = build_report(a_closing(revision=2, control=()), POLICY, pairs)

    assert (len(report.concentration), report.concentration_left_out) == (100, 905)
    assert report.withdrawn_left_out == report.changes.entries_left_out == 5
    assert report.completeness.control.differences_left_out == 5
