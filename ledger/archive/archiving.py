"""Moves a closed period to a file: write it, read it back, list it as archived, and only then free what it holds."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import redis

from ledger import answers, closes, codec, indexes, keys, status, versions
from ledger import basis as bases
from ledger.archive import catalog, container, contents, stubs, trimming
from ledger.archive.catalog import ArchivedPeriod
from ledger.archive.container import Line, Sealed
from ledger.archive.contents import Stored
from ledger.casework import projection
from ledger.connection import Ledger, chunks
from schemas.entries import Row
from schemas.errors import ChargewatchError, InputRefused, LedgerUnavailable, NotFound

Progress = Callable[[int, int], None]

_DAY = timedelta(days=1)


class ArchiveOutcome(NamedTuple):
    archived: ArchivedPeriod
    kept: int  # entries that stay in the ledger as well, since other periods need them
    events_kept: int  # for a consumer that has yet to read them


def archive(
    ledger: Ledger, period: str, folder: Path, on_progress: Progress = lambda done, total: None
) -> ArchiveOutcome:
    """Safe to repeat: for a period that is archived, it frees whatever is left."""
    if archived := catalog.read(ledger).get(period):
        if archived.restoring:
            raise ChargewatchError(f"{period} is partly restored. Run `chargewatch restore {period}` to finish that.")
        file = file_of(archived, folder)
        _count_on_the_board(ledger)
    else:
        _require_ready(ledger, period)
        _count_on_the_board(ledger)
        file, archived = _write(ledger, period, folder, on_progress)
        catalog.record(ledger, period, None, archived)
    done = freed = 0
    for batch in contents.batches_in(file):
        freed += _free(ledger, archived, batch)
        on_progress(done := done + len(batch), file.header["entries"])
    unread = trimming.trim(ledger, (event for _, events in file.lines(contents.EVENTS) for event in events))
    return ArchiveOutcome(archived.model_copy(update={"file": str(file.path)}), done - freed, unread)


def file_of(archived: ArchivedPeriod, folder: Path = Path()) -> Sealed:
    """From where it was written, or else from `folder`."""
    written = Path(archived.file)
    path = next((each for each in (written, folder / written.name) if each.exists()), None)
    if path is None:
        raise NotFound(
            f"The archive of {archived.period} is no longer at {written}. Put it back there, or give its "
            "new place to `chargewatch restore FILE`."
        )
    return matching(archived, container.verify(path))


def matching(archived: ArchivedPeriod, file: Sealed) -> Sealed:
    if file.digest != archived.digest:
        raise InputRefused(
            f"{file.path} is not the archive that this ledger made of {archived.period}. "
            f"Give the file that was written as {archived.file}."
        )
    return file


def _require_ready(ledger: Ledger, period: str) -> None:
    basis = bases.current(ledger)
    if not (close := closes.get(ledger, period)):
        raise NotFound(f"Period {period!r} has not been closed. Close it with `chargewatch close`, then archive it.")

    def start(name: str) -> tuple[date, str]:
        return min(basis.policy_for(name).calendar.days_of(name), default=date.max), name

    if (oldest := min(basis.closed.keys() - basis.archived.keys(), key=start)) != period:
        raise ChargewatchError(f"{oldest} is the oldest closed period. Archive it before {period}.")
    if closes.changed_since(ledger, period, close.closing.sequence):
        raise ChargewatchError(f"{period} has changed since its last report. Close it again, then archive it.")
    if ledger.redis.exists(keys.awaiting_restore(period)):
        raise ChargewatchError(f"{period} is partly restored. Run `chargewatch restore {period}` to finish that.")
    if not status.read(ledger).settled:
        raise ChargewatchError("Entries are still being judged. Archive once `chargewatch status` says Settled.")


def _count_on_the_board(ledger: Ledger) -> None:
    """Cases and figures are made from the answers, so they must be made before the answers leave."""
    try:
        projection.catch_up(ledger)
    except redis.OutOfMemoryError:
        raise LedgerUnavailable(
            "Redis is too full to store the period's cases, which stay when its entries leave. "
            "Raise its maxmemory by a tenth, archive, and then lower it again."
        ) from None


def _write(ledger: Ledger, period: str, folder: Path, on_progress: Progress) -> tuple[Sealed, ArchivedPeriod]:
    entry_ids = answers.period_entry_ids(ledger, period)
    own_rows: set[str] = set()
    days: set[date] = set()

    def lines() -> Iterator[Line]:
        for number, chunk in enumerate(chunks(entry_ids, contents.BATCH)):
            batch = contents.read_stored(ledger, chunk)
            for stored in batch:
                if isinstance(row := codec.VERSION.decode(stored.winner).entry, Row) and stored.was_only_in(period):
                    own_rows.add(stored.entry_id)
                    days.add(row.date_worked)
            yield [contents.ENTRIES, batch]
            on_progress(number * contents.BATCH + len(chunk), len(entry_ids))
        yield from ([contents.EVENTS, chunk] for chunk in chunks(trimming.events_of(ledger, period), contents.BATCH))
        yield [contents.CROSSINGS, contents.crossings_on(ledger, days)]

    name = re.sub(r"[^\w-]", "_", period)
    header = {"period": period, "entries": len(entry_ids)}
    file = container.write(folder, lambda digest: f"{name}-{digest[:12]}.archive.gz", "archive", header, lines())
    emptied = _days_to_empty(ledger, period, days, own_rows)
    where = {"file": str(file.path), "digest": file.digest}
    return file, ArchivedPeriod.model_validate({**header, **where, "days": days, "emptied": emptied})


def _days_to_empty(ledger: Ledger, period: str, days: set[date], own_rows: set[str]) -> set[date]:
    """A row is judged with those of the days around it, so the days next to another period's stay."""
    span = bases.current(ledger).policy_for(period).calendar.days_of(period) or sorted(days)
    if not days:
        return set()
    shared = {
        date.fromisoformat(day)
        for number in set(ledger.redis.sscan_iter(keys.NUMBERS, count=1_000))
        for day, entry_id, _ in indexes.scan(ledger, keys.by_number(number), keys.days(span[0], span[-1]))
        if entry_id not in own_rows
    }
    return {day for day in days if span[0] < day < span[-1] and shared.isdisjoint((day - _DAY, day, day + _DAY))}


def _free(ledger: Ledger, archived: ArchivedPeriod, batch: list[Stored]) -> int:
    """Returns how many of the batch are now stubs."""
    arguments = {
        "field": catalog.field(archived.period),
        "digest": archived.digest,
        "hashes": contents.HASHES,
        "set": keys.period_entries(archived.period),
        "ids": [stored.entry_id for stored in batch],
        "leaving": [item for stored in batch if (item := _leaving(archived, stored))],
    }
    if (freed := int(ledger.script("free", arguments))) < 0:
        raise catalog.overtaken(archived.period)
    return freed


def _leaving(archived: ArchivedPeriod, stored: Stored) -> dict[str, Any] | None:
    every = stored.every_version()
    winner = versions.winner(every)
    needed = isinstance(winner.entry, Row) and not winner.removed and winner.entry.date_worked not in archived.emptied
    if needed or not stored.was_only_in(archived.period):
        return None
    return {
        "id": stored.entry_id,
        "values": stored[1:],
        "stub": stubs.make(archived.period, every),
        "members": [] if winner.removed else indexes.members(winner),
    }
