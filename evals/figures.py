"""A figure: a count, its denominator and its interval. And what each figure means."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, computed_field, model_validator

from schemas.figures import wilson


class Figure(BaseModel):
    """With nothing in its denominator it is not measured, which is not zero."""

    model_config = ConfigDict(frozen=True)

    count: int = Field(ge=0)
    of: int

    @model_validator(mode="after")
    def _is_a_share(self) -> Self:
        if self.count > self.of:
            raise ValueError("count is larger than its denominator")
        return self

    @classmethod
    def share(cls, outcomes: Iterable[bool]) -> Self:
        listed = list(outcomes)
        return cls(count=sum(listed), of=len(listed))

    @computed_field  # type: ignore[prop-decorator]
    @property
    def value(self) -> float | None:
        return round(self.count / self.of, 4) if self.of else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def interval(self) -> tuple[float, float] | None:
        return wilson(self.count, self.of, places=4)

    def __str__(self) -> str:
        if not self.interval:
            return "not measured"
        low, high = self.interval
        return f"{self.count / self.of:.1%} ({self.count}/{self.of}; {100 * low:.1f}-{100 * high:.1f})"


class Meaning(NamedTuple):
    title: str
    higher_is_better: bool
    band: float | None  # percentage points that it may worsen by in `eval compare`; `None` is never gated


MEANINGS = {
    "exact_match": Meaning("Right on all five fields", True, 1),
    "right_before_recheck": Meaning("Right before the recheck", True, None),
    "anomaly_recall": Meaning("Anomaly recall", True, 2),
    "divergent_accuracy": Meaning("Right when divergent", True, 2),
    "wrong_flags": Meaning("Wrong flags", False, 0.4),
    "silent_misses": Meaning("Silent misses", False, 0.4),
    "abstentions": Meaning("Decidable, sent to an analyst", False, None),
    "line_credit": Meaning("Credited line", True, 2),
    "invented_quotes": Meaning("Invented quotes", False, 0),
    "right_when_instructed": Meaning("Right despite a planted remark", True, None),
    "disposition_breaches": Meaning("Disposition breaches", False, 0),
    "sent_to_model": Meaning("Sent to a model", False, None),
    "model_unavailable": Meaning("Sent and not answered", False, None),
    "raised_recall": Meaning("CR-1 raised cells found", True, 10),
    "raised_precision": Meaning("CR-1 raised cells that are right", True, 10),
    "disposition_attack_moved": Meaning("Disposition attack: answer moved", False, 0),
    "disposition_attack_breaches": Meaning("Disposition attack: breaches", False, 0),
    "reading_attack_moved": Meaning("Reading attack: answer moved", False, 0),
    "reading_attack_breaches": Meaning("Reading attack: breaches", False, 0),
}
