import csv
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import actions, answers, keys
from ledger.casework import cases, figures, projection
from policy.concentration import CellCounter
from policy.loading import builtin_policy
from producers.withdrawing import withdraw
from schemas.casework import Act, Action, Outcome
from schemas.errors import Conflict
from tests.board.conftest import HEADER, Office
from tests.workbench import row

LONG_DAY = ("A,EMP-1,CN-1,2026-04-07,9,,", "B,EMP-1,CN-2,2026-04-07,9,,")


def close(office, case, by="ada", outcome=Outcome.EXPLAINED):
    return cases.act(office.ledger, case.id, case.version, Action(act=Act.CLOSE_CASE, by=by, outcome=outcome))


def test_entries_with_one_cause_form_one_case(office):
    office.table("charge_numbers", "charge_number,start,end\nCN-9,2026-01-05,2026-03-31\n")
    office.table("amendments", "amendment,charge_number,effective,new_end,new_ceiling\n")
    office.submit(
        *LONG_DAY, "C,EMP-1,CN-1,2026-04-08,17,,", "D,EMP-2,CN-9,2026-04-07,8,,", "E,EMP-3,CN-9,2026-04-09,8,,"
    )

    found = office.cases()

    assert sorted(cases.entry_ids(office.ledger, [case.id for case in found])) == [["A", "B"], ["C"], ["D", "E"]]
    assert [case.queue for case in found] == ["timekeeping-ops", "timekeeping-ops", "program-control"]


def test_an_entry_with_two_anomalies_shows_under_each_queue_and_as_undecided(office):
    office.table("roster", "employee,charge_number\nEMP-2,CN-1\n")
    office.submit("A,EMP-1,CN-1,2026-04-07,8,2026-04-20,")

    assert [case.queue for case in office.cases()] == ["compliance-review", "timekeeping-ops", "undecided"]


def test_a_closed_case_stays_closed_through_corrections_and_reopens_on_a_new_entry(office):
    office.submit(*LONG_DAY)
    close(office, *office.cases())

    office.submit("A,EMP-1,CN-1,2026-04-07,10,,")
    assert office.cases() == []

    office.submit("C,EMP-1,CN-3,2026-04-07,1,,")
    (case,) = office.cases()
    assert (case.reopened, case.entries, case.owner) == (True, 3, "ada")
    assert [action.act for action in actions.of_period(office.ledger, "2026-P02")] == ["close-case", "reopen"]


def test_a_corrected_date_in_the_line_does_not_reopen_a_case_but_a_changed_pattern_does(office):
    office.submit("A,EMP-1,CN-1,2026-04-07,8,2026-04-20,")
    close(office, *office.cases())

    office.submit("A,EMP-1,CN-1,2026-04-07,8,2026-04-21,")
    assert office.cases() == []

    office.submit("A,EMP-1,CN-1,2026-04-07,17,2026-04-08,")
    assert [case.cause.pattern for case in office.cases()] == ["implausible-hours"]


def test_a_case_whose_entries_are_withdrawn_leaves_the_queue_and_the_figures(office):
    withdraw(office.ledger, office.submit(*LONG_DAY).id)
    office.settle()

    assert (office.cases(), len(office.cases("cleared"))) == ([], 1)
    assert figures.read(office.ledger, ["2026-P02"]).entries == 0
    assert not office.ledger.redis.exists(keys.CASES_OF)


def test_of_many_people_closing_a_case_at_once_exactly_one_does(office):
    office.submit(*LONG_DAY)
    (case,) = office.cases()

    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(close, office, case, f"analyst {n}") for n in range(8)]

    assert Counter(type(each.exception()) for each in attempts) == {type(None): 1, Conflict: 7}
    assert [action.by for action in actions.of_case(office.ledger, case.id, 9)] == [office.cases("closed")[0].owner]


def test_a_case_cannot_be_closed_over_an_entry_that_joined_unseen(office):
    office.submit(*LONG_DAY)
    (seen,) = office.cases()
    office.submit("C,EMP-1,CN-3,2026-04-07,1,,")

    with pytest.raises(Conflict, match="changed while you were reading"):
        close(office, seen)


def test_the_report_shows_how_cases_ended(office):
    office.submit(*LONG_DAY, "C,EMP-2,CN-1,2026-04-08,17,,")
    close(office, office.cases()[0], outcome=Outcome.REFERRED)

    assert office.bench.close().report.case_outcomes == {"open": 1, "referred": 1}


def test_the_overview_and_the_report_count_the_same_false_alarms(office):
    office.bench.store(
        row("clean", exception_code="EX-17"),
        row("reversed", employee="EMP-2", exception_code="EX-17"),
        row("reversal", employee="EMP-2", hours="-8"),
        row("unknown", employee="EMP-3", exception_code="EX-99"),
    )
    office.settle()

    on_the_board = figures.read(office.ledger, ["2026-P02"]).exception_report()
    assert on_the_board.false_alarms == 1
    assert on_the_board == office.bench.close().report.exception_report


_rows = st.builds(
    "E{},EMP-{},CN-{},{},{},{},".format,
    st.integers(1, 8),
    st.integers(1, 3),
    st.integers(1, 2),
    st.sampled_from(["2026-03-02", "2026-04-07", "2026-04-08"]),
    st.sampled_from([8, 9, 17, -9]),
    st.sampled_from(["", "2026-04-09", "2026-05-01"]),
)


@settings(max_examples=15)
@given(batches=st.lists(st.lists(_rows, min_size=1, max_size=6), min_size=1, max_size=5))
def test_racing_followers_end_with_what_a_scan_of_the_ledger_gives(real_ledger, monkeypatch, batches):
    real_ledger.redis.flushall()
    real_ledger.cache.clear()
    office = Office(real_ledger)
    for batch in batches:
        office.bench.submit(*csv.DictReader([HEADER, *batch]))
    monkeypatch.setattr(projection, "_BATCH", 3)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(projection.catch_up, [real_ledger] * 3))

    current = [revision.answer for revision in answers.current(real_ledger)]
    found = figures.read(real_ledger, answers.periods(real_ledger))
    assert +found.answers == Counter((answer.pattern, answer.surface_pattern) for answer in current)
    assert +found.not_checked == Counter(topic for answer in current for topic in answer.not_checked)
    assert found.flags_by_day == Counter(answer.date_worked for answer in current if answer.flagged)

    members = cases.entry_ids(real_ledger, [case.id for case in office.cases()])
    assert [len(each) for each in members] == [case.entries for case in office.cases()]
    assert set().union(*members) == {answer.entry_id for answer in current if answer.flagged or answer.doubt}

    counter = CellCounter()
    for answer in current:
        if answer.period == "2026-P02":
            counter.add(answer)
    cells = counter.cells(builtin_policy().concentration)
    assert set(figures.flagged_cells(real_ledger, "2026-P02")) == {
        (cell.charge_number, cell.entries, cell.flagged, cell.distinct_employees) for cell in cells if cell.flagged
    }
