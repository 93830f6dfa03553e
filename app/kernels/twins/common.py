"""The loaded kernels, and what every twin needs to call them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from ...ml.arrays import Array, Labels
from ...ml.network import Network
from ..machine_code import Kernels, compiled, own_target

F = TypeVar("F", bound=Callable[..., Any])

K = Kernels(compiled(own_target()))
TWINS: dict[Callable[..., Any], Callable[..., Any]] = {}
F32 = np.dtype(np.float32)
# These stand for an array that is not given.
NO_ROWS, NO_LABELS = np.empty((0, 0), F32), np.empty(0, np.int64)
BLOCK = 64  # The kernels take this many rows through a network together.


def twin_of(primitive: Callable[..., Any]) -> Callable[[F], F]:
    def declare(twin: F) -> F:
        TWINS[primitive] = twin
        return twin

    return declare


def optional(array: Any) -> Any:
    """A kernel takes an empty array for one that is not given. It declines None."""
    return NO_ROWS if array is None else array if getattr(array, "size", 0) else None


def is_matrix(value: Any) -> bool:
    return type(value) is np.ndarray and value.ndim == 2 and value.dtype == F32


@lru_cache(64)
def sizes_array(sizes: tuple[int, ...]) -> Labels:
    return np.array(sizes, np.int64)


def room_for(net: Network) -> Array:
    """The memory that `native.network.carved` divides up, with some to spare for aligning it."""
    return np.empty(2 * (BLOCK * sum(net.sizes) + len(net.theta)) + 48, F32)


def in_numpy(primitive: F) -> F:
    """The primitive's own code, for a twin that is a generator and so cannot decline."""
    plain: F = vars(primitive)["__wrapped__"]
    return plain
