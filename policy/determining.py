"""Whose reading of an entry stands: an analyst's, then that of the reader in force."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from typing import TypeAlias

from policy.checks.findings import Anomaly, Undecided
from policy.exception_code import read_exception_code
from policy.layout import without_remarks
from policy.recheck import recheck
from policy.review import Review
from policy.rows.rendering import render_row
from schemas.determination import Determination, Opinion, Reading
from schemas.entries import Entry, Row
from schemas.patterns import Reader, Topic
from schemas.policy import Policy

# Has the last word on the rules' review under the model and cascade readers.
SecondReader: TypeAlias = Callable[[Entry, Sequence[Opinion], Review, Policy], Reading]

# A row that passes these is not judged again when their lines change, as at a close or when a ceiling is raised.
_DRIFT_WHILE_CLEAN = (Topic.CLOSURE, Topic.CEILING, Topic.FLAT_LINE)


def determine(
    entry: Entry,
    opinions: Sequence[Opinion],
    review: Review,
    policy: Policy,
    reader: Reader,
    second_reader: SecondReader | None = None,
) -> Determination:
    reading, record = review.reading, None if isinstance(entry, Row) else entry.text
    if review.reversed:
        return recheck(reading, review.subject, record, policy)._replace(reversed=True, counted=False)
    if opinions and (decision := standing(opinions, evidence_digest(entry, review, policy), Reader.ANALYST)):
        reading = reading_of(decision, review)
    elif reader is Reader.EXCEPTION:
        reading = read_exception_code(review.subject, policy)
    elif second_reader:
        reading = second_reader(entry, opinions, review, policy)
    if reading.reader in (Reader.ANALYST, Reader.MODEL):
        record = record_of(entry, review, policy)
    return recheck(reading, review.subject, record, policy)


def record_of(entry: Entry, review: Review, policy: Policy) -> str:
    return render_row(entry, review, policy) if isinstance(entry, Row) else entry.text


def evidence_digest(entry: Entry, review: Review, policy: Policy) -> str:
    """An analyst's decision stands while this is the same."""
    evidence = {
        topic: facts
        for topic, facts in review.facts.by_topic.items()
        if topic not in _DRIFT_WHILE_CLEAN or isinstance(review.findings[topic], Anomaly | Undecided)
    }
    record = record_of(entry, review._replace(facts=review.facts._replace(by_topic=evidence)), policy)
    return sha256(without_remarks(record).encode()).hexdigest()[:20]


def standing(opinions: Sequence[Opinion], evidence: str, reader: Reader) -> Opinion | None:
    return next((each for each in reversed(opinions) if (each.evidence, each.reader) == (evidence, reader)), None)


def reading_of(opinion: Opinion, review: Review) -> Reading:
    return Reading(opinion.reader, opinion.pattern, opinion.quote, not_checked=review.reading.not_checked)
