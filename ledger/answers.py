"""Reads stored answers: the current ones, those that stood at a close, and an entry's history."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import repeat

from pydantic_core import from_json

from ledger import codec, keys
from ledger.archive.catalog import refuse_if_archived
from ledger.connection import Ledger, chunks
from schemas.determination import Revision
from schemas.patterns import Reader, Topic

_CHUNK = 2_000
_CHUNKS_A_PAGE = 3
_SPARE = 100  # answers read beyond a page's limit, since some will have been replaced


def decode_answer(value: str) -> Revision:
    return codec.REVISION.decode(value.partition(" ")[2])


def current(ledger: Ledger, entry_ids: Sequence[str] | None = None) -> Iterator[Revision]:
    """The latest answer of each entry that is not removed: of those given, or of all in entry id order."""
    if entry_ids is None:
        entry_ids = sorted({entry_id for period in periods(ledger) for entry_id in _members(ledger, period)})
    closed = set(ledger.redis.hkeys(keys.CLOSED))
    for chunk in chunks(entry_ids, _CHUNK):
        for value in ledger.redis.hmget(keys.ANSWERS, chunk):
            if value and not (revision := decode_answer(value)).removed:
                yield _as_read(revision, closed)


def as_of(ledger: Ledger, period: str, *sequences: int | None) -> Iterator[tuple[Revision | None, ...]]:
    """For each entry of a period, in entry id order, the answer that stood at each sequence number.

    At least one must be given. An entry that had moved to another period by then shows as removed.
    """
    for chunk in chunks(period_entry_ids(ledger, period), _CHUNK):
        latest = dict(zip(chunk, ledger.redis.hmget(keys.ANSWERS, chunk), strict=True))
        stood = (repeat(None) if each is None else _at(ledger, latest, each, period) for each in sequences)
        yield from zip(*stood, strict=False)


def at_close(ledger: Ledger, period: str, sequence: int) -> Iterator[Revision]:
    """The answers that a report was made of."""
    return (revision for (revision,) in as_of(ledger, period, sequence) if revision and not revision.removed)


def history(ledger: Ledger, entry_ids: Sequence[str]) -> dict[str, list[tuple[int, Revision]]]:
    """Every revision of each entry, oldest first, with its sequence number."""
    with ledger.redis.pipeline() as pipeline:
        earlier, latest = pipeline.hmget(keys.HISTORY, entry_ids).hmget(keys.ANSWERS, entry_ids).execute()
    return {
        entry_id: [(_sequence(v), decode_answer(v)) for v in f"{before or ''}{last or ''}".split("\n") if v]
        for entry_id, before, last in zip(entry_ids, earlier, latest, strict=True)
    }


def page(ledger: Ledger, after: str, limit: int, wanted: Mapping[str, str]) -> tuple[list[Revision], str, bool]:
    """Current answers in the order that they were made, the event id to go on from, and whether there may be more.

    `wanted` filters on the event's fields. A page reads a bounded number of events, so it may come up short.
    """
    found: list[Revision] = []
    for _ in range(_CHUNKS_A_PAGE):
        batch = ledger.redis.xrange(keys.EVENTS, f"({after}", count=_CHUNK)
        read = ((event_id, from_json(fields["json"])) for event_id, fields in batch)
        matching = [
            pair for pair in read if pair[1]["event"] == "entry.determined" and wanted.items() <= pair[1].items()
        ]
        for some in chunks(matching, limit + _SPARE):
            latest = {each.answer.entry_id: each for each in current(ledger, [event["entry_id"] for _, event in some])}
            for event_id, event in some:
                if (revision := latest.get(event["entry_id"])) and revision.number == event["revision"]:
                    if len(found) == limit:
                        return found, after, True
                    found.append(revision)
                    after = event_id
        after = batch[-1][0] if batch else after
        if len(batch) < _CHUNK:
            return found, after, False
    return found, after, True


def periods(ledger: Ledger) -> list[str]:
    return sorted(ledger.redis.smembers(keys.PERIODS))


def period_entry_ids(ledger: Ledger, period: str) -> list[str]:
    refuse_if_archived(ledger, period)
    return sorted(set(_members(ledger, period)))


def _members(ledger: Ledger, period: str) -> Iterator[str]:
    members: Iterator[str] = ledger.redis.sscan_iter(keys.period_entries(period), count=5_000)
    return members


def _sequence(value: str) -> int:
    return int(value[: value.index(" ")])


def _at(ledger: Ledger, latest: dict[str, str], sequence: int, period: str) -> Iterator[Revision | None]:
    """History only grows, so it may be read after the latest answers."""
    newer = [entry_id for entry_id, value in latest.items() if _sequence(value) > sequence]
    stood: dict[str, str | None] = dict(latest)
    for entry_id, lines in zip(newer, ledger.values(keys.HISTORY, newer), strict=True):
        earlier = reversed((lines or "").split("\n")[:-1])
        stood[entry_id] = next((value for value in earlier if _sequence(value) <= sequence), None)
    for value in stood.values():
        revision = decode_answer(value) if value else None
        yield revision._replace(removed=True) if revision and revision.answer.period != period else revision


def _as_read(revision: Revision, closed: Collection[str]) -> Revision:
    """A flat line is checked from a period's first close on. Storing that mark would revise every row at close."""
    answer = revision.answer
    if answer.period in closed or not revision.from_row or answer.reader is Reader.EXCEPTION:
        return revision
    not_checked = tuple(topic for topic in Topic if topic is Topic.FLAT_LINE or topic in answer.not_checked)
    return revision._replace(answer=answer._replace(not_checked=not_checked))
