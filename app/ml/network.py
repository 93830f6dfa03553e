"""A fully connected ReLU network: its forward pass and its backpropagation.

N is the number of examples, D the input width and C the number of classes. A name such as
`d_logits` means the gradient of the loss with respect to the logits. Every function keeps the
precision that it is given: float32 in training, and float64 when a test checks a gradient.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .arrays import Array, Labels, Matrix, matmul_keeping_layout, relu_in_place
from .primitives import primitive


@dataclass(frozen=True)
class Network:
    """Layer i computes h @ W[i] + b[i], followed by a ReLU unless it is the last.

    `sizes` holds the width of the input and of each layer, so a linear model has two. `W` and `b`
    are views into the one vector `theta`, which lets an optimiser update them all at once.
    """

    sizes: tuple[int, ...]
    theta: Array
    W: tuple[Array, ...]
    b: tuple[Array, ...]

    @classmethod
    def of(cls, sizes: Sequence[int], theta: Array) -> "Network":
        """Lay layers of the given widths over `theta`: all the weights, then all the biases."""
        W, b, start = [], [], 0
        for fan_in, fan_out in pairwise(sizes):
            W.append(theta[start : start + fan_in * fan_out].reshape(fan_in, fan_out))
            start += fan_in * fan_out
        for width in sizes[1:]:
            b.append(theta[start : start + width])
            start += width
        return cls(tuple(sizes), theta, tuple(W), tuple(b))

    @classmethod
    def from_layers(cls, W: Sequence[Array], b: Sequence[Array]) -> "Network":
        """A network that holds a copy of the given weights and biases."""
        sizes = (len(W[0]), *map(len, b))
        return cls.of(sizes, np.concatenate([part.ravel() for part in (*W, *b)]))

    @classmethod
    def random(cls, sizes: Sequence[int], rng: np.random.Generator, gain: float = 2) -> "Network":
        """Draw the weights from N(0, gain / fan-in), and set the biases to zero."""
        W = [
            rng.standard_normal((fan_in, fan_out), np.float32) * (gain / fan_in) ** 0.5
            for fan_in, fan_out in pairwise(sizes)
        ]
        return cls.from_layers(W, [np.zeros(width, np.float32) for width in sizes[1:]])

    def with_theta(self, theta: Array) -> "Network":
        return Network.of(self.sizes, theta)


@primitive
def forward(net: Network, x: Matrix, dropout_masks: Sequence[Array] = ()) -> list[Array]:
    """Return the activations: the input (N, D), each hidden layer's output, and the logits (N, C).

    With dropout, each hidden layer's output is multiplied by its own mask.
    """
    activations = [x]
    for i, (W, b) in enumerate(zip(net.W, net.b, strict=True)):
        h = matmul_keeping_layout(activations[-1], W)
        h += b
        if i < len(net.W) - 1:
            relu_in_place(h)
            if dropout_masks:
                h *= dropout_masks[i]
        activations.append(h)
    return activations


def predict(net: Network, x: Matrix) -> Labels:
    """Each example's most likely class, (N,)."""
    classes: Labels = forward(net, x)[-1].argmax(axis=1)
    return classes


@primitive
def backpropagate(
    net: Network,
    activations: list[Array],
    d_logits: Array,
    dropout_masks: Sequence[Array] = (),
    d_hidden: Array | None = None,
) -> list[Array]:
    """Return each layer's error: the loss's gradient for that layer's output before its ReLU.

    This is the chain rule, applied to the steps of `forward` from last to first. `d_hidden` is any
    further gradient that reaches the last hidden layer from a second head, such as a gate.
    """
    errors = [d_logits]
    for i in reversed(range(1, len(net.W))):
        d_h = np.matmul(errors[0], net.W[i].T, out=np.empty_like(activations[i]))
        if d_hidden is not None and i == len(net.W) - 1:
            d_h += d_hidden
        if dropout_masks:
            d_h *= dropout_masks[i - 1]
        d_h *= activations[i] > 0  # A ReLU passes a gradient only where it was active.
        errors.insert(0, d_h)
    return errors


@primitive
def parameter_gradient(
    net: Network, activations: list[Array], errors: list[Array], weight_decay: float = 0
) -> Array:
    """A weight's gradient is its input times its error, summed over the examples.

    The result has the shape of `net.theta`. It includes the gradient of weight_decay / 2 · |W|²,
    which leaves the biases out.
    """
    d_W = [(h.T @ error).ravel() for h, error in zip(activations, errors, strict=False)]
    d_b = [error.sum(axis=0) for error in errors]
    gradient = np.concatenate(d_W + d_b, dtype=net.theta.dtype)
    if weight_decay:
        weights = slice(sum(map(len, d_W)))
        gradient[weights] += weight_decay * net.theta[weights]
    return gradient


def backward(
    net: Network,
    activations: list[Array],
    d_logits: Array,
    *,
    weight_decay: float = 0,
    d_hidden: Array | None = None,
) -> Array:
    """The gradient for `net.theta`, from the loss's gradient for the logits (N, C)."""
    errors = backpropagate(net, activations, d_logits, d_hidden=d_hidden)
    return parameter_gradient(net, activations, errors, weight_decay)
