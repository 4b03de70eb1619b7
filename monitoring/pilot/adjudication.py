"""What an adjudicator sees and does. Nothing here gives away the product's answer."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from pydantic import ValidationError

from ledger import basis, pilots
from ledger.connection import Ledger
from monitoring.wording import rules
from schemas.errors import Conflict, InputRefused, NotFound
from schemas.patterns import Pattern
from schemas.pilot import Pilot, Verdict


class Question(NamedTuple):
    position: int
    answered: int
    total: int
    record: str
    rule: str
    meanings: dict[Pattern, str]


def next_question(ledger: Ledger, pilot: Pilot) -> Question | None:
    study = pilots.study(ledger, pilot.number)
    if not study or pilots.published(ledger, pilot.number):
        return None
    answered = pilots.verdicts(ledger, pilot.number)
    for position, item in enumerate(study.items, 1):
        if position not in answered:
            period = study.periods[item.period - 1]
            meanings = rules(basis.stored_policy(ledger, period.setup.policy_version))
            record = pilots.record(ledger, pilot.number, position)
            return Question(position, len(answered), len(study.items), record, period.terms.rule, meanings)
    return None


def give_verdict(ledger: Ledger, number: int, position: int, answer: str, patterns: Sequence[str], by: str) -> None:
    study = pilots.study(ledger, number)
    if not study or not 1 <= position <= len(study.items):
        raise NotFound("The pilot's sample has no such record.")
    if pilots.published(ledger, number):
        raise Conflict("The pilot is published, so it takes no more verdicts.")
    try:
        fields = {"answer": answer, "patterns": sorted(set(patterns)), "by": by, "at": datetime.now(UTC)}
        verdict = Verdict.model_validate(fields)
    except ValidationError:
        raise InputRefused(
            "Nothing was saved. For true, tick each anomaly that the record establishes. "
            "For false or unclear, tick none."
        ) from None
    if not pilots.give_verdict(ledger, number, position, verdict):
        raise Conflict(f"Record {position} already has its verdict, and a verdict never changes.")
