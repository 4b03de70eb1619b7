"""The rules' review of a row."""

from datetime import date, timedelta

from policy.checks.findings import CLEAN, Anomaly, covers, latest
from policy.decision import checks_for, decide, run_checks
from policy.review import Review
from policy.rows import facts as of_row
from policy.rows.books import Books
from policy.rows.facts import Surroundings
from schemas.determination import Reading, Subject
from schemas.entries import Row
from schemas.facts import UNREAD, Fact, Facts, Kind
from schemas.patterns import TOPIC_OF, Pattern, Reader, Topic
from schemas.policy import Policy

# A note on these topics can only explain a row; the row's own columns raise it.
_EXPLAINED_BY_NOTES = (Topic.HOURS, Topic.LATENESS, Topic.FLAT_LINE, Topic.TRANSFER)
_NOTE_REACH = timedelta(days=120)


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

    stated = _table_facts(row, around, books, policy)
    unread = _add_notes(stated, row, books)
    topics = checks_for(row.charge_number, policy)
    waits = not around.period_closed and claimed is not Topic.FLAT_LINE and Topic.FLAT_LINE in topics
    if waits:
        topics = [topic for topic in topics if topic is not Topic.FLAT_LINE]
    facts = Facts(row.date_worked, row.employee, claimed, stated, from_row=True)
    findings = run_checks(facts, topics, policy)
    if doubted := [topic for topic in unread if isinstance(findings[topic], Anomaly)]:
        for topic in doubted:
            stated[topic].append(unread[topic])
        findings = run_checks(facts, topics, policy)
    # The close will check most rows' flat line and find nothing, so their stored answer must not change with it.
    to_come = waits and row.daily and policy.calendar.knows(around.period)
    return Review(subject, facts, findings, decide({**findings, Topic.FLAT_LINE: CLEAN} if to_come else findings))


def _table_facts(row: Row, around: Surroundings, books: Books, policy: Policy) -> dict[Topic, list[Fact]]:
    seats = books.seats(row.employee, row.charge_number)
    stated = {
        Topic.CLOSURE: of_row.closure(row, books, policy),
        Topic.ROSTER: of_row.roster(row, seats),
        Topic.CEILING: of_row.ceiling(row, books, around),
        Topic.HOURS: of_row.hours(row, around.day, policy),
        Topic.LATENESS: of_row.lateness(row, around.day),
        Topic.FLAT_LINE: of_row.flat_line(row, seats, around),
        Topic.TRANSFER: of_row.transfer(row, around, policy),
    }
    return {topic: facts for topic, facts in stated.items() if facts}


def _add_notes(stated: dict[Topic, list[Fact]], row: Row, books: Books) -> dict[Topic, Fact]:
    """Returns the unread notes that matter only if the row would be flagged."""
    unread: dict[Topic, Fact] = {}
    for topic, noted in books.notes.about(row.employee, books.lineage(row.charge_number)).items():
        if topic in (Topic.CLOSURE, Topic.ROSTER):
            tabled = stated.setdefault(topic, [])
            tabled += _not_overtaken(noted, tabled, row.date_worked)
        elif topic is Topic.CEILING and (doubt := latest(noted, UNREAD[topic])):
            unread[topic] = doubt  # what was understood is already part of the ceiling
        elif topic in _EXPLAINED_BY_NOTES and topic in stated:
            for fact in noted:
                near = fact.stated is not None and abs(fact.stated - row.date_worked) <= _NOTE_REACH
                if fact.kind is UNREAD[topic]:
                    unread.update({topic: fact} if near else {})
                elif topic is not Topic.TRANSFER or (near and fact.stated and fact.stated >= row.date_worked):
                    stated[topic].append(fact)
    return unread


def _not_overtaken(noted: list[Fact], tabled: list[Fact], worked: date) -> list[Fact]:
    """An amendment or a seat that covers the day, and starts after a note took effect, is the later word."""
    covering = (fact for fact in tabled if fact.kind in (Kind.EXTENDED, Kind.SEAT) and covers(fact, worked))
    start = max((fact.since for fact in covering if fact.since), default=date.min)
    return [fact for fact in noted if fact.kind in UNREAD.values() or _took_effect(fact) > start]


def _took_effect(noted: Fact) -> date:
    ended = noted.until or noted.since if noted.kind in (Kind.CLOSED, Kind.REMOVED) else None
    return ended or noted.stated or date.max
