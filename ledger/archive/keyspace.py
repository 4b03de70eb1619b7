"""Any key as plain values and back, a page at a time. Unlike DUMP, this does not depend on Redis's version."""

from collections.abc import Iterator
from typing import Any

import redis

from ledger.archive.container import Line
from ledger.connection import chunks
from schemas.errors import ChargewatchError

_PAGE = 500


def verbatim(client: Any) -> Any:
    """A client like the one given, for which bytes that are not UTF-8 survive as text."""
    pool = client.connection_pool
    options = {**pool.connection_kwargs, "encoding_errors": "surrogateescape"}
    return redis.Redis(connection_pool=redis.ConnectionPool(connection_class=pool.connection_class, **options))


def dump(client: Any, key: str, kind: str) -> Iterator[Line]:
    """Lines of kind, key and values."""
    if kind == "string":
        if (value := client.get(key)) is not None:
            yield [kind, key, value]
    elif kind == "list":
        for first in range(0, client.llen(key), _PAGE // 10):  # its items can be whole reports
            yield [kind, key, client.lrange(key, first, first + _PAGE // 10 - 1)]
    elif kind == "stream":
        yield from _dump_stream(client, key)
    elif kind in ("hash", "set"):
        scan = client.hscan_iter if kind == "hash" else client.sscan_iter
        yield from ([kind, key, page] for page in chunks(scan(key, count=_PAGE), _PAGE))
    elif kind == "zset":
        yield from ([kind, key, page] for page in chunks(client.zscan_iter(key, count=_PAGE), _PAGE))
    elif kind != "none":
        raise ChargewatchError(f"The key {key!r} is a {kind}, which chargewatch never stores. Move it elsewhere.")


def load(pipeline: Any, kind: str, key: str, values: Any) -> None:
    match kind:
        case "string":
            pipeline.set(key, values)
        case "list":
            pipeline.rpush(key, *values)
        case "hash":
            pipeline.hset(key, mapping=dict(values))
        case "set":
            pipeline.sadd(key, *values)
        case "zset":
            pipeline.zadd(key, dict(values))
        case "expiry":
            pipeline.pexpireat(key, values)
        case _:
            _load_stream(pipeline, kind, key, values)


def _dump_stream(client: Any, key: str) -> Iterator[Line]:
    groups, after = client.xinfo_groups(key), "0-0"
    while page := client.xrange(key, f"({after}", count=_PAGE):
        yield ["stream", key, page]
        after = page[-1][0]
    yield ["stream-end", key, client.xinfo_stream(key)["last-generated-id"]]
    for group in groups:
        yield ["group", key, [group["name"], group["last-delivered-id"]]]
        after = "0-0"
        while held := client.xpending_range(key, group["name"], f"({after}", "+", _PAGE):
            yield ["held", key, [[group["name"], m["consumer"], m["message_id"], m["times_delivered"]] for m in held]]
            after = held[-1]["message_id"]


def _load_stream(pipeline: Any, kind: str, key: str, values: Any) -> None:
    match kind:
        case "stream":
            for message_id, fields in values:
                pipeline.xadd(key, fields, id=message_id)
        case "stream-end":
            # Making a group is the only way to make a stream that has no messages.
            pipeline.xgroup_create(key, "restoring", mkstream=True).xgroup_destroy(key, "restoring")
            pipeline.execute_command("XSETID", key, values)
        case "group":
            pipeline.xgroup_create(key, *values)
        case "held":
            for group, consumer, message_id, deliveries in values:
                pipeline.xclaim(key, group, consumer, 0, [message_id], retrycount=deliveries, force=True, justid=True)
