"""Judges a packed entry again from its stored facts, and says where that differs from its stored answer."""

from collections.abc import Sequence
from functools import partial

from monitoring.pack.contents import PackedEntry
from policy.citation import fold
from policy.decision import checks_for, decide, run_checks
from policy.determining import determine, reading_of, record_of
from policy.layout import MalformedRecord, parse_record
from policy.recheck import recheck
from policy.records import header_of, subject_of
from policy.review import Review
from policy.rows.books import Books
from policy.rows.review import review_row
from schemas.determination import Determination, Doubt, Opinion, Reading, Revision
from schemas.entries import Entry, Record, Row
from schemas.facts import Fact, Facts
from schemas.patterns import Pattern, Reader
from schemas.policy import Policy

# Wording and confidence are not among these, so that a later version can still verify a pack.
_COMPARED = (
    *("entry_id", "charge_number", "employee_ref", "date_worked", "hours", "reversed", "counted"),
    *("pattern", "surface_pattern", "severity", "review_queue", "evidence_quote", "reader"),
)


class Mismatch(Exception):
    """Completes the sentence that starts with the entry's id."""


def replay(packed: PackedEntry, revision: Revision, books: Books, policy: Policy) -> None:
    """Raises `Mismatch` unless the entry, its facts and its answer agree."""
    answer = revision.answer
    entry = next((version.entry for version in packed.versions if version.number == revision.version), None)
    if entry is None:
        raise Mismatch(f"lacks version {revision.version}, which its answer is about")
    review = _review_of_row(entry, packed, books, policy) if isinstance(entry, Row) else _review(entry, packed, policy)
    second_reader = None if follows_from_facts(revision) else partial(_reading_behind, answer)
    replayed = determine(entry, packed.opinions, review, policy, answer.reader, second_reader)
    if fields := [field for field in _COMPARED if getattr(replayed, field) != getattr(answer, field)]:
        raise Mismatch(f"has a stored {', '.join(fields)} that the replay does not give")


def follows_from_facts(revision: Revision) -> bool:
    """Not so for another reader's answer, or where the offline reader was unsure of a record's prose."""
    answer = revision.answer
    unsure = answer.doubt is Doubt.NO_MODEL or (answer.doubt is Doubt.READER and not revision.from_row)
    return answer.reader is Reader.RULES and not unsure


def _review_of_row(row: Row, packed: PackedEntry, books: Books, policy: Policy) -> Review:
    review = review_row(row, packed.around, books, policy) if packed.around else None
    if review is None or review.facts != packed.facts:
        raise Mismatch("has facts that its row and the tables do not give")
    return review


def _review(record: Record, packed: PackedEntry, policy: Policy) -> Review:
    try:
        parsed = parse_record(record.text)
    except MalformedRecord:
        raise Mismatch("has a record that cannot be read") from None
    header, text = header_of(parsed, policy), fold(record.text)
    facts = header._replace(by_topic=packed.facts.by_topic if packed.facts else {})
    stated = _listed(facts)
    if facts != packed.facts or not _listed(header) <= stated or any(fold(f.line) not in text for f in stated):
        raise Mismatch("has facts that its record does not hold")
    findings = run_checks(facts, checks_for(parsed.charge_number, policy), policy)
    return Review(subject_of(parsed, policy), facts, findings, decide(findings))


def _listed(facts: Facts) -> set[Fact]:
    return {fact for of_topic in facts.by_topic.values() for fact in of_topic}


def _reading_behind(
    answer: Determination, entry: Entry, opinions: Sequence[Opinion], review: Review, policy: Policy
) -> Reading:
    """No model is asked and no prose is read again, so an abstention is taken as it was stored."""
    if answer.pattern is Pattern.NEEDS_REVIEW:
        return Reading(answer.reader, answer.pattern)
    for opinion in reversed(opinions):
        reading = reading_of(opinion, review)
        made = recheck(reading, review.subject, record_of(entry, review, policy), policy)
        if (made.reader, made.pattern, made.evidence_quote) == (answer.reader, answer.pattern, answer.evidence_quote):
            return reading
    raise Mismatch(f"has an answer from the {answer.reader} reader, and no such reading")
