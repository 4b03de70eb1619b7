"""A worker process."""

import os
import socket
from contextlib import suppress
from typing import Any

import redis
from celery import signals

from ledger import status
from ledger.connection import Ledger
from schemas.settings import Settings
from worker.app import create_app
from worker.lookout import Lookout


def serve(ledger: Ledger, settings: Settings, url: str, concurrency: int, *, looks_out: bool = True) -> int:
    """Runs until it is told to stop. On SIGTERM it finishes the batch in hand."""
    app = create_app(ledger, settings, url, is_worker=True)
    name = f"chargewatch-{os.getpid()}@{socket.gethostname()}"
    lookout = Lookout(app, ledger, name, concurrency, settings.reclaim_seconds)

    def keep_our_logging(**_: Any) -> None:
        """Celery leaves logging alone when this signal has a receiver."""

    signals.setup_logging.connect(keep_our_logging, weak=False)
    if looks_out:
        signals.worker_ready.connect(lambda **_: lookout.start(), weak=False)
        signals.worker_shutting_down.connect(lambda **_: lookout.stop(), weak=False)
    os.environ.setdefault("C_FORCE_ROOT", "1")
    worker = app.Worker(
        hostname=name,
        concurrency=concurrency,
        pool_cls="prefork",
        quiet=True,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    try:
        worker.start()
    finally:
        lookout.stop()
        with suppress(redis.RedisError):
            status.worker_gone(ledger, name)
    return int(worker.exitcode or 0)
