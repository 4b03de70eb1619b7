"""Takes entries in: each batch is stored, indexed and queued in one atomic step."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from datetime import date

from ledger import codec, indexes, keys, versions
from ledger.archive import stubs
from ledger.archive.catalog import Archived
from ledger.connection import Ledger, chunks
from ledger.writes import Writes, store_entries
from schemas.entries import Row
from schemas.receipts import Version

BATCH = 1_000

_Versions = dict[str, list[Version]]


def store(ledger: Ledger, arrivals: Sequence[Version], receipt: str) -> Counter[versions.Outcome]:
    outcomes: Counter[versions.Outcome] = Counter()

    def arrive(stored: _Versions) -> None:
        outcomes.clear()
        for arrival in arrivals:
            entry_id = arrival.entry.entry_id
            if stored[entry_id]:
                stored[entry_id], outcome = versions.with_arrival(stored[entry_id], arrival)
            else:
                stored[entry_id], outcome = [arrival], "new"
            outcomes[outcome] += 1

    try:
        _rewrite(ledger, list(dict.fromkeys(arrival.entry.entry_id for arrival in arrivals)), arrive, receipt)
    except Archived:
        held_back, others = stubs.hold_back(ledger, arrivals, receipt)
        return held_back + store(ledger, others, receipt)
    return outcomes


def supersede(ledger: Ledger, source: str, span: tuple[date, date], kept: Collection[str], receipt: str) -> int:
    """Removes a source's rows in those dates, other than `kept`. Returns how many."""

    def remove(stored: _Versions) -> None:
        stored.update({entry_id: versions.superseded(held, receipt) for entry_id, held in stored.items()})

    held = indexes.scan(ledger, keys.by_source(source), keys.days(*span))
    dropped = [entry_id for _, entry_id in held if entry_id not in kept]
    for entry_ids in chunks(dropped, BATCH):
        _rewrite(ledger, entry_ids, remove, receipt)
    return len(dropped)


def undo(ledger: Ledger, receipt: str) -> None:
    """Takes back every version that a submission stored. Safe to repeat."""

    def take_back(stored: _Versions) -> None:
        stored.update({entry_id: versions.without_submission(held, receipt) for entry_id, held in stored.items()})

    stubs.refuse_to_undo(ledger, receipt)
    for position in range(ledger.redis.llen(keys.receipt_entries(receipt))):
        _rewrite(ledger, ledger.redis.lindex(keys.receipt_entries(receipt), position).split("\t"), take_back, None)


def versions_of(ledger: Ledger, entry_ids: Sequence[str]) -> _Versions:
    """Every version of each entry, oldest first."""
    return _decode(entry_ids, *_read(ledger, entry_ids))


def _read(ledger: Ledger, entry_ids: Sequence[str]) -> tuple[list[str], list[str]]:
    with ledger.redis.pipeline() as pipeline:
        current, every = pipeline.hmget(keys.ENTRIES, entry_ids).hmget(keys.VERSIONS, entry_ids).execute()
    return [value or "" for value in current], [value or "" for value in every]


def _decode(entry_ids: Sequence[str], current: list[str], every: list[str]) -> _Versions:
    return {
        entry_id: codec.VERSIONS.decode(all_of_them) if all_of_them else [codec.VERSION.decode(one)] if one else []
        for entry_id, one, all_of_them in zip(entry_ids, current, every, strict=True)
    }


def _rewrite(ledger: Ledger, entry_ids: list[str], change: Callable[[_Versions], None], receipt: str | None) -> None:
    while entry_ids:
        current, every = _read(ledger, entry_ids)
        stubs.refuse_any(current, "Some of the entries are in")
        before = _decode(entry_ids, current, every)
        after = dict(before)
        change(after)
        plan = Plan()
        touched = [entry_id for entry_id in entry_ids if after[entry_id] != before[entry_id]]
        if not touched:
            return
        for entry_id in touched:
            plan.replace(entry_id, before[entry_id], after[entry_id])
        if receipt:
            plan.writes.add("RPUSH", keys.receipt_entries(receipt), "\t".join(touched))
        if store_entries(ledger, {"ids": entry_ids, "current": current, "versions": every, **plan.arguments()}):
            return


class Plan:
    """The writes that take some entries from one list of versions to another."""

    def __init__(self) -> None:
        self.writes = Writes()
        self._changed: list[str] = []
        self._rows: list[Row] = []
        self._totals: Counter[tuple[str, str]] = Counter()

    def replace(self, entry_id: str, before: list[Version], after: list[Version]) -> None:
        old, new = versions.winner(before) if before else None, versions.winner(after)
        if before or len(after) > 1:
            self.writes.add("HSET", keys.VERSIONS, entry_id, codec.VERSIONS.encode(after))
        if old == new:
            return
        self.writes.add("HSET", keys.ENTRIES, entry_id, codec.VERSION.encode(new))
        self._changed.append(entry_id)
        if old and old.removed:
            self.writes.add("SREM", keys.REMOVED, entry_id)
        elif old:
            for index, member in indexes.members(old):
                self.writes.add("ZREM", index, member)
            self._count(old, -1)
        if not new.removed:
            for index, member in indexes.members(new):
                self.writes.add("ZADD", index, "0", member)
            self._count(new, 1)

    def arguments(self) -> dict[str, object]:
        numbers = {row.charge_number for row in self._rows}
        self.writes.add("SADD", keys.NUMBERS, *numbers)
        return {
            "writes": self.writes.listed(),
            "totals": [(keys.totals(number), field, str(hours)) for (number, field), hours in self._totals.items()],
            "stale": [keys.ceiling_subject(number) for number in numbers],
            "changed": self._changed,
            "days": indexes.day_queries(self._rows),
        }

    def _count(self, version: Version, sign: int) -> None:
        if isinstance(row := version.entry, Row):
            self._rows.append(row)
            self._totals[row.charge_number, indexes.total_field(row)] += sign * row.hours
