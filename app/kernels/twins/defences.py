"""The twins of what defences are made of."""

from typing import Any

import numpy as np

from ...ml.adversarial import defences
from ...ml.adversarial.attacks import Target
from ...ml.adversarial.ball import Ball
from ...ml.adversarial.batch import Batch
from ...ml.adversarial.inputs import Input
from ...ml.adversarial.model import Output
from ...ml.adversarial.network_models import NetworkModel, TextModel, VectorModel
from ...ml.adversarial.norms import L_INF
from ...ml.arrays import Array, Labels
from .common import F32, NO_LABELS, NO_ROWS, K, in_numpy, optional, room_for, sizes_array, twin_of


def is_plain(source: Batch | Target) -> bool:
    """A subclass may do anything, so only these exact classes have twins."""
    return type(source) in (Batch, Target) and type(source.model) in (VectorModel, TextModel)


def problem(model: Any, clean: Input, delta: Array | None, labels: Labels) -> tuple[Any, ...]:
    """The first arguments of a kernel that runs the network at x + δ."""
    change = optional(None if delta is None else clean.pool(delta))
    return sizes_array(model.net.sizes), model.net.theta, clean.features, change, labels


class Gradients:
    """`model.Gradients`, from the activations and errors that `both_passes` filled in."""

    def __init__(self, batch: Batch, hs: Array, es: Array) -> None:
        self._model: Any = batch.model
        self._clean, self._n, self._hs, self._es = batch.clean, len(batch.labels), hs, es

    def _error(self, layer: int) -> Array:
        n, sizes = self._n, self._model.net.sizes
        start = n * sum(sizes[: layer + 1])
        return self._es[start : start + n * sizes[layer + 1]].reshape(n, -1)

    @property
    def g(self) -> Array:
        g: Array = input_gradient(self._model, self._clean, self._error(0))
        return g

    @property
    def G(self) -> Array:
        net = self._model.net
        d_net = np.zeros(len(net.theta), F32)
        K.add_gradient((sizes_array(net.sizes), self._n, self._hs, self._es, d_net))
        G: Array = self._model.theta_gradient(self._clean, d_net, self._error(0))
        G *= 1 / self._n
        return G

    @property
    def q(self) -> Array:
        q: Array = self._error(1) @ self._model.net.W[1].T
        return q


@twin_of(Batch.gradients)
def gradients(self: Batch, delta: Array | None = None) -> Any:
    model = self.model
    if not is_plain(self) or self.context.dropout.rate:
        return NotImplemented
    given = problem(model, self.clean, delta, self.labels)
    cells = len(self.labels) * sum(model.net.sizes)  # type: ignore[attr-defined]
    hs, es = np.empty(cells, F32), np.empty(cells, F32)
    if not K.both_passes((*given, hs, es, np.empty(len(given[1]), F32))):
        return NotImplemented
    self.passes.forward += 1
    self.passes.backward += 1
    return Gradients(self, hs, es)


@twin_of(Batch.loss_gradient)
def batch_loss_gradient(self: Batch, output: Output) -> Any:
    d_logits = np.empty(output.z.shape, F32)
    return (
        d_logits if K.cross_entropy_gradient((output.z, self.labels, d_logits)) else NotImplemented
    )


@twin_of(NetworkModel.input_gradient)
def input_gradient(self: NetworkModel, clean: Input, first_error: Array) -> Any:
    W_T = self.first_weights_transposed(clean)
    d_features = np.empty((len(first_error), W_T.shape[1]), F32)
    return (
        clean.unpool(d_features) if K.multiply((first_error, W_T, d_features)) else NotImplemented
    )


def is_plain_linf(source: Batch | Target, ball: Ball) -> bool:
    """Whether the kernels that run a whole search apply."""
    return (
        is_plain(source)
        and type(source.model) is VectorModel
        and type(ball) is Ball
        and ball.norm is L_INF
        and source.model.theta.dtype == ball.low.dtype == F32
        and ball.low.flags.c_contiguous
    )


def climbed(
    source: Batch | Target, ball: Ball, steps: Array, wrong: Labels = NO_LABELS, G: Array = NO_ROWS
) -> Array:
    """From a uniform start, δ after the `steps`, which are shares of the radius."""
    model: Any = source.model
    x = np.ascontiguousarray(source.clean.features, F32)
    y, delta = np.ascontiguousarray(source.labels, np.int64), ball.uniform()
    given = sizes_array(model.net.sizes), model.theta, x, delta, y, wrong, steps, ball.radius
    if not K.climb_linf((*given, ball.low, ball.high, room_for(model.net), G)):
        raise ValueError("The examples, their labels and the ball do not fit the model.")
    return delta


@twin_of(defences.pgd)
def pgd(batches: defences.Batches, *, steps: int, add_clean: bool) -> defences.ParameterGradients:
    shares = np.array([2.5 / steps for _ in range(steps)], F32)
    for batch in batches:
        if batch.context.dropout.rate or not is_plain_linf(batch, batch.ball):
            yield from in_numpy(defences.pgd)(iter([batch]), steps=steps, add_clean=add_clean)
            continue
        climbed(batch, batch.ball, shares, NO_LABELS, G := np.zeros(len(batch.model.theta), F32))
        batch.passes.forward += steps + 1
        batch.passes.backward += steps + 1
        yield G + batch.gradients().G if add_clean else G
