"""What entries are judged by: the policy, the reader, the tables and which periods are closed.

They change together under one number, and an answer that was worked out under another number is refused.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from ledger import events, keys, queue
from ledger.archive import catalog
from ledger.connection import Ledger
from ledger.table_store import ReferenceState, load_state, merged
from ledger.writes import Writes
from policy.loading import builtin_policy, parse_policy
from policy.rows.books import Books
from schemas.base import Strict
from schemas.errors import LedgerDisagrees
from schemas.events import BaseEvent
from schemas.patterns import Reader
from schemas.policy import Policy


class PolicyChange(Strict):
    version: str
    name: str
    at: datetime
    by: str | None = None  # none for the policy that the ledger started with


@dataclass(frozen=True)
class Basis:
    number: str
    policy: Policy
    reader: Reader
    reference: ReferenceState
    books: Books
    closed: dict[str, Policy]  # a closed period keeps its policy
    archived: dict[str, catalog.ArchivedPeriod] = field(default_factory=dict)

    def policy_for(self, period: str) -> Policy:
        return self.closed.get(period, self.policy)


class _Loaded(NamedTuple):
    """One value, so that threads which share a connection never pair one's basis with another's META."""

    meta: dict[str, str]
    basis: Basis


def join(ledger: Ledger, *, policy: Policy | None = None, reader: Reader | None = None, key: str | None = None) -> None:
    """The first process to state a policy, reader or key fingerprint sets it; one that disagrees is refused."""
    stored = ledger.redis.hgetall(keys.META)
    if "policy" not in stored:
        _start(ledger, policy or builtin_policy())
    for name, value in (("reader", reader), ("key", key)):
        if value and name not in stored:
            ledger.script("first", {"name": name, "value": str(value)})
    stored = ledger.redis.hgetall(keys.META)
    if policy and policy.version != stored["policy"]:
        raise LedgerDisagrees(
            f"The ledger's policy is version {stored['policy']}, and this one is {policy.version}. "
            "Leave out --policy, or put it in force with `chargewatch policy apply FILE`."
        )
    if reader and reader != stored["reader"]:
        raise LedgerDisagrees(
            f"The ledger's reader is {stored['reader']}, not {reader}. "
            f"Leave out --reader, or change it on purpose with `chargewatch reader {reader}`."
        )
    if key and key != stored["key"]:
        raise LedgerDisagrees(
            "This pseudonym key is not the one that the ledger's entries were stored with. Set "
            "CHARGEWATCH_PSEUDONYM_KEY to that key, or CHARGEWATCH_DATA_DIR to the folder that holds it."
        )


def key_fingerprint(ledger: Ledger) -> str | None:
    stored: str | None = ledger.redis.hget(keys.META, "key")
    return stored


def current(ledger: Ledger) -> Basis:
    """One round trip, unless something has changed."""
    with ledger.redis.pipeline(transaction=False) as pipeline:
        meta, closed = pipeline.hgetall(keys.META).hgetall(keys.CLOSED).execute()
    known: _Loaded | None = ledger.cache.get("basis")
    if known is None or known.meta != meta:
        known = ledger.cache["basis"] = _Loaded(meta, _load(ledger, meta, closed, known))
    return known.basis


def switch(
    ledger: Ledger,
    basis: Basis,
    writes: Writes,
    *,
    walks: Iterable[str] = (),
    stale: Iterable[str] = (),
    announce: Sequence[BaseEvent] = (),
) -> bool:
    """Changes the basis atomically. False if it was changed by another process first: read it and try again."""
    ids = ledger.script(
        "switch",
        {
            "basis": basis.number,
            "writes": writes.listed(),
            "walks": list(walks),
            "stale": list(stale),
            "events": [events.encode(event) for event in announce],
        },
    )
    if ids == 0:
        return False
    events.announce(ledger, zip(announce, ids, strict=True))
    return True


def stored_policy(ledger: Ledger, version: str) -> Policy:
    return parse_policy(ledger.redis.hget(keys.POLICIES, version))


def policy_history(ledger: Ledger) -> list[PolicyChange]:
    return [PolicyChange.model_validate_json(change) for change in ledger.redis.lrange(keys.POLICY_LOG, 0, -1)]


def policy_writes(policy: Policy, by: str | None) -> Writes:
    change = PolicyChange(version=policy.version, name=policy.procedure.name, at=datetime.now(UTC), by=by)
    writes = Writes()
    writes.add("HSET", keys.POLICIES, policy.version, policy.text)
    writes.add("HSET", keys.META, "policy", policy.version)
    writes.add("RPUSH", keys.POLICY_LOG, change.model_dump_json())
    return writes


def _load(ledger: Ledger, meta: dict[str, str], closed: dict[str, str], known: _Loaded | None) -> Basis:
    if known and known.meta.get("reference") == meta.get("reference"):
        reference, books = known.basis.reference, known.basis.books
    else:
        reference = load_state(ledger, meta.get("reference"))
        books = Books(merged(ledger, reference))
    return Basis(
        number=meta.get("basis", ""),
        policy=stored_policy(ledger, meta["policy"]) if "policy" in meta else builtin_policy(),
        reader=Reader(meta.get("reader", Reader.RULES)),
        reference=reference,
        books=books,
        closed={period: stored_policy(ledger, version) for period, version in closed.items()},
        archived=catalog.from_meta(meta),
    )


def _start(ledger: Ledger, policy: Policy) -> None:
    empty = current(ledger)
    if not empty.number:
        writes = policy_writes(policy, by=None)
        writes.add("HSET", keys.META, "format", str(keys.FORMAT))
        queue.create_group(ledger)
        switch(ledger, empty, writes)
