"""Stored answers and closes for the report's tests, made through the real recheck."""

from datetime import UTC, date, datetime

from monitoring.reports.building import build_report
from policy.loading import builtin_policy
from policy.recheck import recheck
from schemas.closing import Closing
from schemas.determination import Reading, Revision, Subject
from schemas.hours import HOUR
from schemas.patterns import Pattern, Reader

POLICY = builtin_policy()
CLOSED_AT = datetime(2026, 4, 13, 9, 30, tzinfo=UTC)
WORKING_DAYS = [day for day in POLICY.calendar.days_of("2026-P01") if day.weekday() < 5]
CLEAN, LATE, UNDECIDED = Pattern.NO_ANOMALY, Pattern.LATE_RECORDED, Pattern.NEEDS_REVIEW


def an_answer(pattern=CLEAN, code=None, **fields):
    subject = Subject("TC-1", "2026-P01", "CN-1", "EMP-1", date(2026, 2, 2), 8 * HOUR, code)
    reading = Reading(Reader.RULES, pattern, "Entry recorded : 2026-02-09")
    return recheck(reading, subject, None, POLICY)._replace(**fields)


def a_revision(answer, number=1, **fields):
    return Revision(answer, number, CLOSED_AT, 1, **fields)


def a_closing(**fields):
    return Closing(**{"period": "2026-P01", "revision": 1, "sequence": 9, "closed_at": CLOSED_AT} | fields)


def a_report(answers, policy=POLICY, **closing):
    return build_report(a_closing(**closing), policy, ((a_revision(answer), None) for answer in answers))


def every_working_day():
    return [an_answer(date_worked=day) for day in WORKING_DAYS]
