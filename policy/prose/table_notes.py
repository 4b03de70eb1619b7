"""A row of the notes table is read once for each employee and charge number that it may be about."""

import re
from collections.abc import Iterator
from itertools import product

from policy.layout import Prose
from policy.prose.dates import When, find_dates
from policy.prose.names import employee_pattern, form_of
from policy.prose.network import shipped_network
from policy.prose.setting import Setting
from policy.prose.statements import Statement, read_lines
from schemas.facts import UNREAD, Fact, Kind, NoteFact
from schemas.patterns import Topic
from schemas.policy import Policy
from schemas.tables import Note

# Letters with digits, or three groups of digits: CN-4417-02, PRJ100, 1001.002.03.
_CODE = re.compile(r"(?<![\w.-])(?:[A-Z][A-Z._-]{0,20}\d[A-Z\d]*|\d+[.-]\d+(?=[.-]\d))(?:[._-][A-Z\d]+)*(?!\w)")
_STANDARD_NUMBER = re.compile(r"\b(?:CN|WA)-\d+(?:-\d+)*\b", re.I)
_NOT_A_NUMBER = re.compile(r"(?:SUP|EX|TK)-\d+|[A-Z]{1,2}-?\d\d?")
_MAX_READINGS = 60

_OF_A_NUMBER = (Topic.CLOSURE, Topic.CEILING)
_OF_A_DAY = (Kind.DAY_TOTAL, Kind.OVERLAP, Kind.NO_OVERLAP, Kind.DAY_EXCUSED)


def facts_of_note(note: Note, policy: Policy) -> Iterator[NoteFact]:
    employees = _employees(note, policy)
    numbers = _numbers(note, employees, policy)
    subjects = list(product(employees or [None], numbers or [None]))
    if len(subjects) > _MAX_READINGS:
        for number, topic in product(numbers[:_MAX_READINGS], _OF_A_NUMBER):
            yield NoteFact(_unread(topic, note), None, number)
        for employee, number in product(employees[:_MAX_READINGS], numbers[:_MAX_READINGS]):
            yield NoteFact(_unread(Topic.ROSTER, note), employee, number)
        return
    found: dict[NoteFact, NoteFact] = {}
    for employee, number in subjects:
        for stated in _read_for(note, employee, number, numbers, policy):
            found.setdefault(stated._replace(fact=stated.fact._replace(confidence=1.0)), stated)
    yield from found.values()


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
    prose = Prose(note.line, note.date, _with_its_subjects(note, employee, number), in_audit_trail=False)
    for statement in read_lines([prose], setting, shipped_network(), note.date):
        if fact := _settled(statement, note, policy):
            about_a_number = statement.topic in _OF_A_NUMBER
            yield NoteFact(fact, None if about_a_number else employee, number)


def _with_its_subjects(note: Note, employee: str | None, number: str | None) -> str:
    """What a note leaves unnamed is about its columns, so for anybody else it opens with their names."""
    columns = [(note.employee, employee), (note.charge_number, number)]
    unnamed = [column for column, asked in columns if column and column != asked and column not in note.text]
    return f"{' '.join(unnamed)}: {note.text}" if unnamed else note.text


def _settled(statement: Statement, note: Note, policy: Policy) -> Fact | None:
    """A stored fact is never weighed again, so one that is in doubt is stored as unread."""
    if statement.silence >= 0.5:
        return None
    best = statement.facts[0] if statement.facts else None
    if best is None or best.confidence < max(policy.confidence.flag, policy.confidence.clean):
        return _unread(statement.topic, note)
    if best.kind is Kind.CAPTURED and best.until is None:
        best = best._replace(until=best.since)
    if (best.kind in _OF_A_DAY and best.since is None) or (best.kind is Kind.CAPTURED and best.until is None):
        return _unread(statement.topic, note)
    return best._replace(confidence=round(best.confidence, 2))


def _unread(topic: Topic, note: Note) -> Fact:
    return Fact(UNREAD[topic], note.line, stated=note.date)
