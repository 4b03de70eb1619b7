"""A small network that tags lines, run in numpy. evals/training/tagger.py is the same one in torch."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from policy.prose.features import CONTEXT_SIZE, Floats, pieces_of, vector_of
from policy.prose.questions import COLUMNS, QUESTIONS, Unwritten
from policy.prose.scopes import Scope, scopes_of

# Each of these layers shows a token the tokens this far to its left and right. Attention comes before the last.
REACHES = {"near": 1, "wider": 2, "last": 1}
HEADS = 4
FURTHEST = 16  # attention tells distances apart up to this

SCOPE_BITS = np.array([[bool(scope & bit.value) for bit in Scope] for scope in range(2 ** len(Scope))], np.float32)

# Added to the scores, so that a column past a question's last answer is never chosen.
NO_SUCH_ANSWER = np.array(
    [[0 if column <= len(answers) else -1e4 for column in range(COLUMNS)] for answers in QUESTIONS], np.float32
)

_MAX_LOG_ODDS = 80  # exp() of more would overflow
_NOWHERE = 2**30
_USUAL_LENGTH = 96
_EVERY_COLUMN = np.ones((COLUMNS, 1), np.float32)


class Batch(NamedTuple):
    """Lines laid end to end."""

    tokens: list[str]
    scopes: list[int]
    spans: list[slice]
    neighbours: NDArray[np.intp]  # by layer and token: its own place, between its two neighbours'


class Encoded(NamedTuple):
    summaries: Floats  # line, feature
    roles: Floats  # scores by token and role


class Answers(NamedTuple):
    """Of one line, or of several stacked."""

    shares: Floats  # probabilities by question and column
    unwritten: Floats  # scores by role and Unwritten


def batch_of(lines: list[list[str]]) -> Batch:
    spans = [slice(*ends) for ends in pairwise(accumulate(map(len, lines), initial=0))]
    places = np.concatenate([_within_line(span.stop - span.start) + span.start for span in spans], axis=1)
    neighbours = np.minimum(places, spans[-1].stop)
    scopes = [scope for line in lines for scope in scopes_of(line)]
    return Batch([token for line in lines for token in line], scopes, spans, neighbours)


@lru_cache(maxsize=256)
def _within_line(length: int) -> NDArray[np.intp]:
    places = np.arange(length)[:, None] + np.array([[[-reach, 0, reach]] for reach in REACHES.values()])
    return np.where((places >= 0) & (places < length), places, _NOWHERE)


def distances(length: int) -> NDArray[np.intp]:
    """From each token to each other, as a row of the distance weights."""
    places = np.arange(length)
    apart: NDArray[np.intp] = np.clip(places - places[:, None], -FURTHEST, FURTHEST) + FURTHEST
    return apart


class Network:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
        self._scopes = SCOPE_BITS @ self._weights["scopes"]
        self._usual_distances = self._by_distance(_USUAL_LENGTH)
        self._embedded = lru_cache(maxsize=20_000)(self._embed)
        self._shifts = lru_cache(maxsize=1000)(self._shift)

    def encode(self, batch: Batch) -> Encoded:
        # The last row stays zero, and stands for whatever lies past either end of a line.
        padded = np.zeros((len(batch.tokens) + 1, self._scopes.shape[1]), np.float32)
        states = padded[:-1]
        np.concatenate(list(map(self._embedded, batch.tokens)), out=states.reshape(-1))
        states += self._scopes.take(batch.scopes, axis=0)
        for name, neighbours in zip(REACHES, batch.neighbours, strict=True):
            if name == "last":
                states += self._attend(states, batch.spans)
            seen = padded.take(neighbours, axis=0).reshape(len(states), -1)
            states += self._positive(name, seen)
        wide = self._positive("wide", states)
        summaries = np.array([np.maximum.reduce(wide[span]) for span in batch.spans])
        return Encoded(summaries, self._layer("roles", wide))

    def answer(self, summaries: Floats, context: tuple[int, ...]) -> Answers:
        lines, width = summaries.shape
        hidden = np.maximum(summaries @ self._weights["hidden"][:width] + self._shifts(context), 0)
        scores = self._layer("answers", hidden).reshape(lines, *NO_SUCH_ANSWER.shape) + NO_SUCH_ANSWER
        odds = np.exp(np.minimum(scores - scores[:, :, :1], _MAX_LOG_ODDS))
        unwritten = self._layer("unwritten", hidden).reshape(lines, -1, len(Unwritten))
        odds /= odds @ _EVERY_COLUMN
        return Answers(odds, unwritten)

    def _attend(self, states: Floats, spans: list[slice]) -> Floats:
        """Each token gathers from the others of its own line, however far off."""
        scaled = states / np.sqrt(np.einsum("tf,tf->t", states, states) / states.shape[1] + 1e-5)[:, None]
        asks, keys, values = self._layer("attention", scaled).reshape(len(states), 3, HEADS, -1).transpose(1, 2, 0, 3)
        keys, gathered = keys.transpose(0, 2, 1), np.empty(values.shape, np.float32)
        for span in spans:
            length = span.stop - span.start
            odds = asks[:, span] @ keys[:, :, span]
            odds += self._usual_distances[:, :length, :length] if length <= _USUAL_LENGTH else self._by_distance(length)
            np.exp(odds - np.maximum.reduce(odds, 2, keepdims=True), out=odds)
            np.divide(odds @ values[:, span], np.add.reduce(odds, 2, keepdims=True), out=gathered[:, span])
        return self._layer("gathered", gathered.transpose(1, 0, 2).reshape(states.shape))

    def _shift(self, context: tuple[int, ...]) -> Floats:
        rows: Floats = self._weights["hidden"][-CONTEXT_SIZE:].take(context, axis=0).sum(axis=0)
        return rows + self._weights["hidden_bias"]

    def _by_distance(self, length: int) -> Floats:
        return self._weights["distances"].T.take(distances(length), axis=1)

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[name]
        outputs += self._weights[f"{name}_bias"]
        return outputs

    def _positive(self, name: str, inputs: Floats) -> Floats:
        outputs = self._layer(name, inputs)
        return np.maximum(outputs, 0, out=outputs)

    def _embed(self, token: str) -> Floats:
        buckets, shares = pieces_of(token)
        learned = shares @ self._weights["pieces"].take(buckets, axis=0)
        return self._layer("input", np.concatenate([learned, vector_of(token)]))
