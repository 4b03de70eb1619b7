"""A row of the notes table is read once for each employee and charge number that it may be about."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import product

from policy.layout import Prose
from policy.prose.date_spellings import When
from policy.prose.dates import find_dates
from policy.prose.names import employee_pattern, form_of
from policy.prose.panel import on_one_thread, shipped_panel
from policy.prose.setting import Setting
from policy.prose.statements import Statement, opinions
from policy.prose.vocabulary import senses_of
from policy.prose.weighing import MOST_SURE
from schemas.facts import UNREAD, Fact, Kind, NoteFact
from schemas.patterns import Topic
from schemas.policy import Policy
from schemas.tables import Note

# Letters with digits, or three groups of digits: CN-4417-02, PRJ100, 1001.002.03.
_CODE = re.compile(r"(?<![\w.-])(?:[A-Z][A-Z._-]{0,20}\d[A-Z\d]*|\d+[.-]\d+(?=[.-]\d))(?:[._-][A-Z\d]+)*(?!\w)")
_STANDARD_NUMBER = re.compile(r"\b(?:CN|WA)-\d+(?:-\d+)*\b", re.I)
_NOT_A_NUMBER = re.compile(r"(?:SUP|EX|TK)-\d+|[A-Z]{1,2}-?\d\d?")
_MAX_READINGS = 250
_MAX_NAMES = 100
_ANY: Sequence[str | None] = (None,)

# A note about one day, when that day is not understood, puts only the days around it in doubt.
_LOOKS_BACK, _LOOKS_AHEAD = timedelta(days=21), timedelta(days=7)

_OF_A_NUMBER = (Topic.CLOSURE, Topic.CEILING)
_OF_A_DAY = (Kind.DAY_TOTAL, Kind.OVERLAP, Kind.NO_OVERLAP, Kind.DAY_EXCUSED)


def facts_of_note(note: Note, policy: Policy) -> Iterator[NoteFact]:
    employees = _employees(note, policy)
    numbers = _numbers(note, employees, policy)
    subjects = list(product(employees or _ANY, numbers or _ANY))
    if len(subjects) > _MAX_READINGS:
        yield from _too_crowded(note, employees[:_MAX_NAMES], numbers[:_MAX_NAMES])
        return
    found: dict[NoteFact, NoteFact] = {}
    for employee, number in subjects:
        for stated in _read_for(note, employee, number, numbers, policy):
            found.setdefault(stated._replace(fact=stated.fact._replace(confidence=1.0)), stated)
    yield from found.values()


def _too_crowded(note: Note, employees: list[str], numbers: list[str]) -> Iterator[NoteFact]:
    for number in numbers:
        yield from (NoteFact(_unread(topic, note), None, number) for topic in _OF_A_NUMBER)
        yield from (NoteFact(_unread(Topic.ROSTER, note), employee, number) for employee in employees)


def _employees(note: Note, policy: Policy) -> list[str]:
    prefix = policy.procedure.employee_prefix
    named = re.findall(rf"(?<![A-Za-z\d]){employee_pattern(prefix)}(?!\d)", note.text, re.I)
    spelt = [prefix + name[len(prefix) :] for name in named]
    return list(dict.fromkeys(filter(None, [note.employee, *spelt])))


def _numbers(note: Note, employees: list[str], policy: Policy) -> list[str]:
    """The column's number and those of its form. With no column, whatever looks like one."""
    named = [number.upper() for number in _STANDARD_NUMBER.findall(note.text)]
    if note.charge_number:
        named += re.findall(rf"(?<![\w.-]){form_of(note.charge_number)}(?!\w|[-.]\d)", note.text, re.I)
    elif not named:
        when = When(note.date, None, policy.calendar)
        codes = (code for code in _CODE.findall(note.text) if code not in employees)
        named = [code for code in codes if not _NOT_A_NUMBER.fullmatch(code) and not find_dates(code.lower(), when)]
    unique = {number.casefold(): number for number in reversed([*filter(None, [note.charge_number]), *named])}
    return sorted(unique.values())


def _read_for(
    note: Note, employee: str | None, number: str | None, numbers: list[str], policy: Policy
) -> Iterator[NoteFact]:
    setting = Setting(policy, employee, (number,) if number else (), other_numbers=tuple(numbers))
    text = _unsaid_subject(note, numbers, policy) + _part_about(note, employee, number)
    prose = Prose(note.line, note.date, text, in_audit_trail=False)
    with on_one_thread():
        *_, whole_panels = opinions([prose], setting, shipped_panel(), note.date)
    for statement in whole_panels:
        if fact := _settled(statement, note, policy):
            about_a_number = statement.topic in _OF_A_NUMBER
            yield NoteFact(fact, None if about_a_number else employee, number)


def _unsaid_subject(note: Note, numbers: list[str], policy: Policy) -> str:
    """Beside a column, people leave the subject out: "Left on April 2", "Closed to labor"."""
    if note.employee:
        names_anybody = re.search(employee_pattern(policy.procedure.employee_prefix), note.text, re.I)
        return "" if names_anybody else f"{note.employee} "
    opening = note.text.lower().partition(" ")[0]
    is_verb = opening.endswith("ed") and {"ended", "extended"} & set(senses_of(opening))
    return f"{note.charge_number} " if is_verb and numbers == [note.charge_number] else ""


def _part_about(note: Note, employee: str | None, number: str | None) -> str:
    """The sentences before somebody else is named are about the note's own columns."""
    sentences = re.split(r"(?<=[.;]) (?=[A-Z])", note.text)
    for column, asked in ((note.employee, employee), (note.charge_number, number)):
        if column and asked and column != asked:
            first = next((at for at, text in enumerate(sentences) if asked.casefold() in text.casefold()), 0)
            sentences = sentences[first:]
    return " ".join(sentences)


def _settled(statement: Statement, note: Note, policy: Policy) -> Fact | None:
    """A stored fact is never weighed again, so one that is in doubt is stored as unread."""
    if statement.silence >= max(policy.confidence.clean, 0.5):
        return None
    chances: dict[Fact, float] = defaultdict(float)
    for fact in statement.facts:
        # A capture that names no other day is of that day's own work.
        until = fact.until or fact.since if fact.kind is Kind.CAPTURED else fact.until
        chances[fact._replace(until=until, confidence=1.0)] += fact.confidence
    best = max(chances, key=lambda fact: chances[fact], default=None)
    if best is None or min(chances[best], MOST_SURE) < max(policy.confidence.flag, policy.confidence.clean):
        return _unread(statement.topic, note)
    if (best.kind in _OF_A_DAY and best.since is None) or (best.kind is Kind.CAPTURED and best.until is None):
        return _unread(statement.topic, note)
    return best._replace(confidence=min(round(chances[best], 2), MOST_SURE))


def _unread(topic: Topic, note: Note) -> Fact:
    if topic in (Topic.HOURS, Topic.LATENESS):
        return Fact(UNREAD[topic], note.line, note.date - _LOOKS_BACK, note.date + _LOOKS_AHEAD, stated=note.date)
    return Fact(UNREAD[topic], note.line, stated=note.date)
