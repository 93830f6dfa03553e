"""The twins of an ensemble's update and of its losses."""

from typing import Any

import numpy as np

from ...ml.arrays import Array, Labels
from ...ml.debiasing import ensemble, losses
from ...ml.train import Update
from .common import F32, NO_ROWS, K, is_matrix, optional, sizes_array, twin_of


@twin_of(losses.mean_cross_entropy)
def mean_cross_entropy(logits: Array, y: Labels, sample_weight: Array | None = None) -> Any:
    if not is_matrix(logits) or not logits.size:
        return NotImplemented
    # The kernel would take a column for a vector, and NumPy does not.
    if getattr(y, "ndim", 0) != 1 or getattr(sample_weight, "ndim", 1) != 1:
        return NotImplemented
    d_z, value = np.empty(logits.shape, F32), np.empty(1, F32)
    if not K.mean_cross_entropy((logits, y, optional(sample_weight), d_z, value)):
        return NotImplemented
    return losses.Loss(value.item(), d_z)


@twin_of(losses.learned_mixin)
def learned_mixin(batch: losses.LossInputs, w: float = 0) -> Any:
    g, log_b = batch.g, batch.log_b
    fit = losses.mean_cross_entropy(batch.z + g * log_b, batch.y)
    d_g, entropy = np.empty(g.shape, F32), np.zeros(1, F32)
    if not K.mixin_gate_gradient((fit.d_z, log_b, g, w, np.empty(log_b.shape, F32), d_g, entropy)):
        return NotImplemented
    return losses.Loss(fit.value + w * entropy.item(), fit.d_z, d_g)


@twin_of(ensemble.ensemble_update)
def ensemble_update(
    model: ensemble.Ensemble,
    loss_function: losses.LossFunction,
    x: Array,
    y: Labels,
    log_b: Array,
    weight_decay: float = 0,
) -> Any:
    n, widths, theta = len(x), model.net.sizes, model.theta
    sizes, hs, g = sizes_array(widths), np.empty(n * sum(widths), F32), np.empty((n, 1), F32)
    if not n or len(widths) < 3 or not K.ensemble_forward((sizes, theta, x, hs, g)):
        return NotImplemented
    loss = loss_function(losses.LossInputs(hs[-n * widths[-1] :].reshape(n, -1), y, log_b, g))
    # A loss may keep a state, so it must not be called again, whatever kind of array it returned.
    d_z = np.ascontiguousarray(loss.d_z, F32)
    d_g = NO_ROWS if loss.d_g is None else np.ascontiguousarray(loss.d_g, F32)
    es, spare, gradient = (
        np.empty(len(hs), F32),
        np.empty(len(theta), F32),
        np.empty(len(theta), F32),
    )
    if not K.ensemble_backward((sizes, theta, hs, g, d_z, d_g, weight_decay, es, spare, gradient)):
        raise ValueError("A loss's d_z must have the shape of z, and its d_g that of g.")
    return Update(gradient, loss.value)
