"""Pilots, their frozen samples and their verdicts."""

from collections.abc import Callable, Sequence
from typing import Any

from ledger import events, keys
from ledger.connection import Ledger
from schemas.events import BaseEvent, VersionChanged
from schemas.pilot import Aggregate, Pilot, Study, Verdict


def latest(ledger: Ledger) -> Pilot | None:
    stored = ledger.redis.lindex(keys.PILOTS, -1)
    return Pilot.model_validate_json(stored) if stored else None


def change(ledger: Ledger, changed: Callable[[Pilot | None], tuple[Pilot, BaseEvent]]) -> Pilot:
    """Stores a change to the latest pilot, or a new one, with its event. A rival change makes it start again."""

    def attempt(pipeline: Any) -> Pilot:
        before = latest(ledger)
        pilot, event = changed(before)
        pipeline.multi()
        if before and before.number == pilot.number:
            pipeline.rpop(keys.PILOTS)
        pipeline.rpush(keys.PILOTS, pilot.model_dump_json()).xadd(keys.EVENTS, {"json": events.encode(event)})
        return pilot

    pilot: Pilot = ledger.redis.transaction(attempt, keys.PILOTS, keys.META, value_from_callable=True)
    return pilot


def note_version(ledger: Ledger, version: str) -> None:
    """Each worker tells which software judges the entries, so that an upgrade splits a pilot."""
    event = VersionChanged(software=version)
    if event_id := ledger.script("version", {"version": version, "event": events.encode(event)}):
        events.announce(ledger, [(event, event_id)])


def version(ledger: Ledger) -> str | None:
    stored: str | None = ledger.redis.hget(keys.META, "version")
    return stored


def freeze(ledger: Ledger, number: int, study: Study, records: Sequence[str]) -> None:
    """The first sample to be stored stays."""
    with ledger.redis.pipeline() as pipeline:
        for position, record in enumerate(records, 1):
            pipeline.hsetnx(keys.pilot(number), f"record {position}", record)
        pipeline.hsetnx(keys.pilot(number), "study", study.model_dump_json()).execute()


def study(ledger: Ledger, number: int) -> Study | None:
    stored = ledger.redis.hget(keys.pilot(number), "study")
    return Study.model_validate_json(stored) if stored else None


def record(ledger: Ledger, number: int, position: int) -> str:
    return str(ledger.redis.hget(keys.pilot(number), f"record {position}"))


def give_verdict(ledger: Ledger, number: int, position: int, verdict: Verdict) -> bool:
    """False if the item already has one."""
    return bool(ledger.redis.hsetnx(keys.pilot_verdicts(number), position, verdict.model_dump_json()))


def verdicts(ledger: Ledger, number: int) -> dict[int, Verdict]:
    stored = ledger.redis.hgetall(keys.pilot_verdicts(number))
    return {int(position): Verdict.model_validate_json(verdict) for position, verdict in stored.items()}


def publish(ledger: Ledger, aggregate: Aggregate) -> None:
    """The first aggregate to be stored stays."""
    ledger.redis.hsetnx(keys.pilot(aggregate.pilot), "aggregate", aggregate.model_dump_json())


def published(ledger: Ledger, number: int) -> Aggregate | None:
    stored = ledger.redis.hget(keys.pilot(number), "aggregate")
    return Aggregate.model_validate_json(stored) if stored else None
