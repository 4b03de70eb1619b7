"""A people table that comes late or changes, and a withdrawal that takes more than the sender may expect."""

import pytest

from chargewatch.cli.shared.submitter import Submitter
from producers.options import ReadOptions
from producers.withdrawing import may_rest_on, withdraw
from tests.workbench import Workbench, as_csv, row

PEOPLE = "employee,alias\nEMP-1,Ada Roe\n"
ROSTER = "employee,charge_number\nAda Roe,CN-1\n"


@pytest.fixture
def bench(real_ledger):
    return Workbench(real_ledger)


def warns(receipts):
    return any("keeps its old pseudonyms" in warning for receipt in receipts for warning in receipt.warnings)


def test_a_people_table_warns_when_it_changes_after_rows_are_stored(bench):
    assert not warns(bench.tables(people=PEOPLE))
    bench.store(row("A", employee="Bo Lund"))
    assert not warns(bench.tables(people=PEOPLE))
    assert warns(bench.tables(people=PEOPLE + "EMP-2,Bo Lund\n"))


def test_a_people_table_warns_of_a_stored_roster_unless_that_comes_with_it(bench):
    bench.tables(roster=ROSTER)
    assert not warns(bench.tables(people=PEOPLE, roster=ROSTER))
    assert warns(bench.tables(people=PEOPLE + "EMP-2,Bo Lund\n"))


def test_files_sent_with_a_corrected_people_table_use_it_and_those_of_other_sources(bench, tmp_path):
    bench.tables("east", people=PEOPLE)
    bench.tables("west", people="employee,alias\nEMP-2,Bo Lund\n")
    (tables := tmp_path / "tables").mkdir()
    (tables / "people.csv").write_text(PEOPLE.replace("EMP-1", "EMP-7"))
    (tables / "roster.csv").write_text(ROSTER + "Bo Lund,CN-1\n")
    (entries := tmp_path / "entries.csv").write_text(
        as_csv([row("A", employee="Ada Roe"), row("B", employee="Bo Lund")])
    )
    Submitter(bench.producer, ReadOptions(), "east").add([entries], tables)
    bench.drain()
    assert [(answer.employee_ref, answer.pattern) for answer in bench.answers().values()] == [
        ("EMP-7", "no-anomaly"),
        ("EMP-2", "no-anomaly"),
    ]


def test_a_withdrawal_names_the_later_files_whose_duplicates_may_have_gone_with_it(bench):
    may = row("MAY", date_worked="2026-05-04")
    bench.store(may)
    wrong = bench.store(row("A"), row("B"))
    right = bench.store(row("A"))
    bench.store(may)
    bench.store(row("C"))
    assert may_rest_on(bench.ledger, withdraw(bench.ledger, wrong.id)) == [right]

    (first,), again = bench.tables(roster=ROSTER), bench.tables(roster=ROSTER)
    assert may_rest_on(bench.ledger, withdraw(bench.ledger, first.id)) == again
