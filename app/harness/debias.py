"""Training with a debiasing loss, and checking its gradient against finite differences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..ml.arrays import Array, Labels
from ..ml.debiasing.ensemble import BATCH_SIZE, Ensemble, train_ensemble
from ..ml.debiasing.losses import LossInputs
from .attempts import Attempt, Progress, curve, watched
from .files import Materials, seed_of
from .slips import Function, _

# A step this long, and this much tolerance, allow for a loss that works in float32.
NUDGE, TOLERANCE, DIRECTIONS = 1e-3, 0.02, 8


def loss_materials(
    model: Ensemble, x: Array, y: Labels, log_b: Array, rng: np.random.Generator, **training: Any
) -> Materials:
    """`training` holds the other arguments of `train_ensemble`. The tests stay back."""
    about = {"sizes": model.net.sizes, "seed": seed_of(rng), "training": training}
    return Materials("loss", about, {"theta": model.theta, "x": x, "y": y, "log_b": log_b})


def gradient_warnings(function: Function, y: Labels, log_b: Array) -> Iterator[str]:
    """Set the slopes that the loss claims, along random directions, against those of its value."""
    rng = np.random.default_rng(0)
    rows = rng.integers(len(y), size=BATCH_SIZE)
    log_b = log_b[rows].astype(float)
    z, g = rng.standard_normal(log_b.shape), rng.uniform(0.5, 1.5, (BATCH_SIZE, 1))
    batch = LossInputs(z, y[rows], log_b, g)
    loss = function(batch)
    for name, at, gradient in ("z", z, loss.d_z), ("g", g, loss.d_g):
        if gradient is None:
            continue

        def value(moved: Any, name: str = name) -> float:
            return float(function(replace(batch, **{name: moved})).value)

        directions = rng.standard_normal((DIRECTIONS, *at.shape))
        claimed = (directions * gradient).sum(axis=(1, 2))
        rises = [value(at + NUDGE * d) - value(at - NUDGE * d) for d in directions]
        if problem := _mismatch(claimed, np.array(rises) / (2 * NUDGE)):
            yield problem.format(name=f"d_{name}", count=BATCH_SIZE)


def _mismatch(claimed: Array, measured: Array) -> str:
    def matches(factor: float) -> bool:
        error, size = np.linalg.norm(claimed / factor - measured), np.linalg.norm(measured)
        return bool(error <= TOLERANCE * size + 1e-9)

    if matches(1):
        return ""
    if matches(-1):
        return _("Your {name} has the wrong sign, so training goes up the loss and not down.")
    if matches(BATCH_SIZE):
        return _(
            "Your {name} is {count} times too large. The value is a mean over the batch, so "
            "divide the gradient by the number of examples too."
        )
    return _(
        "Your {name} is not the gradient of your value: finite differences give other slopes. "
        "Training follows {name} alone."
    )


def loss(function: Function, materials: Materials, progress: Progress) -> Attempt:
    about, arrays = materials.about, materials.arrays
    model = Ensemble.of(tuple(about["sizes"]), arrays["theta"].copy())
    x, y, log_b = arrays["x"], arrays["y"], arrays["log_b"]
    rng, training = np.random.default_rng(about["seed"]), about["training"]
    states = train_ensemble(model, function, x, y, log_b, rng=rng, **training)
    values: dict[float, float] = {
        state.step: state.loss
        for state in watched(states, training["steps"], progress)
        if state.loss is not None
    }
    picture = curve(
        _("Your loss during training"), _("Steps taken"), _("Your loss's value"), values
    )
    # The check comes last, so that a loss with a memory trains undisturbed.
    return Attempt({"theta": model.theta}, [*gradient_warnings(function, y, log_b)], [picture])
