"""Remakes the reader's word vectors from a public model: python -m evals.training.word_vectors

They are committed, so training itself downloads nothing.
"""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

import policy.prose
from policy.prose.features import VECTOR_SCALE, VECTORS_FILE

MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # Apache-2.0
SIZE = 96


def main() -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
    ids = {word: at for word, at in sorted(tokenizer.get_vocab().items()) if word.isascii() and word.isalpha()}
    alone = torch.tensor([[tokenizer.cls_token_id, at, tokenizer.sep_token_id] for at in ids.values()])
    with torch.no_grad():
        meanings = torch.cat([model(batch).last_hidden_state.mean(1) for batch in alone.split(512)])
        forms = model.get_input_embeddings()(alone[:, 1])
    joined = torch.cat([torch.nn.functional.normalize(x - x.mean(0)) for x in (meanings, forms)], 1)
    # The model lists words by frequency, and the common ones should decide which directions are kept.
    common = joined[alone[:, 1] < 12_000]
    reduced = joined @ torch.linalg.eigh(common.T @ common).eigenvectors[:, -SIZE:]
    vectors = (torch.nn.functional.normalize(reduced) * SIZE**0.5 * VECTOR_SCALE / 4).round() * 2
    np.savez_compressed(
        Path(policy.prose.__file__).with_name(VECTORS_FILE),
        words=np.frombuffer(" ".join(ids).encode(), np.uint8),
        vectors=vectors.clamp(-127, 127).numpy().astype(np.int8),
    )


if __name__ == "__main__":
    main()
