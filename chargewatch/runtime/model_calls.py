"""The child process in which a worker makes its model calls."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import structlog

from chargewatch.runtime import children
from ledger.connection import Ledger
from ledger.model import switch
from policy.model.choosing import ASKS_A_MODEL
from schemas.patterns import Reader
from schemas.settings import Settings
from worker.model.endpoint import Endpoint, endpoint_of
from worker.model.process import announce, calling

_COMMAND = children.own_command("ai", "calls")

_RESTART_SECONDS = 5
_GRACE_SECONDS = 5


def endpoint_for(settings: Settings, reader: Reader, ledger: Ledger) -> Endpoint | None:
    """A worker may do without a model only while nothing would be asked of one."""
    needed = reader in ASKS_A_MODEL and switch.read(ledger).on
    return endpoint_of(settings) if needed or settings.model else None


@contextmanager
def model_calls(ledger: Ledger, endpoint: Endpoint | None, url: str, log: IO[bytes] | None = None) -> Iterator[None]:
    """Starts the child again if it stops."""
    if endpoint is None:
        yield
        return
    announce(ledger, endpoint)
    env = {"CHARGEWATCH_REDIS_URL": url, "CHARGEWATCH_RECLAIM_SECONDS": str(endpoint.settings.reclaim_seconds)}
    child, stopping = children.start(_COMMAND, env, log), threading.Event()

    def supervise() -> None:
        nonlocal child
        while not stopping.wait(_RESTART_SECONDS):
            if child.poll() is not None:
                structlog.get_logger().warning("service.restarting", part="model calls", status=child.returncode)
                child = children.start(_COMMAND, env, log)

    threading.Thread(target=supervise, daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        children.stop(child, _GRACE_SECONDS)


@contextmanager
def model_calls_in_process(ledger: Ledger, endpoint: Endpoint | None) -> Iterator[None]:
    """For a ledger that lives in this process, and ends with it."""
    if endpoint is None:
        yield
        return
    announce(ledger, endpoint)
    with calling(ledger, endpoint, None):
        try:
            yield
        finally:
            switch.turn(ledger, on=False, by="run")  # hangs up, so that Ctrl-C waits for no reply
