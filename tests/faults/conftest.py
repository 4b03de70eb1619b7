import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evals.generate.quarter import RowPlan
from evals.generate.rows import write_rows
from ledger import status
from ledger.connection import connect
from producers.options import ReadOptions
from producers.pseudonym_key import load_key
from producers.submission import Producer
from schemas.settings import load_settings
from tests.conftest import RedisServer, wait_for

ROWS = 300
PERIOD = "2026-P02"
ENTRY = "R-00000150"


@pytest.fixture(scope="session")
def entries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rows")
    write_rows(folder, RowPlan(rows=ROWS))
    return folder / "entries.csv"


@pytest.fixture
def own_redis(tmp_path, cli):
    """A durable Redis that the test may break, with `cli` pointed at it."""
    server = RedisServer(tmp_path, "--appendonly", "yes").start()
    cli.env["CHARGEWATCH_REDIS_URL"] = server.url
    server.ledger = connect(server.url)
    yield server
    cli.stop_all()
    server.kill()


def submit(ledger, path, max_backlog=None):
    producer = Producer(ledger, load_key(load_settings()), max_backlog=max_backlog)
    return producer.submit(producer.open(path, ReadOptions())).receipt


def settled(ledger):
    wait_for(lambda: status.read(ledger).settled, 120)
    return status.read(ledger)


def start_troubled_worker(cli, trouble):
    log = cli.folder / "troubled.log"
    command = [sys.executable, Path(__file__).with_name("troubled_worker.py"), trouble, ENTRY]
    env = os.environ | {"TMPDIR": str(cli.folder)} | cli.env
    with log.open("w") as file:
        process = subprocess.Popen(command, env=env, cwd=cli.folder, stdout=file, stderr=file, start_new_session=True)
    process.log = log
    cli.started.append(process)
    return process


def start_holding_worker(cli):
    """Returns once it is in the middle of a batch, where it stays until `let_go`."""
    worker = start_troubled_worker(cli, "hold")
    wait_for((cli.folder / "holding").exists)
    return worker


def let_go(cli):
    (cli.folder / "go").touch()


def logged(process):
    """Fails on a line that is not JSON."""
    return [json.loads(line) for line in process.log.read_text().splitlines()]


def report_in(folder):
    return json.loads((folder / PERIOD / "report.json").read_text())
