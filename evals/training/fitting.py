"""Fits one network to the examples."""

import random
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from evals.training.examples import Example
from evals.training.tagger import NEVER, Tagger
from policy.prose.questions import QUESTIONS, Role, Unwritten
from policy.prose.tokens import MAY_BE_A_DATE

_GROUP = 48
_GROUPS_A_STEP = 2
_RATE = 3e-3
_DECAY = 0.2


def fit(draw: Callable[[random.Random], list[Example]], size: int, epochs: int, seed: int) -> Tagger:
    """`draw` gives the examples of one pass."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = random.Random(seed)
    tagger = Tagger(size)
    optimiser = torch.optim.AdamW(tagger.parameters(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
    for epoch in range(epochs):
        groups = _of_like_length(draw(rng), rng)
        for start in range(0, len(groups), _GROUPS_A_STEP):
            progress = (epoch + start / len(groups)) / epochs
            optimiser.param_groups[0]["lr"] = _RATE * min(1, 0.05 + 30 * progress, 1.6 * (1 - progress))
            optimiser.zero_grad()
            for group in groups[start : start + _GROUPS_A_STEP]:
                torch.autograd.backward(_loss(group, *tagger(group)) / (_GROUP * _GROUPS_A_STEP))
            nn.utils.clip_grad_norm_(tagger.parameters(), 2.0, foreach=True)
            optimiser.step()
    return tagger


def _of_like_length(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """A group is padded to its longest line."""
    examples.sort(key=lambda example: len(example.tokens) * rng.uniform(0.94, 1.06))
    groups = [examples[start : start + _GROUP] for start in range(0, len(examples), _GROUP)]
    rng.shuffle(groups)
    return groups


def _loss(batch: list[Example], answers: Tensor, unwritten: Tensor, roles: Tensor) -> Tensor:
    wanted = torch.tensor([[example.answers.get(q, 0) for q in range(len(QUESTIONS))] for example in batch])
    loss = functional.cross_entropy(answers.flatten(0, 1), wanted.flatten(), reduction="sum")
    asked = [(row, role) for row, example in enumerate(batch) for role in example.roles]
    if not asked:
        return loss
    offered, right = np.zeros((2, len(asked), len(Unwritten) + roles.shape[1]), bool)
    for at, (row, role) in enumerate(asked):
        kinds = ("<figure>",) if role >= Role.NEW_CEILING else MAY_BE_A_DATE
        offered[at, : len(Unwritten)] = role is not Role.PART_OF_DAY
        offered[at, len(Unwritten) :][: len(batch[row].tokens)] = [t.startswith(kinds) for t in batch[row].tokens]
        filler = batch[row].roles[role]
        right[at, [len(Unwritten) + p for p in filler] if isinstance(filler, tuple) else int(filler)] = True
    rows, columns = torch.tensor(asked).T
    scores = torch.cat([unwritten[rows, columns], roles[rows, :, columns]], 1)
    scores = scores.masked_fill(~torch.from_numpy(offered), NEVER)
    is_right, many = torch.from_numpy(right), columns == Role.PART_OF_DAY
    pointing = scores.logsumexp(1) - scores.masked_fill(~is_right, NEVER).logsumexp(1)
    picking = functional.binary_cross_entropy_with_logits(scores[many], is_right[many].float(), reduction="sum")
    return loss + pointing[~many].sum() + picking
