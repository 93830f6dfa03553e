"""How a check reports what is wrong."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any

from ..errors import ShiftlabError


class LabError(ShiftlabError):
    """A lab fails one of the checks. The message says what to change."""


def require(holds: object, advice: str) -> None:
    if not holds:
        raise LabError(advice)


@contextmanager
def noting(note: str) -> Iterator[None]:
    """Say what was being tried. An error in the lab's own code keeps its type and traceback."""
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise


def _fields(value: Any) -> dict[str, Any]:
    if not is_dataclass(value):
        raise TypeError(f"it holds a {type(value).__name__}")
    return vars(value)


def as_json(value: Any, what: str) -> str:
    try:
        return json.dumps(value, default=_fields, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise LabError(
            f"{what} must be plain JSON, but {error}. Use float() or .tolist() for NumPy's values, "
            "and None for NaN."
        ) from None
