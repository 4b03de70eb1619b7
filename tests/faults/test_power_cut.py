import os

import pytest

from evals.chaos.verdict import announced_revisions
from ledger import answers, status
from ledger.connection import connect
from tests.faults.conftest import ROWS, submit
from worker.draining import settle


@pytest.mark.parametrize("written", [0.2, 0.8], ids=["during intake", "during a commit"])
def test_a_log_that_is_cut_short_loses_whole_steps_and_sending_again_mends_it(own_redis, entries, tmp_path, written):
    own_redis.ledger.redis.config_set("appendfsync", "always")
    submit(own_redis.ledger, entries)
    settle(own_redis.ledger, 30)
    before = [revision.answer for revision in answers.current(own_redis.ledger)]
    own_redis.kill()
    log = max(tmp_path.glob("**/*.aof"), key=os.path.getsize)
    os.truncate(log, int(log.stat().st_size * written))

    ledger = connect(own_redis.start().url)

    assert status.read(ledger)[:3] == ((0, 0, 0) if written < 0.5 else (ROWS, 0, ROWS))
    assert not announced_revisions(ledger)

    submit(ledger, entries)
    settle(ledger, 30)

    assert [revision.answer for revision in answers.current(ledger)] == before
    assert announced_revisions(ledger).total() == ROWS
