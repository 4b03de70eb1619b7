"""Brings an archived period back: its entries and events first, then whatever waited for it."""

from ledger import closes, indexes, intake, keys, queue, sweeps, versions
from ledger.archive import catalog, contents, stubs, trimming
from ledger.archive.archiving import Progress, file_of, matching
from ledger.archive.catalog import ArchivedPeriod
from ledger.archive.container import Sealed
from ledger.archive.contents import Stored
from ledger.connection import Ledger, chunks
from ledger.writes import store_entries
from schemas.errors import NotFound


def restore(
    ledger: Ledger, period: str, file: Sealed | None = None, on_progress: Progress = lambda done, total: None
) -> int | None:
    """How many entries were queued to be judged; `None` if there was nothing to restore. Safe to repeat."""
    if archived := catalog.read(ledger).get(period):
        _bring_back(ledger, archived, matching(archived, file) if file else file_of(archived), on_progress)
    elif not closes.standing(ledger, period)[0]:
        raise NotFound(
            f"This ledger never archived {period!r}. An archive goes back into the ledger that it came from."
        )
    elif not ledger.redis.exists(keys.awaiting_restore(period)):
        return None
    return _release(ledger, period)


def _bring_back(ledger: Ledger, archived: ArchivedPeriod, file: Sealed, on_progress: Progress) -> None:
    period, restoring = archived.period, archived.model_copy(update={"restoring": True})
    catalog.record(ledger, period, archived, restoring)
    done = 0
    for batch in contents.batches_in(file):
        _put_back(ledger, period, batch)
        on_progress(done := done + len(batch), archived.entries)
    while not trimming.put_back(ledger, (event for _, events in file.lines(contents.EVENTS) for event in events)):
        pass
    for numbers in chunks(contents.ceilings_crossed(ledger), contents.BATCH):
        sweeps.mark_stale(ledger, [keys.ceiling_subject(number) for number in numbers])
    crossed_then = [crossing for _, crossings in file.lines(contents.CROSSINGS) for crossing in crossings]
    if closes.standing(ledger, period)[1] or crossed_then != contents.crossings_on(ledger, archived.days):
        for batch in contents.batches_in(file):
            ledger.redis.sadd(keys.awaiting_restore(period), *(stored.entry_id for stored in batch))
    catalog.record(ledger, period, restoring, None)


def _put_back(ledger: Ledger, period: str, batch: list[Stored]) -> None:
    """One atomic step, which also applies the corrections that were held back."""
    entry_ids = [stored.entry_id for stored in batch]
    while True:
        now, plan = contents.read_stored(ledger, entry_ids), intake.Plan()
        plan.writes.add("SADD", keys.period_entries(period), *entry_ids)
        for stored, stub in zip(batch, now, strict=True):
            if stubs.period_of(stub.winner) == period:
                _plan(plan, stored, stub)
        expected = {"current": [each.winner for each in now], "versions": [each.versions for each in now]}
        if store_entries(ledger, {"ids": entry_ids, **expected, **plan.arguments()}):
            return


def _plan(plan: intake.Plan, stored: Stored, stub: Stored) -> None:
    opinions = stored.opinions
    if stub.opinions:  # given while the entry was being archived
        opinions = f"{opinions[:-1]},{stub.opinions[1:]}" if opinions else stub.opinions
    for key, value in zip(contents.HASHES, stored._replace(opinions=opinions)[1:], strict=True):
        if value:
            plan.writes.add("HSET", key, stored.entry_id, value)
    before = after = stored.every_version()
    for arrival in stubs.held_back(stub.versions):
        after, _ = versions.with_arrival(after, arrival)
    if stub.versions:
        plan.replace(stored.entry_id, before, after)  # its writes come later, so they win
    if (winner := versions.winner(before)) == versions.winner(after) and not winner.removed:
        for index, member in indexes.members(winner):
            plan.writes.add("ZADD", index, "0", member)


def _release(ledger: Ledger, period: str) -> int:
    waiting, count = keys.awaiting_restore(period), 0
    while entry_ids := ledger.redis.srandmember(waiting, contents.BATCH):
        queue.judge_again(ledger, entry_ids)
        count += ledger.redis.srem(waiting, *entry_ids)
    return count
