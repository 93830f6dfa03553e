"""What can be done about a shift. Each remedy assumes that one thing has stayed the same."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels, Matrix
from ..losses import one_hot
from .classifier import Linear, bent, calibrated, deal, fit, held_out_logits

EM_STEPS, EM_TOLERANCE = 1000, 1e-6
LEAST_SHARE = 1e-6


def importance_weights(X: Matrix, in_target: NDArray[np.bool_], rng: np.random.Generator) -> Array:
    """For covariate shift, where P(y|x) stays: each row's P_target(x) / P_source(x).

    By Bayes' rule that is, up to a constant, the odds that a row at x is the target's.
    """
    s = in_target.astype(int)
    p = calibrated(held_out_logits(bent(X, rng), s, 2, deal(s, 3, rng)), s)
    odds: Array = p[:, 1] / p[:, 0]
    return np.asarray(odds / odds[~in_target].mean())


def effective_sample_size(weights: Array) -> float:
    """Kish's (Σw)² / Σw²: how many equal rows would give a mean that is as steady."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def em_shares(p_target: Array, source_shares: Array) -> Array:
    """Saerens' EM: adjust the probabilities (N, C) to the shares, average them, and repeat."""
    shares = source_shares
    for _ in range(EM_STEPS):
        adjusted = p_target * (shares / source_shares)
        previous, shares = shares, (adjusted / adjusted.sum(axis=1, keepdims=True)).mean(axis=0)
        if np.abs(shares - previous).max() < EM_TOLERANCE:
            break
    return shares


def confusion_shares(said_source: Labels, y: Labels, said_target: Labels, classes: int) -> Array:
    """Lipton's estimate: solve P_target(said) = Σ_y P(said | y) P_target(y)."""
    joint = one_hot(said_source, classes, float).T @ one_hot(y, classes, float)
    confusion = joint / np.maximum(joint.sum(axis=0), 1)
    said = np.bincount(said_target, minlength=classes) / len(said_target)
    shares = np.maximum(np.linalg.lstsq(confusion, said)[0], LEAST_SHARE)
    return np.asarray(shares / shares.sum())


def with_target_shares(
    X: Matrix, y: Labels, classes: int, X_target: Matrix, method: str, rng: np.random.Generator
) -> tuple[Linear, Array]:
    """For label shift, where P(x|y) stays: a model for the target's shares, and those shares.

    By Bayes' rule, each logit moves by log P_target(y) − log P_source(y).
    """
    z = held_out_logits(X, y, classes, deal(y, 3, rng))
    calibration = fit(z, y, classes)
    model = fit(X, y, classes).then(calibration)
    before = np.maximum(np.bincount(y, minlength=classes) / len(y), LEAST_SHARE)
    if method == "em":
        shares = em_shares(model.probabilities(X_target), before)
    else:
        shares = confusion_shares(calibration.predict(z), y, model.predict(X_target), classes)
    return Linear(model.W, model.b + np.log(np.maximum(shares, LEAST_SHARE) / before)), shares


def with_target_labels(model: Linear, X: Matrix, y: Labels) -> Linear:
    """For concept shift: learn from a few target rows, with the old logits as further inputs.

    The new model can keep what still holds of the old rule, or overturn it.
    """
    X, width = X if isinstance(X, np.ndarray) else X.toarray(), X.shape[1]
    new = fit(np.hstack([X, model.logits(X)]), y, len(model.b))
    from_old = model.then(Linear(new.W[width:], new.b))
    return Linear(new.W[:width] + from_old.W, from_old.b)
