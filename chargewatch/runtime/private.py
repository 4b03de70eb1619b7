"""The throwaway runtime of `run` and `demo`: the service's own tasks, on a Redis that nobody else can reach."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from celery import Celery
from celery.bootsteps import TERMINATE

from chargewatch.runtime.children import own_command, running
from chargewatch.runtime.model_calls import model_calls, model_calls_in_process
from chargewatch.runtime.redis_server import redis_in
from ledger import status
from ledger.connection import Ledger, connect
from ledger.local_server import find_server, url_in
from ledger.status import Status
from schemas.errors import ChargewatchError
from schemas.settings import Settings
from worker.app import create_app
from worker.lookout import wake_workers
from worker.model.endpoint import Endpoint

_MAX_SLOTS = 8
_POLL_SECONDS = 0.03
_SLOW_POLL_SECONDS = 0.3  # well under a drain's time, so that no slot idles
_LONG_BACKLOG = 20_000


@dataclass(frozen=True)
class Runtime:
    """Its workers wait to be woken, so a run's answers never depend on how intake and judging interleave."""

    ledger: Ledger
    app: Celery
    slots: int
    _is_alive: Callable[[], bool]

    def check(self) -> None:
        if not self._is_alive():
            raise ChargewatchError("The run's worker stopped. Check that the machine has memory free, and run again.")

    def settle(self, on_status: Callable[[Status], None] = lambda status: None) -> None:
        while not (now := status.read(self.ledger)).settled:
            self.check()
            wake_workers(self.app, self.ledger, self.slots)
            on_status(now)
            time.sleep(_SLOW_POLL_SECONDS if now.pending > _LONG_BACKLOG else _POLL_SECONDS)
        on_status(now)


@contextmanager
def private_runtime(settings: Settings, endpoint: Endpoint | None = None) -> Iterator[Runtime]:
    with (_on_redis if find_server() else in_process)(settings, endpoint) as runtime:
        yield runtime


@contextmanager
def _on_redis(settings: Settings, endpoint: Endpoint | None) -> Iterator[Runtime]:
    slots = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MAX_SLOTS)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="chargewatch-")))
        stack.enter_context(redis_in(folder, durable=False))
        url = url_in(folder)
        log = stack.enter_context((folder / "worker.log").open("wb"))
        command = own_command("worker", "--private", "--concurrency", str(slots))
        env = {"CHARGEWATCH_REDIS_URL": url, "TMPDIR": str(folder)}  # it is killed, so it cannot clean up
        worker = stack.enter_context(running(command, env, log))
        ledger = connect(url)
        app = create_app(ledger, settings, url)
        stack.callback(app.close)
        stack.enter_context(model_calls(ledger, endpoint, url, log))
        yield Runtime(ledger, app, slots, lambda: worker.poll() is None)


@contextmanager
def in_process(settings: Settings, endpoint: Endpoint | None = None) -> Iterator[Runtime]:
    """fakeredis, and a real Celery worker in a thread."""
    import fakeredis  # slow to import, and needed only here

    ledger = Ledger(fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True, protocol=2))
    app = create_app(ledger, settings, None)
    worker = app.WorkController(
        pool_cls="solo", concurrency=1, without_mingle=True, without_gossip=True, without_heartbeat=True
    )

    def work() -> None:
        app.set_current()  # Celery finds tasks through its thread's current app
        worker.start()

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        with model_calls_in_process(ledger, endpoint):
            yield Runtime(ledger, app, 1, thread.is_alive)
    finally:
        worker.consumer.blueprint.state = worker.blueprint.state = TERMINATE
        app.control.purge()
