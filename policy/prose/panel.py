"""Networks that were trained apart, asked together. Where they disagree, the answer is less sure."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from threadpoolctl import LibController, ThreadpoolController

from policy.prose.features import Floats
from policy.prose.network import Answers, Encoded, Network, batch_of

WEIGHTS_FILE = "weights.npz"
CALIBRATION = "calibration"


class Panel(NamedTuple):
    networks: Sequence[Network]
    calibration: list[list[float]]  # slope and shift on the log-odds: for a clean answer, and for a flag

    @classmethod
    def of(cls, weights: Mapping[str, Floats]) -> "Panel":
        """From arrays named `MEMBER.LAYER`, and the calibration."""
        members: dict[str, dict[str, Floats]] = {}
        for name in sorted(weights.keys() - {CALIBRATION}):
            member, _, layer = name.partition(".")
            members.setdefault(member, {})[layer] = weights[name]
        return cls([Network(layers) for layers in members.values()], weights[CALIBRATION].tolist())

    def hearings(self, lines: list[list[str]]) -> Iterator["Hearing"]:
        """By the first network alone and then, if the caller goes on, by all of them."""
        batch = batch_of(lines)
        first, *others = self.networks
        heard = [(first, first.encode(batch))]
        yield Hearing(heard, batch.spans)
        yield Hearing(heard + [(network, network.encode(batch)) for network in others], batch.spans)


class Hearing:
    """What some networks make of a record's lines, averaged."""

    def __init__(self, heard: list[tuple[Network, Encoded]], spans: list[slice]) -> None:
        self._heard = heard
        roles = _mean([encoded.roles for _, encoded in heard])
        self.roles = [roles[span] for span in spans]  # for each line, scores by token and role

    def answers(self, lines: slice, context: tuple[int, ...]) -> list[Answers]:
        """One for each of these lines."""
        given = [network.answer(encoded.summaries[lines], context) for network, encoded in self._heard]
        return list(map(Answers, *map(_mean, zip(*given, strict=True))))


def _mean(arrays: Sequence[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else sum(arrays[1:], arrays[0]) / np.float32(len(arrays))


@cache
def shipped_panel() -> Panel:
    with files("policy.prose").joinpath(WEIGHTS_FILE).open("rb") as file, np.load(file) as stored:
        return Panel.of(stored)


@contextmanager
def on_one_thread() -> Iterator[None]:
    """The products are small, and more threads would only fight the other workers for the cores."""
    for library, _ in _threaded_libraries():
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, threads in _threaded_libraries():
            library.set_num_threads(threads)


@cache
def _threaded_libraries() -> list[tuple[LibController, int]]:
    libraries = ThreadpoolController().select(user_api="blas").lib_controllers
    return [(library, library.num_threads) for library in libraries if library.num_threads > 1]
