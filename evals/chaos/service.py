"""A service of our own to break or to time: a Redis, and chargewatch's commands as real processes."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ledger import keys, local_server
from ledger.connection import connect
from schemas.errors import ChargewatchError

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
    def pid(self) -> int:
        return self._popen.pid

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
    def __init__(self, folder: Path, durable: bool, reclaim_seconds: float | None) -> None:
        self.folder, self._durable = folder, durable
        self.url = local_server.url_in(folder)
        self._started: list[Process] = []
        self._env = {name: value for name, value in os.environ.items() if not name.startswith("CHARGEWATCH_")} | {
            "CHARGEWATCH_REDIS_URL": self.url,
            "CHARGEWATCH_DATA_DIR": str(folder.parent),  # so that both runs have one pseudonym key
            "CHARGEWATCH_RECLAIM_SECONDS": str(reclaim_seconds or ""),
            "TMPDIR": str(folder),  # a killed worker cannot clean up
        }

    def start(self, *arguments: object) -> Process:
        return self._start([sys.executable, "-P", "-m", "chargewatch", *map(str, arguments)], str(arguments[0]))

    def start_worker(self, slots: int = 1) -> Process:
        """Returns once it is looking for work. Until then, a worker that finds Redis down refuses to start."""
        worker = self.start("worker", "--concurrency", slots)

        def seen() -> bool:
            names = self.ledger.redis.zrange(keys.WORKERS, 0, -1)
            return any(name.startswith(f"chargewatch-{worker.pid}@") for name in names)

        wait_until(seen, "a worker to start")
        return worker

    def start_redis(self) -> None:
        self.redis = self._start(local_server.command_for(self.folder, durable=self._durable), "redis")
        local_server.wait_until_up(self.folder, lambda: self.redis.running, self.redis.log)
        self.ledger = connect(self.url)

    def packets_held(self, worker: Process) -> set[str]:
        held = self.ledger.redis.xpending_range(keys.INTAKE, keys.GROUP, "-", "+", 1_000)
        return {packet["message_id"] for packet in held if worker.owns(int(packet["consumer"].rpartition(":")[2]))}

    def kill_all(self) -> None:
        for process in reversed(self._started):
            process.kill()
        local_server.socket_in(self.folder).unlink(missing_ok=True)

    def _start(self, command: list[str], name: str) -> Process:
        self._started.append(Process(command, self._env, self.folder / f"{len(self._started):02}-{name}.log"))
        return self._started[-1]


@contextmanager
def service_in(folder: Path, *, durable: bool = True, reclaim_seconds: float | None = None) -> Iterator[Service]:
    folder.mkdir()
    service = Service(folder, durable, reclaim_seconds)
    try:
        service.start_redis()
        yield service
    finally:
        service.kill_all()


def wait_until(condition: Callable[[], object], what: str, every: float = _POLL_SECONDS) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ChargewatchError(f"Gave up waiting for {what}.")
        time.sleep(every)
