"""Drills of real work without the model, and the level of readiness that their records support."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import Field

from schemas.base import Strict

_SUPPORTS_FOR = timedelta(days=90)
_DECLARATION_LAPSES = timedelta(days=120)


class Drill(Strict):
    started_at: datetime
    started_by: str
    stopped_at: datetime | None = None
    participants: tuple[str, ...] = ()
    decided_by: dict[str, int] = Field(default_factory=dict)  # how many entries each person decided
    decided: int = 0
    seconds_to_manual_work: float | None = None
    decided_an_hour: float | None = None
    failure: str | None = None


class Level(NamedTuple):
    name: str
    why: str


def supported_level(drills: Sequence[Drill], now: datetime) -> Level:
    """L1 rests on the runbook in LIGHTS.md. L3 is routine practice, which no drill can show."""
    for drill in reversed(drills):
        if drill.stopped_at is None:
            continue
        day = drill.stopped_at.date()
        if drill.failure:
            return Level("L1", f"the drill of {day} failed, and none by two people has passed since")
        if len({name.casefold() for name in drill.decided_by}) < 2:
            continue
        if now - drill.stopped_at <= _SUPPORTS_FOR:
            return Level("L2", f"two people passed a drill on {day}; drill again by {day + _SUPPORTS_FOR}")
        lapse = "lapses" if now - drill.stopped_at < _DECLARATION_LAPSES else "lapsed"
        return Level(
            "L1", f"the drill of {day} is over 90 days old; a declared L2 {lapse} on {day + _DECLARATION_LAPSES}"
        )
    return Level("L1", "the manual path is documented, and no drill by two people has passed")
