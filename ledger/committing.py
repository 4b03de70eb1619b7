"""Commits a batch's answers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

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
    made = {
        position: _event(each.revision, latency[each.revision.answer.entry_id])
        for position, each in enumerate(judged, 1)
        if each.revision
    }
    changes = [_change(each, made.get(position), basis) for position, each in enumerate(judged, 1)]
    periods = {period for change in changes for period in change.get("periods", ())}
    stored, changed = ledger.script(
        "commit",
        {
            "basis": basis.number,
            "packets": [packet.id for packet in packets],
            "ids": entry_ids,
            "stamps": [stamps[entry_id] for entry_id in entry_ids],
            "changes": changes,
            "periods": {period: _period_keys(period) for period in periods},
        },
    )
    events.announce(ledger, ((made[position], event_id) for position, event_id in stored))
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


def _change(judged: Judged, event: BaseEvent | None, basis: Basis) -> dict[str, Any]:
    revision, previous = judged.revision, judged.dossier.previous
    change: dict[str, Any] = {"removed": True} if judged.dossier.version.removed else {}
    if judged.held_in:
        return {"held": judged.held_in}
    if revision is None or event is None:
        return change
    answer = revision.answer
    change.update(answer=codec.REVISION.encode(revision), event=events.encode(event), periods=[answer.period])
    change["counts"] = counters.increments(event)
    if previous:
        change["replaces"] = True
        change["periods"].append(previous.answer.period)
    if revision.from_row:
        change["employee"] = answer.employee_ref
        if answer.surface_pattern is Pattern.FLAT_LINE and answer.period not in basis.closed:
            change["waits"] = keys.flat_line_subject(answer.period, answer.employee_ref)
    if basis.closed and (previous is None or _hours_of(previous) != _hours_of(revision)):
        change["stale"] = [
            keys.flat_line_subject(each.answer.period, each.answer.employee_ref)
            for each in (previous, revision)
            if each and each.from_row and each.answer.period in basis.closed
        ]
    return change


def _hours_of(revision: Revision) -> tuple[int, bool, str]:
    """What tells that the hours which a flat line is made of have changed."""
    return revision.version, revision.removed, revision.answer.period


def _period_keys(period: str) -> dict[str, str]:
    return {
        "entries": keys.period_entries(period),
        "employees": keys.period_employees(period),
        "changed": events.encode(PeriodChanged(period=period)),
    }
