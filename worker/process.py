"""A worker process."""

import os
import signal
import socket
import warnings
from contextlib import suppress
from typing import Any

import redis
from billiard.util import get_logger as pool_logger
from celery import bootsteps, signals
from celery.apps.worker import Worker
from celery.exceptions import CPendingDeprecationWarning
from celery.worker import state

from ledger import status
from ledger.connection import Ledger
from schemas.settings import Settings
from worker.app import create_app
from worker.lookout import Lookout


class _Worker(Worker):  # type: ignore[misc]
    def install_platform_tweaks(self, worker: Worker) -> None:
        """Celery's own signal handlers print past the log, and start the program again on SIGHUP."""
        for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(stop) is not signal.SIG_IGN:
                signal.signal(stop, _finish_and_stop)


def _finish_and_stop(*_: object) -> None:
    state.should_stop = os.EX_OK
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a second Ctrl-C does not wait


def _step_for(lookout: Lookout) -> type:
    class LookingOut(bootsteps.StartStopStep):  # type: ignore[misc]
        """Starts before Celery's consumer, which never gets ready on a full Redis."""

        requires = ("celery.worker.components:Pool",)

        def create(self, worker: Worker) -> Lookout:
            return lookout

    return LookingOut


def serve(ledger: Ledger, settings: Settings, url: str, concurrency: int, *, looks_out: bool = True) -> int:
    """Runs until it is told to stop. On SIGTERM it finishes the batch in hand."""
    app = create_app(ledger, settings, url, is_worker=True)
    name = f"chargewatch-{os.getpid()}@{socket.gethostname()}"
    lookout = Lookout(app, ledger, name, concurrency, settings.reclaim_seconds)

    def keep_our_logging(**_: Any) -> None:
        """Celery leaves logging alone when this signal has a receiver."""

    signals.setup_logging.connect(keep_our_logging, weak=False)
    if looks_out:
        app.steps["worker"].add(_step_for(lookout))
    os.environ.setdefault("C_FORCE_ROOT", "1")
    worker = _Worker(
        app=app,
        hostname=name,
        concurrency=concurrency,
        pool_cls="prefork",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    pool_logger().propagate = True  # or a child's death is printed past the log
    warnings.simplefilter("ignore", CPendingDeprecationWarning)  # else one at each lost connection
    try:
        worker.start()
    finally:
        lookout.stop()
        with suppress(redis.RedisError):
            status.worker_gone(ledger, name)
    return int(worker.exitcode or 0)
