"""Stored cases, and the changes that analysts make to them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from ledger import actions, keys
from ledger.codec import Codec
from ledger.connection import Ledger
from schemas.casework import Act, Action, Case, State
from schemas.determination import Determination
from schemas.errors import Conflict, NotFound

T = TypeVar("T")

_CASE = Codec(Case)


def in_turn(ledger: Ledger, change: Callable[[Any], T]) -> T:
    """Runs a read-then-write as one transaction, again if any other process saved casework meanwhile."""
    result: T = ledger.redis.transaction(change, keys.CASEWORK, value_from_callable=True)
    return result


def begin_saving(pipeline: Any, changed: Iterable[Case]) -> None:
    """Ends the reading half of `in_turn`."""
    turn = int(pipeline.hget(keys.CASEWORK, "turn") or 0) + 1
    pipeline.multi()
    pipeline.hset(keys.CASEWORK, "turn", turn)
    if stored := {case.id: _CASE.encode(case) for case in changed}:
        pipeline.hset(keys.CASES, mapping=stored)
        pipeline.zadd(keys.CASE_TURNS, dict.fromkeys(stored, turn))


def load(ledger: Ledger, case_ids: Sequence[str]) -> list[Case]:
    return [_CASE.decode(stored) for stored in ledger.values(keys.CASES, case_ids) if stored]


def get(ledger: Ledger, case_id: str) -> Case:
    if found := load(ledger, [case_id]):
        return found[0]
    raise NotFound("There is no such case. Find it in its queue.")


def of_entry(ledger: Ledger, entry_id: str) -> list[Case]:
    return load(ledger, (ledger.redis.hget(keys.CASES_OF, entry_id) or "").split())


def member(answer: Determination) -> str:
    return f"{answer.date_worked or ''}\t{answer.entry_id}"


def entry_ids(ledger: Ledger, case_ids: Sequence[str], first: int = 0, last: int = -1) -> list[list[str]]:
    """Each case's entries, in order of date worked, from one position to another."""
    with ledger.redis.pipeline(transaction=False) as pipeline:
        for case_id in case_ids:
            pipeline.zrange(keys.case_entries(case_id), first, last)
        return [[each.partition("\t")[2] for each in members] for members in pipeline.execute()]


def act(ledger: Ledger, case_id: str, seen: int, action: Action) -> Case:
    """`seen` is the version that the analyst was looking at. A comment overwrites nothing, so it needs none."""

    def change(pipeline: Any) -> Case:
        case = get(ledger, case_id)
        if action.act is not Act.COMMENT:
            _require_unchanged(case, seen)
            owner = None if action.act is Act.RELEASE else action.by
            case = case._replace(owner=owner, outcome=action.outcome, version=case.version + 1)
        begin_saving(pipeline, [case])
        actions.append(pipeline, action.model_copy(update={"case": case.id, "period": case.cause.period}))
        return case

    return in_turn(ledger, change)


def outcomes(ledger: Ledger, period: str) -> dict[str, int]:
    """How many of the period's cases ended each way, and how many are open or cleared."""
    found = load(ledger, list(ledger.redis.smembers(keys.period_cases(period))))
    return dict(sorted(Counter(str(case.outcome or case.state) for case in found).items()))


def _require_unchanged(case: Case, seen: int) -> None:
    if case.outcome:
        raise Conflict(f"{case.owner} has closed this case as {case.outcome}. You can still add a comment.")
    if case.state is State.CLEARED:
        raise Conflict("No entry is left in this case. You can still add a comment.")
    if case.version != seen:
        held = f" {case.owner} has it now." if case.owner else ""
        raise Conflict(f"This case changed while you were reading it.{held} Look at it again, then repeat the step.")
