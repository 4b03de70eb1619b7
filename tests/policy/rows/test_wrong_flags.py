"""Rows that look like anomalies until the rest of the books is read."""

from datetime import date

import pytest

from ledger import amending
from schemas.facts import Fact, Kind, NoteFact, NoteReading
from schemas.patterns import Reader
from schemas.tables import Note
from tests.policy.rows.test_judging_rows import AMENDMENTS, CLEAN, MASTER, REVIEW, ROSTER
from tests.workbench import Workbench, row

NOTED_ON = date(2026, 4, 2)


@pytest.fixture
def bench(real_ledger):
    return Workbench(real_ledger)


def add_note(bench, kind, employee=None, **values):
    """With its reading given, so that the test does not rest on the reader."""
    note = Note(NOTED_ON, "A note.", "CN-1")
    bench.tables(notes=f"date,text,charge_number\n{note.date},{note.text},CN-1\n")
    fact = NoteFact(Fact(kind, note.line, stated=note.date, **values), employee, "CN-1")
    amending.restate_notes(bench.ledger, {note.digest: NoteReading((fact,), Reader.ANALYST)})


def test_a_ceiling_note_that_was_not_understood_puts_only_the_flags_in_doubt(bench):
    bench.tables(charge_numbers=MASTER + "CN-1,,,10,,,\n")
    bench.submit(row("A"), row("B", employee="EMP-2"))
    add_note(bench, Kind.CEILING_UNREAD)
    bench.drain()
    assert bench.patterns() == {"A": CLEAN, "B": REVIEW}


@pytest.mark.parametrize(
    ("kind", "end"), [(Kind.CLOSED, "2026-04-02"), (Kind.CLOSED, "2026-12-11"), (Kind.EXTENDED, "2026-03-31")]
)
def test_an_amendment_overtakes_an_earlier_note_from_the_day_that_it_takes_effect(bench, kind, end):
    bench.tables(charge_numbers=MASTER + f"CN-1,2026-01-05,{end},,,,\n", amendments=AMENDMENTS)
    add_note(bench, kind, until=NOTED_ON)
    bench.submit(row("GAP"), row("AFTER", date_worked="2026-05-04"))
    bench.tables(amendments=AMENDMENTS + "M1,CN-1,2026-05-01,2026-12-31,\n")
    bench.drain()
    assert bench.patterns() == {"GAP": "closed-charge-number", "AFTER": CLEAN}


@pytest.mark.parametrize(
    "amendments",
    ["M1,WA-1,2026-04-01,2026-06-01,\n", "A-10,CN-1,2026-04-01,2026-06-01,\nA-9,CN-1,2026-04-01,2026-04-03,\n"],
    ids=["named by its work authorisation", "the tenth on the day of the ninth"],
)
def test_an_extension_is_not_overlooked(bench, amendments):
    bench.tables(charge_numbers="charge_number,work_authorisation,end\nCN-1,WA-1,2026-04-01\n", amendments=AMENDMENTS)
    bench.submit(row("A"), row("B", date_worked="2026-06-02"))
    bench.tables(amendments=AMENDMENTS + amendments)
    bench.drain()
    assert bench.patterns() == {"A": CLEAN, "B": "closed-charge-number"}


def test_a_new_seat_overtakes_an_earlier_removal_but_an_old_seat_does_not(bench):
    bench.tables(roster=ROSTER + "EMP-1,CN-1,2026-01-05,2026-04-30,no\nEMP-1,CN-1,2026-05-01,,no\n")
    add_note(bench, Kind.REMOVED, "EMP-1", since=NOTED_ON)
    bench.submit(row("GAP"), row("BACK", date_worked="2026-05-04"))
    assert bench.patterns() == {"GAP": "unauthorized-charge", "BACK": CLEAN}


def test_hours_that_are_reposted_in_parts_all_keep_the_recorded_date(bench):
    bench.submit(
        row("A", recorded="2026-04-07"),
        row("B", hours=-8, recorded="2026-04-20"),
        row("C", hours=5, recorded="2026-04-20"),
        row("D", hours=3, recorded="2026-04-20", charge_number="CN-2"),
        row("EXTRA", hours=2, recorded="2026-04-20", charge_number="CN-3"),
    )
    assert bench.patterns() == dict.fromkeys("ABCD", CLEAN) | {"EXTRA": "late-recorded"}


def test_another_line_with_the_same_hours_is_not_taken_for_the_replacement(bench):
    bench.submit(
        row("A", hours=4, recorded="2026-04-06"),
        row("OTHER", hours=4, recorded="2026-04-07", charge_number="CN-2"),
        row("B", hours=-4, recorded="2026-04-20"),
        row("C", hours=4, recorded="2026-04-20", charge_number="CN-3"),
    )
    assert set(bench.patterns().values()) == {CLEAN}


def test_an_approval_is_not_refused_for_a_word_that_only_looks_like_no(bench):
    expected = {
        "N. Patel": CLEAN,
        "Approval No: 4471": CLEAN,
        "Form no. CT-12": CLEAN,
        "Approved, no further action": REVIEW,
        "Approved: no": "retro-transfer",
        "No.": "retro-transfer",
        "N": "retro-transfer",
        "N.A.": "retro-transfer",
        "not approved": "retro-transfer",
        "Rejected by N. Patel": "retro-transfer",
    }
    bench.submit(*(row(text, hours=1, transferred_on="2026-07-04", transfer_approval=text) for text in expected))
    assert bench.patterns() == expected
