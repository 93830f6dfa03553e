"""What a defence works with: one mini-batch at the current parameters.

A batch runs the model's passes on its own examples, with dropout, and counts them as they happen.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Labels
from ..losses import cross_entropy, cross_entropy_gradient, one_hot
from ..primitives import primitive
from .ball import Ball
from .inputs import Input, Rows
from .model import DirectionalDerivative, Gradients, Model, Output


@dataclass
class PassCounts:
    """What training has cost so far."""

    forward: int = 0
    backward: int = 0
    first_layer: int = 0


@dataclass(frozen=True)
class Dropout:
    """With `shared`, all passes of one update drop the same hidden units."""

    rate: float
    shared: bool
    rng: np.random.Generator

    def masks(self, model: Model, count: int) -> list[Array]:
        """A mask for each hidden layer: 0 for a dropped unit, and 1 / (1 − rate) for the others."""
        if not self.rate:
            return []
        scale = model.theta.dtype.type(1 / (1 - self.rate))
        draws = (self.rng.random((count, width), np.float32) for width in model.hidden_sizes)
        return [(draw >= self.rate) * scale for draw in draws]


@dataclass(frozen=True)
class Context:
    """What the batches of one training run share."""

    model: Model
    ball_around: Callable[[Input], Ball]
    dropout: Dropout
    passes: PassCounts
    draw_unlabelled: Callable[[], Rows] | None = None


class Batch:
    def __init__(self, context: Context, rows: Rows, labels: Labels) -> None:
        self.context, self.rows, self.labels = context, rows, labels
        self.model, self.passes = context.model, context.passes
        self.clean = self.model.read(rows)
        self._shared_masks = context.dropout.masks(self.model, len(rows))
        self._Y: Array | None = None

    @cached_property
    def ball(self) -> Ball:
        return self.context.ball_around(self.clean)

    @primitive
    def gradients(self, delta: Array | None = None) -> Gradients:
        """One forward and one backward pass of the cross-entropy ℓ(x + δ)."""
        output = self.forward(delta)
        return self.backward(output, self.loss_gradient(output))

    def forward(self, delta: Array | None = None) -> Output:
        self.passes.forward += 1
        dropout = self.context.dropout
        masks = self._shared_masks if dropout.shared else dropout.masks(self.model, len(self.rows))
        return self.model.forward(self.clean, delta, masks)

    def backward(self, output: Output, d_logits: Array) -> Gradients:
        """The backward pass of any loss, given each example's gradient for its logits."""
        self.passes.backward += 1
        return self.model.backward(output, d_logits)

    def loss(self, output: Output) -> Array:
        """Each example's cross-entropy ℓ, (N, 1)."""
        return cross_entropy(output.z, self.labels)[:, None]

    @primitive
    def loss_gradient(self, output: Output) -> Array:
        """The gradient of each example's ℓ for its logits, (N, C)."""
        if self._Y is None:
            self._Y = one_hot(self.labels, output.z.shape[1], self.model.theta.dtype)
        d_logits = cross_entropy_gradient(output.p, self._Y)
        # If the right class's probability has rounded to 1, its entry is lost, and an attack would
        # go the wrong way. Each row must sum to 0, so the other entries can restore it.
        d_logits -= self._Y * d_logits.sum(axis=1, keepdims=True)
        return d_logits

    def first_layer_gradient(self, delta: Array, q: Array) -> Array:
        self.passes.first_layer += 1
        return self.model.first_layer_gradient(self.clean, delta, q)

    def directional_derivative(self, output: Output, delta: Array) -> DirectionalDerivative:
        """Together with its `backward`, this costs one pass in each direction."""
        self.passes.forward += 1
        self.passes.backward += 1
        return self.model.directional_derivative(output, delta)

    def forward_with(self, other: Model) -> Output:
        """Another model's forward pass on the clean examples, without dropout."""
        self.passes.forward += 1
        return other.forward(other.read(self.rows))

    def reread(self) -> "Batch":
        """The same examples, at the parameters that an update has just changed."""
        return Batch(self.context, self.rows, self.labels)

    def unlabelled(self) -> "Batch | None":
        """A batch drawn from all the training rows, or None if every row has a label."""
        draw = self.context.draw_unlabelled
        return Batch(self.context, draw(), self.labels[:0]) if draw else None
