"""Stage two: train the main network, and its gate, beside the frozen bias-only model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from math import e, log

import numpy as np

from ..arrays import Array, Labels, flush_to_zero
from ..network import Network, backward, forward
from ..optimisers import linear_decay
from ..primitives import primitive
from ..train import TrainingState, Update, train
from .losses import LossFunction, LossInputs

BATCH_SIZE = 128
INITIAL_GATE_BIAS = log(e - 1)  # Its softplus is 1, so a learned mixin starts as the bias product.


@dataclass(frozen=True)
class Ensemble:
    """The main network, and the gate g = softplus(h·u + c) on its hidden layer h.

    `theta` holds the network's parameters, then u, then c. Only `net` is needed to predict.
    """

    theta: Array
    net: Network

    @classmethod
    def of(cls, sizes: tuple[int, ...], theta: Array) -> "Ensemble":
        return cls(theta, Network.of(sizes, theta[: -sizes[-2] - 1]))

    @classmethod
    def random(cls, sizes: tuple[int, ...], rng: np.random.Generator) -> "Ensemble":
        net, u = Network.random(sizes, rng, gain=1), np.zeros(sizes[-2])
        return cls.of(sizes, np.concatenate([net.theta, u, [INITIAL_GATE_BIAS]], dtype=np.float32))

    def with_theta(self, theta: Array) -> "Ensemble":
        return Ensemble.of(self.net.sizes, theta)

    @property
    def u(self) -> Array:
        return self.theta[len(self.net.theta) : -1]

    def gate(self, h: Array) -> Array:
        """Each example's gate, (N, 1), which is never negative."""
        g: Array = np.logaddexp(0, h @ self.u + self.theta[-1])
        return g[:, None]


@primitive
def ensemble_update(
    model: Ensemble,
    loss_function: LossFunction,
    x: Array,
    y: Labels,
    log_b: Array,
    weight_decay: float = 0,
) -> Update:
    """One batch's gradient and loss. Weight decay, which covers u, is in the gradient only."""
    activations = forward(model.net, x)
    h, z = activations[-2:]
    g = model.gate(h)
    loss = loss_function(LossInputs(z, y, log_b, g))

    gradient, d_h = np.zeros_like(model.theta), None
    gate_start = len(model.net.theta)
    if loss.d_g is not None:
        # With t = h·u + c, the slope of softplus is sigmoid(t), which equals 1 − exp(−g).
        d_t = -np.expm1(-g) * loss.d_g
        gradient[gate_start:-1] = d_t[:, 0] @ h + weight_decay * model.u
        gradient[-1] = d_t.sum()
        d_h = d_t * model.u
    gradient[:gate_start] = backward(
        model.net, activations, loss.d_z, weight_decay=weight_decay, d_hidden=d_h
    )
    return Update(gradient, loss.value)


def train_ensemble(
    model: Ensemble,
    loss_function: LossFunction,
    x: Array,
    y: Labels,
    log_b: Array,
    *,
    steps: int,
    learning_rate: float,
    weight_decay: float,
    rng: np.random.Generator,
) -> Iterator[TrainingState[Ensemble]]:
    """Train `model` in place, on batches that are drawn with replacement."""

    def updates() -> Iterator[Update]:
        for step in count():
            rows = (rng.random(BATCH_SIZE) * len(y)).astype(int)
            batch = x.take(rows, axis=0), y[rows], log_b.take(rows, axis=0)
            yield ensemble_update(model, loss_function, *batch, weight_decay)
            if step % 100 == 0:
                flush_to_zero(model.theta, below=1e-12)

    return train(model, updates(), steps=steps, learning_rate=learning_rate, schedule=linear_decay)
