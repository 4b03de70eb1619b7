import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from chargewatch.runtime.redis_server import redis_in
from ledger import status
from ledger.connection import connect
from ledger.local_server import socket_in
from schemas.errors import ChargewatchError
from tests.conftest import free_port, program, wait_for
from tests.faults.conftest import PERIOD, ROWS, let_go, logged, settled, start_holding_worker, submit


def test_sigterm_finishes_the_batch_in_hand_and_every_line_is_json(service, real_ledger, entries):
    submit(real_ledger, entries)
    worker = start_holding_worker(service)

    worker.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        worker.wait(1.5)
    let_go(service)

    assert worker.wait(60) == 0
    assert status.read(real_ledger)[:3] == (ROWS, ROWS, 0)
    assert status.read(real_ledger).workers == 0
    assert sum(line["event"] == "entry.determined" for line in logged(worker)) == ROWS


def test_a_worker_that_holds_a_task_outlasts_a_redis_restart_and_stops_cleanly_in_an_outage(cli, own_redis, entries):
    cli.env["CHARGEWATCH_RECLAIM_SECONDS"] = "1"
    submit(own_redis.ledger, entries)
    worker = start_holding_worker(cli)

    own_redis.kill()
    let_go(cli)
    wait_for(lambda: "worker.waiting" in worker.log.read_text())
    own_redis.start()

    assert settled(connect(own_redis.url)).determined == ROWS
    assert "Incomplete" not in cli("close", PERIOD, "--out", "out").stdout

    own_redis.kill()
    worker.terminate()

    assert worker.wait(60) == 0
    assert "python.uncaught" not in {line["event"] for line in logged(worker)}


@pytest.fixture
def scratch(cli):
    """The commands' folder for temporary files, with a path that is short enough for a socket."""
    program("redis-server", "valkey-server")
    with tempfile.TemporaryDirectory() as folder:
        cli.env["TMPDIR"] = folder
        yield Path(folder)


def processes():
    """Each living process's parent."""
    listed = subprocess.run([program("ps"), "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True).stdout
    return {int(pid): int(parent) for pid, parent, state in map(str.split, listed.splitlines()) if state[0] != "Z"}


def family_of(process):
    """Its children and theirs, once a worker has started its pool."""
    parents = processes()
    children = {pid for pid, parent in parents.items() if parent == process.pid}
    grandchildren = {pid for pid, parent in parents.items() if parent in children}
    return grandchildren and children | grandchildren


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
@pytest.mark.parametrize("command", ["run", "up"])
def test_stopping_leaves_no_process_or_temporary_file(cli, scratch, tmp_path, command, stop):
    if command == "run":
        process = cli.start("run", "-", "--out", "out", stdin=subprocess.PIPE)  # it waits for its input
    else:
        process = cli.start("up", "--port", free_port())
    family = wait_for(lambda: family_of(process))

    process.send_signal(stop)

    assert process.wait(90) == (130 if command == "run" else 0)
    wait_for(lambda: not family & processes().keys(), 10)
    assert not list(scratch.iterdir())
    assert not socket_in(tmp_path / "data-dir").exists()
    assert "Traceback" not in process.log.read_text()


def test_a_second_service_is_refused_even_while_the_first_redis_is_not_answering(scratch):
    with redis_in(scratch, durable=True) as first:
        first.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(ChargewatchError, match="already runs"), redis_in(scratch, durable=True):
                pass
        finally:
            first.send_signal(signal.SIGCONT)

        assert connect(f"unix://{socket_in(scratch)}").redis.config_get("appendfsync") == {"appendfsync": "always"}
