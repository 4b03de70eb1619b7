"""What stands over each token from further off than the network sees: a negation, a request, a name."""

from collections.abc import Iterator
from enum import IntFlag, auto
from functools import lru_cache

from policy.prose.tokens import EMPLOYEE, NUMBER, OTHER_EMPLOYEE, OTHER_NUMBER
from policy.prose.vocabulary import senses_of


class Scope(IntFlag):
    NEGATED = auto()  # a negation comes earlier in the clause
    NEGATED_LATER = auto()
    PENDING = auto()  # the clause has a word of asking or waiting
    UNDONE = auto()  # the clause has a word of refusing or rescinding
    EMPLOYEE = auto()  # the clause, or else the last one that named any, names this employee
    OTHER_EMPLOYEE = auto()
    NUMBER = auto()
    OTHER_NUMBER = auto()


_CLAUSE_ENDS = frozenset({".", ";", ",", "|", "?", "!", "but", "although", "though", "so", "whereas", "while"})
_NEGATED, _NEGATED_LATER = Scope.NEGATED.value, Scope.NEGATED_LATER.value
_EMPLOYEES, _NUMBERS = (Scope.EMPLOYEE | Scope.OTHER_EMPLOYEE).value, (Scope.NUMBER | Scope.OTHER_NUMBER).value
_CUES = {
    EMPLOYEE: Scope.EMPLOYEE,
    OTHER_EMPLOYEE: Scope.OTHER_EMPLOYEE,
    NUMBER: Scope.NUMBER,
    OTHER_NUMBER: Scope.OTHER_NUMBER,
    "negation": Scope.NEGATED,
    "pending": Scope.PENDING,
    "refused": Scope.UNDONE,
    "rescinded": Scope.UNDONE,
}


def scopes_of(tokens: list[str]) -> list[int]:
    scopes: list[int] = []
    employees = numbers = 0
    for cues in _clauses(tokens):
        whole = 0
        for cue in cues:
            whole |= cue
        employees, numbers = whole & _EMPLOYEES or employees, whole & _NUMBERS or numbers
        scope = whole & ~_NEGATED | employees | numbers
        before = next((at for at, cue in enumerate(cues) if cue & _NEGATED), 0) if whole & _NEGATED else 0
        scopes += [scope | _NEGATED_LATER] * before + [scope | whole] * (len(cues) - before)
    return scopes


def _clauses(tokens: list[str]) -> Iterator[list[int]]:
    """Each clause as its tokens' cues. "And" ends one only once it has named somebody and gone on."""
    cues: list[int] = []
    for token in tokens:
        if token == "and" and any(cues) and not cues[-1]:
            yield cues
            cues = []
        cues.append(_cue_of(token))
        if token in _CLAUSE_ENDS:
            yield cues
            cues = []
    yield cues


@lru_cache(maxsize=50_000)
def _cue_of(token: str) -> int:
    names = senses_of(token) if token.isalpha() else [token]
    return sum({_CUES[name].value for name in names if name in _CUES})
