"""What is asked of a model, and the ways in which no answer comes."""

from enum import StrEnum
from hashlib import sha256
from typing import Any, Literal, NamedTuple, Self


class Prompt(NamedTuple):
    """`system` is the same for every question under one policy, so that a provider can cache it."""

    system: str
    user: str
    reply_name: str
    reply_schema: dict[str, Any]

    def digest(self, model: str) -> str:
        return sha256("\0".join((model, self.system, self.user)).encode()).hexdigest()[:20]


class Ask(NamedTuple):
    """One question, which is asked once however many entries wait for it."""

    about: Literal["entry", "note"]
    subject: str  # an entry id or a note's digest
    digest: str  # of the model and the prompt

    def encode(self) -> str:
        return "\t".join(self)

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls._make(text.split("\t"))


class Failure(StrEnum):
    CUT_OFF = "cut-off"
    REFUSED = "refused"
    UNPARSEABLE = "unparseable"
    UNDECIDED = "undecided"  # the model found no fact in a note
    TOO_LONG = "too-long"
    REJECTED = "rejected"  # a wrong key, address or setting, or an unpaid bill
    OUTAGE = "outage"
    BREAKER_OPEN = "breaker-open"
    BUDGET_SPENT = "budget-spent"
    SWITCHED_OFF = "switched-off"
    NOT_CONFIGURED = "not-configured"


class Usage(NamedTuple):
    input_tokens: int = 0  # includes the next two
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
