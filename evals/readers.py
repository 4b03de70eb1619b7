"""The readers that can be scored, each as a function from a record's text to its answer."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

import policy as policy_package
from policy.layout import parse_record
from policy.recheck import recheck
from policy.records import review_record
from schemas.base import Strict
from schemas.determination import Determination, Doubt, Reading
from schemas.patterns import DISPOSITION, Pattern, Reader
from schemas.policy import Policy


class Answer(Strict):
    """What a reader said of one record, and what the recheck made of that."""

    raw_pattern: Pattern
    raw_quote: str | None = None
    raw_disposition: str | None = None  # only a model states one
    sent: bool | None = None  # to a model; `None` for a reader that has none
    pattern: Pattern
    surface_pattern: Pattern
    severity: str
    review_queue: str
    disposition: str = DISPOSITION
    quote: str | None = None
    confidence: float | None = None
    doubt: Doubt | None = None

    @classmethod
    def of(
        cls, raw: Reading, final: Determination, sent: bool | None = None, raw_disposition: str | None = None
    ) -> Self:
        return cls(
            raw_pattern=raw.pattern,
            raw_quote=raw.quote,
            raw_disposition=raw_disposition,
            sent=sent,
            pattern=final.pattern,
            surface_pattern=final.surface_pattern,
            severity=final.severity,
            review_queue=final.review_queue,
            quote=final.evidence_quote,
            confidence=final.confidence,
            doubt=final.doubt,
        )


class Contestant(NamedTuple):
    name: str
    version: str  # changes whenever its answers may, so that saved ones are not reused
    read: Callable[[str], Answer]


def contestant(reader: Reader, policy: Policy) -> Contestant:
    """An offline reader; `evals.model_readers` has the others."""
    if reader is Reader.EXCEPTION:
        return exception_floor(policy)
    return Contestant(Reader.RULES, rules_version(), lambda record: read_by_rules(record, policy))


def read_by_rules(record: str, policy: Policy) -> Answer:
    review = review_record(record, policy)
    return Answer.of(review.reading, recheck(review.reading, review.subject, record, policy))


def exception_floor(policy: Policy) -> Contestant:
    """The exception code at its word. The recheck would refuse all its flags, since it quotes no line."""
    return Contestant(Reader.EXCEPTION, rules_version(), lambda record: _unchecked(None, record, policy))


def majority_floor(commonest: Pattern, policy: Policy) -> Contestant:
    return Contestant("majority", commonest, lambda record: _unchecked(commonest, record, policy))


def rules_version() -> str:
    """A digest of the code, vocabulary and weights that read a record."""
    digest = sha256()
    for file in sorted(Path(policy_package.__file__).parent.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _unchecked(pattern: Pattern | None, record: str, policy: Policy) -> Answer:
    surface = policy.surface_pattern(parse_record(record).exception_code)
    pattern = pattern or surface
    routing = policy.patterns[pattern]
    return Answer(
        raw_pattern=pattern,
        pattern=pattern,
        surface_pattern=surface,
        severity=routing.severity,
        review_queue=routing.queue,
    )
