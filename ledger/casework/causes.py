"""Which entries belong together: those that one fix, or one conversation, would settle."""

import re
from contextlib import suppress
from datetime import date
from hashlib import sha256

from pydantic_core import to_json

from policy.rows.books import Books
from schemas.casework import Cause
from schemas.determination import Determination, Doubt, Revision
from schemas.facts import UNREAD
from schemas.patterns import TOPIC_OF, Pattern

_OF_THE_CHARGE_NUMBER = {Pattern.CLOSED_CHARGE_NUMBER, Pattern.CEILING_EXCEEDED}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def case_id(cause: Cause) -> str:
    return sha256(to_json(cause)).hexdigest()[:16]


def causes_of(revision: Revision, books: Books) -> dict[Cause, str]:
    """Each with its reason. An entry with two anomalies has one for each, beside its undecided one."""
    answer = revision.answer
    if revision.removed or answer.pattern is Pattern.NO_ANOMALY:
        return {}
    if answer.flagged:
        return {_of_anomaly(answer, answer.pattern, answer.evidence_quote or ""): answer.why}
    established = {
        _of_anomaly(answer, each.pattern, each.evidence_quote): each.reason
        for each in answer.candidates
        if each.evidence_quote and answer.doubt is Doubt.TWO_ANOMALIES
    }
    return {**established, _of_doubt(revision, books): answer.why}


def _of_anomaly(answer: Determination, pattern: Pattern, quote: str) -> Cause:
    cause = Cause(answer.period, pattern, answer.charge_number, answer.employee_ref)
    if pattern in _OF_THE_CHARGE_NUMBER:
        return cause._replace(employee=None)
    if pattern is Pattern.IMPLAUSIBLE_HOURS:
        return cause._replace(charge_number=None, day=answer.date_worked)
    if pattern is Pattern.LATE_RECORDED:
        return cause._replace(charge_number=None, day=_last_date_in(quote))
    if pattern is Pattern.RETRO_TRANSFER:
        return cause._replace(day=_last_date_in(quote))
    return cause


def _of_doubt(revision: Revision, books: Books) -> Cause:
    answer = revision.answer
    if revision.from_row and answer.doubt is Doubt.READER and (note := _unread_note(answer, books)):
        return Cause(answer.period, answer.pattern, doubt=answer.doubt, note=note)
    candidates = tuple(each.pattern for each in answer.candidates)
    shared = candidates and _OF_THE_CHARGE_NUMBER.issuperset(candidates)
    employee = None if shared else answer.employee_ref
    return Cause(answer.period, answer.pattern, answer.charge_number, employee, None, answer.doubt, candidates)


def _unread_note(answer: Determination, books: Books) -> str | None:
    noted = books.notes.about(answer.employee_ref, books.lineage(answer.charge_number))
    topics = [TOPIC_OF[each.pattern] for each in answer.candidates if each.pattern in TOPIC_OF]
    lines = (fact.line for topic in topics for fact in noted.get(topic, ()) if fact.kind is UNREAD[topic])
    return max(lines, default=None)


def _last_date_in(line: str) -> date | None:
    for text in sorted(_ISO_DATE.findall(line), reverse=True):
        with suppress(ValueError):
            return date.fromisoformat(text)
    return None
