from datetime import date, timedelta

import pytest

from policy.citation import locate
from policy.loading import builtin_policy, parse_policy
from policy.rows.books import Books
from policy.rows.day import work_out_day
from policy.rows.facts import Surroundings
from policy.rows.review import review_row
from schemas.entries import Row
from schemas.facts import Fact, Kind
from schemas.hours import HOUR
from schemas.tables import ChargeNumber, Reference
from tests.workbench import Workbench, row
from worker.explaining import explain

CLEAN, REVIEW = "no-anomaly", "needs-analyst-review"
MASTER = "charge_number,start,end,ceiling_hours,opening_hours,parent,opening_as_of\n"
AMENDMENTS = "amendment,charge_number,effective,new_end,new_ceiling\n"
ROSTER = "employee,charge_number,effective_from,effective_to,full_time\n"
P02 = [day for n in range(82) if (day := date(2026, 3, 30) + timedelta(n)).weekday() < 5]

CLASSES = """
[[classes]]
kind = "leave"
match = ["PTO"]
checks = ["hours"]
counts_in_concentration = false
[[classes]]
kind = "not-time"
match = ["PAYOUT"]
checks = []
counts_in_concentration = false
[[classes]]
kind = "direct"
match = ["CN-*"]
checks = ["closure", "roster", "ceiling", "hours", "lateness", "flat-line", "transfer"]
counts_in_concentration = true
"""


def edited(*changes, extra=""):
    text = builtin_policy().text
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return parse_policy(text + extra)


def flat_rows(days=P02, **values):
    return [row(f"F{day}", date_worked=day, **values) for day in days]


@pytest.fixture
def bench(real_ledger):
    return Workbench(real_ledger)


def test_rows_that_are_alike_are_each_late_by_their_own_employees_schedule(real_ledger):
    four_tens = '[[calendar.schedules]]\nname = "4/10"\nstarts = 2026-01-05\ncycle = "WWWW---"\nemployees = ["EMP-2"]\n'
    bench = Workbench(real_ledger, edited(('count = "calendar"', 'count = "working"'), extra=four_tens))
    bench.submit(row("A", recorded="2026-04-10"), row("B", employee="EMP-2", recorded="2026-04-10"))
    assert bench.patterns() == {"A": "late-recorded", "B": CLEAN}


def test_a_note_about_one_employee_never_reaches_a_row_that_is_alike():
    outage = Fact(Kind.OUTAGE, "The time system was down.", P02[0], P02[9], stated=P02[9])
    books = Books(Reference())
    books.notes.by_scope["EMP-1", None] = [outage]
    policy, patterns = builtin_policy(), []
    for employee in ("EMP-1", "EMP-2"):
        late = Row("A", employee, "CN-1", P02[0], HOUR, recorded=P02[9])
        around = Surroundings("2026-P02", work_out_day(P02[0], [late], policy), {}, False, None)
        patterns.append(review_row(late, around, books, policy).reading.pattern)
    assert patterns == [CLEAN, "late-recorded"]


def test_tables_that_never_change_do_not_remember_without_bound(monkeypatch):
    monkeypatch.setattr("policy.rows.books._MOST_REMEMBERED", 10)
    books = Books(Reference(charge_numbers=[ChargeNumber("CN-1", ceiling_hours=40 * HOUR)]))
    assert {limit for day in P02 for _, limit in books.limits("CN-1", day)} == {40 * HOUR}
    assert len(books._answers) < 20 < len(P02)


def test_a_day_is_flagged_only_above_sixteen_hours_and_then_on_each_entry(bench):
    bench.submit(row("A"), row("B", charge_number="CN-2"))
    assert set(bench.patterns().values()) == {CLEAN}
    bench.submit(row("C", hours="0:00:01"))
    assert set(bench.patterns().values()) == {"implausible-hours"}


@pytest.mark.parametrize(
    ("end", "pattern"), [("10:00:40", CLEAN), ("10:01:00", CLEAN), ("10:01:01", "implausible-hours")]
)
def test_an_overlap_must_last_over_a_minute(bench, end, pattern):
    bench.submit(
        row("A", hours=2, start="08:00", end=end), row("B", charge_number="CN-2", hours=2, start="10:00", end="12:00")
    )
    assert bench.patterns() == {"A": pattern, "B": pattern}


@pytest.mark.parametrize("order", [1, -1])
def test_an_overlap_across_midnight_flags_both_in_either_order(bench, order):
    night = row("A", start="22:00", end="06:00")
    morning = row("B", charge_number="CN-2", date_worked="2026-04-07", start="05:00", end="13:00")
    for each in [night, morning][::order]:
        bench.submit(each)
    assert set(bench.patterns().values()) == {"implausible-hours"}


def test_a_reversed_night_shift_no_longer_overlaps_the_morning(bench):
    bench.submit(row("A", start="22:00", end="06:00"))
    bench.submit(row("B", charge_number="CN-2", date_worked="2026-04-07", start="05:00", end="13:00"))
    bench.submit(row("C", hours=-8))
    assert set(bench.patterns().values()) == {CLEAN}


