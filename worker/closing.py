"""Starts a period's close chord and waits for its report."""

import time
from collections.abc import Callable
from typing import Any

import redis
from celery import Celery, chord, states
from kombu.exceptions import OperationalError

from ledger import answers, closes, status
from ledger.closes import StoredClose
from ledger.connection import Ledger, unavailable
from schemas.closing import ControlTotal
from schemas.errors import ChargewatchError, NotFound
from worker.app import RULES_QUEUE
from worker.tasks import CONTROL, REPORT_PERIOD, SETTLE_SHARD

_SHARDS = 4
_ATTEMPTS = 3
_OUTAGE_SECONDS = 20
_POLL_SECONDS = 0.01
_MAX_POLL_SECONDS = 0.1
_LOST_SECONDS = 3
_TASKS_IN_HAND = "unacked"  # kombu's hash of the messages that workers have taken


def close_period(
    app: Celery,
    ledger: Ledger,
    period: str,
    control: tuple[ControlTotal, ...] | None = None,
    while_waiting: Callable[[], None] = lambda: None,
) -> StoredClose:
    revision = _see_through(app, ledger, period, lambda: start_close(app, period, control), while_waiting)
    if revision and (close := closes.get(ledger, period, revision)):
        return close
    known = ", ".join(answers.periods(ledger)) or "none yet"
    raise NotFound(f"No entry has been judged in period {period!r}. The periods with entries: {known}.")


def settle_period(app: Celery, ledger: Ledger, period: str, while_waiting: Callable[[], None]) -> None:
    """The first half of a close, which brings the period's flat lines to light and makes no report."""
    whole = app.tasks[SETTLE_SHARD].si(period, 0, 1)
    _see_through(app, ledger, period, lambda: str(whole.clone().apply_async().id), while_waiting)


def start_close(app: Celery, period: str, control: tuple[ControlTotal, ...] | None = None) -> str:
    """Sends the chord, and returns the id of its result."""
    header = [app.tasks[SETTLE_SHARD].si(period, shard, _SHARDS) for shard in range(_SHARDS)]
    callback = app.tasks[REPORT_PERIOD].si(period, CONTROL.dump_python(control, mode="json"))
    return str(chord(header, callback, app=app).apply_async().id)


def close_in_hand(ledger: Ledger) -> bool:
    """Whether some worker has taken a step of a close, and not finished it."""
    return _any_closes(ledger.redis.hvals(_TASKS_IN_HAND))


def _see_through(
    app: Celery, ledger: Ledger, period: str, send: Callable[[], str], while_waiting: Callable[[], None]
) -> Any:
    """A close is safe to repeat, so one that fails, is lost or meets a Redis restart is simply sent again."""
    failures, outage_ends = 0, None
    while True:
        try:
            _refuse_if_full(ledger)
            state = _wait_for(app, ledger, send(), while_waiting)
        except (redis.RedisError, OperationalError, RuntimeError) as error:
            outage_ends = outage_ends or time.monotonic() + _OUTAGE_SECONDS
            if time.monotonic() > outage_ends:
                raise unavailable(error, ledger.address) from None
            time.sleep(0.5)
            continue
        outage_ends = None
        if state is None:
            continue
        if state["status"] == "SUCCESS":
            return state["result"]
        if (failures := failures + 1) == _ATTEMPTS:
            raise ChargewatchError(
                f"The close of {period} failed {failures} times ({type(state['result']).__name__}). "
                "Nothing is lost: see the workers' logs, then close it again."
            )


def _any_closes(messages: list[str]) -> bool:
    return any(SETTLE_SHARD in message or REPORT_PERIOD in message for message in messages)


def _under_way(app: Celery, ledger: Ledger) -> bool:
    """Celery takes a message and notes that it has it in two steps, so a crash between them loses the message."""
    if app.conf.broker_url.startswith("memory:"):
        return True
    return _any_closes(ledger.redis.lrange(RULES_QUEUE, 0, -1)) or close_in_hand(ledger)


def _refuse_if_full(ledger: Ledger) -> None:
    """A full Redis takes neither the chord's messages nor its results, so waiting would never end."""
    if status.is_full(ledger):
        raise unavailable(redis.OutOfMemoryError(), ledger.address)


def _wait_for(app: Celery, ledger: Ledger, result_id: str, while_waiting: Callable[[], None]) -> dict[str, Any] | None:
    """The task's final state, or `None` if it was lost."""
    pause, last_seen = _POLL_SECONDS, time.monotonic()
    while (state := app.backend.get_task_meta(result_id))["status"] not in states.READY_STATES:
        _refuse_if_full(ledger)
        if _under_way(app, ledger):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _LOST_SECONDS:
            return None
        while_waiting()
        time.sleep(pause)
        pause = min(pause * 1.3, _MAX_POLL_SECONDS)
    return dict(state)
