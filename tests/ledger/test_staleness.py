"""What is remembered, or worked out ahead, must never outlive what it was made from."""

from datetime import UTC, datetime

import pytest

from ledger import amending, basis, keys, opinions, queue, table_store
from policy.loading import builtin_policy, parse_policy
from producers.withdrawing import withdraw
from schemas.determination import Opinion
from schemas.patterns import Pattern, Reader
from tests.workbench import row
from worker.explaining import explain
from worker.judging import judge
from worker.trying import try_policy

ROSTER = "employee,charge_number\n"


def master(end="2026-12-11", ceiling=900):
    return f"charge_number,start,end,ceiling_hours\nCN-1,2026-01-05,{end},{ceiling}\n"


@pytest.fixture
def decided(bench):
    """An analyst has cleared a row whose code claims a transfer that no column shows."""
    bench.tables(charge_numbers=master(), amendments="amendment,charge_number,effective,new_end\n")
    bench.submit(row("A", exception_code="EX-38"))
    assert bench.patterns() == {"A": "needs-analyst-review"}
    evidence = explain(bench.ledger, "A").evidence
    opinions.add(
        bench.ledger, "A", Opinion(Reader.ANALYST, evidence, Pattern.NO_ANOMALY, None, "ada", datetime.now(UTC))
    )
    bench.drain()
    return bench


def reader_after_judging_again(bench):
    queue.judge_again(bench.ledger, ["A"])
    bench.drain()
    return bench.answers()["A"].reader


def test_an_analysts_decision_outlasts_the_close(decided):
    decided.close()
    assert reader_after_judging_again(decided) is Reader.ANALYST


@pytest.mark.parametrize("table", [master(end="2027-06-30"), master(ceiling=1200)], ids=["end", "ceiling"])
def test_an_analysts_decision_outlasts_new_terms_that_the_row_is_still_within(decided, table):
    decided.tables(charge_numbers=table)
    assert reader_after_judging_again(decided) is Reader.ANALYST


@pytest.mark.parametrize(
    ("table", "pattern"),
    [(master(end="2026-03-31"), "closed-charge-number"), (master(ceiling=4), "ceiling-exceeded")],
    ids=["end", "ceiling"],
)
def test_an_analysts_decision_lapses_under_new_terms_that_the_row_is_outside(decided, table, pattern):
    decided.tables(charge_numbers=table)
    decided.drain()
    assert decided.patterns() == {"A": pattern}


def test_a_charge_number_first_seen_while_a_policy_is_being_applied_is_judged_under_it(bench):
    stricter = parse_policy(builtin_policy().text.replace("max_day_hours = 16.0", "max_day_hours = 12"))
    proposal = amending.propose(bench.ledger, basis.current(bench.ledger), policy=stricter)
    bench.submit(row("A", hours=13))
    assert amending.enact(bench.ledger, proposal, basis.policy_writes(stricter, "ada"))
    bench.drain()
    assert bench.patterns() == {"A": "implausible-hours"}


def test_an_entry_that_is_corrected_while_its_old_form_raises_is_no_dead_letter(bench, monkeypatch):
    def troubled(dossier, *others):
        if dossier.version.number == 1:
            bench.store(row("A", hours=7))
            raise ZeroDivisionError
        return judge(dossier, *others)

    monkeypatch.setattr("worker.draining.judge", troubled)
    bench.submit(row("A"))
    assert (bench.patterns(), queue.dead_letters(bench.ledger)) == ({"A": "no-anomaly"}, {})


def test_trying_the_policy_in_force_changes_none_of_a_models_answers(bench):
    amending.change_reader(bench.ledger, Reader.MODEL)
    bench.submit(row("A"))
    assert bench.answers()["A"].reader is Reader.MODEL
    trial = try_policy(bench.ledger, builtin_policy())
    assert (trial.entries, trial.changes) == (1, {})


def test_nightly_tables_are_not_each_stored_with_a_list_of_all_before_them(bench):
    bench.submit(row("A"))
    receipts = []
    for night in range(6):
        receipts += bench.tables(roster=f"{ROSTER}EMP-{night},CN-1\n")
        if night == 2:
            close = bench.close()
    states = {each: table_store.load_state(bench.ledger, each) for each in bench.ledger.redis.hkeys(keys.REFERENCES)}
    assert len(states.pop(close.reference).tables) == 3
    assert sorted(len(state.tables) for state in states.values()) == [1, 1, 1, 1, 6]

    for receipt in receipts[-2:]:
        withdraw(bench.ledger, receipt.id)
    assert [seat.employee for seat in basis.current(bench.ledger).books.reference.roster] == ["EMP-3"]
