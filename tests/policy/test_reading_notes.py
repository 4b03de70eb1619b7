from datetime import date

import pytest

from policy.loading import parse_policy
from policy.notes import read_note
from schemas.facts import Kind
from schemas.hours import to_millis
from schemas.tables import Note
from tests.policy.records_for_tests import POLICY

WRITTEN = date(2026, 5, 14)


def facts(text, policy=POLICY, **columns):
    return read_note(Note(WRITTEN, text, **columns), policy).facts


def scoped(text, **columns):
    return {(found.fact.kind, found.employee, found.charge_number) for found in facts(text, **columns)}


def test_a_fact_carries_its_values_and_the_notes_line_and_date():
    text = "The ceiling is raised to 5,200 hours effective May 11."
    [found] = facts(text, charge_number="ALPHA")
    assert found.fact[:6] == (
        Kind.CEILING_SET,
        f"2026-05-14  {text}",
        date(2026, 5, 11),
        None,
        to_millis(5200),
        WRITTEN,
    )
    assert (found.employee, found.charge_number) == (None, "ALPHA")


def test_each_person_in_a_note_gets_their_own_fact():
    long_pseudonym = "EMP-12345678901234567890"
    text = f"EMP-7 joins the roster on May 18, and {long_pseudonym} is removed from it effective May 20."
    assert scoped(text, charge_number="CN-1200-01") == {
        (Kind.ADDED, "EMP-7", "CN-1200-01"),
        (Kind.REMOVED, long_pseudonym, "CN-1200-01"),
    }


@pytest.mark.parametrize("number", ["CN-1200-01", "WA-7001", "PRJ-204", "40100.002.01"])
def test_a_number_is_found_in_the_text_when_there_is_no_column(number):
    assert scoped(f"{number} is extended through July 31.") == {(Kind.EXTENDED, None, number)}


def test_the_number_that_the_text_names_outranks_the_column():
    assert scoped("PRJ-300 closed on May 8.", charge_number="PRJ-204") == {(Kind.CLOSED, None, "PRJ-300")}


def test_the_columns_say_whom_a_note_is_about_when_it_names_nobody():
    found = scoped("Removed from the roster effective May 4.", employee="EMP-7", charge_number="PRJ-204")
    assert found == {(Kind.REMOVED, "EMP-7", "PRJ-204")}


def test_a_note_may_leave_its_subject_to_its_column():
    assert scoped("Closed to labor on May 8.", charge_number="ALPHA") == {(Kind.CLOSED, None, "ALPHA")}
    found = scoped("Left the project; last day was May 8.", charge_number="ALPHA", employee="EMP-7")
    assert found == {(Kind.REMOVED, "EMP-7", "ALPHA")}


def test_a_ceiling_raised_to_a_small_figure_is_not_raised_by_it():
    [found] = facts("Ceiling raised to 300 hours effective May 4.", charge_number="ALPHA")
    assert (found.fact.kind, found.fact.hours) == (Kind.CEILING_SET, to_millis(300))


def test_a_days_excuse_carries_its_day():
    [found] = facts("The director approved an extended day for EMP-7 on May 12.")
    assert (found.fact.kind, found.fact.since, found.employee) == (Kind.DAY_EXCUSED, date(2026, 5, 12), "EMP-7")


def test_an_excuse_with_no_day_is_unread_for_the_days_around_it():
    [found] = facts("The director approved an extended day for EMP-7.")
    assert found.fact.kind is Kind.HOURS_UNREAD
    assert found.fact.since < WRITTEN < found.fact.until


def test_a_fact_below_the_policys_confidence_is_unread():
    wary = parse_policy(POLICY.text.replace(f"flag = {POLICY.confidence.flag:.2f}", "flag = 1.0"))
    assert [found.fact.kind for found in facts("PRJ-204 closed on 5/6.", wary)] == [Kind.CLOSURE_UNREAD]


@pytest.mark.parametrize("text", ["The north gate is closed on Friday.", "EMP-7 brought doughnuts.", "", "?"])
def test_chatter_gives_nothing(text):
    assert facts(text, charge_number="CN-1200-01") == ()
