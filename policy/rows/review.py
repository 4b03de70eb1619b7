"""The rules' review of a row."""

from collections.abc import Collection
from datetime import date, timedelta
from functools import lru_cache

from policy.checks.findings import CLEAN, Anomaly, Finding, covers, latest
from policy.decision import Findings, checks_for, decide, run_check
from policy.review import Review
from policy.rows import facts as of_row
from policy.rows.books import Assignment, Books
from policy.rows.facts import Surroundings
from schemas.determination import Reading, Subject
from schemas.entries import Row
from schemas.facts import UNREAD, Fact, Facts, Kind
from schemas.patterns import TOPIC_OF, Pattern, Reader, Topic
from schemas.policy import Policy

_ByTopic = dict[Topic, list[Fact]]

# A note on these topics can only explain a row; the row's own columns raise it.
_EXPLAINED_BY_NOTES = (Topic.HOURS, Topic.LATENESS, Topic.FLAT_LINE, Topic.TRANSFER)
_NOTE_REACH = timedelta(days=120)

_NOTHING_CHECKED: Findings = dict.fromkeys(Topic)
# The facts on these topics name no employee, so a day's many rows have few different ones.
_ALIKE_FOR_MANY = frozenset({Topic.CLOSURE, Topic.CEILING, Topic.LATENESS})


def review_row(row: Row, around: Surroundings, books: Books, policy: Policy) -> Review:
    subject = Subject(
        row.entry_id, around.period, row.charge_number, row.employee, row.date_worked, row.hours, row.exception_code
    )
    claimed = TOPIC_OF.get(policy.surface_pattern(row.exception_code))
    is_reversed = row.entry_id in around.day.reversed
    if is_reversed or row.hours < 0:
        why = "The entry and its reversal cancel out." if is_reversed else "A reversal is never flagged."
        facts = Facts(row.date_worked, row.employee, claimed, {}, from_row=True)
        return Review(subject, facts, {}, Reading(Reader.RULES, Pattern.NO_ANOMALY, None, 1.0, why), is_reversed)

    assignment = books.assignment(row.employee, row.charge_number)
    stated = _table_facts(row, around, assignment, books, policy)
    unread = _add_notes(stated, assignment.noted, row.date_worked)
    topics = checks_for(row.charge_number, policy)
    facts = Facts(row.date_worked, row.employee, claimed, stated, from_row=True)
    findings = _run_checks(facts, topics, policy)
    for topic, note in unread.items():
        if isinstance(findings[topic], Anomaly):
            stated[topic] = [*stated[topic], note]
            findings[topic] = run_check(topic, facts, policy)
    # The close will check most rows' flat line and find nothing, so their stored answer must not change with it.
    flat_line = Topic.FLAT_LINE
    waits = not around.period_closed and claimed is not flat_line and flat_line in topics
    to_come = waits and row.daily and policy.calendar.knows(around.period)
    return Review(subject, facts, findings, decide({**findings, flat_line: CLEAN} if to_come else findings))


def _run_checks(facts: Facts, topics: Collection[Topic], policy: Policy) -> Findings:
    """Only a topic that has facts or is claimed can find anything in a row."""
    findings = _NOTHING_CHECKED.copy()
    alike = () if policy.calendar.schedules else _ALIKE_FOR_MANY
    for topic, stated in facts.by_topic.items():
        if topic in topics and topic is not facts.claimed:
            if topic in alike:
                findings[topic] = _for_anybody(topic, facts.worked, policy, *stated)
            else:
                findings[topic] = run_check(topic, facts, policy)
    if facts.claimed and facts.claimed in topics:
        findings[facts.claimed] = run_check(facts.claimed, facts, policy)
    return findings


@lru_cache(maxsize=32_768)
def _for_anybody(topic: Topic, worked: date | None, policy: Policy, *stated: Fact) -> Finding:
    """A check looks at who the employee is only to find their work schedule."""
    return run_check(topic, Facts(worked, "", None, {topic: list(stated)}, from_row=True), policy)


def _table_facts(row: Row, around: Surroundings, assignment: Assignment, books: Books, policy: Policy) -> _ByTopic:
    stated = {
        Topic.CLOSURE: of_row.closure(row, books, policy),
        Topic.ROSTER: assignment.roster,
        Topic.CEILING: of_row.ceiling(row, books, around),
        Topic.HOURS: of_row.hours(row, around.day, policy),
        Topic.LATENESS: of_row.lateness(row, around.day),
        Topic.FLAT_LINE: of_row.flat_line(row, assignment.full_time, around),
        Topic.TRANSFER: of_row.transfer(row, around, policy),
    }
    return {topic: facts for topic, facts in stated.items() if facts}


def _add_notes(stated: _ByTopic, notes: _ByTopic, worked: date) -> dict[Topic, Fact]:
    """Returns the unread notes that matter only if the row would be flagged."""
    unread: dict[Topic, Fact] = {}
    for topic, noted in notes.items():
        if topic in (Topic.CLOSURE, Topic.ROSTER):
            tabled = stated.get(topic, [])
            stated[topic] = tabled + _not_overtaken(noted, tabled, worked)
        elif topic is Topic.CEILING and (doubt := latest(noted, UNREAD[topic])):
            unread[topic] = doubt  # what was understood is already part of the ceiling
        elif topic in _EXPLAINED_BY_NOTES and topic in stated:
            for fact in noted:
                near = fact.stated is not None and abs(fact.stated - worked) <= _NOTE_REACH
                if fact.kind is UNREAD[topic]:
                    unread.update({topic: fact} if near else {})
                elif topic is not Topic.TRANSFER or (near and fact.stated and fact.stated >= worked):
                    stated[topic] = [*stated[topic], fact]
    return unread


def _not_overtaken(noted: list[Fact], tabled: list[Fact], worked: date) -> list[Fact]:
    """An amendment or a seat that covers the day, and starts after a note took effect, is the later word."""
    covering = (fact for fact in tabled if fact.kind in (Kind.EXTENDED, Kind.SEAT) and covers(fact, worked))
    start = max((fact.since for fact in covering if fact.since), default=date.min)
    return [fact for fact in noted if fact.kind in UNREAD.values() or _took_effect(fact) > start]


def _took_effect(noted: Fact) -> date:
    ended = noted.until or noted.since if noted.kind in (Kind.CLOSED, Kind.REMOVED) else None
    return ended or noted.stated or date.max
