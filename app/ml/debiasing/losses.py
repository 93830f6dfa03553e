"""The losses, each beside its gradient. Learned-mixin with and without +H differ only in w."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Labels
from ..losses import cross_entropy, cross_entropy_gradient, gradient_of_mean, log_softmax, one_hot
from ..primitives import primitive
from .bias_only import favours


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


LossFunction = Callable[[LossInputs], Loss]


@primitive
def mean_cross_entropy(logits: Array, y: Labels, sample_weight: Array | None = None) -> Loss:
    """The mean over the batch, weighted by `sample_weight` (N,) if given, whose sum should be 1."""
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


@primitive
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


def group_dro(y: Labels, log_b: Array, eta: float = 0.01) -> LossFunction:
    """The loss Σ q[j] L[j] over groups j, where q keeps moving towards the groups that do worst.

    `y` and `log_b` are those of the whole training set. Each label has two groups: the rows where
    the shortcut agrees with it, and the others. This is the online form of Sagawa et al. (2020).
    """
    usual = np.exp(log_b).mean(axis=0)

    def groups(y: Labels, log_b: Array) -> Labels:
        return np.where(favours(np.exp(log_b), y, usual), 2 * y, 2 * y + 1)

    shares = np.bincount(groups(y, log_b)) / len(y)
    log_q = np.where(shares > 0, 0, -np.inf)

    def loss(batch: LossInputs) -> Loss:
        j = groups(batch.y, batch.log_b)
        # A batch may miss a rare group, so L divides by the rows that it is expected to hold.
        to_mean = 1 / (shares[j] * len(j))
        L = np.bincount(j, to_mean * cross_entropy(batch.z, batch.y), len(shares))
        log_q[:] = log_softmax((log_q + eta * L)[None])[0]
        weight = (np.exp(log_q[j]) * to_mean).astype(batch.z.dtype)
        return mean_cross_entropy(batch.z, batch.y, sample_weight=weight)

    return loss
