"""The questions for a model. Each is due, leased to a worker, or unanswered, and knows who waits for it."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from ledger import codec, keys
from ledger.connection import Ledger, chunks
from schemas.determination import Opinion
from schemas.model import Ask, Failure

_CHUNK = 500


class Counts(NamedTuple):
    outstanding: int
    unanswered: int


def counts(ledger: Ledger) -> Counts:
    with ledger.redis.pipeline(transaction=False) as pipeline:
        return Counts(*pipeline.zcard(keys.ASKS).hlen(keys.UNANSWERED).execute())


def failures(ledger: Ledger) -> dict[Ask, Failure]:
    return {Ask.decode(ask): Failure(why) for ask, why in ledger.redis.hscan_iter(keys.UNANSWERED, count=_CHUNK)}


def failure_of(ledger: Ledger, ask: Ask) -> Failure | None:
    why = ledger.redis.hget(keys.UNANSWERED, ask.encode())
    return Failure(why) if why else None


def wait_for(ledger: Ledger, waiting: Mapping[Ask, Collection[str]], failed: Mapping[Ask, Failure | None]) -> None:
    """Queues the questions that have not failed. Call it before the entries are committed."""
    if questions := [(ask.encode(), list(entry_ids), failed[ask] or "") for ask, entry_ids in waiting.items()]:
        ledger.script("ask_queue", {"questions": questions, "now": str(ledger.now())})


def due(ledger: Ledger, at_most: int) -> list[Ask]:
    return [Ask.decode(ask) for ask in ledger.redis.zrangebyscore(keys.ASKS, 0, ledger.now(), 0, at_most)]


def claim(ledger: Ledger, seconds: float) -> Ask | None:
    now = ledger.now()
    claimed = ledger.script("ask_claim", {"now": str(now), "leased_until": str(now + seconds)})
    return Ask.decode(claimed) if claimed else None


def renew(ledger: Ledger, ask: Ask, seconds: float) -> None:
    ledger.redis.zadd(keys.ASKS, {ask.encode(): ledger.now() + seconds}, xx=True)


def answer(ledger: Ledger, ask: Ask, opinion: Opinion, switch_number: int) -> bool:
    """False, with nothing stored, if the switch has been turned since."""
    encoded = codec.OPINIONS.encode([opinion])[1:-1]
    arguments = {"asks": [ask.encode()], "id": ask.subject, "opinion": encoded, "switch": switch_number}
    return bool(ledger.script("ask_end", arguments))


def end(ledger: Ledger, asks: Iterable[Ask], failure: Failure | None = None) -> None:
    for chunk in chunks(map(Ask.encode, asks), _CHUNK):
        ledger.script("ask_end", {"asks": chunk, **({"failure": failure} if failure else {})})


def cancel_all(ledger: Ledger) -> None:
    queued = [Ask.decode(ask) for ask, _ in ledger.redis.zscan_iter(keys.ASKS, count=_CHUNK)]
    failed = [ask for ask, why in failures(ledger).items() if why is not Failure.SWITCHED_OFF]
    end(ledger, [*queued, *failed], Failure.SWITCHED_OFF)


def ask_again(ledger: Ledger) -> int:
    """Forgets every failure, so that judging asks whatever is still in question. Returns how many."""
    failed = failures(ledger)
    ledger.redis.hdel(keys.BREAKER, "failures", "open_until")
    end(ledger, failed)
    return len(failed)


def held_in(ledger: Ledger, period: str) -> list[str]:
    """The period's entries whose answer waits for a call."""
    return [entry_id for entry_id, its in ledger.redis.hscan_iter(keys.HELD, count=_CHUNK) if its == period]