def test_lateness_starts_on_the_fourth_day_and_needs_a_date(bench):
    bench.submit(
        row("A", recorded="2026-04-09"),
        row("B", employee="EMP-2", recorded="2026-04-10"),
        row("C", employee="EMP-3"),
        row("D", employee="EMP-4", exception_code="EX-23"),
    )
    assert bench.patterns() == {"A": CLEAN, "B": "late-recorded", "C": CLEAN, "D": REVIEW}
    assert "lateness" in bench.answers()["C"].not_checked


def test_lateness_can_count_working_days_from_the_timesheets_end(real_ledger):
    policy = edited(
        ('count = "calendar"', 'count = "working"'),
        ('from = "date-worked"', 'from = "timesheet-end"\ntimesheet_ends = 2026-01-11'),
        ("holidays = []", "holidays = [2026-04-13]"),
    )
    bench = Workbench(real_ledger, policy)
    bench.submit(row("A", recorded="2026-04-16"), row("B", employee="EMP-2", recorded="2026-04-17"))
    assert bench.patterns() == {"A": CLEAN, "B": "late-recorded"}


def test_the_master_alone_establishes_no_closure_but_an_empty_amendments_table_does(bench):
    bench.tables(charge_numbers=MASTER + "CN-1,2026-01-05,2026-04-06,,,,\n")
    bench.submit(row("A"), row("B", date_worked="2026-04-07"))
    assert bench.patterns() == {"A": CLEAN, "B": REVIEW}
    bench.tables(amendments=AMENDMENTS)
    bench.drain()
    assert bench.patterns() == {"A": CLEAN, "B": "closed-charge-number"}


def test_a_late_amendment_withdraws_only_the_flags_that_it_explains(bench):
    bench.tables(charge_numbers=MASTER + "CN-1,2026-01-05,2026-04-03,,,,\n", amendments=AMENDMENTS)
    bench.submit(row("A"), row("B", date_worked="2026-04-08"), row("C", date_worked="2026-04-02"))
    bench.tables(amendments=AMENDMENTS + "M1,CN-1,2026-04-01,2026-04-07,\n")
    bench.drain()
    revisions = bench.revisions()
    assert bench.patterns() == {"A": CLEAN, "B": "closed-charge-number", "C": CLEAN}
    assert (revisions["A"].withdrawal.effective, revisions["C"].number) == (date(2026, 4, 1), 1)
    assert "M1" in revisions["A"].withdrawal.cause


def test_a_roster_is_checked_only_where_there_is_one(bench):
    bench.tables(roster=ROSTER + "EMP-1,CN-1,2026-04-06,2026-04-07,no\n")
    bench.submit(
        *(row(f"D{day}", date_worked=f"2026-04-0{day}") for day in (5, 6, 7, 8)),
        row("OFF", employee="EMP-2"),
        row("FREE", employee="EMP-2", charge_number="CN-2"),
    )
    flagged = {entry_id for entry_id, pattern in bench.patterns().items() if pattern == "unauthorized-charge"}
    assert flagged == {"D5", "D8", "OFF"}


def test_an_earlier_row_moves_the_crossing_and_revises_only_who_changes_side(bench):
    bench.tables(charge_numbers=MASTER + "CN-1,,,124,100,,\n")
    bench.submit(*(row(name, employee=f"EMP-{n}") for n, name in enumerate(["R10", "R2", "R3", "a"])))
    assert [name for name, pattern in bench.patterns().items() if pattern != CLEAN] == ["a"]
    bench.submit(row("Z", date_worked="2026-04-03", hours=1))
    assert [name for name, pattern in bench.patterns().items() if pattern != CLEAN] == ["R3", "a"]
    assert [name for name, revision in bench.revisions().items() if revision.number > 1] == ["R3"]


def test_children_inherit_and_roll_up_and_opening_hours_are_not_counted_twice(bench):
    bench.tables(
        charge_numbers=MASTER + "P,2026-01-05,2026-04-08,110,100,,2026-04-03\nCN-1,,,,,P,\nCN-2,,,,,P,\n",
        roster=ROSTER + "EMP-1,P,,,no\n",
        amendments=AMENDMENTS,
    )
    bench.submit(
        row("OLD", date_worked="2026-04-03"), row("A"), row("B", charge_number="CN-2", date_worked="2026-04-07")
    )
    assert bench.patterns() == {"OLD": CLEAN, "A": CLEAN, "B": "ceiling-exceeded"}
    bench.submit(row("C", employee="EMP-2", date_worked="2026-04-02"))
    assert bench.patterns()["C"] == "unauthorized-charge"


