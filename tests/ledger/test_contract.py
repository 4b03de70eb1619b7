"""What both real Redis and fakeredis must do."""

from datetime import UTC, date, datetime

import pytest

from ledger import amending, answers, basis, closes, committing, counters, dossiers, intake, queue, receipts, status
from ledger.committing import Judged
from policy.loading import builtin_policy, parse_policy
from producers.submission import Producer
from producers.tables.floods import NeedsConfirming
from producers.withdrawing import withdraw
from schemas.entries import Row
from schemas.errors import LedgerDisagrees
from schemas.patterns import Reader
from schemas.receipts import Version
from tests.workbench import Workbench, row
from worker.judging import judge

APRIL = (date(2026, 4, 1), date(2026, 4, 30))
ROSTER = "employee,charge_number,effective_from,effective_to\n"


def judged_but_not_committed(ledger):
    current, packets = basis.current(ledger), queue.claim(ledger, "slow", 30)
    stamps = committing.read_stamps(ledger, packets)
    read = dossiers.read(ledger, current, list(stamps))
    judged = [Judged(dossier, judge(dossier, current, datetime.now(UTC))) for dossier in read]
    return lambda: committing.commit(ledger, current, packets, stamps, judged)


def policy_with(old, new):
    return parse_policy(builtin_policy().text.replace(old, new))


def test_storing_needs_no_worker_and_status_adds_up(bench):
    bench.store(row("A"), row("B"))
    assert status.read(bench.ledger)[:5] == (2, 0, 2, 0, False)
    bench.drain()
    assert status.read(bench.ledger)[:5] == (2, 2, 0, 0, True)


def test_a_receipt_reconciles_and_a_bad_row_costs_only_itself(bench):
    bench.submit(row("A"), row("B"))
    receipt = bench.submit(row("A"), row("B", hours=4), row("C", hours=1), row("D", hours="seven"))
    assert (receipt.rows_read, receipt.new, receipt.duplicate, receipt.corrected, receipt.rejected) == (4, 1, 1, 1, 1)
    assert receipt.hours == 13
    assert [rejection.row for rejection in receipts.rejections(bench.ledger, receipt.id)] == [5]


def test_any_earlier_content_is_a_duplicate_and_makes_no_event(bench):
    bench.submit(row("A"))
    bench.submit(row("A", hours=17))
    assert bench.submit(row("A")).duplicate == 1
    assert [(event.revision, event.pattern) for event in bench.events("entry.determined")] == [
        (1, "no-anomaly"),
        (2, "implausible-hours"),
    ]


def test_an_entry_that_returns_later_in_one_file_is_a_duplicate_or_a_correction(bench, monkeypatch):
    monkeypatch.setattr(intake, "BATCH", 2)
    receipt = bench.submit(row("A"), row("B", hours=1), row("A"), row("C", hours=1), row("A", hours=17))
    assert (receipt.new, receipt.duplicate, receipt.corrected) == (3, 1, 1)
    assert bench.answers()["A"].pattern == "implausible-hours"


def test_a_failure_while_redis_stores_a_batch_leaves_no_reply_for_another_command(ledger):
    batch = intake.Batch([Version(Row("A", "EMP-1", "CN-1", APRIL[0], 1), "r1", 1)], "r1")
    with pytest.raises(ZeroDivisionError):
        batch.store(ledger, meanwhile=lambda: 1 / 0)
    assert ledger.redis.echo("its own reply") == "its own reply"
    batch.store(ledger)
    assert status.read(ledger).accepted == 1


def test_a_refused_answer_is_not_counted_with_the_rest_of_its_batch(bench):
    bench.store(row("A", hours=9), row("OTHER", employee="EMP-2"), row("THIRD", employee="EMP-3"))
    commit = judged_but_not_committed(bench.ledger)
    bench.store(row("B", hours=9))
    commit()
    assert set(bench.patterns()) == {"OTHER", "THIRD"}
    assert counters.read(bench.ledger)["pattern:no-anomaly"] == 2


def test_the_later_modified_wins_whichever_arrives_last(bench):
    bench.submit(row("A", hours=17, modified="2026-04-09"))
    bench.submit(row("A", modified="2026-04-08"))
    assert bench.patterns() == {"A": "implausible-hours"}


def test_an_answer_is_refused_if_a_second_row_of_the_day_arrived_meanwhile(bench):
    bench.store(row("A", hours=9))
    commit = judged_but_not_committed(bench.ledger)
    bench.store(row("B", hours=9))
    commit()
    bench.drain()
    assert [event.pattern for event in bench.events("entry.determined")] == ["implausible-hours"] * 2


def test_an_answer_is_refused_if_the_tables_changed_meanwhile(bench):
    bench.store(row("A"))
    commit = judged_but_not_committed(bench.ledger)
    bench.tables(roster=ROSTER + "EMP-2,CN-1,,\n")
    commit()
    assert bench.patterns() == {}
    bench.drain()
    assert bench.patterns() == {"A": "unauthorized-charge"}


def test_a_close_does_not_wait_for_a_frozen_worker_whose_late_answer_changes_nothing(bench):
    bench.store(row("A"))
    commit = judged_but_not_committed(bench.ledger)
    assert bench.close().report.totals.entries == 1
    commit()
    assert len(bench.events("entry.determined")) == 1


