"""Runs the seven checks on an entry's facts, and makes one reading of their findings (LC-7)."""

from collections.abc import Callable, Collection, Iterable
from datetime import date

from policy.checks import ceiling, closure, flat_line, hours, lateness, roster, transfer
from policy.checks.findings import Anomaly, Finding, Undecided, covers
from schemas.determination import Candidate, Doubt, Reading
from schemas.facts import TOPIC_OF_KIND, UNREAD, Fact, Facts
from schemas.patterns import ANOMALY_OF, Pattern, Reader, Topic
from schemas.policy import Policy

Findings = dict[Topic, Finding]

_CHECKS: dict[Topic, Callable[[list[Fact], date, Facts, Policy], Finding]] = {
    Topic.CLOSURE: closure.check,
    Topic.ROSTER: roster.check,
    Topic.CEILING: ceiling.check,
    Topic.HOURS: hours.check,
    Topic.LATENESS: lateness.check,
    Topic.FLAT_LINE: flat_line.check,
    Topic.TRANSFER: transfer.check,
}


def by_topic(facts: Iterable[Fact]) -> dict[Topic, list[Fact]]:
    """Header and table facts first, then notes and audit lines by their dates."""
    grouped: dict[Topic, list[Fact]] = {}
    for fact in sorted(facts, key=lambda fact: fact.stated or date.min):
        grouped.setdefault(TOPIC_OF_KIND[fact.kind], []).append(fact)
    return grouped


def checks_for(charge_number: str, policy: Policy) -> Collection[Topic]:
    charge_class = policy.class_of(charge_number)
    return _CHECKS if charge_class is None else charge_class.checks


def run_checks(facts: Facts, topics: Collection[Topic], policy: Policy) -> Findings:
    return {topic: run_check(topic, facts, policy) if topic in topics else None for topic in _CHECKS}


def run_check(topic: Topic, facts: Facts, policy: Policy) -> Finding:
    if facts.worked is None:
        return Undecided("The date worked is missing.")
    stated = facts.by_topic.get(topic)
    if stated is None and facts.from_row:
        finding = None
    elif stated and stated[-1].stated and (unread := _unread(topic, stated, facts.worked)):
        reason = f"A line dated {unread.stated} seems to bear on {topic}, and the reader did not understand it."
        return Undecided(reason, unread=True)
    else:
        finding = _CHECKS[topic](stated or [], facts.worked, facts, policy)
    if finding is None and facts.claimed is topic:
        return Undecided(f"The exception report claims {ANOMALY_OF[topic]}, and there is no data to check it.")
    return finding


def _unread(topic: Topic, stated: list[Fact], worked: date) -> Fact | None:
    return next((fact for fact in stated if fact.kind is UNREAD[topic] and covers(fact, worked)), None)


def decide(findings: Findings) -> Reading:
    """One anomaly stands even beside an undecided topic; two anomalies go to an analyst."""
    not_checked: list[Topic] = []
    anomalies: list[Candidate] = []
    open_topics: list[Candidate] = []
    unread = False
    for topic, finding in findings.items():
        if finding is None:
            not_checked.append(topic)
        elif isinstance(finding, Anomaly):
            anomalies.append(Candidate(ANOMALY_OF[topic], finding.fact.line, finding.reason))
        elif isinstance(finding, Undecided):
            open_topics.append(Candidate(ANOMALY_OF[topic], None, finding.reason))
            unread |= finding.unread

    if len(anomalies) == 1:
        pattern, quote, reason = anomalies[0]
        return Reading(Reader.RULES, pattern, quote, 1.0, reason, not_checked=tuple(not_checked))
    if not anomalies and not open_topics:
        return Reading(Reader.RULES, Pattern.NO_ANOMALY, None, 1.0, not_checked=tuple(not_checked))
    candidates = anomalies or open_topics
    doubt = Doubt.TWO_ANOMALIES if anomalies else Doubt.READER if unread else Doubt.RECORD
    reason = " ".join(dict.fromkeys(candidate.reason for candidate in candidates))
    return Reading(Reader.RULES, Pattern.NEEDS_REVIEW, None, 1.0, reason, doubt, tuple(candidates), tuple(not_checked))
