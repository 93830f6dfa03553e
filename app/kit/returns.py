"""Checking what somebody's method returns, so that a slip is reported at their own function.

Without this, a wrong shape would fail deep inside training, or broadcast and give a wrong result.
"""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import wraps
from inspect import unwrap
from itertools import chain
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from ..errors import MethodError
from ..ml.adversarial.attacks import Target
from ..ml.adversarial.ball import Ball
from ..ml.adversarial.batch import Batch
from ..ml.arrays import Array, Labels
from ..ml.debiasing.losses import Loss, LossInputs

Function = Callable[..., Any]

ROUNDING = 1e-4  # A δ may pass its limits by this much, as float32 does.
CLASSES = 10


def blame(function: Function, problem: str) -> NoReturn:
    """Raise a `MethodError` whose traceback ends at the function's first line."""
    inner = unwrap(getattr(function, "func", function))
    if (code := getattr(inner, "__code__", None)) is None:
        raise MethodError(f"{inner!r} {problem}")
    # The function has returned, so a frame with its file, line and name stands in for its own.
    frame = compile("raise error", code.co_filename, "exec")
    frame = frame.replace(co_firstlineno=code.co_firstlineno, co_name=code.co_name)
    exec(frame, {"error": MethodError(f"{code.co_name} {problem}")})
    raise AssertionError


def described(value: Any) -> str:
    if value is None:
        return "nothing (is a `return` missing?)"
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with the shape {value.shape}"
    return f"a {type(value).__name__}"


def _like(function: Function, name: str, value: Any, model: NDArray[Any]) -> Array:
    """`value` in the type of `model`, whose shape it must have."""
    if not isinstance(value, np.ndarray) or value.shape != model.shape:
        problem = f"must give {name} as an array with the shape {model.shape}"
        blame(function, f"{problem}, but gave {described(value)}.")
    return value.astype(model.dtype, copy=False)


def of_augmentation(function: Function) -> Function:
    @wraps(function)
    def checked(images: Array, labels: Labels, rng: np.random.Generator) -> tuple[Array, Labels]:
        made = function(images.copy(), labels.copy(), rng)
        if not isinstance(made, tuple | list) or len(made) != 2:
            blame(function, f"must return (images, labels), but returned {described(made)}.")
        try:
            x, y = np.asarray(made[0], images.dtype), np.asarray(made[1], float)
        except (TypeError, ValueError):
            blame(function, "must return its images and its labels as two arrays of numbers.")
        if x.shape[1:] not in (images.shape[1:], (8, 8)) or not len(x):
            blame(function, f"must return images as (N, 64) or (N, 8, 8), not {described(x)}.")
        if y.shape != (len(x),):
            blame(function, f"returned {len(x)} images, but as their labels {described(y)}.")
        if not np.isin(y, range(CLASSES)).all():
            blame(function, f"returned a label that is no digit from 0 to {CLASSES - 1}.")
        if not np.isfinite(x).all():
            blame(function, "returned a pixel that is NaN or infinite.")
        return x.reshape(len(x), -1), y.astype(labels.dtype)

    return checked


def of_cleaner(function: Function) -> Function:
    @wraps(function)
    def checked(images: Array, labels: Labels, probabilities: Array) -> NDArray[np.bool_]:
        keep = function(images.copy(), labels.copy(), probabilities.copy())
        keep = np.array(keep) if isinstance(keep, list) else keep
        if not isinstance(keep, np.ndarray) or (keep.dtype, keep.shape) != (bool, labels.shape):
            problem = f"must return True or False for each of the {len(labels)} images"
            blame(function, f"{problem}, but returned {described(keep)}.")
        return keep

    return checked


def of_attack(function: Function) -> Function:
    @wraps(function)
    def checked(target: Target, ball: Ball, **options: Any) -> Array:
        # It gets copies, since the test and the model are cached for other trials.
        own = deepcopy(target)
        found = function(own, Ball(own.clean, ball.norm, ball.radius, ball.rng), **options)
        delta = _like(function, "δ", found, ball.mask).copy()
        if not np.isfinite(delta).all() and np.isfinite(target.loss_gradient()).all():
            blame(function, "returned a δ that holds NaN or infinity.")
        if (length := float(ball.norm.length(delta).max())) > ball.radius * (1 + ROUNDING) + 1e-7:
            problem = f"returned a δ of length {length:.4g}, and the radius is {ball.radius:.4g}"
            blame(function, f"{problem}. `ball.project(delta)` brings it back.")
        if (outside := float(abs(ball.project(delta) - delta).max())) > ROUNDING:
            problem = f"moved an input {outside:.4g} past the values that it can take"
            blame(function, f"{problem}. `ball.project(delta)` brings it back.")
        return delta

    return checked


def of_defence(function: Function) -> Function:
    @wraps(function)
    def checked(batches: Iterator[Batch], **options: Any) -> Iterator[Array]:
        first = next(batches)
        gradients = function(chain([first], batches), **options)
        if not isinstance(gradients, Iterator):
            blame(function, f"must `yield` gradients, but returned {described(gradients)}.")
        for gradient in gradients:
            yield _like(function, "each gradient", gradient, first.model.theta)
        blame(function, "stopped before training had ended. It must yield for every batch.")

    return checked


def of_loss(function: Function) -> Function:
    @wraps(function)
    def checked(*args: Any) -> Loss | Function:
        if not isinstance(batch := args[0], LossInputs):  # A stateful one is making its loss.
            return of_loss(function(*deepcopy(args)))
        loss = function(deepcopy(batch))
        if not isinstance(loss, Loss):
            blame(function, f"must return a Loss(value, d_z), but returned {described(loss)}.")
        if np.ndim(loss.value):
            blame(function, f"must give one number as its value, not {described(loss.value)}.")
        d_g = None if loss.d_g is None else _like(function, "d_g", loss.d_g, batch.g)
        return Loss(float(loss.value), _like(function, "d_z", loss.d_z, batch.z), d_g)

    return checked
