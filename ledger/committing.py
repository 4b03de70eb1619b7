"""Commits a batch's answers."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from ledger import codec, counters, events, keys
from ledger.basis import Basis
from ledger.connection import Ledger
from ledger.dossiers import Dossier
from ledger.queue import Packet
from schemas.determination import Revision
from schemas.events import BaseEvent, EntryDetermined, EntryRemoved, PeriodChanged
from schemas.patterns import Pattern


class Judged(NamedTuple):
    dossier: Dossier
    revision: Revision | None  # none where neither the answer nor the entry changed
    held_in: str | None = None  # its period, while its answer waits for a model's


class _Effect(msgspec.Struct, frozen=True, omit_defaults=True):
    """What committing an entry does, apart from what is its own. A batch has few, and each is sent once."""

    removed: bool = False
    held: str | None = None
    period: str | None = None  # this and the rest only where there is a new answer
    period_before: str | None = None  # that of the answer which it replaces
    counts: tuple[tuple[str, int], ...] = ()
    waits: str | None = None  # a flat line that is claimed, and cannot be checked before the close
    stale: tuple[str, ...] = ()


def read_stamps(ledger: Ledger, packets: Sequence[Packet]) -> dict[str, str]:
    """The packets' entries that are still pending. Read this before anything that they are judged on."""
    entry_ids = [entry_id for packet in packets for entry_id in packet.entry_ids]
    stamps = ledger.values(keys.PENDING, entry_ids)
    return {entry_id: stamp for entry_id, stamp in zip(entry_ids, stamps, strict=True) if stamp}


def commit(
    ledger: Ledger, basis: Basis, packets: Sequence[Packet], stamps: dict[str, str], judged: Sequence[Judged]
) -> None:
    now = ledger.now()
    waited = {packet.id: max(0, round(1000 * (now - events.seconds_of(packet.id)))) for packet in packets}
    latency = {entry_id: waited[packet.id] for packet in packets for entry_id in packet.entry_ids}
    entry_ids = [each.dossier.version.entry.entry_id for each in judged]
    revisions = [each.revision for each in judged]
    made = [_event(revision, latency[revision.answer.entry_id]) if revision else None for revision in revisions]
    effects: dict[_Effect, int] = {}
    effect_of = [
        effects.setdefault(_effect(each, event, basis), len(effects) + 1)
        for each, event in zip(judged, made, strict=True)
    ]
    periods = {period for effect in effects for period in (effect.period, effect.period_before) if period is not None}
    event_ids, changed = ledger.script(
        "commit",
        {
            "basis": basis.number,
            "packets": [packet.id for packet in packets],
            "ids": entry_ids,
            "stamps": [stamps[entry_id] for entry_id in entry_ids],
            "answers": [codec.REVISION.encode(revision) if revision else "" for revision in revisions],
            "events": [events.encode(event) if event else "" for event in made],
            "employees": [each.answer.employee_ref if each and each.from_row else "" for each in revisions],
            "effect_of": effect_of,
            "effects": list(effects),
            "periods": {period: _period_keys(period) for period in periods},
        },
    )
    stored = ((event, event_id) for event, event_id in zip(made, event_ids, strict=True) if event and event_id)
    events.announce(ledger, stored)
    events.announce(ledger, ((PeriodChanged(period=period), event_id) for period, event_id in changed))


def _event(revision: Revision, latency_ms: int) -> BaseEvent:
    answer = revision.answer
    if revision.removed:
        return EntryRemoved(
            entry_id=answer.entry_id, revision=revision.number, period=answer.period, charge_number=answer.charge_number
        )
    return EntryDetermined(
        entry_id=answer.entry_id,
        revision=revision.number,
        period=answer.period,
        charge_number=answer.charge_number,
        pattern=answer.pattern,
        surface_pattern=answer.surface_pattern,
        reader=answer.reader,
        latency_ms=latency_ms,
    )


def _effect(judged: Judged, event: BaseEvent | None, basis: Basis) -> _Effect:
    dossier, revision, held_in = judged
    if held_in:
        return _Effect(held=held_in)
    if revision is None or event is None:
        return _Effect(removed=dossier.version.removed)
    answer, previous = revision.answer, dossier.previous
    waits = revision.from_row and answer.surface_pattern is Pattern.FLAT_LINE and answer.period not in basis.closed
    return _Effect(
        removed=dossier.version.removed,
        period=answer.period,
        period_before=previous.answer.period if previous else None,
        counts=tuple(counters.increments(event).items()),
        waits=_flat_line_of(revision) if waits else None,
        stale=_flat_lines_changed(previous, revision, basis) if basis.closed else (),
    )


def _flat_lines_changed(previous: Revision | None, revision: Revision, basis: Basis) -> tuple[str, ...]:
    if previous and _hours_of(previous) == _hours_of(revision):
        return ()
    rows = (each for each in (previous, revision) if each and each.from_row)
    return tuple(_flat_line_of(each) for each in rows if each.answer.period in basis.closed)


def _flat_line_of(revision: Revision) -> str:
    return keys.flat_line_subject(revision.answer.period, revision.answer.employee_ref)


def _hours_of(revision: Revision) -> tuple[int, bool, str]:
    """What tells that the hours which a flat line is made of have changed."""
    return revision.version, revision.removed, revision.answer.period


def _period_keys(period: str) -> dict[str, str]:
    return {
        "entries": keys.period_entries(period),
        "employees": keys.period_employees(period),
        "changed": events.encode(PeriodChanged(period=period)),
    }
