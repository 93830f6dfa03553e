"""Shiftlab: small models, trained on demand, that show when accuracy survives a shift.

Only the names in ``__all__`` are public. They load on first use, so that workers start light.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .client.classroom import Class
    from .client.client import Client
    from .client.course import Course
    from .client.hand_in import hand_in
    from .client.local import offline, run
    from .client.results import Grid, Run, Sweep
    from .errors import ApiError, RunFailed, ShiftlabError, Unreachable

__all__ = [
    "ApiError",
    "Class",
    "Client",
    "Course",
    "Grid",
    "Run",
    "RunFailed",
    "ShiftlabError",
    "Sweep",
    "Unreachable",
    "hand_in",
    "offline",
    "run",
]

_MODULES = {
    "Class": "client.classroom",
    "Client": "client.client",
    "Course": "client.course",
    "Grid": "client.results",
    "Run": "client.results",
    "Sweep": "client.results",
    "hand_in": "client.hand_in",
    "offline": "client.local",
    "run": "client.local",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES.get(name, 'errors')}", __name__), name)


def __dir__() -> list[str]:
    return __all__
