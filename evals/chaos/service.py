"""A service of our own to break: a durable Redis, and chargewatch's commands as real processes."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ledger import keys
from ledger.connection import connect
from schemas.errors import ChargewatchError, LedgerUnavailable

_RECLAIM_SECONDS = 2
_PATIENCE_SECONDS = 600
_POLL_SECONDS = 0.002  # well under the time that a batch takes


class Process:
    """With its children, which share its process group."""

    def __init__(self, command: list[str], env: dict[str, str], log: Path) -> None:
        self.log = log
        with log.open("wb") as file:
            self._popen = subprocess.Popen(
                command, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True
            )

    @property
    def running(self) -> bool:
        return self._popen.poll() is None

    def owns(self, pid: int) -> bool:
        try:
            return os.getpgid(pid) == self._popen.pid
        except ProcessLookupError:
            return False

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def wake(self) -> None:
        self._signal(signal.SIGCONT)

    def kill(self) -> None:
        self._signal(signal.SIGKILL)
        self._popen.wait()

    def succeeds(self) -> bool:
        wait_until(lambda: not self.running, f"the command that writes {self.log.name} to end")
        return self._popen.returncode == 0

    def must_succeed(self) -> None:
        if not self.succeeds():
            raise ChargewatchError(f"A command failed ({self.log.name}): {self.log.read_text()[-1000:]}")

    def _signal(self, number: int) -> None:
        if self.running:
            with suppress(ProcessLookupError):
                os.killpg(self._popen.pid, number)


class Service:
    def __init__(self, folder: Path, durable: bool) -> None:
        self.folder, self._durable = folder, durable
        self.url = f"unix://{folder / 'redis.sock'}"
        self._started: list[Process] = []
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("CHARGEWATCH_")} | {
            "CHARGEWATCH_REDIS_URL": self.url,
            "CHARGEWATCH_DATA_DIR": str(folder.parent),  # so that both runs have one pseudonym key
            "CHARGEWATCH_RECLAIM_SECONDS": str(_RECLAIM_SECONDS),
            "TMPDIR": str(folder),  # a killed worker cannot clean up
        }

    def start(self, *arguments: object) -> Process:
        return self._start([sys.executable, "-P", "-m", "chargewatch", *map(str, arguments)], str(arguments[0]))

    def start_redis(self) -> None:
        if not (server := shutil.which("redis-server") or shutil.which("valkey-server")):
            raise ChargewatchError("The chaos run needs redis-server or valkey-server on PATH. Install one.")
        where = ["--port", "0", "--unixsocket", str(self.folder / "redis.sock"), "--dir", str(self.folder)]
        durable = ["--save", "", "--appendonly", "yes" if self._durable else "no", "--appendfsync", "always"]
        self.redis = self._start([server, *where, *durable], "redis")
        wait_until(self._connects, "Redis to start")

    def packets_held(self, worker: Process) -> set[str]:
        held = self.ledger.redis.xpending_range(keys.INTAKE, keys.GROUP, "-", "+", 1_000)
        return {packet["message_id"] for packet in held if worker.owns(int(packet["consumer"].rpartition(":")[2]))}

    def kill_all(self) -> None:
        for process in reversed(self._started):
            process.kill()

    def _start(self, command: list[str], name: str) -> Process:
        self._started.append(Process(command, self._env, self.folder / f"{len(self._started):02}-{name}.log"))
        return self._started[-1]

    def _connects(self) -> bool:
        try:
            self.ledger = connect(self.url)
        except LedgerUnavailable:
            if not self.redis.running:
                raise ChargewatchError(f"Redis did not start: {self.redis.log.read_text()[-500:]}") from None
            return False
        return True


@contextmanager
def service_in(folder: Path, *, durable: bool = True) -> Iterator[Service]:
    folder.mkdir()
    service = Service(folder, durable)
    try:
        service.start_redis()
        yield service
    finally:
        service.kill_all()


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ChargewatchError(f"Gave up waiting for {what}.")
        time.sleep(_POLL_SECONDS)
