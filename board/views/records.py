"""An entry laid out for reading: its record by sections, with the quoted lines marked."""

from typing import NamedTuple

from policy.checks.findings import Anomaly, Clean, Finding
from policy.layout import Section, evidence_lines, split_sections
from policy.rows.rendering import render_row
from schemas.entries import Row
from schemas.patterns import Topic
from worker.explaining import Explanation

_ASIDES = {Section.EXCEPTION: "a claim, not evidence", Section.REMARKS: "not evidence"}


class Line(NamedTuple):
    text: str
    evidence: str | None  # the line of evidence that this is, or is a wrapped part of
    quoted: bool


class Part(NamedTuple):
    heading: str
    aside: str | None
    lines: list[Line]


class Check(NamedTuple):
    topic: Topic
    result: str
    reason: str | None


def judged_record(entry: Explanation) -> str:
    """The text that the recheck looks a quote up in: a row's has no running total."""
    if entry.review and isinstance(row := entry.version.entry, Row):
        return render_row(row, entry.review, entry.policy)
    return entry.record or ""


def parts_of(entry: Explanation) -> list[Part]:
    evidence = evidence_lines(judged_record(entry))
    quotes = entry.current.answer.quotes if entry.current else set()
    parts = []
    for section, lines in split_sections(entry.record or "").items():
        texts = [text for line in lines[1:] if (text := line.strip())]
        wholes = [None if section in _ASIDES else _whole_of(text, evidence) for text in texts]
        shown = [Line(text, whole, whole in quotes) for text, whole in zip(texts, wholes, strict=True)]
        parts.append(Part(lines[0] if lines else section, _ASIDES.get(section), shown))
    return parts


def checks_of(entry: Explanation) -> list[Check]:
    return [_check(topic, finding) for topic, finding in entry.review.findings.items()] if entry.review else []


def _whole_of(text: str, evidence: list[str]) -> str | None:
    return text if text in evidence else next((line for line in evidence if text in line), None)


def _check(topic: Topic, finding: Finding) -> Check:
    if finding is None:
        return Check(topic, "not-checked", None)
    if isinstance(finding, Clean):
        return Check(topic, "clean", finding.fact.line if finding.fact else None)
    return Check(topic, "anomaly" if isinstance(finding, Anomaly) else "undecided", finding.reason)
