"""Lines into statements: the facts that each may state, with their probabilities."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import product
from typing import NamedTuple, TypeVar

from policy.layout import Prose
from policy.prose.features import context_of, is_known
from policy.prose.network import Answers
from policy.prose.panel import Hearing, Panel
from policy.prose.questions import CEILING_CUT, QUESTIONS, REOPENED, Answer
from policy.prose.setting import Setting
from policy.prose.tokens import EMPLOYEE, NUMBER, Line, tokenise
from policy.prose.values import Values
from policy.prose.vocabulary import refers_to_something
from schemas.facts import NO_END, TOPIC_OF_KIND, UNREAD, Fact, Kind
from schemas.patterns import Topic

# In characters. A line past either limit is left unread.
MAX_LINE_LENGTH = 2000
MAX_PROSE_LENGTH = 20_000

_NEGLIGIBLE = 0.01
_RESCISSIONS = (Kind.EXTENSION_RESCINDED, Kind.ADD_RESCINDED, Kind.REMOVAL_RESCINDED, Kind.CEILING_RESCINDED)
_NAMED = (EMPLOYEE, NUMBER, "#")
_Value = TypeVar("_Value")


class Statement(NamedTuple):
    """One line's answer to one question. A fact's `confidence` is its probability."""

    topic: Topic
    stated: date
    facts: tuple[Fact, ...]  # at most one of them is what the line says
    silence: float  # the probability that it says none
    in_audit_trail: bool = False

    @property
    def is_dated(self) -> bool:
        return bool(self.facts) and self.facts[0].since is not None and self.facts[0].confidence > 0.8


def opinions(lines: Sequence[Prose], setting: Setting, panel: Panel, undated: date) -> Iterator[list[Statement]]:
    """A quick reading, and then the whole panel's. A line with no stamp is read as of `undated`."""
    readable, unread = _tokenised(lines, setting, undated)
    if not readable:
        yield unread
        return
    for hearing in panel.hearings([line.tokens for _, line in readable]):
        yield unread + _audit_trail_first(list(_read(readable, setting, hearing)))


def _tokenised(
    lines: Sequence[Prose], setting: Setting, undated: date
) -> tuple[list[tuple[Prose, Line]], list[Statement]]:
    """The notes, oldest first, then the audit trail; and a statement for each topic of each line that is left out."""
    readable: list[tuple[Prose, Line]] = []
    unread: list[Statement] = []
    length = 0
    for prose in lines:
        stamp = prose.stamp or undated
        length += len(prose.line)
        if length <= MAX_PROSE_LENGTH and len(prose.text) <= MAX_LINE_LENGTH:
            line = tokenise(prose.text, stamp, setting, in_audit_trail=prose.in_audit_trail)
            if not _is_foreign(line):
                readable.append((prose, line))
                continue
        unread += [Statement(t, stamp, (Fact(UNREAD[t], prose.line, stated=stamp),), 0.0) for t in Topic]
        if length > MAX_PROSE_LENGTH:
            break
    readable.sort(key=lambda pair: (pair[0].in_audit_trail, pair[1].stamp))
    return readable, unread


def _audit_trail_first(statements: list[Statement]) -> list[Statement]:
    """Where the audit trail dates the entry or the move, a note's account of it adds nothing."""
    audited = {s.facts[0].kind for s in statements if s.in_audit_trail and s.is_dated} & {Kind.ENTERED, Kind.MOVED}
    return [s for s in statements if s.in_audit_trail or not s.facts or s.facts[0].kind not in audited]


def _read(lines: list[tuple[Prose, Line]], setting: Setting, hearing: Hearing) -> Iterator[Statement]:
    """A note is read knowing what the notes above it said, since a correction seldom repeats its topic."""
    earlier: set[tuple[int, int]] = set()
    requests: dict[int, Values] = {}
    by_themselves = hearing.answers(slice(None), context_of(setting.signs, ()))
    for at, (prose, line) in enumerate(lines):
        answers = by_themselves[at]
        # A note that says nothing by itself is not given a meaning by its neighbours.
        if not (questions := _spoken_to(answers)):
            continue
        if earlier and not prose.in_audit_trail:
            [answers] = hearing.answers(slice(at, at + 1), context_of(setting.signs, earlier))
            questions = _spoken_to(answers)
        for question in questions:
            request = requests.get(question)
            values = Values(line, hearing.roles[at], answers.unwritten, setting.claimed, bool(prose.stamp), request)
            shares = _without_idle_rescissions(QUESTIONS[question], answers.shares[question].tolist(), line)
            yield _statement(QUESTIONS[question], shares, prose, values)
            if column := shares.index(max(shares)):
                earlier.add((question, column))
                requests[question] = values._replace(request=None)


