from datetime import date
from itertools import count
from pathlib import Path

import pytest

from ledger import activity, answers, closes, events, keys, queue, status
from ledger.archive import archiving, catalog, container, contents, restoring
from ledger.archive.catalog import Archived
from ledger.casework import figures, projection
from monitoring.pack.packing import close_to_pack
from producers.withdrawing import withdraw
from schemas.errors import ChargewatchError, InputRefused
from tests.archive.conftest import NEW, OLD, timecards
from worker.explaining import explain

LATE = "LATE,EMP-0001,CN-1,2026-03-10,8,,\n"
CORRECTION = "R-0311-2,EMP-0002,CN-1,2026-03-11,12,,\n"
RECORD = (Path(__file__).parents[1] / "data/sample-record.txt").read_text().replace("2026-P04", OLD)


def restore(office, period=OLD):
    restoring.restore(office.ledger, period)
    office.settle()


def changed(office):
    return closes.standing(office.ledger, OLD)[1]


def test_archive_frees_the_period_and_restore_brings_back_every_key(office):
    office.submit(CORRECTION)
    office.submit(RECORD, name="record.txt")
    office.close(OLD)
    before, counts = office.data(), status.read(office.ledger)

    archived, kept, events_kept = office.archive()

    assert (archived.entries, kept, events_kept) == (85, 3, 0)  # the last day's three rows stay
    assert office.ledger.redis.hlen(keys.ANSWERS) == len(before[keys.ANSWERS]) - 82
    assert not [event for event in events.read(office.ledger) if getattr(event, "period", None) == OLD]
    assert status.read(office.ledger) == counts
    assert figures.read(office.ledger, [OLD]).entries == 85
    restore(office)
    assert office.data() == before


def test_every_version_of_an_archived_entry_is_still_a_duplicate(office):
    office.submit(CORRECTION)
    office.close(OLD)
    office.archive()

    receipt = office.submit(*timecards(), CORRECTION, "NEW,EMP-0003,CN-2,2026-04-20,3,,\n")

    assert (receipt.duplicate, receipt.new, receipt.corrected) == (109, 1, 0)
    assert not queue.dead_letters(office.ledger)
    assert not changed(office)


def test_later_periods_are_judged_as_if_nothing_were_archived(office, twin):
    overnight = "NIGHT,EMP-0003,CN-2,2026-03-29,8,22:00,06:00\n"
    for each in (office, twin):
        each.submit(overnight)
        each.close(OLD)
    office.archive()

    for each in (office, twin):
        each.tables(ceiling=278)
        each.submit("DAWN,EMP-0003,CN-1,2026-03-30,4,04:00,08:00\n", "MORE,EMP-0001,CN-1,2026-03-30,2,,\n")

    assert office.answers(NEW) == twin.answers(NEW)
    assert office.answers()["DAWN"].flagged
    assert office.answers()["R-0401-2"].flagged and not office.answers()["R-0331-1"].flagged


@pytest.mark.parametrize(
    ("line", "name", "entry_id"),
    [
        (LATE, "late.csv", "LATE"),
        (CORRECTION, "late.csv", "R-0311-2"),
        ("R-0329-1,EMP-0001,CN-1,2026-03-29,9,,\n", "late.csv", "R-0329-1"),
        ("R-0311-2,EMP-0002,CN-1,2026-04-11,5,,\n", "late.csv", "R-0311-2"),
        ("R-0402-1,EMP-0001,CN-1,2026-03-12,4,,\n", "late.csv", "R-0402-1"),
        (RECORD, "late.txt", "TC-1003"),
    ],
    ids=["new", "corrected", "on the last day", "moved out", "moved in", "record"],
)
def test_late_entry_waits_as_a_dead_letter_and_is_judged_after_a_restore(office, twin, line, name, entry_id):
    office.archive()

    receipt, expected = office.submit(line, name=name), twin.submit(line, name=name)
    assert office.submit(line, name=name).duplicate == 1
    queue.judge_again(office.ledger, [entry_id])  # as `dead retry` does
    office.settle()

    assert (receipt.new, receipt.corrected) == (expected.new, expected.corrected)
    ((dead, reason),) = queue.dead_letters(office.ledger).items()
    assert dead == entry_id and "archived" in reason and f"restore {OLD}" in reason
    assert changed(office)
    assert office.close(NEW) == twin.close(NEW)
    restore(office)
    assert office.answers() == twin.answers()
    assert status.read(office.ledger) == status.read(twin.ledger)
    assert office.close(OLD) == 2


