"""What stands in for an archived entry: its period, and a digest of each version, by which a duplicate is known.

A stub takes the entry's place in ENTRIES. Its field in VERSIONS holds the corrections that wait for a restore.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import sha256

from pydantic_core import to_json

from ledger import codec, keys
from ledger.answers import decode_answer
from ledger.archive.catalog import Archived, refuse_if_archived
from ledger.connection import Ledger
from ledger.versions import StoreOutcome
from ledger.writes import Writes, store_entries
from schemas.entries import Entry
from schemas.receipts import Version

_MARK = "@"  # a stored Version starts with a bracket


def make(period: str, versions: Iterable[Version]) -> str:
    return f"{_MARK}{period}\t" + " ".join(dict.fromkeys(_digest(v.entry) for v in versions if not v.withdrawn))


def period_of(stored: str | None) -> str | None:
    """`None` for anything but a stub."""
    return stored[1:].rpartition("\t")[0] if stored and stored[0] == _MARK else None


def refuse_any(stored: Iterable[str | None], what: str) -> None:
    for period in filter(None, map(period_of, filter(None, stored))):
        raise Archived(period, what)


def refuse_to_show(ledger: Ledger, entry_id: str) -> None:
    """Even for a row that stayed, since it cannot be explained without those around it."""
    what = f"Entry {entry_id} is in"
    refuse_any([ledger.redis.hget(keys.ENTRIES, entry_id)], what)
    if answer := ledger.redis.hget(keys.ANSWERS, entry_id):
        refuse_if_archived(ledger, decode_answer(answer).answer.period, what)


def refuse_to_undo(ledger: Ledger, receipt: str) -> None:
    """Before anything is taken back, so that a submission is never left half withdrawn."""
    packets = keys.receipt_entries(receipt)
    for position in range(ledger.redis.llen(packets)):
        entry_ids = ledger.redis.lindex(packets, position).split("\t")
        refuse_any(ledger.values(keys.ENTRIES, entry_ids), f"Nothing was withdrawn: {receipt} has entries in")


def hold_back(ledger: Ledger, arrivals: Sequence[Version], receipt: str) -> tuple[Counter[StoreOutcome], list[Version]]:
    """Counts the duplicates of archived entries and keeps their corrections. Also returns the other arrivals."""
    entry_ids = list(dict.fromkeys(arrival.entry.entry_id for arrival in arrivals))
    while True:
        current, every = (
            [each or "" for each in ledger.values(key, entry_ids)] for key in (keys.ENTRIES, keys.VERSIONS)
        )
        stubs = {entry_id: stub for entry_id, stub in zip(entry_ids, current, strict=True) if period_of(stub)}
        waiting = {each: held_back(held) for each, held in zip(entry_ids, every, strict=True) if each in stubs}
        met = [arrival for arrival in arrivals if arrival.entry.entry_id in stubs]
        changed = [a.entry.entry_id for a in met if _keep(a, stubs[a.entry.entry_id], waiting[a.entry.entry_id])]
        arguments = {"ids": entry_ids, "current": current, "versions": every, "totals": [], "stale": [], "days": []}
        writes = _writes({each: waiting[each] for each in changed}, receipt)
        if not changed or store_entries(ledger, {**arguments, "changed": changed, "writes": writes.listed()}):
            outcomes = Counter[StoreOutcome]({"corrected": len(changed), "duplicate": len(met) - len(changed)})
            return outcomes, [arrival for arrival in arrivals if arrival.entry.entry_id not in stubs]


def held_back(stored: str | None) -> list[Version]:
    return codec.VERSIONS.decode(stored) if stored else []


def _keep(arrival: Version, stub: str, waiting: list[Version]) -> bool:
    """Adds an arrival to those that wait, unless it is a duplicate."""
    if _digest(arrival.entry) in stub.rpartition("\t")[2].split() or any(v.entry == arrival.entry for v in waiting):
        return False
    waiting.append(arrival)
    return True


def _writes(waiting: dict[str, list[Version]], receipt: str) -> Writes:
    writes = Writes()
    for entry_id, versions in waiting.items():
        writes.add("HSET", keys.VERSIONS, entry_id, codec.VERSIONS.encode(versions))
    writes.add("SREM", keys.REMOVED, *waiting)
    writes.add("RPUSH", keys.receipt_entries(receipt), "\t".join(waiting))
    return writes


def _digest(entry: Entry) -> str:
    return sha256(to_json(entry)).hexdigest()[:16]
