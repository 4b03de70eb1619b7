"""The worker for model calls. It has a queue and slots of its own, so that no call holds up the rules."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import redis
from celery import Celery
from celery.bootsteps import TERMINATE
from kombu.exceptions import OperationalError

from ledger.connection import Ledger
from ledger.model import asks, switch
from worker.app import create_app
from worker.model.answering import answer_questions
from worker.model.endpoint import Endpoint
from worker.tasks import LedgerTask

MODEL_QUEUE = "chargewatch.model"
ASK = "chargewatch.ask"

_LOOK_SECONDS = 0.1
_ASK_SECONDS = 2.0


def announce(ledger: Ledger, endpoint: Endpoint) -> None:
    provider, host = endpoint.settings.model_provider, endpoint.base_url.host
    supplier = switch.Supplier(model=endpoint.model, provider=provider, host=host, hosted=endpoint.hosted)
    switch.name_supplier(ledger, supplier)


@contextmanager
def calling(ledger: Ledger, endpoint: Endpoint, url: str | None) -> Iterator[threading.Thread]:
    """Serves the model's queue in threads until the block ends. A call cut short is made again when its lease ends."""
    app = create_app(ledger, endpoint.settings, url, is_worker=True)
    app.conf.update(task_default_queue=MODEL_QUEUE, task_acks_late=False)
    app.set_default()  # where the pool's threads look their task up

    def ask() -> None:
        answer_questions(ledger, endpoint, _ASK_SECONDS)

    app.task(ask, name=ASK, ignore_result=True, base=LedgerTask, shared=False, lazy=False)
    slots = endpoint.settings.model_concurrency
    worker = app.WorkController(
        hostname=f"chargewatch-model-{os.getpid()}@{socket.gethostname()}",
        pool_cls="threads",
        concurrency=slots,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    stopping = threading.Event()
    serving = threading.Thread(target=worker.start, daemon=True)
    serving.start()
    threading.Thread(target=_look_out, args=(app, ledger, slots, stopping), daemon=True).start()
    try:
        yield serving
    finally:
        stopping.set()
        worker.consumer.blueprint.state = worker.blueprint.state = TERMINATE


def _look_out(app: Celery, ledger: Ledger, slots: int, stopping: threading.Event) -> None:
    """Keeps a task waiting for each slot while questions are due."""
    while not stopping.wait(_LOOK_SECONDS):
        with suppress(redis.RedisError, OperationalError, OSError):
            if wanted := len(asks.due(ledger, at_most=slots)):
                with app.pool.acquire(block=True) as connection:
                    waiting = connection.default_channel.queue_declare(MODEL_QUEUE).message_count
                for _ in range(wanted - waiting):
                    app.tasks[ASK].apply_async(retry=False)
