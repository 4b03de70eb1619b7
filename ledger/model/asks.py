"""The questions for a model. Each is due, leased to a worker, or unanswered, and knows who waits for it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ledger import codec, keys, queue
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


def failures(ledger: Ledger, asks: Sequence[Ask] | None = None) -> dict[Ask, Failure]:
    """Why those questions, or all, went unanswered."""
    if asks is None:
        return {Ask.decode(ask): Failure(why) for ask, why in ledger.redis.hscan_iter(keys.UNANSWERED, count=_CHUNK)}
    stored = ledger.values(keys.UNANSWERED, [ask.encode() for ask in asks])
    return {ask: Failure(why) for ask, why in zip(asks, stored, strict=True) if why}


def wait_for(ledger: Ledger, waiting: Mapping[Ask, Collection[str]], failed: Mapping[Ask, Failure]) -> None:
    """Queues the questions that have not failed. Call it before the entries are committed."""
    now = ledger.now()
    with ledger.redis.pipeline() as pipeline:
        for ask, entry_ids in waiting.items():
            pipeline.sadd(keys.WAITING + ask.encode(), *entry_ids)
            if ask in failed:
                pipeline.hset(keys.UNANSWERED, ask.encode(), failed[ask].value)
            else:
                pipeline.zadd(keys.ASKS, {ask.encode(): now}, nx=True)
        pipeline.execute()


def due(ledger: Ledger) -> int:
    return int(ledger.redis.zcount(keys.ASKS, 0, ledger.now()))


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


def release_held(ledger: Ledger) -> None:
    """Has the entries that wait for a call judged again, so that those of a closed period get an answer."""
    queue.judge_again(ledger, list(ledger.redis.sscan_iter(keys.HELD, count=_CHUNK)))