def test_a_closed_report_never_changes_and_late_data_makes_a_new_revision(bench):
    bench.submit(row("A", hours=9))
    first = bench.close()
    assert bench.close() == first
    bench.submit(row("B", hours=9))
    bench.submit(row("C", employee="EMP-2"))
    assert len(bench.events("period.changed")) == 1
    second = bench.close()
    assert (second.report.revision, second.report.totals.flagged) == (2, 2)
    assert closes.get(bench.ledger, "2026-P02", 1) == first
    stood = answers.at_close(bench.ledger, "2026-P02", first.closing.sequence)
    assert [revision.answer.pattern for revision in stood] == ["no-anomaly"]


def test_a_replacing_file_supersedes_only_its_own_sources_rows_in_those_dates(bench):
    bench.submit(row("MAY", date_worked="2026-05-04"), row("A", hours=9), row("B", hours=9), source="east")
    bench.submit(row("WEST", employee="EMP-2"), source="west")
    receipt = bench.submit(row("A", hours=9), source="east", replaces=APRIL)
    assert receipt.superseded == 1
    assert bench.patterns() == dict.fromkeys(["A", "MAY", "WEST"], "no-anomaly")
    assert status.read(bench.ledger).accepted == 3

    withdraw(bench.ledger, receipt.id)
    bench.drain()
    assert bench.patterns()["B"] == "implausible-hours"
    assert status.read(bench.ledger).accepted == 4


def test_a_replacing_file_can_put_back_an_earlier_content(bench):
    for hours in (8, 17, 8):
        bench.submit(row("A", hours=hours), source="east", replaces=APRIL)
    assert bench.patterns() == {"A": "no-anomaly"}


def test_a_replacing_file_with_a_rejected_row_removes_nothing(bench):
    bench.submit(row("A"), row("B"), source="east")
    receipt = bench.submit(row("A"), row("B", hours="?!"), source="east", replaces=APRIL)
    assert (receipt.superseded, len(bench.patterns())) == (0, 2)


def test_a_withdrawn_file_can_be_sent_again(bench):
    withdraw(bench.ledger, bench.submit(row("A")).id)
    bench.drain()
    assert (bench.patterns(), len(bench.events("entry.removed"))) == ({}, 1)
    assert bench.submit(row("A")).new == 1
    assert bench.revisions()["A"].number == 3


def test_each_source_keeps_its_roster_and_a_snapshot_end_dates_leavers(bench):
    bench.tables("east", roster=ROSTER + "EMP-1,CN-1,,\nEMP-3,CN-1,,\n")
    bench.tables("west", roster=ROSTER + "EMP-2,CN-1,,\n")
    bench.submit(row("A"), row("B", date_worked="2026-04-08"), row("C", employee="EMP-2"))
    for day in (7, 20):
        bench.tables("east", date(2026, 4, day), roster=ROSTER + "EMP-3,CN-1,,\n")
    bench.drain()
    assert bench.patterns() == {"A": "no-anomaly", "B": "unauthorized-charge", "C": "no-anomaly"}


def test_a_table_that_would_flood_waits_for_yes_and_can_be_withdrawn(ledger):
    bench = Workbench(ledger, policy_with("confirm_above_flags = 1000", "confirm_above_flags = 2"))
    bench.submit(*(row(f"R{n}", employee=f"EMP-{n}") for n in range(3)))
    with pytest.raises(NeedsConfirming, match="3  unauthorized-charge on CN-1"):
        bench.tables(roster=ROSTER + "EMP-9,CN-1,,\n")
    assert status.read(ledger).settled
    (receipt,) = bench.tables(roster=ROSTER + "EMP-9,CN-1,,\n", confirmed=True)
    bench.drain()
    assert set(bench.patterns().values()) == {"unauthorized-charge"}
    withdraw(ledger, receipt.id)
    bench.drain()
    assert set(bench.patterns().values()) == {"no-anomaly"}


def test_a_new_policy_judges_open_periods_again_and_a_closed_one_keeps_its_own(bench):
    bench.submit(row("CLOSED", hours=13), row("OPEN", hours=13, date_worked="2026-07-06"))
    bench.close()
    amending.apply_policy(bench.ledger, policy_with("max_day_hours = 16.0", "max_day_hours = 12.0"), "compliance")
    bench.drain()
    assert bench.patterns() == {"CLOSED": "no-anomaly", "OPEN": "implausible-hours"}
    assert basis.policy_history(bench.ledger)[-1].by == "compliance"


def test_a_process_that_disagrees_is_refused_with_the_remedy(bench):
    basis.join(bench.ledger, reader=Reader.RULES)
    with pytest.raises(LedgerDisagrees, match="CHARGEWATCH_PSEUDONYM_KEY"):
        Producer(bench.ledger, b"another key")
    with pytest.raises(LedgerDisagrees, match="chargewatch reader exception"):
        basis.join(bench.ledger, reader=Reader.EXCEPTION)
    with pytest.raises(LedgerDisagrees, match="policy apply"):
        basis.join(bench.ledger, policy=policy_with("max_days = 3", "max_days = 4"))
