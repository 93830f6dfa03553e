"""Running somebody's own method on a run's materials, on their computer."""

from collections.abc import Callable
from typing import Any

import httpx

from ..errors import MethodError, ShiftlabError
from ..harness.files import Materials, packed
from ..harness.kinds import KINDS, attempt
from ..harness.slips import speaking


def handed_in(
    request: Callable[..., httpx.Response], run: str, function: Any, query: dict[str, Any]
) -> dict[str, Any]:
    """The entry, with the harness's warnings before the server's. `query` names the kind."""
    if (kind := query["kind"]) not in KINDS:
        raise ShiftlabError(f"kind must be one of {', '.join(KINDS)}, and not {kind!r}.")
    data, warnings = made_for(request, f"/runs/{run}/exercises/{kind}", function, query)
    entry = dict(request("POST", f"/runs/{run}/entries", data, query).json())
    return entry | {"warnings": [*warnings, *entry["warnings"]]}


def made_for(
    request: Callable[..., httpx.Response], exercise: str, function: Any, query: dict[str, Any]
) -> tuple[bytes, list[str]]:
    """The file to hand in for the exercise at this path, and the harness's warnings."""
    task = request("GET", exercise, query=query).json()
    if not callable(function):
        given = type(function).__name__
        raise ShiftlabError(f"The {task['kind']} must be a function, and not a {given}.")
    materials = Materials.read(request("GET", f"{exercise}/materials.npz", query=query).content)
    with speaking(task["words"]):
        made = attempt(function, materials, MethodError)
    return packed(made.arrays), [*made.warnings]
