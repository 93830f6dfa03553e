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
    if not callable(function):
        raise ShiftlabError(f"The {kind} must be a function, and not a {type(function).__name__}.")
    exercise = f"/runs/{run}/exercises/{kind}"
    task = request("GET", exercise, query=query).json()
    materials = Materials.read(request("GET", f"{exercise}/materials.npz", query=query).content)
    with speaking(task["words"]):
        made = attempt(function, materials, MethodError)
    entry = dict(request("POST", f"/runs/{run}/entries", packed(made.arrays), query).json())
    return entry | {"warnings": [*made.warnings, *entry["warnings"]]}
