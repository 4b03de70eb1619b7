"""A pilot: its terms, the sample that is adjudicated, and the aggregate that is published."""

from datetime import date, datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from schemas.base import Strict
from schemas.figures import Latency
from schemas.patterns import ANOMALIES, Pattern, Reader

Group = Literal["clean-without-code", "clean-with-code", "undecided"]


class Terms(Strict):
    """What the owner agreed to."""

    owner: str = Field(min_length=1, max_length=200)
    consent: str = Field(min_length=1, max_length=2_000)
    first_day: date
    last_day: date
    rule: str = Field(min_length=1, max_length=10_000)
    sample: int = Field(ge=1, le=500)  # entries drawn from each stratum
    seed: int = Field(ge=0)


class Setup(Strict):
    """What is on trial."""

    version: str
    policy_version: str
    reader: Reader


class Start(Strict):
    at: datetime
    terms: Terms
    setup: Setup


class Pilot(Strict):
    number: int
    after: str  # the last event before it
    starts: tuple[Start, ...]  # one more for each change of terms
    stopped_at: datetime | None = None


class Stratum(Strict):
    """The entries of a period that got one answer from the product. Clean ones are parted by their exception code."""

    pattern: Pattern
    coded: bool | None = None
    entries: int


class PilotPeriod(Strict):
    """A stretch of a pilot in which nothing changed, with what the product did in it."""

    number: int
    began: datetime
    ended: datetime
    cause: str
    terms: Terms
    setup: Setup
    strata: tuple[Stratum, ...]
    exception_fires: dict[Pattern, int]
    analyst_decided: int
    latency: Latency | None
    removed: int
    dead: int
    rejected: int
    closes: int


class Item(Strict):
    """One sampled entry. None of this reaches the adjudicator."""

    period: int
    entry_id: str
    pattern: Pattern
    surface_pattern: Pattern
    judged_again: bool  # its answer changed between the period's end and the draw


class Study(Strict):
    """Fixed when the pilot stops. An item's place in `items`, from 1, is the number that the adjudicator sees."""

    periods: tuple[PilotPeriod, ...]
    items: tuple[Item, ...]


class Verdict(Strict):
    """Whether the record establishes an anomaly, and if so which."""

    answer: Literal["true", "false", "unclear"]
    patterns: tuple[Pattern, ...] = ()
    by: str
    at: datetime

    @model_validator(mode="after")
    def _names_what_it_finds(self) -> Self:
        if (self.answer == "true") != bool(self.patterns) or not ANOMALIES.issuperset(self.patterns):
            raise ValueError("a verdict of true names at least one anomaly, and any other verdict names none")
        return self


class Score(Strict):
    """sampled = true + false + unclear + unanswered."""

    pattern: Pattern
    fires: int
    sampled: int
    true: int
    false: int
    unclear: int
    unanswered: int
    missed: int  # sampled entries in which the adjudicator found this pattern and it did not fire


class ProductScore(Score):
    true_share: tuple[float, float] | None  # 95% Wilson interval of true / (true + false)


class Unflagged(Strict):
    """sampled = anomaly + clean + unclear + unanswered."""

    group: Group
    entries: int
    sampled: int
    anomaly: int
    clean: int
    unclear: int
    unanswered: int
    anomaly_share: tuple[float, float] | None  # 95% Wilson interval of anomaly / (anomaly + clean)


class PeriodResult(Strict):
    number: int
    began: datetime
    ended: datetime
    cause: str
    setup: Setup
    rule: str
    seed: int
    entries: int
    sampled: int
    product: tuple[ProductScore, ...]
    exception_report: tuple[Score, ...]
    unflagged: tuple[Unflagged, ...]
    left_to_analyst: int
    analyst_decided: int
    latency_ms: Latency | None
    missing: tuple[str, ...]


class Aggregate(Strict):
    """pilot.json. It names no person and no entry."""

    format: Literal[1] = 1
    pilot: int
    consent_recorded: datetime
    planned_end: date
    stopped: datetime
    published: datetime
    caution: str
    periods: tuple[PeriodResult, ...]
