"""The network in torch, for training. policy/prose/network.py runs the same sums in numpy."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from evals.training.examples import Example
from policy.prose.features import BUCKETS, CONTEXT_SIZE, Floats, context_of, pieces_of, vector_of
from policy.prose.network import FURTHEST, HEADS, NO_SUCH_ANSWER, REACHES, SCOPE_BITS, distances
from policy.prose.questions import Role, Unwritten
from policy.prose.scopes import Scope, scopes_of

NEVER = -1e4  # as a score

_PIECE_SIZE = 48
_DROP = 0.15
_WORD_DROP = 0.3
_HALF_DROP = 0.1
_MASK_POOL = 2**23

_vector_of, _pieces_of = cache(vector_of), cache(pieces_of)


class Scores(NamedTuple):
    answers: Tensor  # by example, question and column
    unwritten: Tensor  # by example, role and Unwritten
    roles: Tensor  # by example, token and role


class Tagger(nn.Module):
    def __init__(self, size: int) -> None:
        """`size` is how many features a token has."""
        super().__init__()
        wide, hidden = size * 8 // 3, size * 3 // 2
        self.pieces = nn.EmbeddingBag(BUCKETS, _PIECE_SIZE, mode="sum")
        nn.init.normal_(self.pieces.weight, std=0.1)
        self.scopes = nn.Parameter(torch.randn(len(Scope), size) * 0.2)
        self.distances = nn.Parameter(_first_distances())
        self.layers = nn.ModuleDict(
            {
                "input": nn.Linear(_PIECE_SIZE + len(vector_of("")), size),
                **{name: nn.Linear(3 * size, size) for name in REACHES},
                "attention": nn.Linear(size, 3 * size),
                "gathered": nn.Linear(size, size),
                "wide": nn.Linear(size, wide),
                "hidden": nn.Linear(wide + CONTEXT_SIZE, hidden),
                "answers": nn.Linear(hidden, NO_SUCH_ANSWER.size),
                "unwritten": nn.Linear(hidden, len(Role) * len(Unwritten)),
                "roles": nn.Linear(wide, len(Role)),
            }
        )
        self._query_scale = (size // HEADS) ** -0.5
        self._masks = {
            share: (torch.rand(_MASK_POOL) >= share) / (1 - share) for share in (_DROP, _WORD_DROP, _HALF_DROP)
        }

    def forward(self, batch: list[Example]) -> Scores:
        layers, lengths = self.layers, torch.tensor([len(example.tokens) for example in batch])
        states = self._embed([example.tokens for example in batch])
        longest = states.shape[1]
        in_line = torch.arange(longest) < lengths[:, None]
        shown = in_line[..., None].float()
        for name, reach in REACHES.items():
            if name == "last":
                states = states + self._drop(self._attend(states, in_line), _DROP)
            padded = functional.pad(states * shown, (0, 0, reach, reach))
            seen = torch.cat([padded[:, start : start + longest] for start in (0, reach, 2 * reach)], 2)
            states = states + self._drop(layers[name](seen).relu_(), _DROP)
        wide = layers["wide"](states).relu_()
        summary = self._drop((wide * shown).max(1).values, _DROP)
        hidden = self._drop(layers["hidden"](torch.cat([summary, _contexts(batch)], 1)).relu(), _DROP)
        return Scores(
            layers["answers"](hidden).view(-1, *NO_SUCH_ANSWER.shape) + torch.from_numpy(NO_SUCH_ANSWER),
            layers["unwritten"](hidden).view(-1, len(Role), len(Unwritten)),
            layers["roles"](wide),
        )

    def _attend(self, states: Tensor, in_line: Tensor) -> Tensor:
        lines, longest, size = states.shape
        mixed = self.layers["attention"](functional.rms_norm(states, (size,), eps=1e-5))
        asks, keys, values = mixed.view(lines, longest, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        by_distance = functional.embedding(torch.from_numpy(distances(longest)), self.distances).permute(2, 0, 1)
        scores = asks @ keys.transpose(2, 3) * self._query_scale + by_distance + ~in_line[:, None, None] * NEVER
        gathered: Tensor = self.layers["gathered"]((scores.softmax(3) @ values).transpose(1, 2).flatten(2))
        return gathered

    def _embed(self, lines: list[list[str]]) -> Tensor:
        seen: dict[str, int] = {}
        rows, scopes = np.zeros((2, len(lines), max(map(len, lines))), np.int64)
        for at, tokens in enumerate(lines):
            rows[at, : len(tokens)] = [seen.setdefault(token, len(seen)) for token in tokens]
            scopes[at, : len(tokens)] = scopes_of(tokens)
        buckets, shares = zip(*map(_pieces_of, seen), strict=True)
        offsets = np.cumsum([0, *map(len, buckets[:-1])])
        learned = self.pieces(*map(torch.from_numpy, (np.concatenate(buckets), offsets, np.concatenate(shares))))
        ready_made = torch.from_numpy(np.array([_vector_of(token) for token in seen]))
        # Each half of a word is sometimes hidden, so that neither is leant on alone.
        is_word = torch.from_numpy(np.array([[token.isalpha()] for token in seen]))
        shown = self._drop(torch.ones(len(seen), 2), _HALF_DROP).where(is_word, 1)
        table = self._drop(torch.cat([learned * shown[:, :1], ready_made * shown[:, 1:]], 1), _WORD_DROP)
        words = functional.embedding(torch.from_numpy(rows), self.layers["input"](table))
        return words + torch.from_numpy(SCOPE_BITS[scopes]) @ self.scopes

    def _drop(self, values: Tensor, share: float) -> Tensor:
        """Drawing a new mask each time would take longer than the layer, so it is cut from a long one."""
        start = int(torch.randint(_MASK_POOL - values.numel(), ()))
        return values * self._masks[share][start : start + values.numel()].view(values.shape)

    def exported(self) -> dict[str, Floats]:
        weights: dict[str, Tensor] = {"pieces": self.pieces.weight, "scopes": self.scopes, "distances": self.distances}
        for name, layer in self.layers.items():
            weights |= {name: layer.get_parameter("weight").T, f"{name}_bias": layer.get_parameter("bias")}
        arrays = {name: weight.detach().numpy().copy() for name, weight in weights.items()}
        for name in ("attention", "attention_bias"):
            arrays[name][..., : len(arrays["gathered"])] *= self._query_scale
        return arrays


def _first_distances() -> Tensor:
    """One head starts by looking ahead, one behind, one near and one anywhere."""
    apart = torch.arange(-FURTHEST, FURTHEST + 1)
    wrong_side = torch.stack([apart < 0, apart > 0, *torch.zeros(HEADS - 2, len(apart))], 1)
    return -apart.abs()[:, None] * torch.tensor([0.3, 0.3, 0.1, 0.0]) - 2 * wrong_side


def _contexts(batch: list[Example]) -> Tensor:
    contexts = np.zeros((len(batch), CONTEXT_SIZE), np.float32)
    for context, example in zip(contexts, batch, strict=True):
        context.put(context_of(example.signs, example.earlier), 1)
    return torch.from_numpy(contexts)
