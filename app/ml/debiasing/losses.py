"""The five losses, each beside its gradient. The last two differ only in the weight w."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Labels
from ..losses import cross_entropy_gradient, gradient_of_mean, log_softmax, one_hot


@dataclass(frozen=True)
class LossInputs:
    """What a loss may use, for a batch of N examples and C classes."""

    z: Array  # The main model's logits, (N, C).
    y: Labels  # The labels, (N,).
    log_b: Array  # The bias-only model's log-probabilities, (N, C).
    g: Array  # The gate, (N, 1).


@dataclass(frozen=True)
class Loss:
    """A batch's loss and its gradients. `d_g` is None if the loss ignores the gate."""

    value: float
    d_z: Array
    d_g: Array | None = None


def mean_cross_entropy(logits: Array, y: Labels, sample_weight: Array | None = None) -> Loss:
    """The mean over the batch, weighted by `sample_weight` (N,) if given, which must sum to 1."""
    log_p, Y = log_softmax(logits), one_hot(y, logits.shape[1], logits.dtype)
    losses = -log_p[np.arange(len(y)), y]
    value = losses.sum() / len(y) if sample_weight is None else losses @ sample_weight
    d_logits = cross_entropy_gradient(np.exp(log_p), Y)
    return Loss(float(value), gradient_of_mean(d_logits, sample_weight))


def plain(batch: LossInputs) -> Loss:
    return mean_cross_entropy(batch.z, batch.y)


def reweight(batch: LossInputs) -> Loss:
    # An example's weight is r = 1 − b[y], the chance that the bias-only model gets it wrong.
    r = -np.expm1(batch.log_b[np.arange(len(batch.y)), batch.y])
    return mean_cross_entropy(batch.z, batch.y, sample_weight=r / r.sum())


def bias_product(batch: LossInputs) -> Loss:
    return mean_cross_entropy(batch.z + batch.log_b, batch.y)


def learned_mixin(batch: LossInputs, w: float = 0) -> Loss:
    g, log_b, n = batch.g, batch.log_b, len(batch.y)
    fit = mean_cross_entropy(batch.z + g * log_b, batch.y)
    d_g = (fit.d_z * log_b).sum(axis=1, keepdims=True)
    if not w:
        return Loss(fit.value, fit.d_z, d_g)

    # The penalty is the entropy H of q = softmax(g log b).
    log_q = log_softmax(g * log_b)
    q = np.exp(log_q)
    entropy = -float((q * log_q).sum()) / n
    # Its slope dH/dg = −g Var_q(log b) is never positive, so it only ever opens the gate.
    mean = (q * log_b).sum(axis=1, keepdims=True)
    variance = (q * (log_b - mean) ** 2).sum(axis=1, keepdims=True)
    return Loss(fit.value + w * entropy, fit.d_z, d_g - (w / n) * g * variance)