@pytest.mark.parametrize("change", [{"cn_2_ends": "2026-03-15"}, {"ceiling": 100}])
def test_table_change_marks_the_period_and_takes_effect_after_a_restore(office, twin, change):
    office.archive()
    before = twin.answers(OLD)

    office.tables(**change), twin.tables(**change)

    assert changed(office) and not queue.dead_letters(office.ledger)
    assert [event.period for event in events.read(office.ledger) if event.event == "period.changed"] == [OLD]
    restore(office)
    assert office.answers() == twin.answers()
    assert office.answers(OLD) != before


@pytest.mark.parametrize("change", [{"cn_2_ends": "2026-04-02"}, {"ceiling": 300}])
def test_table_change_about_later_days_leaves_the_period_alone(office, change):
    office.archive()
    office.tables(**change)
    assert not changed(office)


def test_ceiling_crossed_inside_the_period_comes_back_unchanged(office):
    office.tables(ceiling=104)
    office.close(OLD)
    before = office.answers()
    office.archive()
    office.submit("MORE,EMP-0001,CN-1,2026-04-20,2,,\n")
    restore(office)
    assert before.items() <= office.answers().items() and not changed(office)


def test_correction_to_an_earlier_period_reaches_a_later_archive_when_it_is_restored(office, twin):
    office.close(NEW), twin.close(NEW)
    office.archive(), office.archive(NEW)
    office.submit(CORRECTION), twin.submit(CORRECTION)
    restore(office), restore(office, NEW)
    assert office.answers() == twin.answers()


def test_entry_that_moved_to_another_period_stays_in_its_reports(office):
    office.submit("R-0311-2,EMP-0002,CN-1,2026-04-11,5,,\n")
    office.close(OLD)
    office.archive()
    office.close(NEW)
    assert closes.get(office.ledger, NEW).report.totals.entries == 25
    assert explain(office.ledger, "R-0311-2").current.answer.period == NEW


def test_what_needs_archived_entries_is_refused_with_the_remedy_and_changes_nothing(office):
    office.archive()
    before, ledger = office.data(), office.ledger
    for action in (
        lambda: explain(ledger, "R-0311-2"),
        lambda: explain(ledger, "R-0329-1"),
        lambda: withdraw(ledger, office.first.id),
        lambda: office.close(OLD),
        lambda: close_to_pack(ledger, OLD),
        lambda: list(answers.at_close(ledger, OLD, 1)),
        lambda: office.submit(LATE, source="payroll", replaces=(date(2026, 3, 1), date(2026, 4, 30))),
    ):
        with pytest.raises(Archived, match=f"chargewatch restore {OLD}"):
            action()
    assert office.data() == before


def test_late_entry_that_is_withdrawn_stops_waiting(office):
    office.archive()
    withdraw(office.ledger, office.submit(LATE).id)
    office.settle()
    assert status.read(office.ledger)[:4] == (108, 108, 0, 0)


def test_only_the_oldest_closed_period_is_archived_and_only_as_reported(office):
    with pytest.raises(ChargewatchError, match="has not been closed"):
        office.archive(NEW)
    office.close(NEW)
    with pytest.raises(ChargewatchError, match=f"{OLD} is the oldest"):
        office.archive(NEW)
    office.submit(LATE)
    with pytest.raises(ChargewatchError, match="Close it again"):
        office.archive()
    assert not catalog.read(office.ledger)


