"""A small convolutional network that tags lines, run in numpy. evals/training/fitting.py fits it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from policy.prose.features import Floats, pieces_of, vector_of
from policy.prose.questions import COLUMNS, QUESTIONS, Unwritten
from policy.prose.scopes import Scope, scopes_of

WEIGHTS_FILE = "weights.npz"

# Each layer shows a token the tokens this far to its left and right.
REACHES = (1, 2, 4)

SCOPE_BITS = np.array([[bool(scope & bit.value) for bit in Scope] for scope in range(2 ** len(Scope))], np.float32)

# Added to the scores, so that a column past a question's last answer is never chosen.
NO_SUCH_ANSWER = np.array(
    [[0 if column <= len(answers) else -1e4 for column in range(COLUMNS)] for answers in QUESTIONS], np.float32
)

_MAX_LOG_ODDS = 80  # exp() of more would overflow
_EVERY_COLUMN = np.ones((COLUMNS, 1), np.float32)
_NOWHERE = 2**40
_OFFSETS = np.array([[[-reach, 0, reach]] for reach in REACHES])


class Encoded(NamedTuple):
    summaries: Floats  # line, feature
    roles: list[Floats]  # for each line, scores by token and role


class Answers(NamedTuple):
    shares: Floats  # probabilities by question and column
    unwritten: Floats  # scores by role and Unwritten


class Network:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
        self.calibration: list[list[float]] = self._weights["calibration"].tolist()
        self._scopes = SCOPE_BITS @ self._weights["scopes"]
        self._embedded = lru_cache(maxsize=30_000)(self._embed)
        libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._blas = [(library, library.num_threads) for library in libraries]

    @contextmanager
    def on_one_thread(self) -> Iterator[None]:
        """The products are small, and more threads would only fight the other workers for the cores."""
        for library, _ in self._blas:
            library.set_num_threads(1)
        try:
            yield
        finally:
            for library, threads in self._blas:
                library.set_num_threads(threads)

    def encode(self, lines: list[list[str]]) -> Encoded:
        lengths = [len(tokens) for tokens in lines]
        # The last row stays zero, and stands for whatever lies past either end of a line.
        padded = np.zeros((sum(lengths) + 1, self._scopes.shape[1]), np.float32)
        states = padded[:-1]
        np.concatenate([self._embedded(token) for tokens in lines for token in tokens], out=states.reshape(-1))
        states += self._scopes.take([scope for tokens in lines for scope in scopes_of(tokens)], axis=0)
        for reach, around in zip(REACHES, neighbours(lengths), strict=True):
            seen = padded.take(around, axis=0).reshape(len(states), -1)
            states += np.maximum(self._layer(f"reach{reach}", seen), 0)
        wide = np.maximum(self._layer("wide", states), 0)
        roles = self._layer("roles", wide)
        spans = [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
        return Encoded(np.array([wide[span].max(axis=0) for span in spans]), [roles[span] for span in spans])

    def answer(self, summaries: Floats, context: list[int]) -> list[Answers]:
        weights, (lines, width) = self._weights["hidden"], summaries.shape
        shift = weights[width:].take(context, axis=0).sum(axis=0) + self._weights["hidden_bias"]
        hidden = np.maximum(summaries @ weights[:width] + shift, 0)
        scores = self._layer("answers", hidden).reshape(lines, *NO_SUCH_ANSWER.shape) + NO_SUCH_ANSWER
        odds = np.exp(np.minimum(scores - scores[:, :, :1], _MAX_LOG_ODDS))
        unwritten = self._layer("unwritten", hidden).reshape(lines, -1, len(Unwritten))
        return list(map(Answers, odds / (odds @ _EVERY_COLUMN), unwritten))

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[name]
        outputs += self._weights[f"{name}_bias"]
        return outputs

    def _embed(self, token: str) -> Floats:
        pieces = pieces_of(token)
        learned = np.array(list(pieces.values()), np.float32) @ self._weights["pieces"].take(list(pieces), axis=0)
        return self._layer("input", np.concatenate([learned, vector_of(token)]))


def neighbours(lengths: list[int]) -> NDArray[np.int64]:
    """By reach and token, with the lines end to end: the places of the token and its two neighbours."""
    starts = accumulate(lengths, initial=0)
    places = np.concatenate([_within_line(n) + start for n, start in zip(lengths, starts, strict=False)], axis=1)
    within: NDArray[np.int64] = np.minimum(places, places.shape[1])
    return within


@lru_cache(maxsize=256)
def _within_line(length: int) -> NDArray[np.int64]:
    places = np.arange(length)[:, None] + _OFFSETS
    return np.where((places >= 0) & (places < length), places, _NOWHERE)


@cache
def shipped_network() -> Network:
    with files("policy.prose").joinpath(WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        return Network(stored)
