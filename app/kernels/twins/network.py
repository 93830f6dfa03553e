"""The twins of a network's passes, and of Adam."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ...ml import full_batch as plain_full_batch
from ...ml import losses, network
from ...ml.arrays import Array, Labels, Matrix
from ...ml.network import Network
from ...ml.optimisers import BETA_1, BETA_2, EPSILON, Adam
from ...ml.train import Update
from .common import F32, NO_ROWS, K, in_numpy, is_matrix, optional, room_for, sizes_array, twin_of


@twin_of(losses.softmax)
def softmax(z: Array) -> Any:
    if not is_matrix(z) or not z.size:
        return NotImplemented
    return p if K.softmax((z, p := np.empty(z.shape, F32))) else NotImplemented


@twin_of(network.forward)
def forward(net: Network, x: Matrix, dropout_masks: Sequence[Array] = ()) -> Any:
    if not is_matrix(x):
        return NotImplemented
    activations, last = [x], len(net.W) - 1
    for i, W in enumerate(net.W):
        h = np.empty((len(x), W.shape[1]), F32)
        if not K.layer((activations[i], W, net.b[i], i < last, h)):
            return NotImplemented
        if dropout_masks and i < last:
            h *= dropout_masks[i]
        activations.append(h)
    return activations


@twin_of(network.backpropagate)
def backpropagate(
    net: Network,
    activations: list[Array],
    d_logits: Array,
    dropout_masks: Sequence[Array] = (),
    d_hidden: Array | None = None,
) -> Any:
    errors, further = [np.ascontiguousarray(d_logits)], optional(d_hidden)
    for i in range(len(net.W) - 1, 0, -1):
        W, h = net.W[i], activations[i]
        d_h = np.empty(h.shape, F32)
        if not K.layer_error((errors[0], W, h, further, np.empty(W.shape[::-1], F32), d_h)):
            return NotImplemented
        if dropout_masks:
            d_h *= dropout_masks[i - 1]
        errors.insert(0, d_h)
        further = NO_ROWS
    return errors


@twin_of(network.parameter_gradient)
def parameter_gradient(
    net: Network, activations: list[Array], errors: list[Array], weight_decay: float = 0
) -> Any:
    sizes, gradient = sizes_array(net.sizes), np.empty(len(net.theta), F32)
    for i in range(len(net.W)):
        if not K.layer_gradient(
            (sizes, net.theta, i, activations[i], errors[i], weight_decay, gradient)
        ):
            return NotImplemented
    return gradient


def _listed_counts(net: Network, x: Matrix) -> tuple[Any, ...]:
    """The entries that are not zero, if the network is an `mlp` and x holds counts of words."""
    if net.sizes[1:-1] != (32,) or getattr(x, "dtype", None) != F32:
        return ()
    if getattr(x, "format", None) == "csr":
        x.check_format()
        return x.indptr.astype(np.int64), x.indices.astype(np.int64), x.data
    if not is_matrix(x):
        return ()
    most = x.size // 3 + x.shape[1]
    listed = np.empty(len(x) + 1, np.int64), np.empty(most, np.int64), np.empty(most, F32)
    return listed if K.list_counts((x.T, *listed)) else ()


@twin_of(plain_full_batch.full_batch)
def full_batch(
    net: Network, x: Matrix, y: Labels, *, weight_decay: float, sample_weight: Array | None = None
) -> Any:
    if x.shape[1:] != net.sizes[:1] or not x.shape[0]:
        return NotImplemented
    if listed := _listed_counts(net, x):
        kernel, rows = K.full_batch_of_words, listed
    elif is_matrix(x):
        kernel, rows = K.full_batch, (np.ascontiguousarray(x),)
    else:
        return NotImplemented
    weights = np.ones(x.shape[0], F32) if sample_weight is None else sample_weight
    labelled = *rows, np.ascontiguousarray(y), (weights / weights.sum()).astype(F32)
    arguments = sizes_array(net.sizes), net.theta, *labelled, weight_decay, room_for(net)

    def updates() -> Iterator[Update]:
        while kernel((*arguments, gradient := np.empty(len(net.theta), F32))):
            yield Update(gradient)
        plain = in_numpy(plain_full_batch.full_batch)
        yield from plain(net, x, y, weight_decay=weight_decay, sample_weight=sample_weight)

    return updates()


@twin_of(Adam.step)
def adam_step(self: Adam, gradient: Array, learning_rate: float) -> Any:
    t = self.t + 1
    m_scale, v_scale = 1 - BETA_1**t, (1 - BETA_2**t) ** 0.5
    numbers = 1 - BETA_1, 1 - BETA_2, learning_rate * v_scale / m_scale, EPSILON * v_scale
    if not self.theta.flags.writeable or not K.adam(
        (self.theta, self.m, self.v, gradient, *numbers)
    ):
        return NotImplemented
    self.t = t
    return None