@pytest.mark.parametrize(
    ("moved", "approval", "pattern"),
    [
        ("2026-07-03", "", CLEAN),
        ("2026-07-04", "", "retro-transfer"),
        ("2026-07-04", "Pending review", "retro-transfer"),
        ("2026-07-04", "NO", "retro-transfer"),
        ("2026-07-04", "form no. 12", CLEAN),
    ],
)
def test_a_transfer_after_the_distribution_closed_needs_approval(bench, moved, approval, pattern):
    bench.submit(row("A", transferred_from="CN-2", transferred_on=moved, transfer_approval=approval))
    assert bench.patterns() == {"A": pattern}


def test_a_reposted_charge_keeps_its_recorded_date_and_is_a_transfer_if_it_moved(bench):
    bench.submit(
        row("A", hours=12, recorded="2026-04-07"),
        row("B", hours=-12, recorded="2026-07-10", posted="2026-07-10"),
        row("C", hours=12, recorded="2026-07-10", posted="2026-07-10", charge_number="CN-2"),
        row("D", employee="EMP-2", hours=4, recorded="2026-04-07"),
        row("E", employee="EMP-2", hours=-4, recorded="2026-07-10"),
        row("F", employee="EMP-2", hours=6, recorded="2026-07-10"),
    )
    assert bench.patterns() == dict.fromkeys("ABDEF", CLEAN) | {"C": "retro-transfer"}
    assert [name for name, answer in bench.answers().items() if answer.reversed and not answer.counted] == list("ABDE")


def test_a_flat_line_is_checked_from_the_first_close_and_again_on_late_data(bench):
    bench.submit(*flat_rows(), row("OTHER", employee="EMP-2"), row("CLAIM", employee="EMP-3", exception_code="EX-31"))
    assert "flat-line" in bench.answers()["OTHER"].not_checked
    assert bench.patterns()["CLAIM"] == REVIEW
    assert bench.close().report.totals.flagged == len(P02)
    assert (bench.patterns()["CLAIM"], bench.revisions()["OTHER"].number) == (CLEAN, 1)
    assert "flat-line" not in bench.answers()["OTHER"].not_checked
    bench.submit(row("LATE", hours=1))
    assert set(bench.patterns().values()) == {CLEAN}


def test_a_full_time_seat_or_a_missing_day_is_no_flat_line(bench):
    bench.tables(roster=ROSTER + "EMP-1,CN-1,,,yes\nEMP-2,CN-1,,,no\n")
    bench.submit(*flat_rows(), *(row(f"G{day}", employee="EMP-2", date_worked=day) for day in P02[1:]))
    assert bench.close().report.totals.flagged == 0


def test_classes_decide_the_checks_and_leave_does_not_break_a_flat_line(real_ledger):
    bench = Workbench(real_ledger, edited(extra=CLASSES))
    bench.tables(charge_numbers=MASTER + "CN-1,2026-01-05,2026-12-11,,,,\n")
    bench.submit(
        *flat_rows(P02[1:]),
        row("PTO", charge_number="PTO", date_worked=P02[0], recorded="2026-06-01"),
        row("PAY", charge_number="PAYOUT", hours=20),
        row("LOST", employee="EMP-2", charge_number="CN-9"),
    )
    bench.close()
    patterns = bench.patterns()
    assert (patterns.pop("PTO"), patterns.pop("PAY"), patterns.pop("LOST")) == (CLEAN, CLEAN, REVIEW)
    assert set(patterns.values()) == {"flat-line-pattern"}


def test_a_note_counts_only_for_whom_and_what_it_is_about(bench):
    bench.submit(
        row("A"), row("B", employee="EMP-2"), row("C", charge_number="CN-2"), row("D", date_worked="2026-04-01")
    )
    text = "EMP-1 was removed from the roster for CN-1 effective 2026-04-03."
    bench.tables(notes=f"date,text,charge_number,employee\n2026-04-02,{text},CN-1,EMP-1\n")
    bench.drain()
    assert bench.patterns() == {"A": "unauthorized-charge", "B": CLEAN, "C": CLEAN, "D": CLEAN}
    assert bench.answers()["A"].evidence_quote.endswith(text)


def test_every_quote_is_a_line_of_evidence_in_the_rows_record(bench):
    bench.tables(
        charge_numbers=MASTER + "CN-1,2026-01-05,2026-04-01,,,,\nCN-2,,,1,,,\n",
        roster=ROSTER + "EMP-1,CN-3,,,no\n",
        amendments=AMENDMENTS,
    )
    bench.submit(
        row("A"),
        row("B", employee="EMP-2", charge_number="CN-2"),
        row("C", employee="EMP-3", charge_number="CN-3"),
        row("D", employee="EMP-4", charge_number="CN-4", hours=17),
        row("E", employee="EMP-5", charge_number="CN-4", recorded="2026-05-01"),
        row("G", employee="EMP-6", charge_number="CN-4", transferred_on="2026-08-01"),
        *flat_rows(employee="EMP-7", charge_number="CN-4"),
    )
    bench.close()
    assert len(set(bench.patterns().values()) - {CLEAN, REVIEW}) == 7
    for entry_id, answer in bench.answers().items():
        assert locate(answer.evidence_quote, explain(bench.ledger, entry_id).record) == answer.evidence_quote
