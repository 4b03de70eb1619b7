"""Keeps workers from judging what bears on an archived period, since the entries around it are gone."""

from datetime import timedelta
from typing import NamedTuple

from ledger import codec, events, keys
from ledger.answers import decode_answer
from ledger.archive import stubs
from ledger.basis import Basis
from ledger.connection import Ledger
from policy.periods import period_of
from schemas.entries import Row
from schemas.events import EntryDead, PeriodChanged

_AROUND = [timedelta(days=offset) for offset in (-1, 0, 1)]


class _Wait(NamedTuple):
    period: str
    late: bool  # false where the entry itself is as it was last judged


def set_aside(ledger: Ledger, basis: Basis, stamps: dict[str, str]) -> dict[str, str]:
    """Returns the entries that may be judged. The others wait for a restore, the late ones as dead letters."""
    entry_ids, waits = list(stamps), {}
    stored = (ledger.values(key, entry_ids) for key in (keys.ENTRIES, keys.ANSWERS))
    for entry_id, entry, answer in zip(entry_ids, *stored, strict=True):
        try:
            if wait := _wait_of(entry, answer, basis):
                waits[entry_id] = wait
        except (ValueError, OverflowError):
            continue  # judging it will say what is wrong
    if waits:
        _store(ledger, basis, stamps, waits)
    return {entry_id: stamp for entry_id, stamp in stamps.items() if entry_id not in waits}


def _wait_of(stored: str, answer: str | None, basis: Basis) -> _Wait | None:
    if period := stubs.period_of(stored):
        return _Wait(period, late=True)
    version, previous = codec.VERSION.decode(stored), decode_answer(answer) if answer else None
    if previous and previous.answer.period in basis.archived:
        return _Wait(previous.answer.period, (previous.version, previous.removed) != (version.number, version.removed))
    if version.removed:
        return None
    period = period_of(entry := version.entry, basis.policy)
    if isinstance(entry, Row):
        near = [entry.date_worked + offset for offset in _AROUND]
        emptied = (each.period for each in basis.archived.values() if not each.emptied.isdisjoint(near))
        period = next(emptied, period)
    return _Wait(period, late=True) if period in basis.archived else None


def _store(ledger: Ledger, basis: Basis, stamps: dict[str, str], waits: dict[str, _Wait]) -> None:
    made, items = [], []
    for entry_id, (period, late) in waits.items():
        reason = f"its period is archived; it is judged after `chargewatch restore {period}`"
        made.append((EntryDead(entry_id=entry_id, reason=reason), PeriodChanged(period=period)))
        item = {"id": entry_id, "stamp": stamps[entry_id], "period": period, "set": keys.awaiting_restore(period)}
        dead, changed = map(events.encode, made[-1])
        items.append({**item, "reason": reason, "dead": dead, "changed": changed} if late else item)
    stored = ledger.script("set_aside", {"basis": basis.number, "items": items})
    events.announce(ledger, ((made[position - 1][which], event_id) for position, which, event_id in stored))
