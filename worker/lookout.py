"""Notices work and queues drain tasks for it. Producers send no wake-up message, so none can be lost."""

import threading
import time

import redis
import structlog
from celery import Celery
from kombu.exceptions import OperationalError

from ledger import queue, status
from ledger.connection import Ledger
from worker import draining
from worker.app import RULES_QUEUE
from worker.tasks import DRAIN

_LOOK_SECONDS = 0.1
_HEARTBEAT_SECONDS = 2
_STOP_SECONDS = 10

_log = structlog.get_logger()


def wake_workers(app: Celery, ledger: Ledger, slots: int) -> None:
    """Keeps one drain waiting for each slot while there is work."""
    if queue.has_work(ledger):
        with app.pool.acquire(block=True) as connection:
            waiting = connection.default_channel.queue_declare(RULES_QUEUE).message_count
        for _ in range(slots - waiting):
            app.tasks[DRAIN].apply_async(retry=False)


class Lookout(threading.Thread):
    def __init__(self, app: Celery, ledger: Ledger, name: str, slots: int, reclaim_seconds: float) -> None:
        super().__init__(name=name, daemon=True)
        self._app, self._ledger, self._slots, self._reclaim_seconds = app, ledger, slots, reclaim_seconds
        self._stopping = threading.Event()
        self._next_heartbeat = 0.0

    def run(self) -> None:
        failing = False
        while not self._stopping.wait(_LOOK_SECONDS):
            try:
                self._look()
                failing = False
            except Exception as error:  # whatever it is, the worker is useless without its lookout
                if not failing:
                    _log.warning("worker.waiting", cause=type(error).__name__)
                failing = True

    def stop(self) -> None:
        """Waits, since it may have a batch in hand."""
        self._stopping.set()
        if self.is_alive():
            self.join(_STOP_SECONDS)

    def _look(self) -> None:
        if time.monotonic() >= self._next_heartbeat:
            status.worker_seen(self._ledger, self.name)
            self._next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
        try:
            wake_workers(self._app, self._ledger, self._slots)
        except (redis.RedisError, OperationalError):
            if not status.is_full(self._ledger):
                raise
            # A full Redis refuses Celery's messages, but not the ledger's own scripts.
            draining.drain(self._ledger, self._reclaim_seconds, for_seconds=1)
