"""The monitor: reads the events, then raises and clears alarms. Of several, one works and the others stand by."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from secrets import token_hex
from threading import Event

import structlog

from ledger import activity, alarms, basis, vitals
from ledger.connection import OUTAGES, Ledger
from ledger.model import calls
from monitoring.alarms.conditions import FROM_EVENTS, Look, holding, unreachable
from monitoring.alarms.webhook import Webhook
from monitoring.logs import log_event
from schemas.alarms import Alarm
from schemas.events import AlarmCleared, AlarmRaised
from schemas.settings import Settings

_TURN_SECONDS = 2
_GRACE_SECONDS = 15  # a worker or Redis that is only starting raises nothing
_RETRY_SECONDS = 30


def look_at(ledger: Ledger, settings: Settings) -> Look:
    state, model = vitals.read(ledger), calls.totals(ledger)
    return Look(
        vitals=state,
        activity=activity.read(ledger, state.now),
        calendar=basis.current(ledger).policy.calendar,
        settings=settings,
        budget_spent_at=model.calls_today if model.budget_spent else None,
    )


class Monitor:
    def __init__(self, ledger: Ledger, settings: Settings, clock: Callable[[], float] = time.monotonic) -> None:
        self._ledger, self._settings, self._clock = ledger, settings, clock
        self._webhook = Webhook(settings.alarm_webhook.get_secret_value()) if settings.alarm_webhook else None
        self._name = token_hex(8)
        self._worker_seen = self._ledger_seen = self._send_at = clock()
        self._in_outage = False
        self._outage_unsent: list[AlarmRaised | AlarmCleared] = []  # Redis cannot hold these

    def run(self, stop: Event) -> None:
        try:
            while not stop.is_set():
                if self.turn():
                    stop.wait(_TURN_SECONDS)
        finally:
            with suppress(*OUTAGES):
                alarms.release_lease(self._ledger, self._name)

    def turn(self) -> bool:
        """False while there are more events to read."""
        try:
            caught_up = not alarms.hold_lease(self._ledger, self._name) or self._work()
        except OUTAGES:
            self._note_outage()
            caught_up = True
        else:
            self._note_answer()
        while self._outage_unsent and self._send(self._outage_unsent[0]):
            del self._outage_unsent[0]
        return caught_up

    def _work(self) -> bool:
        folded = activity.fold(self._ledger)
        if folded.unreadable:
            structlog.get_logger().error("events.unreadable", count=len(folded.unreadable), first=folded.unreadable[0])
        self._raise_and_clear(folded.caught_up)
        while isinstance(event := alarms.next_unsent(self._ledger), AlarmRaised | AlarmCleared):
            if not (alarms.hold_lease(self._ledger, self._name) and self._send(event)):
                break
            alarms.mark_sent(self._ledger, event)
        return folded.caught_up

    def _raise_and_clear(self, caught_up: bool) -> None:
        look = look_at(self._ledger, self._settings)
        if look.vitals.status.workers:
            self._worker_seen = self._clock()
        undecidable = set() if caught_up else set(FROM_EVENTS)
        if not look.vitals.status.workers and self._clock() - self._worker_seen < _GRACE_SECONDS:
            undecidable.add(Alarm.NO_WORKER)
        wanted = {(each.alarm, each.subject): each for each in holding(look)}
        standing = {(each.alarm, each.subject) for each in alarms.active(self._ledger)}
        changes: list[AlarmRaised | AlarmCleared] = [each for key, each in wanted.items() if key not in standing]
        changes += [AlarmCleared(alarm=alarm, subject=subject) for alarm, subject in standing - wanted.keys()]
        for change in changes:
            if change.alarm not in undecidable:
                alarms.record(self._ledger, change, for_webhook=self._webhook is not None)

    def _send(self, event: AlarmRaised | AlarmCleared) -> bool:
        if not self._webhook or self._clock() < self._send_at:
            return False
        if not (sent := self._webhook.send(event)):
            self._send_at = self._clock() + _RETRY_SECONDS
        return sent

    def _note_outage(self) -> None:
        self._worker_seen = self._clock()
        if not self._in_outage and (silent := self._clock() - self._ledger_seen) >= _GRACE_SECONDS:
            self._in_outage = True
            self._tell_directly(unreachable(int(silent), _GRACE_SECONDS))

    def _note_answer(self) -> None:
        self._ledger_seen = self._clock()
        if self._in_outage:
            self._in_outage = False
            self._tell_directly(AlarmCleared(alarm=Alarm.LEDGER_UNREACHABLE))

    def _tell_directly(self, event: AlarmRaised | AlarmCleared) -> None:
        event = event.model_copy(update={"id": token_hex(8), "time": datetime.now(UTC)})
        log_event(event)
        if self._webhook:
            self._outage_unsent.append(event)
