"""Lines into statements: the facts that each may state, with their probabilities."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import product
from typing import NamedTuple, TypeVar

from policy.layout import Prose
from policy.prose.features import context_of, is_known
from policy.prose.network import Network
from policy.prose.questions import CEILING_CUT, QUESTIONS, REOPENED, Answer
from policy.prose.setting import Setting
from policy.prose.tokens import EMPLOYEE, NUMBER, Line, tokenise
from policy.prose.values import Values
from schemas.facts import NO_END, TOPIC_OF_KIND, UNREAD, Fact, Kind
from schemas.patterns import Topic

MAX_LINE_LENGTH = 2000
MAX_LINES = 200

_NEGLIGIBLE = 0.004
_Value = TypeVar("_Value")


class Statement(NamedTuple):
    """One line's answer to one question. A fact's `confidence` is its probability."""

    topic: Topic
    facts: tuple[Fact, ...]  # at most one of them is what the line says
    silence: float  # the probability that it says none
    in_audit_trail: bool = False

    @property
    def is_dated(self) -> bool:
        return bool(self.facts) and self.facts[0].since is not None and self.facts[0].confidence > 0.8


def read_lines(lines: Sequence[Prose], setting: Setting, network: Network, undated: date) -> list[Statement]:
    """`undated` is the day of a line that has no stamp."""
    statements: list[Statement] = []
    readable: list[tuple[Prose, Line]] = []
    for prose in lines[: MAX_LINES + 1]:
        stamp = prose.stamp or undated
        if len(readable) < MAX_LINES and len(prose.text) <= MAX_LINE_LENGTH:
            line = tokenise(prose.text, stamp, setting, in_audit_trail=prose.in_audit_trail)
            if not _is_foreign(line):
                readable.append((prose, line))
                continue
        statements += [Statement(t, (Fact(UNREAD[t], prose.line, stated=stamp),), 0.0) for t in Topic]

    readable.sort(key=lambda pair: (pair[0].in_audit_trail, pair[1].stamp))
    return statements + (_audit_trail_first(list(_read(readable, setting, network))) if readable else [])


def _audit_trail_first(statements: list[Statement]) -> list[Statement]:
    """Where the audit trail dates the entry or the move, a note's account of it adds nothing."""
    audited = {s.facts[0].kind for s in statements if s.in_audit_trail and s.is_dated} & {Kind.ENTERED, Kind.MOVED}
    return [s for s in statements if s.in_audit_trail or not s.facts or s.facts[0].kind not in audited]


def _read(lines: list[tuple[Prose, Line]], setting: Setting, network: Network) -> Iterator[Statement]:
    """Each line is read knowing what the notes above it said, since a correction seldom repeats its topic."""
    encoded = network.encode([line.tokens for _, line in lines])
    earlier: set[tuple[int, int]] = set()
    answers, unwritten = network.answer(encoded.summaries, context_of(setting.signs, earlier))
    for at, (prose, line) in enumerate(lines):
        values = Values(line, encoded.roles[at], unwritten[:, at], setting.claimed)
        known = len(earlier)
        for question, silence in enumerate(answers[at, :, 0].tolist()):
            if silence < 1 - _NEGLIGIBLE:
                shares = answers[at, question].tolist()
                yield _statement(QUESTIONS[question], shares, prose, values)
                if (column := shares.index(max(shares))) and not prose.in_audit_trail:
                    earlier.add((question, column))
        if len(earlier) > known:
            answers, unwritten = network.answer(encoded.summaries, context_of(setting.signs, earlier))


def _is_foreign(line: Line) -> bool:
    """Whether a line names this entry in words that are mostly not English."""
    if EMPLOYEE not in line.tokens and NUMBER not in line.tokens:
        return False
    words = [token for token in line.tokens if token.isalpha() and len(token) > 3]
    return len(words) >= 4 and sum(not is_known(word) for word in words) > 0.6 * len(words)


def _statement(answers: tuple[Answer, ...], shares: list[float], prose: Prose, values: Values) -> Statement:
    facts = [
        fact
        for answer, share in zip(answers, shares[1:], strict=False)
        if share > _NEGLIGIBLE
        for fact in _facts(answer, share, prose, values)
    ]
    facts.sort(key=lambda fact: -fact.confidence)
    return Statement(TOPIC_OF_KIND[answers[0].kind], tuple(facts), shares[0], prose.in_audit_trail)


def _facts(answer: Answer, share: float, prose: Prose, values: Values) -> Iterator[Fact]:
    options = product(
        _likely(values.dates(answer.since)),
        [(NO_END, 1.0)] if answer is REOPENED else _likely(values.dates(answer.until, last=True)),
        _likely(values.hours(answer.hours)),
    )
    for (since, p_since), (until, p_until), (hours, p_hours) in options:
        if (probability := share * p_since * p_until * p_hours) > _NEGLIGIBLE and _is_possible(answer, since, until):
            signed = -hours if hours and answer is CEILING_CUT else hours
            yield Fact(answer.kind, prose.line, since, until, signed, values.line.stamp, probability)


def _is_possible(answer: Answer, since: date | None, until: date | None) -> bool:
    if since is None or until is None or answer.kind is Kind.OUTAGE:
        return True
    return since >= until if answer.kind is Kind.CAPTURED else since < until


def _likely(shares: dict[_Value, float]) -> list[tuple[_Value, float]]:
    return [(value, share) for value, share in shares.items() if share > _NEGLIGIBLE]
