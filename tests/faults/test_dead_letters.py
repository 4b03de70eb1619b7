import json

from ledger import keys, queue
from tests.faults.conftest import ENTRY, PERIOD, ROWS, logged, report_in, settled, start_troubled_worker, submit


def test_an_entry_that_raises_dies_alone_and_its_text_is_not_logged(service, real_ledger, entries):
    submit(real_ledger, entries)
    worker = start_troubled_worker(service, "raise")

    assert settled(real_ledger).determined == ROWS - 1
    assert queue.dead_letters(real_ledger) == {ENTRY: "judging it raised ZeroDivisionError"}
    assert "Dossier" not in worker.log.read_text()


def test_an_entry_that_keeps_killing_its_worker_dies_alone(service, real_ledger, entries):
    service.env["CHARGEWATCH_RECLAIM_SECONDS"] = "0.5"
    submit(real_ledger, entries)
    worker = start_troubled_worker(service, "die")

    assert settled(real_ledger).determined == ROWS - 1
    assert queue.dead_letters(real_ledger) == {ENTRY: "the worker stopped each time that it held this entry"}
    assert worker.poll() is None
    assert any(line["level"] == "error" for line in logged(worker))


def test_a_corrupt_entry_leaves_the_close_incomplete_until_it_is_mended_and_retried(service, real_ledger, entries):
    submit(real_ledger, entries)
    entry_id = "R-00000001"  # among the days that a flat line is first looked for in
    sound = real_ledger.redis.hget(keys.ENTRIES, entry_id)
    real_ledger.redis.hset(keys.ENTRIES, entry_id, sound[:-20])
    service.start("worker")

    closed = service("close", PERIOD, "--out", "out")

    assert "Incomplete: 1 entry could not be judged." in closed.stdout
    assert report_in(service.folder / "out")["completeness"]["dead"] == 1
    assert json.loads(service("dead", "list", "--json").stdout)["entry_id"] == entry_id

    real_ledger.redis.hset(keys.ENTRIES, entry_id, sound)
    service("dead", "retry")

    assert "Incomplete" not in service("close", PERIOD, "--out", "out").stdout
    assert report_in(service.folder / "out")["totals"]["entries"] == ROWS