def _spoken_to(answers: Answers) -> list[int]:
    return [question for question, silence in enumerate(answers.shares[:, 0].tolist()) if silence < 1 - _NEGLIGIBLE]


def _without_idle_rescissions(answers: tuple[Answer, ...], shares: list[float], line: Line) -> list[float]:
    """A cancelled lunch does not cancel the extension in the note above it."""
    columns = [at for at, answer in enumerate(answers, 1) if answer.kind in _RESCISSIONS and shares[at] > _NEGLIGIBLE]
    if columns and not line.figures and not any(token in _NAMED or refers_to_something(token) for token in line.tokens):
        for column in columns:
            shares[0], shares[column] = shares[0] + shares[column], 0.0
    return shares


def _is_foreign(line: Line) -> bool:
    """Whether a line names this entry in words that are mostly not English."""
    if EMPLOYEE not in line.tokens and NUMBER not in line.tokens:
        return False
    words = [token for token in line.tokens if len(token) > 3 and token.isalpha()]
    strange = [word for word in words if not is_known(word) and _is_spelt_out(word)]
    return len(strange) >= 4 and len(strange) > 0.6 * len(words)


def _is_spelt_out(word: str) -> bool:
    """Shorthand drops its vowels, and is no sign of another language."""
    return not word.isascii() or sum(letter in "aeiouy" for letter in word) >= 2


def _statement(answers: tuple[Answer, ...], shares: list[float], prose: Prose, values: Values) -> Statement:
    facts = [
        fact
        for answer, share in zip(answers, shares[1:], strict=False)
        if share > _NEGLIGIBLE
        for fact in _facts(answer, share, prose, values)
    ]
    facts.sort(key=lambda fact: -fact.confidence)
    return Statement(TOPIC_OF_KIND[answers[0].kind], values.line.stamp, tuple(facts), shares[0], prose.in_audit_trail)


def _facts(answer: Answer, share: float, prose: Prose, values: Values) -> Iterator[Fact]:
    options = product(
        _likely(values.dates(answer.since)),
        [(NO_END, 1.0)] if answer is REOPENED else _likely(values.dates(answer.until, last=True)),
        _likely(values.hours(answer.hours)),
    )
    possible = {
        (since, until, -hours if hours and answer is CEILING_CUT else hours): p_since * p_until * p_hours
        for (since, p_since), (until, p_until), (hours, p_hours) in options
        if _is_possible(answer, since, until)
    }
    # Values that cannot go together give way to the rest. If little is left, the line was not understood.
    left = sum(possible.values())
    scale, stamp = share / max(left, 0.5), values.line.stamp
    for (since, until, hours), chance in possible.items():
        fact = Fact(answer.kind, prose.line, since, until, hours, stamp, chance * scale)
        yield _as_worded(fact, values.line) if fact.kind is Kind.CEILING_CHANGED_BY else fact
    if left < 0.5:
        yield Fact(UNREAD[TOPIC_OF_KIND[answer.kind]], prose.line, stated=stamp, confidence=share - left * scale)


def _as_worded(change: Fact, line: Line) -> Fact:
    """A ceiling raised or cut "to" a figure is that figure, however small it is."""
    size = abs(change.hours or 0)
    if any(figure == size and line.tokens[at - 1] == "to" for at, figure in line.figures.items()):
        return change._replace(kind=Kind.CEILING_SET, hours=size)
    return change


def _is_possible(answer: Answer, since: date | None, until: date | None) -> bool:
    if since is None or until is None or answer.kind is Kind.OUTAGE:
        return True
    return since >= until if answer.kind is Kind.CAPTURED else since < until


def _likely(shares: dict[_Value, float]) -> list[tuple[_Value, float]]:
    return [(value, share) for value, share in shares.items() if share > _NEGLIGIBLE]
