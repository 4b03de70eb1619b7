"""A few small convolutional networks, run side by side in numpy. Their opinions are averaged.

Every array of weights has the network as its first axis.
"""

from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from policy.prose.features import Floats, pieces_of, vector_of
from policy.prose.questions import COLUMNS, QUESTIONS, Role, Unwritten
from policy.prose.scopes import Scope, scopes_of

WEIGHTS_FILE = "weights.npz"

# Each layer shows a token the tokens this far to its left and right.
REACHES = (1, 2, 4)

SCOPE_BITS = np.array([[bool(scope & bit.value) for bit in Scope] for scope in range(2 ** len(Scope))], np.float32)

# Added to the scores, so that a column past a question's last answer is never chosen.
NO_SUCH_ANSWER = np.array(
    [[0 if column <= len(answers) else -1e4 for column in range(COLUMNS)] for answers in QUESTIONS], np.float32
)

_OFFSETS = np.array([[[-reach, 0, reach]] for reach in REACHES])


class Encoded(NamedTuple):
    summaries: Floats  # network, line, feature
    roles: list[Floats]  # for each line: network, token, role


class Network:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}
        self.calibration: list[list[float]] = self._weights["calibration"].tolist()
        self._scopes = SCOPE_BITS @ self._weights["scopes"]
        self._embedded = lru_cache(maxsize=20_000)(self._embed)
        self._blas = ThreadpoolController().select(user_api="blas")

    def encode(self, lines: list[list[str]]) -> Encoded:
        lengths = [len(tokens) for tokens in lines]
        embedded = np.array([self._embedded(token) for tokens in lines for token in tokens]).swapaxes(0, 1)
        # The last row stays zero, and stands for whatever lies past either end of a line.
        padded = np.zeros((len(embedded), sum(lengths) + 1, embedded.shape[2]), np.float32)
        states = padded[:, :-1]
        np.add(embedded, self._scopes[:, [scope for tokens in lines for scope in scopes_of(tokens)]], out=states)
        with self._blas.limit(limits=1):  # more threads only fight the other workers for the cores
            for reach, around in zip(REACHES, neighbours(lengths), strict=True):
                seen = padded.take(around, axis=1).reshape(*states.shape[:2], -1)
                states += np.maximum(self._layer(f"reach{reach}", seen), 0)
            wide = self._layer("wide", states).clip(min=0)
            roles = self._layer("roles", wide)
        spans = [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
        summaries = np.stack([wide[:, span].max(axis=1) for span in spans], axis=1)
        return Encoded(summaries, [roles[:, span] for span in spans])

    def answer(self, summaries: Floats, context: Floats) -> tuple[Floats, Floats]:
        """Probabilities by line, question and column; and scores by network, line, Unwritten and role."""
        lines, width = summaries.shape[:2], summaries.shape[2]
        weights = self._weights["hidden"]
        shift = context[None] @ weights[:, width:] + self._weights["hidden_bias"]
        hidden = np.maximum(summaries @ weights[:, :width] + shift, 0)
        answers = self._layer("answers", hidden).reshape(*lines, *NO_SUCH_ANSWER.shape) + NO_SUCH_ANSWER
        unwritten = self._layer("unwritten", hidden).reshape(*lines, len(Role), len(Unwritten))
        return mean_softmax(answers), unwritten.swapaxes(2, 3)

    def _layer(self, name: str, inputs: Floats) -> Floats:
        outputs = inputs @ self._weights[name]
        outputs += self._weights[f"{name}_bias"]
        return outputs

    def _embed(self, token: str) -> Floats:
        pieces = pieces_of(token)
        learned = np.array(list(pieces.values()), np.float32) @ self._weights["pieces"][:, list(pieces)]
        embedding = np.concatenate([learned, vector_of(token)[None].repeat(len(learned), 0)], axis=1)
        return self._layer("input", embedding[:, None])[:, 0]


def neighbours(lengths: list[int]) -> NDArray[np.int64]:
    """By reach and token, with the lines end to end: the places of the token and its two neighbours."""
    ends = np.cumsum(lengths).repeat(lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    places = np.arange(len(ends))[:, None] + _OFFSETS
    return np.where((places >= starts) & (places < ends), places, len(ends))


def mean_softmax(scores: Floats) -> Floats:
    """Probabilities over the last axis, averaged over the networks."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    mean: Floats = (odds / odds.sum(axis=-1, keepdims=True)).sum(axis=0) / len(scores)
    return mean


@cache
def shipped_network() -> Network:
    with files("policy.prose").joinpath(WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        return Network(stored)
