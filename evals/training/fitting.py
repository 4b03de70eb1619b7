"""Fits the network. policy/prose/network.py runs the same sums without torch."""

import random
from collections.abc import Callable
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from evals.training.examples import Example
from policy.prose.features import BUCKETS, CONTEXT_SIZE, Floats, context_of, pieces_of, vector_of
from policy.prose.network import NO_SUCH_ANSWER, REACHES, SCOPE_BITS, neighbours
from policy.prose.questions import QUESTIONS, Role, Unwritten
from policy.prose.scopes import Scope, scopes_of

_PIECE_SIZE = 48
_STATE_SIZE = 96
_WIDE_SIZE = 256
_DROP = 0.15
_WORD_DROP = 0.3
_HIDDEN_SIZE = 160
_BATCH = 64
_RATE = 4e-3
_DECAY = 0.2
_NEVER = -1e4

_vector_of = cache(vector_of)


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pieces = nn.EmbeddingBag(BUCKETS, _PIECE_SIZE, mode="sum")
        self.scopes = nn.Parameter(torch.randn(len(Scope), _STATE_SIZE) * 0.2)
        nn.init.normal_(self.pieces.weight, std=0.1)
        self.layers = nn.ModuleDict(
            {
                "input": nn.Linear(_PIECE_SIZE + len(vector_of("")), _STATE_SIZE),
                **{f"reach{reach}": nn.Linear(3 * _STATE_SIZE, _STATE_SIZE) for reach in REACHES},
                "wide": nn.Linear(_STATE_SIZE, _WIDE_SIZE),
                "hidden": nn.Linear(_WIDE_SIZE + CONTEXT_SIZE, _HIDDEN_SIZE),
                "answers": nn.Linear(_HIDDEN_SIZE, NO_SUCH_ANSWER.size),
                "unwritten": nn.Linear(_HIDDEN_SIZE, len(Role) * len(Unwritten)),
                "roles": nn.Linear(_WIDE_SIZE, len(Role)),
            }
        )

    def forward(self, batch: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
        """The scores of the answers, of the unwritten fillers, and of each token for each role."""
        layers, lengths = self.layers, [len(example.tokens) for example in batch]
        scopes = SCOPE_BITS[[scope for example in batch for scope in scopes_of(example.tokens)]]
        states = self._embed(batch) + torch.from_numpy(scopes) @ self.scopes
        for reach, around in zip(REACHES, torch.from_numpy(neighbours(lengths)), strict=True):
            padded = functional.pad(states, (0, 0, 0, 1))
            seen = padded.index_select(0, around.flatten()).view(len(states), -1)
            states = states + self._drop(layers[f"reach{reach}"](seen).relu(), _DROP)
        wide = layers["wide"](states).relu()
        summary = torch.segment_reduce(wide, "max", lengths=torch.tensor(lengths))
        context = _contexts(batch)
        hidden = self._drop(layers["hidden"](torch.cat([self._drop(summary, _DROP), context], 1)).relu(), _DROP)
        answers = layers["answers"](hidden).view(-1, *NO_SUCH_ANSWER.shape) + torch.from_numpy(NO_SUCH_ANSWER)
        places = (np.cumsum(lengths) - lengths)[:, None] + np.arange(max(lengths))
        roles = functional.embedding(torch.from_numpy(places.clip(max=len(wide) - 1)), layers["roles"](wide))
        return answers, layers["unwritten"](hidden).view(-1, len(Role), len(Unwritten)), roles

    def _embed(self, batch: list[Example]) -> Tensor:
        seen: dict[str, int] = {}
        rows = np.array([seen.setdefault(token, len(seen)) for example in batch for token in example.tokens])
        buckets, weights = zip(*map(_bag_of, seen), strict=True)
        offsets = np.cumsum([0, *map(len, buckets[:-1])])
        learned = self.pieces(*map(torch.from_numpy, (np.concatenate(buckets), offsets, np.concatenate(weights))))
        ready_made = torch.from_numpy(np.array([_vector_of(token) for token in seen]))
        # Each half of a word is sometimes hidden, so that neither is leant on alone.
        is_word = torch.from_numpy(np.array([[token.isalpha()] for token in seen]))
        shown = self._drop(torch.ones(len(seen), 2), 0.1).where(is_word, 1)
        table = self._drop(torch.cat([learned * shown[:, :1], ready_made * shown[:, 1:]], 1), _WORD_DROP)
        states: Tensor = self.layers["input"](table)
        return states.index_select(0, torch.from_numpy(rows))

    def _drop(self, values: Tensor, share: float) -> Tensor:
        return values * ((torch.rand(values.shape) >= share) / (1 - share))

    def exported(self) -> dict[str, Floats]:
        weights: dict[str, Tensor] = {"pieces": self.pieces.weight, "scopes": self.scopes}
        for name, layer in self.layers.items():
            weights |= {name: layer.get_parameter("weight").T, f"{name}_bias": layer.get_parameter("bias")}
        return {name: weight.detach().numpy().copy() for name, weight in weights.items()}


def _contexts(batch: list[Example]) -> Tensor:
    contexts = np.zeros((len(batch), CONTEXT_SIZE), np.float32)
    for context, example in zip(contexts, batch, strict=True):
        context[context_of(example.signs, example.earlier)] = 1
    return torch.from_numpy(contexts)


@cache
def _bag_of(token: str) -> tuple[NDArray[np.int64], Floats]:
    pieces = pieces_of(token)
    return np.array(list(pieces), np.int64), np.array(list(pieces.values()), np.float32)


def fit(draw: Callable[[random.Random], list[Example]], epochs: int, seed: int) -> Tagger:
    """`draw` gives the examples of one pass."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    rng = random.Random(seed)
    tagger = Tagger()
    optimiser = torch.optim.AdamW(tagger.parameters(), _RATE, (0.9, 0.98), weight_decay=_DECAY, fused=True)
    for epoch in range(epochs):
        batches = _batches(draw(rng), rng)
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / epochs
            optimiser.param_groups[0]["lr"] = _RATE * min(1, 0.05 + 30 * progress, 1.6 * (1 - progress))
            optimiser.zero_grad()
            torch.autograd.backward(_loss(batch, *tagger(batch)) / _BATCH)
            nn.utils.clip_grad_norm_(tagger.parameters(), 2.0, foreach=True)
            optimiser.step()
    return tagger


def _batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    rng.shuffle(examples)
    return [examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH)]


def _loss(batch: list[Example], answers: Tensor, unwritten: Tensor, roles: Tensor) -> Tensor:
    wanted = torch.tensor([[example.answers.get(q, 0) for q in range(len(QUESTIONS))] for example in batch])
    loss = functional.cross_entropy(answers.flatten(0, 1), wanted.flatten(), reduction="sum")
    asked = [(row, role) for row, example in enumerate(batch) for role in example.roles]
    if not asked:
        return loss
    offered, right = np.zeros((2, len(asked), len(Unwritten) + roles.shape[1]), bool)
    for at, (row, role) in enumerate(asked):
        kind = "<figure>" if role >= Role.NEW_CEILING else "<date>"
        offered[at, : len(Unwritten)] = role is not Role.PART_OF_DAY
        offered[at, len(Unwritten) :][: len(batch[row].tokens)] = [t.startswith(kind) for t in batch[row].tokens]
        filler = batch[row].roles[role]
        right[at, [len(Unwritten) + p for p in filler] if isinstance(filler, tuple) else int(filler)] = True
    rows, columns = torch.tensor(asked).T
    scores = torch.cat([unwritten[rows, columns], roles[rows, :, columns]], 1)
    scores = scores.masked_fill(~torch.from_numpy(offered), _NEVER)
    is_right, many = torch.from_numpy(right), columns == Role.PART_OF_DAY
    pointing = scores.logsumexp(1) - scores.masked_fill(~is_right, _NEVER).logsumexp(1)
    picking = functional.binary_cross_entropy_with_logits(scores[many], is_right[many].float(), reduction="sum")
    return loss + pointing[~many].sum() + picking
