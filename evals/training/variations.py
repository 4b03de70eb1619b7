"""The variations that make the written lines go further."""

import random
import re
from dataclasses import replace

from evals.training.examples import ABOUT_A_NUMBER, ABOUT_AN_EMPLOYEE, Example, are_bound
from policy.prose import tokens
from schemas.facts import TOPIC_OF_KIND, Kind


def varied(examples: list[Example], rng: random.Random) -> list[Example]:
    """One pass of training data."""
    notes = [example for example in examples if example.is_note]
    chatter = [note for note in notes if not note.answers]
    telling = [note for note in notes if note.answers]
    # Routine audit lines are many, and easy.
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
            (tokens.EMPLOYEE, tokens.OTHER_EMPLOYEE, ABOUT_AN_EMPLOYEE),
            (tokens.NUMBER, tokens.OTHER_NUMBER, ABOUT_A_NUMBER),
        ]
    )
    if not are_bound(note.kinds, topics) or own not in note.tokens or "this" in note.tokens or "here" in note.tokens:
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
