"""A token as numbers: a ready-made word vector, and the hashed pieces whose vectors are learned."""

from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from policy.prose.questions import COLUMNS, QUESTIONS
from policy.prose.setting import SIGNS
from policy.prose.vocabulary import senses_of

Floats = NDArray[np.float32]

BUCKETS = 8192
CONTEXT_SIZE = len(SIGNS) + len(QUESTIONS) * COLUMNS
VECTORS_FILE = "word-vectors.npz"
VECTOR_SCALE = 32  # the file holds whole numbers

_ENDINGS = ("s", "d", "es", "ed", "ly", "ing", "al", "ment")
_LONGEST_WORD = 24


def pieces_of(token: str) -> tuple[NDArray[np.int64], Floats]:
    """Buckets, and the share of each."""
    pieces = _pieces(token)
    return np.array(list(pieces), np.int64), np.array(list(pieces.values()), np.float32)


def _pieces(token: str) -> dict[int, float]:
    """Runs of letters let a misspelt word resemble the right one."""
    word, *marks = token.split()
    if word.startswith("<") and len(word) > 1:
        return {_bucket(piece): 1.0 for piece in (word, *(f"{word} {mark}" for mark in marks))}
    padded = f"^{word[:_LONGEST_WORD]}$"
    runs = [padded[at : at + size] for size in (3, 4) for at in range(len(padded) - size + 1)]
    pieces = dict.fromkeys(map(_bucket, runs), len(runs) ** -0.5 / 2)
    return pieces | {_bucket(f"word {word}"): 0.5} | {_bucket(f"sense {s}"): 1.0 for s in senses_of(word)}


def vector_of(token: str) -> Floats:
    """Zeros for a word that is not known."""
    row, vectors = _row_of(token), _word_vectors()[1]
    return np.asarray(np.zeros(vectors.shape[1]) if row is None else vectors[row] / VECTOR_SCALE, np.float32)


@lru_cache(maxsize=30_000)
def is_known(word: str) -> bool:
    return _row_of(word) is not None


def context_of(signs: tuple[str, ...], earlier: Iterable[tuple[int, int]]) -> tuple[int, ...]:
    """The inputs that are on, for the header's signs and the answers (question, column) of the notes above."""
    answers = {len(SIGNS) + question * COLUMNS + at for question, column in earlier for at in (0, column)}
    return (*map(SIGNS.index, signs), *sorted(answers))


def _row_of(word: str) -> int | None:
    rows = _word_vectors()[0]
    if word in rows:
        return rows[word]
    stems = (word.removesuffix(ending) for ending in _ENDINGS if word.endswith(ending))
    return next((rows[form] for stem in stems for form in (stem, f"{stem}e") if form in rows), None)


def _bucket(piece: str) -> int:
    return crc32(piece.encode(errors="replace")) % BUCKETS


@cache
def _word_vectors() -> tuple[dict[str, int], NDArray[np.int8]]:
    with files("policy.prose").joinpath(VECTORS_FILE).open("rb") as file, np.load(file) as stored:
        words = stored["words"].tobytes().decode().split()
        return {word: row for row, word in enumerate(words)}, stored["vectors"]
