"""Labelled lines as training examples, and the variations that make a few thousand go further."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import combinations
from typing import NamedTuple

from evals.training.corpus import CorpusCase
from evals.training.targets import Target, targets_of
from policy.layout import Prose, parse_record
from policy.prose import tokens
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

_ABOUT_A_NUMBER = (Topic.CLOSURE, Topic.CEILING, Topic.ROSTER)
_ABOUT_AN_EMPLOYEE = (Topic.ROSTER, Topic.HOURS, Topic.LATENESS, Topic.FLAT_LINE, Topic.TRANSFER)
_ABOUT_EVERYBODY = (Kind.OUTAGE, Kind.DISTRIBUTION)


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


def examples_of(case: CorpusCase, policy: Policy) -> Iterator[Example]:
    record = parse_record(case.record)
    setting = setting_of(record, policy)
    earlier: frozenset[tuple[int, int]] = frozenset()
    for prose in sorted(record.prose, key=lambda prose: (prose.in_audit_trail, prose.stamp)):
        targets = list(targets_of(prose, case.labels[prose.line]))
        example = example_of(prose, targets, Place(setting, prose.stamp or date.min, earlier))
        yield example
        if not prose.in_audit_trail:
            earlier = earlier.union(example.answers.items())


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
        yield answer.until, _date_filler(fact.until, line, end=1)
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


def varied(examples: list[Example], rng: random.Random) -> list[Example]:
    """One pass of training data."""
    notes = [example for example in examples if example.is_note]
    chatter = [note for note in notes if not note.answers]
    telling = [note for note in notes if note.answers]
    # Routine audit lines are half of the corpus, and the easy half.
    chosen = [e for e in examples if e.is_note or set(e.kinds) - {Kind.ENTERED} or rng.random() < 0.35]
    strangers = [other for note in telling if (other := _about_another(note, rng))]
    chosen += rng.sample(strangers, len(strangers) // 4)
    for note in rng.sample(telling, len(telling) // 3):
        other = rng.choice(rng.choice((chatter, strangers, telling)))
        if _can_share_a_line(note, other):
            joined = _joined(*rng.sample((note, other), 2))
            chosen.append(replace(joined, signs=note.signs, earlier=note.earlier))
    return [_blurred(example, rng.choice(examples), rng) for example in chosen]


def _about_another(note: Example, rng: random.Random) -> Example | None:
    """The same words about somebody else, or another number, say nothing about this entry."""
    own, other, topics = rng.choice(
        [
            (tokens.EMPLOYEE, tokens.OTHER_EMPLOYEE, _ABOUT_AN_EMPLOYEE),
            (tokens.NUMBER, tokens.OTHER_NUMBER, _ABOUT_A_NUMBER),
        ]
    )
    bound = all(TOPIC_OF_KIND[kind] in topics and kind not in _ABOUT_EVERYBODY for kind in note.kinds)
    if not bound or own not in note.tokens or "this" in note.tokens or "here" in note.tokens:
        return None
    return Example([other if token == own else token for token in note.tokens], signs=note.signs)


def _can_share_a_line(note: Example, other: Example) -> bool:
    if {TOPIC_OF_KIND[kind] for kind in note.kinds} & {TOPIC_OF_KIND[kind] for kind in other.kinds}:
        return False
    # Beside a stranger's name, a note that names nobody would seem to be about the stranger.
    return len(note.tokens) + len(other.tokens) < 60 and all(
        own in note.tokens or stranger not in other.tokens
        for own, stranger in ((tokens.EMPLOYEE, tokens.OTHER_EMPLOYEE), (tokens.NUMBER, tokens.OTHER_NUMBER))
    )


def _joined(first: Example, second: Example) -> Example:
    shift = len(first.tokens) - 1
    moved = {
        role: tuple(at + shift for at in filler) if isinstance(filler, tuple) else filler
        for role, filler in second.roles.items()
    }
    opening = max(first.tokens[0], second.tokens[0], key=len)
    words = [opening, *first.tokens[1:], *second.tokens[1:]]
    return Example(words, first.answers | second.answers, first.roles | moved)


def _blurred(example: Example, unrelated: Example, rng: random.Random) -> Example:
    """The header is a hint: the notes table has none, and the exception code is often wrong."""
    words = [_misspelt(token, rng) if rng.random() < 0.04 else token for token in example.tokens]
    draw = rng.random()
    if draw < 0.2:
        bare = [" ".join(m for m in t.split() if m == t or m[0] != tokens.HEADER_MARK) for t in words]
        return Example(bare, example.answers, example.roles, earlier=example.earlier if draw < 0.1 else frozenset())
    if draw < (0.3 if example.answers else 0.7):
        return replace(example, tokens=words, signs=unrelated.signs, earlier=example.earlier | unrelated.earlier)
    return replace(example, tokens=words)


def _misspelt(token: str, rng: random.Random) -> str:
    if len(token) < 5 or not token.isalpha():
        return token
    at = rng.randrange(1, len(token) - 1)
    dropped, swapped = token[:at] + token[at + 1 :], token[:at] + token[at + 1] + token[at] + token[at + 2 :]
    return rng.choice((dropped, swapped, token[0] + re.sub("[aeiou]", "", token[1:]), token[: max(at, 4)]))
