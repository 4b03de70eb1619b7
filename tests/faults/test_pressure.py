import pytest

import chargewatch
from ledger import status
from producers import submission
from schemas.errors import LedgerUnavailable
from tests.faults.conftest import PERIOD, ROWS, let_go, logged, settled, start_holding_worker, submit


def fill(ledger):
    ledger.redis.config_set("maxmemory", 1)


def test_a_full_redis_refuses_producers_and_closes_while_a_new_worker_drains(cli, own_redis, entries):
    submit(own_redis.ledger, entries)
    fill(own_redis.ledger)
    worker = cli.start("worker")

    assert "Raise its maxmemory" in cli("submit", entries, status=2).stderr
    assert settled(own_redis.ledger).determined == ROWS
    assert "is full" in cli("close", PERIOD, "--out", "out", status=2).stderr

    own_redis.ledger.redis.config_set("maxmemory", 0)

    assert "Incomplete" not in cli("close", PERIOD, "--out", "out").stdout
    assert worker.poll() is None
    assert logged(worker)


def test_a_worker_outlasts_a_redis_that_fills_while_it_holds_a_task(cli, own_redis, entries):
    submit(own_redis.ledger, entries)
    worker = start_holding_worker(cli)
    fill(own_redis.ledger)
    let_go(cli)

    assert settled(own_redis.ledger).determined == ROWS
    own_redis.ledger.redis.config_set("maxmemory", 0)

    assert "Incomplete" not in cli("close", PERIOD, "--out", "out").stdout
    assert worker.poll() is None


def test_a_redis_that_cannot_write_to_its_disk_refuses_producers_clearly(cli, failing_disk, entries):
    url, fail = failing_disk
    fail()

    assert "cannot write to its disk" in cli("submit", entries, "--redis-url", url, status=2).stderr
    with pytest.raises(LedgerUnavailable, match="cannot write to its disk"):
        chargewatch.submit(entries, redis_url=url)


def test_a_long_backlog_refuses_producers_until_workers_drain_it(service, real_ledger, entries, monkeypatch):
    submit(real_ledger, entries)
    with monkeypatch.context() as impatient, pytest.raises(LedgerUnavailable, match=f"{ROWS} entries are waiting"):
        impatient.setattr(submission, "_BACKLOG_PATIENCE_SECONDS", 0)
        submit(real_ledger, entries, max_backlog=ROWS)

    monkeypatch.setattr(submission, "_BACKLOG_PATIENCE_SECONDS", 120)
    service.start("worker")

    assert submit(real_ledger, entries, max_backlog=ROWS).duplicate == ROWS
    assert status.read(real_ledger).pending < ROWS
