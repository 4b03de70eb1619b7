import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from ledger.connection import Ledger, connect
from schemas.errors import LedgerUnavailable

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def program(*names):
    """Skips the test where a program is missing, except in CI."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CHARGEWATCH_TESTS_MUST_RUN") else pytest.skip)(f"{names[0]} is not installed")
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


class RedisServer:
    def __init__(self, folder, *options):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [program("redis-server", "valkey-server"), "--bind", "127.0.0.1", "--port", str(self.port)]
        self.command += ["--dir", str(folder), "--save", "", *options]

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.DEVNULL)
        wait_for(self._answers)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        try:
            return connect(self.url)
        except LedgerUnavailable as error:
            return "password" in str(error)


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis")).start()
    yield server
    server.kill()


@pytest.fixture
def redis_url(shared_redis):
    """A real, empty Redis."""
    connect(shared_redis.url).redis.flushall()
    return shared_redis.url


@pytest.fixture
def real_ledger(redis_url):
    return connect(redis_url)


@pytest.fixture
def failing_disk(tmp_path):
    """A Redis of the test's own, and a function that stops it from writing to its disk."""
    (disk := tmp_path / "disk").mkdir()
    server = RedisServer(disk, "--save", "3600 1").start()

    def fail():
        client = connect(server.url).redis
        disk.rmdir()
        client.bgsave()
        wait_for(lambda: client.info("persistence")["rdb_last_bgsave_status"] == "err")

    yield server.url, fail
    server.kill()


@pytest.fixture(params=["redis", "fakeredis"])
def ledger(request):
    """An empty ledger. A test that takes this one is part of the contract that both servers must meet."""
    if request.param == "redis":
        return request.getfixturevalue("real_ledger")
    import fakeredis

    return Ledger(fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True, protocol=2))


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    """No test reads or writes the settings or the data of whoever runs it."""
    for name in list(os.environ):
        if name.startswith("CHARGEWATCH_") and name != "CHARGEWATCH_TESTS_MUST_RUN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("CHARGEWATCH_DATA_DIR", str(tmp_path / "data-dir"))


class Cli:
    """The real command, in processes of its own."""

    def __init__(self, folder):
        self.folder, self.env, self.started = folder, {}, []

    def __call__(self, *arguments, status=0, stdin=None):
        done = subprocess.run(
            self._command(arguments),
            env=os.environ | self.env,
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def start(self, *arguments, stdin=None):
        """In the background until the test ends; its output is in the file `process.log`."""
        log = Path(self.folder) / f"process-{len(self.started)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                self._command(arguments),
                env=os.environ | {"TMPDIR": str(self.folder)} | self.env,  # killed, it cannot clean up
                cwd=self.folder,
                stdin=stdin,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.log = log
        self.started.append(process)
        return process

    def stop_all(self):
        for process in self.started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _command(self, arguments):
        return [sys.executable, "-P", "-m", "chargewatch", *map(str, arguments)]


@pytest.fixture
def cli(tmp_path):
    command = Cli(tmp_path)
    yield command
    command.stop_all()


@pytest.fixture
def service(cli, redis_url):
    """`cli`, pointed at a real Redis. Start workers with `service.start("worker")`."""
    cli.env["CHARGEWATCH_REDIS_URL"] = redis_url
    yield cli
    cli.stop_all()


@pytest.fixture
def bench(ledger):
    from tests.workbench import Workbench

    return Workbench(ledger)
