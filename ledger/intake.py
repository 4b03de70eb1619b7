"""Takes entries in: each batch is stored, indexed and queued in one atomic step."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import date

from ledger import codec, indexes, keys, versions
from ledger.archive import stubs
from ledger.archive.catalog import Archived
from ledger.connection import Ledger, chunks
from ledger.writes import Writes, store_entries
from schemas.entries import Row
from schemas.hours import Millis
from schemas.receipts import Version

BATCH = 1_000

_Versions = dict[str, list[Version]]
_Change = Callable[[_Versions], None]


class Batch:
    """Arrivals, planned ahead as if none were stored yet, as is usual. Where some are, it is planned again."""

    def __init__(self, arrivals: Sequence[Version], receipt: str) -> None:
        self._arrivals, self._receipt = arrivals, receipt
        self._entry_ids = list(dict.fromkeys(arrival.entry.entry_id for arrival in arrivals))
        self._outcomes: list[versions.StoreOutcome] = []
        nothing = [""] * len(self._entry_ids)
        self._as_new = _step(self._entry_ids, nothing, nothing, self._arrive, receipt)

    def store(self, ledger: Ledger, meanwhile: Callable[[], object] = lambda: None) -> Counter[versions.StoreOutcome]:
        """`meanwhile` is called once, while Redis works."""
        if self._as_new is None:
            meanwhile()
        elif not ledger.script_while("intake", self._as_new, meanwhile):
            try:
                _rewrite(ledger, self._entry_ids, self._arrive, self._receipt)
            except Archived:
                held_back, others = stubs.hold_back(ledger, self._arrivals, self._receipt)
                return held_back + store(ledger, others, self._receipt)
        return Counter(self._outcomes)

    def _arrive(self, stored: _Versions) -> None:
        self._outcomes.clear()
        for arrival in self._arrivals:
            entry_id = arrival.entry.entry_id
            if stored[entry_id]:
                stored[entry_id], outcome = versions.with_arrival(stored[entry_id], arrival)
            else:
                stored[entry_id], outcome = [arrival], "new"
            self._outcomes.append(outcome)


def store(ledger: Ledger, arrivals: Sequence[Version], receipt: str) -> Counter[versions.StoreOutcome]:
    return Batch(arrivals, receipt).store(ledger)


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


def _rewrite(ledger: Ledger, entry_ids: list[str], change: _Change, receipt: str | None) -> None:
    while True:
        step = _step(entry_ids, *_read(ledger, entry_ids), change, receipt)
        if step is None or store_entries(ledger, step):
            return


def _step(
    entry_ids: list[str], current: list[str], every: list[str], change: _Change, receipt: str | None
) -> dict[str, object] | None:
    """The arguments of intake.lua that make a change to what was read. `None` where it changes nothing."""
    stubs.refuse_any(current, "Some of the entries are in")
    before = _decode(entry_ids, current, every)
    after = dict(before)
    change(after)
    if not (touched := [entry_id for entry_id in entry_ids if after[entry_id] != before[entry_id]]):
        return None
    plan = Plan()
    for entry_id in touched:
        plan.replace(entry_id, before[entry_id], after[entry_id])
    if receipt:
        plan.writes.add("RPUSH", keys.receipt_entries(receipt), "\t".join(touched))
    return {"ids": entry_ids, "current": current, "versions": every, **plan.arguments()}


class Plan:
    """The writes that take some entries from one list of versions to another."""

    def __init__(self) -> None:
        self.writes = Writes()
        self._changed: list[str] = []
        self._rows: list[Row] = []
        self._totals: dict[tuple[str, date, bool], Millis] = defaultdict(int)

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
            "totals": [
                (keys.totals(number), indexes.total_field(day, negative), str(hours))
                for (number, day, negative), hours in self._totals.items()
            ],
            "stale": [keys.ceiling_subject(number) for number in numbers],
            "changed": self._changed,
            "days": indexes.day_queries(self._rows),
        }

    def _count(self, version: Version, sign: int) -> None:
        if isinstance(row := version.entry, Row):
            self._rows.append(row)
            self._totals[row.charge_number, row.date_worked, row.hours < 0] += sign * row.hours
