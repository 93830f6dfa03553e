"""A `Network` as a `Model`: on vectors as they are, or behind a table of word embeddings.

This is the only file of the package that looks inside the network.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array
from ..network import Network, backpropagate, forward, parameter_gradient
from ..primitives import primitive
from .inputs import PADDING, Input, Rows, Sentences, Vectors
from .model import DirectionalDerivative, Output


class NetworkModel(ABC):
    """The passes that both models share. `theta` ends with the parameters of `net`."""

    theta: Array
    net: Network
    _transpose_cache: tuple[Input, Array] | None = None

    @abstractmethod
    def with_theta(self, theta: Array) -> Self: ...

    @abstractmethod
    def read(self, rows: Rows) -> Input: ...

    @abstractmethod
    def theta_gradient(self, clean: Input, d_net: Array, first_error: Array) -> Array:
        """The gradient for `theta`, from the network's own and from its first layer's error."""

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return self.net.sizes[1:-1]

    def forward(
        self, clean: Input, delta: Array | None = None, dropout_masks: Sequence[Array] = ()
    ) -> Output:
        features = clean.features if delta is None else clean.features + clean.pool(delta)
        return Output(clean, forward(self.net, features, dropout_masks), dropout_masks)

    def backward(self, output: Output, d_logits: Array) -> "NetworkGradients":
        errors = backpropagate(self.net, output.activations, d_logits, output.dropout_masks)
        return NetworkGradients(self, output, errors)

    @primitive
    def input_gradient(self, clean: Input, first_error: Array) -> Array:
        """The last step of backpropagation, from the first layer's error to the gradient for x."""
        return clean.unpool(first_error @ self.first_weights_transposed(clean))

    def first_layer_gradient(self, clean: Input, delta: Array, q: Array) -> Array:
        active = (clean.features + clean.pool(delta)) @ self.net.W[0] > -self.net.b[0]
        return self.input_gradient(clean, q * active)

    def directional_derivative(self, output: Output, delta: Array) -> DirectionalDerivative:
        """Send δ through the weights, with no biases and with that pass's ReLUs as they were."""
        net, masks = self.net, output.dropout_masks
        tangents = [output.clean.pool(delta)]
        for i, W in enumerate(net.W[:-1]):
            active = output.activations[i + 1] > 0
            tangents.append(tangents[-1] @ W * active * (masks[i] if masks else 1))

        def backward(d_z_dot: Array) -> Array:
            errors = backpropagate(net, output.activations, d_z_dot, masks)
            G = np.zeros_like(self.theta)  # The biases and the embeddings take no part in z_dot.
            for d_W, tangent, error in zip(self.with_theta(G).net.W, tangents, errors, strict=True):
                d_W[:] = tangent.T @ error / len(delta)
            return G

        return DirectionalDerivative(tangents[-1] @ net.W[-1], backward)

    def first_weights_transposed(self, clean: Input) -> Array:
        """W[0].T, copied once for each batch, because multiplying by a view takes twice as long."""
        if self._transpose_cache is None or self._transpose_cache[0] is not clean:
            self._transpose_cache = clean, self.net.W[0].T.copy()
        return self._transpose_cache[1]


@dataclass
class NetworkGradients:
    """`model.Gradients`, from the errors that one backpropagation found."""

    model: NetworkModel
    output: Output
    errors: list[Array]

    @property
    def g(self) -> Array:
        return self.model.input_gradient(self.output.clean, self.errors[0])

    @property
    def G(self) -> Array:
        d_net = parameter_gradient(self.model.net, self.output.activations, self.errors)
        total = self.model.theta_gradient(self.output.clean, d_net, self.errors[0])
        return total / len(self.output.z)

    @property
    def q(self) -> Array:
        q = self.errors[1] @ self.model.net.W[1].T
        return q * self.output.dropout_masks[0] if self.output.dropout_masks else q


@dataclass
class VectorModel(NetworkModel):
    """A network on pixels or points. `bounds` is the range of a legal coordinate."""

    net: Network
    bounds: tuple[float, float] = (-np.inf, np.inf)

    def __post_init__(self) -> None:
        self.theta = self.net.theta

    def with_theta(self, theta: Array) -> Self:
        return replace(self, net=self.net.with_theta(theta))

    def read(self, rows: Rows) -> Vectors:
        return Vectors(rows, self.bounds)

    def theta_gradient(self, clean: Input, d_net: Array, first_error: Array) -> Array:
        return d_net


@dataclass
class TextModel(NetworkModel):
    """An embedding table (V, D), the mean of a sentence's rows of it, and a network.

    `theta` holds the table and then the network. `frequency` (V,) is each word's share of the
    training text. A `normalised` table is standardised before words are looked up in it, so that
    the model cannot escape an attack by making all its vectors longer.
    """

    sizes: tuple[int, ...]
    theta: Array
    frequency: Array
    normalised: bool

    def __post_init__(self) -> None:
        V, D = len(self.frequency), self.sizes[0]
        self.table = self.theta[: V * D].reshape(V, D)
        self.net = Network.of(self.sizes, self.theta[V * D :])

    @classmethod
    def random(
        cls, net: Network, frequency: Array, rng: np.random.Generator, *, normalised: bool
    ) -> Self:
        D = net.sizes[0]
        table = rng.standard_normal(len(frequency) * D, np.float32) / D**0.5
        return cls(net.sizes, np.concatenate([table, net.theta]), frequency, normalised)

    def with_theta(self, theta: Array) -> Self:
        return replace(self, theta=theta)

    def _centred_and_scale(self) -> tuple[Array, Array]:
        """The table less its mean, and the divisor that leaves its rows 1 long on average."""
        centred = self.table - self.frequency @ self.table
        return centred, np.sqrt((self.frequency @ centred**2 + 1e-6) * self.sizes[0])

    def read(self, rows: Rows) -> Sentences:
        """Words that training never saw count as padding."""
        tokens = np.where(self.frequency[rows] > 0, rows, PADDING)
        if not self.normalised:
            return Sentences(tokens, self.table)
        centred, scale = self._centred_and_scale()
        return Sentences(tokens, centred / scale)

    def theta_gradient(self, clean: Input, d_net: Array, first_error: Array) -> Array:
        assert isinstance(clean, Sentences)
        D = self.sizes[0]
        U = clean.sum_by_word(clean.unpool(first_error @ self.net.W[0].T))
        if self.normalised:
            # Every row moves the mean and the variance, in proportion to its frequency.
            E, f = clean.embeddings, self.frequency[:, None]
            _, scale = self._centred_and_scale()
            U = (U - f * (U.sum(axis=0) + D * E * (U * E).sum(axis=0))) / scale
        return np.concatenate([U.ravel(), d_net])

    def rescaled(self, factor: float) -> Self:
        """A model that makes the same predictions from a table `factor` times as large."""
        model = self.with_theta(self.theta.copy())
        model.table[:] *= factor
        if not self.normalised:
            model.net.W[0][:] /= factor
        return model
