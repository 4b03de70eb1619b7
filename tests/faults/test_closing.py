from ledger import keys, queue, status
from tests.conftest import wait_for
from tests.faults.conftest import ENTRY, PERIOD, report_in, settled, submit
from worker.app import RULES_QUEUE


def test_a_close_does_not_wait_for_a_suspect_entry_and_says_that_it_is_pending(service, real_ledger, entries):
    service.env["CHARGEWATCH_RECLAIM_SECONDS"] = "3600"
    submit(real_ledger, entries)
    packets = queue.claim(real_ledger, "gone", 3600)
    suspect = next(packet for packet in packets if ENTRY in packet.entry_ids)
    real_ledger.redis.xclaim(keys.INTAKE, keys.GROUP, "gone", 0, [suspect.id], retrycount=3)
    service.start("worker")

    closed = service("close", PERIOD, "--out", "out")

    assert f"Incomplete: {len(suspect.entry_ids)} entries were still waiting to be judged." in closed.stdout
    assert report_in(service.folder / "out")["completeness"]["pending"] == len(suspect.entry_ids)


def test_a_close_whose_messages_are_lost_sends_them_again(service, real_ledger, entries):
    submit(real_ledger, entries)
    status.worker_seen(real_ledger, "about to crash")
    close = service.start("close", PERIOD, "--out", "out")

    def first_message():
        status.worker_seen(real_ledger, "about to crash")
        return real_ledger.redis.rpop(RULES_QUEUE)

    wait_for(first_message)
    service.start("worker")

    assert close.wait(120) == 0
    assert report_in(service.folder / "out")["totals"]["entries"] == settled(real_ledger).accepted
