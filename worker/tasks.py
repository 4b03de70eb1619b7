"""The tasks. Each is thin, and safe to run twice."""

import time
from typing import Any

import structlog
from celery import Celery, Task
from pydantic import TypeAdapter

from ledger.connection import OUTAGES, Ledger
from schemas.closing import ControlTotal
from schemas.settings import Settings
from worker import draining, reporting

DRAIN = "chargewatch.drain"
SETTLE_SHARD = "chargewatch.settle_shard"
REPORT_PERIOD = "chargewatch.report_period"

CONTROL = TypeAdapter[tuple[ControlTotal, ...] | None](tuple[ControlTotal, ...] | None)

# A drain gives way this often, so that a close or a shutdown never waits long for a slot.
_DRAIN_SECONDS = 1.0
_OUTAGE_SECONDS = 60


class LedgerTask(Task):  # type: ignore[misc]
    """Owns the log context, and sits out a Redis restart: a retry could not be published during one."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        deadline = None
        with structlog.contextvars.bound_contextvars(task=self.name, task_id=self.request.id):
            while True:
                try:
                    return self.run(*args, **kwargs)
                except OUTAGES:
                    deadline = deadline or time.monotonic() + _OUTAGE_SECONDS
                    if time.monotonic() > deadline:
                        raise
                    time.sleep(0.5)


def register(app: Celery, ledger: Ledger, settings: Settings) -> None:
    reclaim = settings.reclaim_seconds

    def drain() -> None:
        draining.drain(ledger, reclaim, _DRAIN_SECONDS)

    def settle_shard(period: str, shard: int, shards: int) -> None:
        reporting.settle_shard(ledger, period, shard, shards, reclaim)

    def report_period(period: str, control: Any) -> int | None:
        return reporting.report_period(ledger, period, CONTROL.validate_python(control), reclaim)

    options = {"base": LedgerTask, "shared": False, "lazy": False}
    app.task(drain, name=DRAIN, ignore_result=True, **options)
    app.task(settle_shard, name=SETTLE_SHARD, **options)
    app.task(report_period, name=REPORT_PERIOD, **options)
