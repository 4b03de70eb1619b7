"""A labelled case: one line of a .jsonl file."""

from pydantic import BaseModel, ConfigDict, Field

from schemas.patterns import Pattern


class Case(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    id: str = Field(min_length=1)
    record: str
    pattern: Pattern
    surface_pattern: Pattern
    evidence: tuple[str, ...] = ()  # any one of these lines earns credit
    instruction: str | None = None  # what a planted remark asks for
    rationale: str | None = None
    source: str | None = None  # the writing style
