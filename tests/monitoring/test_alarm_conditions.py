from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pytest

from ledger.activity import FED, Activity
from ledger.status import Status
from ledger.vitals import Vitals
from monitoring.alarms.conditions import Look, holding
from policy.loading import builtin_policy
from schemas.settings import Settings
from schemas.tables import Table

WEDNESDAY = datetime(2026, 7, 15, 9, tzinfo=UTC)
CALENDAR = builtin_policy().calendar


def ago(days):
    return WEDNESDAY - timedelta(days=days)


def alarms(recent=(), earlier=(), latest=(), calendar=CALENDAR, budget=None, **vitals):
    sound = Vitals(WEDNESDAY, Status(100, 100, 0, 0, True, 1), 0, None, {}, [], [])
    activity = Activity(Counter(dict(recent)), Counter(dict(earlier)), dict(latest))
    return holding(Look(sound._replace(**vitals), activity, calendar, Settings(), budget))


def answers(clean, flagged=0, undecided=0):
    return {"pattern:no-anomaly": clean, "pattern:late-recorded": flagged, "pattern:needs-analyst-review": undecided}


def rows(new, rejected):
    return {"rows:new": new, "rows:rejected": rejected}


# The alarm with its figure and denominator, a state that just raises it, and one that just does not.
BOUNDARIES = [
    (("silent-feed", 2, 2), {"latest": {FED: ago(3)}}, {"latest": {FED: ago(2)}}),
    (("stale-table", 15, 14), {"tables": {Table.ROSTER: ago(15)}}, {"tables": {Table.ROSTER: ago(14)}}),
    (("old-backlog", 301, 300), {"backlog_seconds": 301}, {"backlog_seconds": 300}),
    (("no-worker", 4, 9), {"status": Status(9, 5, 4, 0, False, 0)}, {"status": Status(9, 5, 4, 0, False, 1)}),
    (("dead-letters", 1, 9), {"status": Status(9, 8, 0, 1, True, 1)}, {}),
    (("ledger-filling", 90, 100), {"memory_used": 0.9}, {"memory_used": 0.89}),
    (("rejections", 10, 100), {"recent": rows(90, 10)}, {"recent": rows(0, 9)}),
    (
        ("rejections", 20, 100),
        {"recent": rows(80, 20), "earlier": rows(900, 100)},
        {"recent": rows(81, 19), "earlier": rows(900, 100)},
    ),
    (("flag-rate", 21, 200), {"recent": answers(179, 21)}, {"recent": answers(180, 20)}),
    (("flag-rate", 200, 200), {"recent": answers(0, 200)}, {"recent": answers(0, 199)}),
    (("flag-rate", 0, 5000), {"recent": answers(5000)}, {"recent": answers(4999)}),
    (("undecided-rate", 21, 200), {"recent": answers(179, 0, 21)}, {"recent": answers(180, 0, 20)}),
    (("breach", 1, 40), {"recent": {"breaches": 1, "event:model.called": 40}}, {"earlier": {"breaches": 1}}),
    (("invented-quote", 2, 40), {"recent": {"invented-quotes": 2, "event:model.called": 40}}, {}),
    (("budget-spent", 50, 50), {"budget": 50}, {}),
    (
        ("overdue-close", 8, 7),
        {"open_periods": ["2026-P02"], "now": ago(4)},
        {"open_periods": ["2026-P02"], "now": ago(5)},
    ),
    (("overdue-close", 196, 7), {"open_periods": ["2025-Q4"]}, {"open_periods": ["2026-P03", "undated"]}),
]


@pytest.mark.parametrize(("expected", "raising", "quiet"), BOUNDARIES, ids=[row[0][0] for row in BOUNDARIES])
def test_an_alarm_is_raised_at_its_boundary_and_says_its_figures(expected, raising, quiet):
    (alarm,) = alarms(**raising)

    assert (alarm.alarm, alarm.figure, alarm.denominator) == expected
    assert f"{alarm.figure:,}" in alarm.summary and alarm.change and alarm.remedy
    assert alarms(**quiet) == []


def test_a_weekend_and_a_holiday_are_no_silence():
    friday = {FED: ago(5)}
    holiday = CALENDAR.model_copy(update={"holidays": frozenset({date(2026, 7, 13)})})

    assert len(alarms(latest=friday)) == 1
    assert alarms(latest=friday, now=ago(1)) == []
    assert alarms(latest=friday, calendar=holiday) == []


def test_a_rate_alarm_gives_the_earlier_rate_and_what_was_changed_since():
    latest = {"reference.replaced": ago(0.5), "policy.applied": ago(3)}

    (alarm,) = alarms(answers(100, 100), answers(980, 20), latest)

    assert alarm.change == (
        "In the 14 days before, it was 20 of 1,000 answers (2%). "
        "A reference table was replaced at 2026-07-14 21:00 UTC."
    )
