"""Running a method from its source, as the page's sandbox does. No server calls this."""

import json
import linecache
import sys
import traceback
from inspect import isfunction
from types import ModuleType
from typing import Any

from .attempts import Progress
from .files import Materials, packed
from .kinds import attempt, first_line
from .slips import Function, _, speaking

FILE, MODULE = "your_code.py", "your_code"
MOST_FRAMES, MOST_CHARACTERS = 8, 2000


class Mistake(Exception):
    """Its message is plain already."""


def run_source(
    code: str, materials: bytes, words: str = "{}", progress: Progress | None = None
) -> tuple[str, bytes]:
    """A report as JSON, and the file to hand in, which is empty unless the report is `ok`.

    words: the exercise's translations, as JSON.
    """
    given = Materials.read(bytes(materials))
    report: dict[str, Any] = {"ok": False, "error": None, "warnings": [], "pictures": []}
    with speaking(json.loads(words)):
        try:
            made = attempt(_function(code, given.kind), given, Mistake, progress)
        except (Exception, SystemExit) as error:
            return json.dumps(report | {"error": _explained(error)}), b""
    report |= {"ok": True, "warnings": made.warnings, "pictures": made.pictures}
    return json.dumps(report), packed(made.arrays)


def _function(code: str, kind: str) -> Function:
    """The function that is named after its kind, or else the only one."""
    linecache.cache[FILE] = len(code), None, code.splitlines(keepends=True), FILE
    module = sys.modules[MODULE] = ModuleType(MODULE)  # A dataclass looks its module up.
    exec(compile(code, FILE, "exec"), vars(module))
    own = {
        name: value
        for name, value in vars(module).items()
        if callable(value) and (name == kind or (isfunction(value) and value.__module__ == MODULE))
    }
    if kind not in own and len(own) != 1:
        problem = _("There is no function called {name}. Begin it with `{line}`")
        raise Mistake(problem.format(name=kind, line=first_line(kind)))
    function: Function = own.get(kind) or next(iter(own.values()))
    return function


def _explained(error: BaseException) -> dict[str, Any]:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == FILE]
    line = frames[-1].lineno if frames else None
    if isinstance(error, Mistake):
        return {"message": str(error), "line": line, "traceback": ""}
    if isinstance(error, SyntaxError) and error.filename == FILE:
        line = error.lineno
    # Given the traceback, Python suggests the name that may have been meant.
    said = [*traceback.TracebackException.from_exception(error).format_exception_only()]
    lines = [*traceback.format_list(frames[-MOST_FRAMES:]), "".join(said)[:MOST_CHARACTERS]]
    last = next((text for text in said if not text.startswith(" ")), "").strip()
    message = " ".join(filter(None, [_advice(error), last[:MOST_CHARACTERS]]))
    return {"message": message, "line": line, "traceback": "".join(lines)}


def _advice(error: BaseException) -> str:
    imports = {"np": "import numpy as np", "kit": "from shiftlab import kit"}
    match error:
        case IndentationError():
            return _("The indentation is wrong. The lines of one block start with the same spaces.")
        case SyntaxError():
            return _("Python cannot read this line. Check its brackets, commas and colon.")
        case NameError(name=str(name)) if name in imports:
            return _("Put `{line}` at the top.").format(line=imports[name])
        case NameError():
            return _("A name is used before it has a value. Check its spelling.")
        case ImportError():
            return _("Only NumPy, Python's own modules and Shiftlab's mathematics are here.")
        case ValueError() if any(word in str(error) for word in ("broadcast", "shape", "matmul")):
            return _("The shapes of the arrays do not fit. Print each one's `.shape`.")
        case TypeError() | AttributeError() if "NoneType" in str(error):
            return _("Something is None here. Is a `return` missing?")
    return ""
