"""Labelled lines as training examples."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from itertools import combinations
from typing import NamedTuple

from evals.training.corpus import CorpusCase, Label
from evals.training.targets import Target, targets_of
from policy.layout import Prose, parse_record
from policy.prose.names import STANDARD_NUMBER, employee_pattern
from policy.prose.questions import QUESTIONS, Role, Unwritten
from policy.prose.setting import Setting, setting_of
from policy.prose.tokens import Line, tokenise
from policy.prose.values import total_of
from schemas.facts import TOPIC_OF_KIND, Kind
from schemas.hours import Millis
from schemas.patterns import Topic
from schemas.policy import Policy

# What fills a role: the positions of the tokens that do, or something unwritten.
Filler = tuple[int, ...] | Unwritten

ABOUT_A_NUMBER = (Topic.CLOSURE, Topic.CEILING, Topic.ROSTER)
ABOUT_AN_EMPLOYEE = (Topic.ROSTER, Topic.HOURS, Topic.LATENESS, Topic.FLAT_LINE, Topic.TRANSFER)
_ABOUT_EVERYBODY = (Kind.OUTAGE, Kind.DISTRIBUTION)
_UNNAMED_NUMBER = re.compile(r"\b(?:this|here|ours?|other|sister|another|different)\b", re.I)


class Place(NamedTuple):
    """Where a line stands in its record."""

    setting: Setting
    stamp: date
    earlier: frozenset[tuple[int, int]]


@dataclass(frozen=True)
class Example:
    tokens: list[str]
    answers: dict[int, int] = field(default_factory=dict)  # question: column
    roles: dict[Role, Filler] = field(default_factory=dict)
    signs: tuple[str, ...] = ()
    earlier: frozenset[tuple[int, int]] = frozenset()
    place: Place | None = None

    @property
    def kinds(self) -> list[Kind]:
        return [QUESTIONS[question][column - 1].kind for question, column in self.answers.items()]

    @property
    def is_note(self) -> bool:
        return self.tokens[0].startswith("<note>")


def examples_of(case: CorpusCase, policy: Policy) -> list[Example]:
    record = parse_record(case.record)
    setting = setting_of(record, policy)
    examples: list[Example] = []
    above: dict[int, tuple[Example, Line]] = {}
    earlier: frozenset[tuple[int, int]] = frozenset()
    for prose in sorted(record.prose, key=lambda prose: (prose.in_audit_trail, prose.stamp)):
        labels, place = case.labels[prose.line], Place(setting, prose.stamp or date.min, earlier)
        targets = list(targets_of(prose, labels))
        example = example_of(prose, targets, place)
        examples += [example, *_for_the_other(prose, labels, place._replace(earlier=frozenset()))]
        for target in targets:
            if target.question in above:
                _point_at_request(example, target, *above[target.question], setting)
        if targets and not prose.in_audit_trail:
            earlier = earlier.union(example.answers.items())
            above |= dict.fromkeys(example.answers, (example, tokenise(prose.text, place.stamp, setting)))
    return examples


def _point_at_request(grant: Example, target: Target, request: Example, asked: Line, setting: Setting) -> None:
    """A grant "as asked" gives no value. The request above it does, and is taught to point at it."""
    if request.answers[target.question] == target.column:
        return
    for role, filler in _roles(target, asked, setting):
        if isinstance(filler, tuple) and grant.roles.get(role) is Unwritten.NOTHING and role not in request.roles:
            grant.roles[role], request.roles[role] = Unwritten.AS_ASKED, filler


def _for_the_other(prose: Prose, labels: Sequence[Label], place: Place) -> Iterator[Example]:
    """A line that also speaks of one other employee, or one other number, read for that one instead."""
    setting = place.setting
    employees = set(re.findall(employee_pattern(setting.policy.procedure.employee_prefix), prose.text)) - {
        setting.employee
    }
    numbers = set(re.findall(STANDARD_NUMBER, prose.text, re.I)) - set(setting.numbers)
    if len(employees) + len(numbers) != 1 or not any(label.about_another for label in labels):
        return
    if numbers and _UNNAMED_NUMBER.search(prose.text):
        return
    bound = ABOUT_AN_EMPLOYEE if employees else ABOUT_A_NUMBER
    other = replace(setting, employee=employees.pop()) if employees else replace(setting, numbers=(numbers.pop(),))
    theirs = list(targets_of(prose, [label._replace(about_another=not label.about_another) for label in labels]))
    kinds = [target.fact.kind for target in (*theirs, *targets_of(prose, labels))]
    if are_bound(kinds, bound):
        yield example_of(prose, theirs, place._replace(setting=replace(other, signs=())))


def are_bound(kinds: list[Kind], topics: tuple[Topic, ...]) -> bool:
    """Whether each of these facts holds only for the one that it names."""
    return all(TOPIC_OF_KIND[kind] in topics and kind not in _ABOUT_EVERYBODY for kind in kinds)


def example_of(prose: Prose, targets: list[Target], place: Place) -> Example:
    line = tokenise(prose.text, place.stamp, place.setting, in_audit_trail=prose.in_audit_trail)
    answers = {target.question: target.column for target in targets}
    roles = dict(role for target in targets for role in _roles(target, line, place.setting))
    earlier = frozenset() if prose.in_audit_trail else place.earlier
    return Example(line.tokens, answers, roles, place.setting.signs, earlier, place)


def _roles(target: Target, line: Line, setting: Setting) -> Iterator[tuple[Role, Filler]]:
    answer, fact = target.answer, target.fact
    if answer.since is not None:
        at_stamp = fact.since == line.stamp and line.tokens[0].startswith("<audit>")
        yield answer.since, Unwritten.IMPLIED if at_stamp else _date_filler(fact.since, line, end=0)
    if answer.until is not None:
        filler = _date_filler(fact.until, line, end=1)
        # "Closed from the 17th" is read as open through the 17th, which errs on the side of no flag.
        if answer.until is Role.LAST_DAY and fact.until and filler is Unwritten.NOTHING:
            filler = _date_filler(fact.until + timedelta(days=1), line, end=0)
        yield answer.until, filler
    if answer.hours is None:
        return
    written = tuple(at for at, figure in line.figures.items() if fact.hours and figure == abs(fact.hours))
    parts = None
    if answer.hours is Role.DAY_TOTAL and fact.hours and not written:
        parts = _parts(fact.hours, line, setting)
    if parts is None:
        yield answer.hours, written or Unwritten.NOTHING
    else:
        yield from ((Role.DAY_TOTAL, Unwritten.IMPLIED), (Role.PART_OF_DAY, parts))


def _date_filler(day: date | None, line: Line, end: int) -> Filler:
    written = tuple(at for at, meanings in line.dates.items() if any(span[end] == day for span in meanings))
    return written or (Unwritten.IMPLIED if day == line.stamp else Unwritten.NOTHING)


def _parts(total: Millis, line: Line, setting: Setting) -> tuple[int, ...] | None:
    choices = (choice for size in (0, 2, 3, 4, 1) for choice in combinations(line.figures, size))
    return next(
        (c for c in choices if total_of(tuple(line.figures[at] for at in c), line, setting.claimed) == total),
        None,
    )
