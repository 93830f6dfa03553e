"""``python -m tests.released.record`` adds today's findings to ``contract.json``, and the rows of a
raised revision to ``rows.json``. It changes nothing that is there.
"""

import json
import string

import typer

from shiftlab.cli import app as command
from shiftlab.i18n import PHRASES
from shiftlab.kit.claims import _VERDICTS
from tests.released.folders import HERE
from tests.released.rows import SHORT, golden


def recorded(name):
    return json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))


def _flags(group, path):
    for name, sub in getattr(group, "commands", {}).items():
        yield from (f"{path} {name} {o}" for p in sub.params for o in p.opts if o.startswith("-"))
        yield from _flags(sub, f"{path} {name}")


def flags():
    return list(_flags(typer.main.get_command(command), "shiftlab"))


def routes(http):
    paths = http.get("/openapi.json").json()["paths"]
    return [f"{method.upper()} {path}" for path in paths for method in paths[path]]


def phrases(codes):
    """The names of each sentence's arguments."""
    parse = string.Formatter().parse
    return {
        f"phrase {code}": sorted({name for _, name, _, _ in parse(PHRASES[code]) if name})
        for code in codes
    }


def _add(name, found):
    merged = sorted((found | recorded(name)).items())
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in merged)
    (HERE / f"{name}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    _add("contract", phrases(code for code in PHRASES if code in _VERDICTS))
    _add("rows", dict(map(golden, SHORT)))
