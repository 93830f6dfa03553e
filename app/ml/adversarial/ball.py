"""The perturbations that are allowed around a batch of clean inputs."""

from copy import copy, deepcopy
from typing import Self

import numpy as np

from ..arrays import Array
from ..primitives import primitive
from .inputs import Input, Sentences
from .norms import L2, L_INF, Norm, divide, l2_project


@primitive
def box(clean: Input, radius: float) -> tuple[Array, Array, Array]:
    """The least and the most δ that is both legal and within the radius, and the input's mask."""
    low, high = (side.clip(-radius, radius) for side in clean.delta_bounds)
    return low, high, clean.mask


class Ball:
    """Every δ that it returns has the shape of x. Lengths of steps are shares of the radius."""

    def __init__(self, clean: Input, norm: Norm, radius: float, rng: np.random.Generator) -> None:
        self.norm, self.radius, self.rng = norm, radius, rng
        self.low, self.high, self.mask = box(clean, radius)

    def forked(self) -> Self:
        """The same ball, whose draws leave this one's random numbers as they are."""
        fork = copy(self)
        fork.rng = deepcopy(self.rng)
        return fork

    def project(self, delta: Array) -> Array:
        """Π: back to within the radius of the clean input, and to what is a legal input."""
        if self.norm is L2:
            delta = l2_project(delta, self.radius)
        clipped: Array = np.maximum(delta, self.low)
        np.minimum(clipped, self.high, out=clipped)
        return clipped

    def direction(self, g: Array) -> Array:
        return self.norm.direction(g)

    @primitive
    def ascend(self, delta: Array | float, g: Array, step: float) -> Array:
        """Π(δ + α·dir(g)), where α is `step` times the radius."""
        return self.project(delta + step * self.radius * self.direction(g))

    def sign_step(self, g: Array) -> Array:
        """sign(g), scaled to reach the edge of the ball in either norm."""
        return self.ascend(0, np.sign(g), 1)

    @primitive
    def uniform(self) -> Array:
        return self.project(self.radius * self.norm.uniform(self.mask, self.rng))

    def cube(self, share: float) -> Array:
        """Uniform in the largest cube that fits within `share` of the radius."""
        corner = divide(self.mask, self.norm.length(self.mask))
        return self.project(share * self.radius * corner * L_INF.uniform(self.mask, self.rng))

    def gaussian(self, share: float) -> Array:
        """A random direction, `share` of the radius long."""
        noise = self.rng.standard_normal(self.mask.shape, np.float32)
        return self.ascend(0, noise * self.mask, share)


class TableBall(Ball):
    """Perturbs the embedding table instead of the looked-up vectors.

    All occurrences of a word then move together, and one L2 norm covers the whole batch.
    """

    def __init__(self, clean: Input, norm: Norm, radius: float, rng: np.random.Generator) -> None:
        super().__init__(clean, norm, radius, rng)
        assert isinstance(clean, Sentences), "only a text model has a table"
        self.sentences = clean

    def _summed(self, v: Array) -> Array:
        """(N, L, D) to the table, as one example: (1, V, D)."""
        return self.sentences.sum_by_word(v)[None]

    def _looked_up(self, table: Array) -> Array:
        vectors: Array = table[0][self.sentences.tokens]
        return vectors * self.mask

    def project(self, delta: Array) -> Array:
        table = divide(self._summed(delta), self._summed(self.mask))
        return self._looked_up(l2_project(table, self.radius))

    def direction(self, g: Array) -> Array:
        return self._looked_up(self.norm.direction(self._summed(g)))

    def sign_step(self, g: Array) -> Array:
        return self.radius * self._looked_up(self.norm.direction(np.sign(self._summed(g))))
