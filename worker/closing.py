"""Starts a period's close chord and waits for its report."""

import time
from collections.abc import Callable
from typing import Any

import redis
from celery import Celery, chord, states
from kombu.exceptions import OperationalError

from ledger import answers, closes
from ledger.closes import StoredClose
from ledger.connection import Ledger, unavailable
from schemas.closing import ControlTotal
from schemas.errors import ChargewatchError, NotFound
from worker.tasks import CONTROL, REPORT_PERIOD, SETTLE_SHARD

_SHARDS = 4
_ATTEMPTS = 3
_OUTAGE_SECONDS = 20
_POLL_SECONDS = 0.01
_MAX_POLL_SECONDS = 0.1


def close_period(
    app: Celery,
    ledger: Ledger,
    period: str,
    control: tuple[ControlTotal, ...] | None = None,
    while_waiting: Callable[[], None] = lambda: None,
) -> StoredClose:
    """A close is safe to repeat, so one that fails or meets a Redis restart is simply sent again."""
    failures, outage_ends = 0, None
    while True:
        try:
            state = _run_chord(app, period, control, while_waiting)
        except (redis.RedisError, OperationalError, RuntimeError) as error:
            outage_ends = outage_ends or time.monotonic() + _OUTAGE_SECONDS
            if time.monotonic() > outage_ends:
                raise unavailable(error, ledger.address) from None
            time.sleep(0.5)
            continue
        outage_ends = None
        if state["status"] == "SUCCESS":
            if state["result"] and (close := closes.get(ledger, period, state["result"])):
                return close
            known = ", ".join(answers.periods(ledger)) or "none yet"
            raise NotFound(f"No entry has been judged in period {period!r}. The periods with entries: {known}.")
        if (failures := failures + 1) == _ATTEMPTS:
            raise ChargewatchError(
                f"The close of {period} failed {failures} times ({type(state['result']).__name__}). "
                "Nothing is lost: see the workers' logs, then close it again."
            )


def _run_chord(
    app: Celery, period: str, control: tuple[ControlTotal, ...] | None, while_waiting: Callable[[], None]
) -> dict[str, Any]:
    header = [app.tasks[SETTLE_SHARD].si(period, shard, _SHARDS) for shard in range(_SHARDS)]
    callback = app.tasks[REPORT_PERIOD].si(period, CONTROL.dump_python(control, mode="json"))
    result = chord(header, callback, app=app).apply_async()
    pause = _POLL_SECONDS
    while (state := app.backend.get_task_meta(result.id))["status"] not in states.READY_STATES:
        while_waiting()
        time.sleep(pause)
        pause = min(pause * 1.3, _MAX_POLL_SECONDS)
    return dict(state)
