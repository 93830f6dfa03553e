"""Checking what somebody's method returns, so that a slip is reported at their own function.

Without this, a wrong shape would fail deep inside training, or broadcast and give a wrong result.
Each `of_` wraps a function of its kind, and reports a slip as the given `error`.
"""

from collections.abc import Iterator
from copy import deepcopy
from functools import wraps
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ml.adversarial.attacks import Target
from ..ml.adversarial.ball import Ball
from ..ml.adversarial.batch import Batch
from ..ml.arrays import Array, Labels
from ..ml.debiasing.losses import Loss, LossInputs
from .slips import Function, Slip, _, blaming, described

ROUNDING = 1e-4  # A δ may pass its limits by this much, as float32 does.
CLASSES = 10


def _like(name: str, value: Any, model: NDArray[Any]) -> Array:
    """`value` in the type of `model`, whose shape it must have."""
    if not isinstance(value, np.ndarray) or value.shape != model.shape:
        problem = _("must give {name} as an array with the shape {shape}, but gave {value}.")
        raise Slip(problem.format(name=name, shape=model.shape, value=described(value)))
    return value.astype(model.dtype, copy=False)


def checked_images(made: Any, images: Array, labels: Labels) -> tuple[Array, Labels]:
    """What an augmentation `made` of the images and labels, in their types."""
    if not isinstance(made, tuple | list) or len(made) != 2:
        problem = _("must return (images, labels), but returned {value}.")
        raise Slip(problem.format(value=described(made)))
    try:
        x, y = np.asarray(made[0], images.dtype), np.asarray(made[1], float)
    except (TypeError, ValueError):
        raise Slip(_("must return its images and its labels as two arrays of numbers.")) from None
    if x.shape[1:] not in (images.shape[1:], (8, 8)) or not len(x):
        problem = _("must return images as (N, 64) or (N, 8, 8), not {value}.")
        raise Slip(problem.format(value=described(x)))
    if y.shape != (len(x),):
        problem = _("returned {count} images, but as their labels {value}.")
        raise Slip(problem.format(count=len(x), value=described(y)))
    if not np.isin(y, range(CLASSES)).all():
        raise Slip(_("returned a label that is no digit from 0 to 9."))
    if not np.isfinite(x).all():
        raise Slip(_("returned a pixel that is NaN or infinite."))
    return x.reshape(len(x), -1), y.astype(labels.dtype)


def check_budget(count: int, budget: int) -> None:
    if count > budget:
        problem = _("returned {count:,} images, which is {over:,} over the budget of {budget:,}.")
        raise Slip(problem.format(count=count, over=count - budget, budget=budget))


def check_kept(keep: NDArray[np.bool_]) -> None:
    if not keep.any():
        raise Slip(_("kept no image, so there is nothing to train on. True means keep."))


def check_within(delta: Array, ball: Ball) -> None:
    if (length := float(ball.norm.length(delta).max())) > ball.radius * (1 + ROUNDING) + 1e-7:
        problem = _(
            "returned a δ of length {length:.4g}, and the radius is {radius:.4g}, so it is "
            "{over:.4g} too long. `ball.project(delta)` brings it back."
        )
        raise Slip(problem.format(length=length, radius=ball.radius, over=length - ball.radius))
    if (outside := float(abs(ball.project(delta) - delta).max())) > ROUNDING:
        problem = _(
            "moved an input {over:.4g} past the values that it can take. `ball.project(delta)` "
            "brings it back."
        )
        raise Slip(problem.format(over=outside))


def of_augmentation(function: Function, error: type[Exception]) -> Function:
    @wraps(function)
    def checked(images: Array, labels: Labels, rng: np.random.Generator) -> tuple[Array, Labels]:
        made = function(images.copy(), labels.copy(), rng)
        with blaming(function, error):
            return checked_images(made, images, labels)

    return checked


def of_cleaner(function: Function, error: type[Exception]) -> Function:
    @wraps(function)
    def checked(images: Array, labels: Labels, probabilities: Array) -> NDArray[np.bool_]:
        keep = function(images.copy(), labels.copy(), probabilities.copy())
        keep = np.array(keep) if isinstance(keep, list) else keep
        with blaming(function, error):
            if not isinstance(keep, np.ndarray) or (keep.dtype, keep.shape) != (bool, labels.shape):
                problem = _(
                    "must return True or False for each of the {count} images, but returned "
                    "{value}."
                )
                raise Slip(problem.format(count=len(labels), value=described(keep)))
        return keep

    return checked


def of_attack(function: Function, error: type[Exception]) -> Function:
    @wraps(function)
    def checked(target: Target, ball: Ball, **options: Any) -> Array:
        # It gets copies, since the test and the model are cached for other trials.
        own = deepcopy(target)
        found = function(own, Ball(own.clean, ball.norm, ball.radius, ball.rng), **options)
        with blaming(function, error):
            delta = _like("δ", found, ball.mask).copy()
            if not np.isfinite(delta).all() and np.isfinite(target.loss_gradient()).all():
                raise Slip(_("returned a δ that holds NaN or infinity."))
            check_within(delta, ball)
        return delta

    return checked


def of_defence(function: Function, error: type[Exception]) -> Function:
    @wraps(function)
    def checked(batches: Iterator[Batch], **options: Any) -> Iterator[Array]:
        first = next(batches)
        gradients = function(chain([first], batches), **options)
        with blaming(function, error):
            if not isinstance(gradients, Iterator):
                problem = _("must `yield` gradients, but returned {value}.")
                raise Slip(problem.format(value=described(gradients)))
            for gradient in gradients:
                yield _like(_("each gradient"), gradient, first.model.theta)
            raise Slip(_("stopped before training had ended. It must yield for every batch."))

    return checked


def of_loss(function: Function, error: type[Exception]) -> Function:
    @wraps(function)
    def checked(*args: Any) -> Loss | Function:
        if not isinstance(batch := args[0], LossInputs):  # A stateful one is making its loss.
            return of_loss(function(*deepcopy(args)), error)
        loss = function(deepcopy(batch))
        with blaming(function, error):
            if not isinstance(loss, Loss):
                problem = _("must return a Loss(value, d_z), but returned {value}.")
                raise Slip(problem.format(value=described(loss)))
            if np.ndim(loss.value) or loss.value is None:
                problem = _("must give one number as its value, not {value}.")
                raise Slip(problem.format(value=described(loss.value)))
            d_g = None if loss.d_g is None else _like("d_g", loss.d_g, batch.g)
            return Loss(float(loss.value), _like("d_z", loss.d_z, batch.z), d_g)

    return checked
