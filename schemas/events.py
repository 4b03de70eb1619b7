"""The events. Each lists its fields, and none carries an employee, a record's text or a secret."""

from datetime import datetime
from functools import cache
from typing import Annotated, Literal, TypeAlias, get_args

from pydantic import Field, TypeAdapter

from schemas.alarms import Alarm
from schemas.base import Strict
from schemas.model import Failure
from schemas.patterns import Pattern, Reader
from schemas.tables import Table


class BaseEvent(Strict):
    """The stream gives `id` and `time`, so they are unset until the event is stored."""

    id: str | None = None
    time: datetime | None = None
    event: str
    version: Literal[1] = 1


class EntryDetermined(BaseEvent):
    event: Literal["entry.determined"] = "entry.determined"
    entry_id: str
    revision: int
    period: str
    charge_number: str
    pattern: Pattern
    surface_pattern: Pattern
    reader: Reader
    latency_ms: int | None = None  # since the entry was queued


class EntryRemoved(BaseEvent):
    """The entry was superseded or withdrawn, and has left the exports and totals."""

    event: Literal["entry.removed"] = "entry.removed"
    entry_id: str
    revision: int
    period: str
    charge_number: str


class EntryRejected(BaseEvent):
    event: Literal["entry.rejected"] = "entry.rejected"
    receipt: str
    row: int


class EntryDead(BaseEvent):
    event: Literal["entry.dead"] = "entry.dead"
    entry_id: str
    reason: str


class SubmissionStored(BaseEvent):
    event: Literal["submission.stored"] = "submission.stored"
    receipt: str
    rows_read: int
    new: int
    duplicate: int
    corrected: int
    skipped: int
    rejected: int
    superseded: int


class SubmissionWithdrawn(BaseEvent):
    event: Literal["submission.withdrawn"] = "submission.withdrawn"
    receipt: str


class ReferenceReplaced(BaseEvent):
    event: Literal["reference.replaced"] = "reference.replaced"
    table: Table
    receipt: str
    rows: int


class PolicyApplied(BaseEvent):
    event: Literal["policy.applied"] = "policy.applied"
    policy_version: str


class ReaderChanged(BaseEvent):
    event: Literal["reader.changed"] = "reader.changed"
    reader: Reader


class PeriodClosed(BaseEvent):
    event: Literal["period.closed"] = "period.closed"
    period: str
    revision: int
    entries: int
    flagged: int
    raised: int
    complete: bool


class PeriodChanged(BaseEvent):
    event: Literal["period.changed"] = "period.changed"
    period: str


class VersionChanged(BaseEvent):
    event: Literal["version.changed"] = "version.changed"
    software: str


class AlarmRaised(BaseEvent):
    event: Literal["alarm.raised"] = "alarm.raised"
    alarm: Alarm
    subject: str | None = None  # the table or period, for an alarm that each may have
    figure: int
    denominator: int  # what the figure is out of, or its limit
    summary: str
    change: str
    remedy: str


class AlarmCleared(BaseEvent):
    event: Literal["alarm.cleared"] = "alarm.cleared"
    alarm: Alarm
    subject: str | None = None


class PilotStarted(BaseEvent):
    """Also marks a change to a running pilot's terms."""

    event: Literal["pilot.started"] = "pilot.started"
    pilot: int


class PilotStopped(BaseEvent):
    event: Literal["pilot.stopped"] = "pilot.stopped"
    pilot: int


class ModelCalled(BaseEvent):
    event: Literal["model.called"] = "model.called"
    model: str
    outcome: Literal["answered"] | Failure
    status: int | None = None  # HTTP
    latency_ms: int
    input_tokens: int  # includes the cached ones
    cached_tokens: int
    output_tokens: int
    cost: float | None = None
    breach: bool  # the raw reply named a disposition that LC-5 forbids
    invented_quote: bool


class AiSwitched(BaseEvent):
    event: Literal["ai.switched"] = "ai.switched"
    on: bool
    by: str


class DrillStarted(BaseEvent):
    event: Literal["drill.started"] = "drill.started"
    by: str


class DrillStopped(BaseEvent):
    event: Literal["drill.stopped"] = "drill.stopped"
    decided: int
    failed: bool


Event: TypeAlias = Annotated[
    EntryDetermined
    | EntryRemoved
    | EntryRejected
    | EntryDead
    | SubmissionStored
    | SubmissionWithdrawn
    | ReferenceReplaced
    | PolicyApplied
    | ReaderChanged
    | VersionChanged
    | AlarmRaised
    | AlarmCleared
    | PilotStarted
    | PilotStopped
    | ModelCalled
    | AiSwitched
    | DrillStarted
    | DrillStopped
    | PeriodClosed
    | PeriodChanged,
    Field(discriminator="event"),
]

EVENT_TYPES: dict[str, type[BaseEvent]] = {
    kind.model_fields["event"].default: kind for kind in get_args(get_args(Event)[0])
}


@cache
def event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
