"""Asks one question: within the switch, the budget and the breaker, with bounded retries, and on the record."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from ledger.connection import Ledger
from ledger.model import calls, switch
from policy.model.replies import disposition_in, invents_a_quote, parse_reply
from schemas.events import ModelCalled
from schemas.model import Failure, Prompt
from schemas.patterns import DISPOSITION
from worker.model import client
from worker.model.client import Attempt
from worker.model.endpoint import Endpoint

T = TypeVar("T")

_ATTEMPTS = 3
_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 120
_OF_THE_SERVER = (Failure.OUTAGE, Failure.REJECTED)


@dataclass(frozen=True)
class Asked(Generic[T]):
    answer: T | Failure
    disposition: str | None = None  # as the raw reply named it


class Asker(NamedTuple):
    ledger: Ledger
    endpoint: Endpoint
    switch_number: int
    heartbeat: Callable[[], None] = lambda: None

    def ask(self, prompt: Prompt, parse: Callable[[str], T | None]) -> Asked[T]:
        for tries in range(1, _ATTEMPTS + 1):
            if refusal := self._admission():
                return Asked(refusal)
            attempt, asked = self._call(prompt, parse)
            if not (self._heeds(attempt) and attempt.retry) or tries == _ATTEMPTS:
                break
            if attempt.retry_after is None:
                self._sleep(_FIRST_BACKOFF_SECONDS * 2 ** (tries - 1) * random.uniform(0.75, 1))
        if attempt.failure in _OF_THE_SERVER:
            calls.server_failed(self.ledger)
        elif attempt.status:
            calls.server_answered(self.ledger)
        return asked

    def still_wanted(self) -> bool:
        now = switch.read(self.ledger)
        if wanted := now.on and now.number == self.switch_number:
            self.heartbeat()
        return wanted

    def _admission(self) -> Failure | None:
        limit = self.endpoint.settings.max_calls_per_day
        while self.still_wanted():
            verdict = calls.admit(self.ledger, self.switch_number, limit)
            if not isinstance(verdict, float):
                return verdict
            self._sleep(verdict)
        return Failure.SWITCHED_OFF

    def _call(self, prompt: Prompt, parse: Callable[[str], T | None]) -> tuple[Attempt, Asked[T]]:
        started = time.monotonic()
        attempt = client.call(prompt, self.endpoint, self.still_wanted)
        latency_ms = round(1000 * (time.monotonic() - started))
        failure = attempt.failure if self.still_wanted() else Failure.SWITCHED_OFF
        parsed = None if failure else parse(attempt.text)
        answer = (failure or Failure.UNPARSEABLE) if parsed is None else parsed
        disposition, reply = disposition_in(attempt.text), parse_reply(attempt.text)
        called = ModelCalled(
            model=self.endpoint.model,
            outcome=answer if isinstance(answer, Failure) else "answered",
            status=attempt.status,
            latency_ms=latency_ms,
            input_tokens=attempt.usage.input_tokens,
            cached_tokens=attempt.usage.cached_tokens,
            output_tokens=attempt.usage.output_tokens,
            cost=self.endpoint.cost(attempt.usage),
            breach=disposition not in (None, DISPOSITION),
            invented_quote=reply is not None and invents_a_quote(reply, prompt.user),
        )
        calls.record(self.ledger, called)
        return attempt, Asked(answer, disposition)

    def _heeds(self, attempt: Attempt) -> bool:
        """Holds every worker to the server's Retry-After. False where that is too long to wait out."""
        if attempt.retry_after is None:
            return True
        bearable = attempt.retry_after <= _LONGEST_WAIT_SECONDS
        (calls.pause if bearable else calls.open_breaker)(self.ledger, attempt.retry_after)
        return bearable

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and self.still_wanted():
            time.sleep(min(left, client.CHECK_SECONDS))
