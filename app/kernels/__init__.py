"""The compiled back end: fast twins of the primitives in `app/ml`, which stays plain NumPy.

`native` holds the kernels, which numba compiles once. `machine_code` keeps and loads the result,
and `twins` calls it. This module only chooses, so the web process loads none of that code.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Literal

from ..ml.primitives import TWINS
from .machine_code import Unavailable, compiled, own_target

Backend = Literal["numba", "numpy"]


@cache
def why_not_compiled() -> str | None:
    """Why the kernels cannot run here. If nobody has compiled them yet, this does."""
    try:
        import llvmlite  # noqa: F401  (This is only its version. The library is loaded later.)

        compiled(own_target())
    except ImportError:
        return "the extra `fast` is not installed"
    except Unavailable as error:
        return str(error)
    return None


def why_numpy() -> str | None:
    return (
        "SHIFTLAB_NO_KERNELS is set"
        if os.environ.get("SHIFTLAB_NO_KERNELS")
        else why_not_compiled()
    )


@cache
def backend() -> Backend:
    """The back end that this process trains with, and asks its workers for. It never changes."""
    return "numpy" if why_numpy() else "numba"


def modules_to_load(chosen: Backend) -> list[str]:
    """What a worker imports as it starts, so that its first trial need not."""
    return [f"{__name__}.twins"] if chosen == "numba" else []


@contextmanager
def using(chosen: Backend) -> Iterator[None]:
    """Within this, `app/ml` runs on that back end. If that is lacking, this raises."""
    if chosen == "numpy":
        token = TWINS.set(None)
    else:
        from . import twins

        token = TWINS.set(twins.TWINS)
    try:
        yield
    finally:
        TWINS.reset(token)
