"""Texts as the pretrained models read them. Runs in a worker."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...data.content import PretrainedModel
from ...data.streams import stream
from ...ml.arrays import Array, Labels
from ...ml.encoder import WIDTH, Encoder, shuffled_vocabulary
from ...ml.text import Counts

PRETRAINED, SHUFFLED = "pretrained", "pretrained_shuffled"
EMBEDDING_MODELS = (PRETRAINED, SHUFFLED)
# Most shorter words of any language are tokens too. Only these ones tell that a text is English.
SHORTEST_TELLING = 4
_SHORT_AND_ENGLISH = {"the", "and", "of", "to", "is", "it", "for", "not", "but", "you", "my", "our"}


@dataclass(frozen=True, eq=False)
class Embedder:
    """`vocabulary` gives the token that the network reads in place of each."""

    model: PretrainedModel
    encoder: Encoder
    vocabulary: Labels

    def embed(self, texts: Sequence[str], *, keep: bool = True) -> Array:
        """A row for each text, (N, WIDTH). What is typed into a probe is not to be kept."""
        rows = [self.vocabulary[self.encoder.tokens(text)] for text in texts]
        version = self.encoder.version.encode()
        keys = [hashlib.sha256(version + row.tobytes()).hexdigest()[:32] for row in rows]
        tokens = dict(zip(keys, rows, strict=True))

        def compute(key: str) -> bytes:
            return self.encoder.embed(tokens[key]).astype(np.float16).tobytes()

        vectors = self.model.store.get(keys, compute) if keep else map(compute, keys)
        return np.frombuffer(b"".join(vectors), np.float16).reshape(-1, WIDTH).astype(np.float32)

    def english_share(self, counts: Counts) -> float:
        """The share of the words that the network has an English token for."""
        telling = np.array([_is_telling(word) for word in counts.names], bool)
        english = np.array([w.isascii() and self.encoder.knows(w) for w in counts.names], bool)
        uses = np.asarray(counts.matrix.sum(axis=0))
        return float(uses[telling & english].sum() / uses[telling].sum()) if telling.any() else 1.0


def _is_telling(word: str) -> bool:
    is_long = len(word) >= SHORTEST_TELLING or not word.isascii()
    return word in _SHORT_AND_ENGLISH or (is_long and word.isalpha())


@lru_cache(maxsize=1)
def _encoder(model: PretrainedModel) -> Encoder:
    return Encoder(model.network, model.tokenizer)


@lru_cache(maxsize=len(EMBEDDING_MODELS))
def embedder(model: PretrainedModel, name: str) -> Embedder:
    """Every run has the same shuffle, so that the control's embeddings can be shared too."""
    encoder = _encoder(model)
    if name == SHUFFLED:
        return Embedder(model, encoder, shuffled_vocabulary(encoder.size, stream(0, 0, "shuffle")))
    return Embedder(model, encoder, np.arange(encoder.size))
