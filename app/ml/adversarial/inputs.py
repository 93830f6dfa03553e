"""What is perturbed: pixels or points as they are, and words after they have been looked up.

N is the number of examples, L the longest sentence, V the vocabulary and D the input width. Both
kinds of input have the same members:

- `x` is the continuous input, and every δ has its shape.
- `features` (N, D) is what the network receives.
- `mask` is 1 at the coordinates of x that may be perturbed, and 0 at the others.
- `delta_bounds` holds the least and the most that may be added to each coordinate.
- `pool` takes a δ to the change that it makes in the features.
- `unpool` takes a gradient for the features back to the gradient for x.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels

PADDING = -1
SMALL_VOCABULARY = 100  # Up to this many words, a matrix product is the fastest way to sum.
Rows = NDArray[Any]  # Either vectors (N, D) or tokens (N, L).


@dataclass(frozen=True)
class Vectors:
    """Examples whose x (N, D) goes straight into the network, and must stay within `bounds`."""

    x: Array
    bounds: tuple[float, float]

    @property
    def features(self) -> Array:
        return self.x

    @property
    def mask(self) -> Array:
        return np.ones_like(self.x)

    @property
    def delta_bounds(self) -> tuple[Array, Array]:
        return self.bounds[0] - self.x, self.bounds[1] - self.x

    def pool(self, delta: Array) -> Array:
        return delta

    def unpool(self, d_features: Array) -> Array:
        return d_features


@dataclass(frozen=True)
class Sentences:
    """Examples whose x (N, L, D) is their words' vectors. The network sees each sentence's mean."""

    tokens: Labels
    embeddings: Array

    @cached_property
    def pooling_weights(self) -> Array:
        """Each position's weight in its sentence's mean, (N, L). Padding has a weight of 0."""
        is_word = (self.tokens != PADDING).astype(self.embeddings.dtype)
        weights: Array = is_word / np.maximum(is_word.sum(axis=1, keepdims=True), 1)
        return weights

    @cached_property
    def one_hot_tokens(self) -> Array:
        """Which word stands at each position, (N·L, V)."""
        found = np.equal(self.tokens.reshape(-1, 1), np.arange(len(self.embeddings)))
        return np.asarray(found, self.embeddings.dtype)

    def sum_by_word(self, v: Array) -> Array:
        """Add up v (N, L, D) over the positions where each word stands, (V, D)."""
        V, D = self.embeddings.shape
        if V <= SMALL_VOCABULARY:
            return self.one_hot_tokens.T @ v.reshape(-1, D)
        is_word = self.tokens != PADDING
        cells = self.tokens[is_word][:, None] * D + np.arange(D)
        return np.bincount(cells.ravel(), v[is_word].ravel(), V * D).reshape(V, D).astype(v.dtype)

    @property
    def x(self) -> Array:
        return self.embeddings[self.tokens] * self.mask

    @cached_property
    def features(self) -> Array:
        return self.pool(self.embeddings[self.tokens])

    @cached_property
    def mask(self) -> Array:
        return np.sign(self.pooling_weights)[:, :, None].repeat(self.embeddings.shape[1], axis=2)

    @property
    def delta_bounds(self) -> tuple[Array, Array]:
        """A word's vector may move any distance, and padding may not move at all."""
        limit = self.mask * np.finfo(self.mask.dtype).max
        return -limit, limit

    def pool(self, delta: Array) -> Array:
        return (self.pooling_weights[:, None, :] @ delta)[:, 0]

    def unpool(self, d_features: Array) -> Array:
        return self.pooling_weights[:, :, None] * d_features[:, None, :]


Input = Vectors | Sentences
