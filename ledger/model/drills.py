"""Starts and stops drills. Their figures come from the decisions that people stored meanwhile."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from ledger import codec, events, keys
from ledger.connection import Ledger
from ledger.model import switch
from schemas.drills import Drill
from schemas.errors import ChargewatchError
from schemas.events import DrillStarted, DrillStopped
from schemas.patterns import Reader


class RunningDrill(Drill):
    switch_number: int


def running(ledger: Ledger) -> RunningDrill | None:
    stored = ledger.redis.get(keys.DRILL)
    return RunningDrill.model_validate_json(stored) if stored else None


def finished(ledger: Ledger) -> list[Drill]:
    """Oldest first."""
    return [Drill.model_validate_json(stored) for stored in ledger.redis.lrange(keys.DRILLS, 0, -1)]


def start(ledger: Ledger, by: str, participants: Iterable[str] = ()) -> None:
    if drill := running(ledger):
        raise ChargewatchError(
            f"A drill has been running since {drill.started_at:%Y-%m-%d %H:%M} UTC. "
            "End it with `chargewatch drill stop`."
        )
    switch.turn(ledger, on=False, by=by, reason="drill")
    drill = RunningDrill(
        started_at=datetime.now(UTC),
        started_by=by,
        switch_number=switch.read(ledger).number,
        participants=tuple(participants),
    )
    if ledger.redis.set(keys.DRILL, drill.model_dump_json(), nx=True):
        events.publish(ledger, DrillStarted(by=by))


def stop(ledger: Ledger, failure: str | None = None) -> Drill:
    """The model stays off: only `ai on` restarts it."""
    if (drill := running(ledger)) is None:
        raise ChargewatchError("No drill is running. Start one with `chargewatch drill start`.")
    now = datetime.now(UTC)
    decisions = _decisions_since(ledger, drill.started_at)
    decided_by = Counter(by for by, _ in {(by, entry_id) for _, by, entry_id in decisions})
    decided = len({entry_id for _, _, entry_id in decisions})
    if switch.was_on_since(ledger, drill.switch_number):
        failure = failure or "the model was switched on during it"
    done = Drill(
        started_at=drill.started_at,
        started_by=drill.started_by,
        stopped_at=now,
        participants=tuple(sorted({drill.started_by, *drill.participants, *decided_by})),
        decided_by=dict(sorted(decided_by.items())),
        decided=decided,
        seconds_to_manual_work=(min(decisions)[0] - drill.started_at).total_seconds() if decisions else None,
        decided_an_hour=round(decided * 3600 / (now - drill.started_at).total_seconds(), 1),
        failure=failure or (None if decided else "nobody decided an entry"),
    )
    with ledger.redis.pipeline() as pipeline:
        pipeline.delete(keys.DRILL).rpush(keys.DRILLS, done.model_dump_json()).execute()
    events.publish(ledger, DrillStopped(decided=decided, failed=done.failure is not None))
    return done


def _decisions_since(ledger: Ledger, start: datetime) -> list[tuple[datetime, str, str]]:
    return [
        (opinion.at, opinion.by, entry_id)
        for entry_id, stored in ledger.redis.hscan_iter(keys.OPINIONS, count=1_000)
        for opinion in codec.OPINIONS.decode(stored)
        if opinion.reader is Reader.ANALYST and opinion.at >= start
    ]
