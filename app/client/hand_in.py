"""A student's hand-in to a class from their own computer, where the page cannot run Python."""

import inspect
import re
from contextlib import suppress
from functools import partial
from typing import Any

from ..errors import ShiftlabError
from .client import Client
from .own_function import made_for

_LINK = re.compile(r"(?P<server>.+)/join/(?P<code>[\w-]+)\?step=(?P<step>\d+)#(?P<token>[\w-]+)")


def hand_in(function: Any, link: str, *, lang: str = "en") -> dict[str, Any]:
    """Run a class's exercise on this computer, and hand in what the function made.

    link: the student's own link to the step, as the step shows it: …/join/CODE?step=N#TOKEN.
    Returns the entry's scores, with `credit` from 0 to 1, and `unmarked`, which says why it earned
    no mark if it came too late. The lecturer gets the function's source, if Python can find it.
    """
    if not (parts := _LINK.fullmatch(link.strip())):
        raise ShiftlabError("A student's link to a step has the form …/join/CODE?step=N#TOKEN.")
    source, step = b"", f"/classes/{parts['code']}/steps/{parts['step']}"
    with suppress(OSError, TypeError):
        source = inspect.getsource(function).encode()
    with Client(parts["server"], lang=lang) as client:
        request = partial(client._request, headers={"Shiftlab-Student": parts["token"]})
        data, warnings = made_for(request, f"{step}/exercise", function, {})
        query = {"source_bytes": len(source)}
        reply = request("POST", f"{step}/hand-ins", source + data, query).json()
    entry = reply["entry"]
    return {column: entry[column] for column in entry["intervals"]} | {
        "credit": reply["verdict"]["earned"]["credit"],
        "unmarked": reply["unmarked"],
        "warnings": [*warnings, *entry["warnings"]],
    }