def test_events_stay_until_the_monitor_has_acknowledged_them(office):
    client = office.ledger.redis
    client.xgroup_create(keys.EVENTS, keys.MONITOR_GROUP, id="0")
    client.xreadgroup(keys.MONITOR_GROUP, "monitor", {keys.EVENTS: ">"})
    length = client.xlen(keys.EVENTS)

    unread = office.archive().events_kept
    assert unread > 84 and client.xlen(keys.EVENTS) == length

    activity.fold(office.ledger)
    assert office.archive().events_kept == 0
    assert client.xlen(keys.EVENTS) == length - unread


def test_restored_events_are_not_read_twice_and_unacknowledged_ones_are_not_lost(office):
    client = office.ledger.redis
    activity.fold(office.ledger)
    office.archive()
    office.submit("NEW,EMP-0003,CN-2,2026-04-20,3,,\n")
    unacknowledged = client.xreadgroup(keys.MONITOR_GROUP, "monitor", {keys.EVENTS: ">"})

    restore(office)

    assert client.xreadgroup(keys.MONITOR_GROUP, "monitor", {keys.EVENTS: ">"}) == unacknowledged
    projection.catch_up(office.ledger)
    assert figures.read(office.ledger, [OLD]).entries == 84


def test_archive_and_restore_finish_when_repeated_after_a_crash_at_any_step(office, crash_at, monkeypatch):
    monkeypatch.setattr(contents, "BATCH", 30)
    before = office.data()
    for step in count():
        archive_died = crash_at(office.ledger, step, office.archive)
        assert office.archive().kept == 3
        restore_died = crash_at(office.ledger, step, lambda: restoring.restore(office.ledger, OLD))
        restore(office)
        assert office.data() == before
        if not (archive_died or restore_died):
            break
    assert step > 5


def test_late_entries_are_judged_wherever_the_restore_crashed(office, crash_at):
    for step in count():
        office.archive()
        office.submit(f"R-0311-2,EMP-0002,CN-1,2026-03-11,{step + 7},,\n")
        died = crash_at(office.ledger, step, lambda: restoring.restore(office.ledger, OLD))
        office.settle()
        restore(office)
        assert office.answers()["R-0311-2"].hours == (step + 7) * 3_600_000
        assert not queue.dead_letters(office.ledger)
        office.close(OLD)
        if not died:
            break


def test_entry_corrected_while_the_file_is_written_is_not_lost(office):
    corrections = [CORRECTION]

    def correct_once(done, total):
        if corrections:
            office.submit(corrections.pop())

    archiving.archive(office.ledger, OLD, office.folder, correct_once)
    restore(office)
    assert office.answers()["R-0311-2"].hours == 12 * 3_600_000


def test_nothing_is_freed_unless_the_file_reads_back(office, monkeypatch):
    before, verify = office.data(), container.verify

    def on_a_bad_disk(path):
        path.write_bytes(path.read_bytes()[:-40])
        return verify(path)

    monkeypatch.setattr(container, "verify", on_a_bad_disk)
    with pytest.raises(InputRefused, match="damaged"):
        office.archive()
    assert office.data() == before and not list((office.folder / "archives").iterdir())


def test_another_ledgers_archive_is_refused(office, twin):
    office.archive()
    foreign = container.verify(Path(twin.archive().archived.file))
    with pytest.raises(InputRefused, match="not the archive that this ledger made"):
        restoring.restore(office.ledger, OLD, foreign)


def test_a_full_redis_can_be_archived(office):
    projection.catch_up(office.ledger)
    office.ledger.redis.config_set("maxmemory", 1)
    try:
        assert office.archive().kept == 3
    finally:
        office.ledger.redis.config_set("maxmemory", 0)
    assert not office.answers(OLD)
