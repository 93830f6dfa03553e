"""Two ways to measure a perturbation. Always per example: the first axis is the batch."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Array


@dataclass(frozen=True)
class Norm:
    """length: (N, 1, …), ready to divide by.
    direction: of length 1, the step along which a gradient gains most; 0 for a zero gradient.
    uniform: a random point of the unit ball, in the coordinates where a mask is 1.
    """

    name: str
    length: Callable[[Array], Array]
    direction: Callable[[Array], Array]
    uniform: Callable[[Array, np.random.Generator], Array]


def dot(u: Array, v: Array) -> Array:
    """⟨u, v⟩ for each example, (N, 1, …)."""
    products: Array = np.vecdot(u.reshape(len(u), -1), v.reshape(len(v), -1))
    return products.reshape(-1, *[1] * (u.ndim - 1))


def divide(v: Array, by: Array) -> Array:
    """Zero stays zero. Adding a small constant to `by` instead would shorten tiny vectors."""
    result: Array = v / np.maximum(by, np.finfo(by.dtype).tiny)
    return result


def linf_length(v: Array) -> Array:
    result: Array = np.abs(v).max(axis=tuple(range(1, v.ndim)), keepdims=True)
    return result


def linf_uniform(mask: Array, rng: np.random.Generator) -> Array:
    return (2 * rng.random(mask.shape, np.float32) - 1) * mask


def l2_length(v: Array) -> Array:
    return np.sqrt(dot(v, v))


def l2_direction(g: Array) -> Array:
    # A confident example's gradient underflows when squared, so bring it up to size first.
    g = divide(g, linf_length(g))
    return divide(g, l2_length(g))


def l2_project(delta: Array, radius: float) -> Array:
    """A point that is already within the radius stays where it is."""
    length = l2_length(delta)
    return delta * divide(np.minimum(length, radius), length)


def l2_uniform(mask: Array, rng: np.random.Generator) -> Array:
    # In d dimensions, a share r^d of the ball lies within r of its centre.
    d = np.maximum(dot(mask, mask), 1)
    r = rng.random(d.shape, np.float32) ** (1 / d)
    result: Array = r * l2_direction(rng.standard_normal(mask.shape, np.float32) * mask)
    return result


L_INF = Norm("Linf", linf_length, np.sign, linf_uniform)
L2 = Norm("L2", l2_length, l2_direction, l2_uniform)
