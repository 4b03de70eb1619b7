"""Cuts a pilot into periods in which nothing changed, by reading the event stream once.

An entry belongs to the period in which it was first answered, with the last answer that the product gave it there.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from hashlib import sha256
from heapq import nsmallest
from typing import NamedTuple, cast

from policy.model.choosing import ASKS_A_MODEL
from schemas.events import (
    AiSwitched,
    EntryDetermined,
    EntryRemoved,
    Event,
    PilotStarted,
    PilotStopped,
    PolicyApplied,
    ReaderChanged,
    VersionChanged,
)
from schemas.figures import Latency
from schemas.patterns import ANOMALY_OF, Pattern, Reader
from schemas.pilot import Item, Pilot, PilotPeriod, Setup, Stratum, Study, Terms

StratumKey = tuple[Pattern, bool | None]


class _Answer(NamedTuple):
    pattern: Pattern
    surface_pattern: Pattern


def stratum_of(pattern: Pattern, surface_pattern: Pattern) -> StratumKey:
    """A miss is likelier under an exception code, so clean entries with one are drawn apart."""
    return pattern, (surface_pattern is not Pattern.NO_ANOMALY if pattern is Pattern.NO_ANOMALY else None)


def study_of(pilot: Pilot, events: Iterable[Event]) -> Study:
    """`events` runs from `pilot.after` to the present."""
    tallies: list[_Tally] = []
    starts = iter(pilot.starts)
    for event in events:
        at = cast(datetime, event.time)
        running = tallies[-1] if tallies and not tallies[-1].over else None
        if isinstance(event, PilotStarted) and event.pilot == pilot.number:
            start = next(starts)
            tallies.append(
                _Tally(at, "The terms changed." if running else "The pilot began.", start.terms, start.setup)
            )
        elif running and at < running.ended and (change := _change(event, running.setup)):
            tallies.append(_Tally(at, change[0], running.terms, change[1]))
        if running and (running is not tallies[-1] or isinstance(event, PilotStopped)):
            running.end(at)
        for tally in tallies:
            tally.add(event, at)
    kept = [tally for tally in tallies if tally.answers] or tallies[:1]
    items = [item for number, tally in enumerate(kept, 1) for item in tally.sample(number)]
    seed = pilot.starts[0].terms.seed
    return Study(
        periods=tuple(tally.period(number) for number, tally in enumerate(kept, 1)),
        items=tuple(sorted(items, key=lambda item: _lot(seed, "order", item.entry_id))),
    )


def _change(event: Event, setup: Setup) -> tuple[str, Setup] | None:
    """The cause and the new setup, if this event splits the pilot."""
    if isinstance(event, PolicyApplied) and event.policy_version != setup.policy_version:
        return "The policy changed.", setup.model_copy(update={"policy_version": event.policy_version})
    if isinstance(event, ReaderChanged) and event.reader is not setup.reader:
        return "The reader changed.", setup.model_copy(update={"reader": event.reader})
    if isinstance(event, VersionChanged) and event.software != setup.version:
        return "The version changed.", setup.model_copy(update={"version": event.software})
    if isinstance(event, AiSwitched) and setup.reader in ASKS_A_MODEL:
        return f"The model was switched {'on' if event.on else 'off'}.", setup
    return None


class _Tally:
    def __init__(self, at: datetime, cause: str, terms: Terms, setup: Setup) -> None:
        self.cause, self.terms, self.setup = cause, terms, setup
        self.began, self.ended = max(at, _midnight(terms.first_day)), _midnight(terms.last_day) + timedelta(days=1)
        self.over = False
        self.answers: dict[str, _Answer] = {}
        self._removed: set[str] = set()
        self._by_analyst: set[str] = set()
        self._judged_again: set[str] = set()
        self._latencies: list[int] = []
        self._events: Counter[str] = Counter()

    def end(self, at: datetime) -> None:
        self.began, self.ended, self.over = min(self.began, at), min(self.ended, at), True

    def add(self, event: Event, at: datetime) -> None:
        if self.over or at >= self.ended:
            if isinstance(event, EntryDetermined | EntryRemoved) and event.entry_id in self.answers:
                self._judged_again.add(event.entry_id)
        elif at >= self.began:
            self._events[event.event] += 1
            if isinstance(event, EntryDetermined):
                self._answer(event)
            elif isinstance(event, EntryRemoved) and event.entry_id in self.answers:
                del self.answers[event.entry_id]
                self._removed.add(event.entry_id)

    def _answer(self, event: EntryDetermined) -> None:
        if event.revision == 1:
            self._latencies += [] if event.latency_ms is None else [event.latency_ms]
        elif event.entry_id not in self.answers and event.entry_id not in self._removed:
            return
        self._removed.discard(event.entry_id)
        if event.reader is Reader.ANALYST:  # an analyst's answer is no credit to the product
            self._by_analyst.add(event.entry_id)
        else:
            self.answers[event.entry_id] = _Answer(event.pattern, event.surface_pattern)

    def period(self, number: int) -> PilotPeriod:
        codes = Counter(answer.surface_pattern for answer in self.answers.values())
        return PilotPeriod(
            number=number,
            began=self.began,
            ended=self.ended,
            cause=self.cause,
            terms=self.terms,
            setup=self.setup,
            strata=tuple(
                Stratum(pattern=key[0], coded=key[1], entries=len(ids)) for key, ids in self._strata().items()
            ),
            exception_fires={pattern: codes[pattern] for pattern in ANOMALY_OF.values()},
            analyst_decided=len(self._by_analyst & self.answers.keys()),
            latency=Latency.of(self._latencies),
            removed=len(self._removed),
            dead=self._events["entry.dead"],
            rejected=self._events["entry.rejected"],
            closes=self._events["period.closed"],
        )

    def sample(self, number: int) -> list[Item]:
        return [
            Item(period=number, entry_id=each, judged_again=each in self._judged_again, **self.answers[each]._asdict())
            for ids in self._strata().values()
            for each in nsmallest(self.terms.sample, ids, key=lambda each: _lot(self.terms.seed, "draw", each))
        ]

    def _strata(self) -> dict[StratumKey, list[str]]:
        strata = defaultdict(list)
        for entry_id, answer in self.answers.items():
            strata[stratum_of(*answer)].append(entry_id)
        return strata


def _lot(seed: int, purpose: str, entry_id: str) -> bytes:
    """The order has lots of its own: by the draw's, the rare patterns would all come last."""
    return sha256(f"{seed}\t{purpose}\t{entry_id}".encode()).digest()


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)
