"""Find every translatable string. ``python -m tests.messages [PATH ...]`` prints those that
lack Chinese, ready to be pasted into a catalogue.
"""

import ast
import sys
from functools import cache
from pathlib import Path

from babel.messages.extract import extract_from_file
from babel.messages.pofile import escape

from shiftlab.i18n import catalogues
from shiftlab.web.http.rendering import script_strings

ROOT = Path(__file__).resolve().parents[1]
DECLARERS = [
    "phrase",
    "effect",
    "no_effect",
    "unclear",
    "note",
]  # Each takes a code, then the text.
KEYWORDS = {"_": None, "N_": None, "gettext": None, **dict.fromkeys(DECLARERS, (2,))}
METHODS = {".py": "python", ".js": "javascript", ".html": "jinja2.ext:babel_extract"}
OPTIONS = {"trimmed": "true", "silent": "false", "template_string": True}


def _in_f_strings(path):
    """Before Python 3.12 an f-string is one token, so Babel does not look inside it."""
    fields = (n for n in ast.walk(ast.parse(path.read_bytes())) if isinstance(n, ast.JoinedStr))
    for call in (n for field in fields for n in ast.walk(field) if isinstance(n, ast.Call)):
        if ast.unparse(call.func) == "_" and isinstance(call.args[0], ast.Constant):
            yield call.args[0].value


@cache
def _strings(path):
    options = {**OPTIONS, "parse_template_string": True, "newstyle_gettext": "true"}
    found = extract_from_file(METHODS[path.suffix], path, KEYWORDS, options=options)
    texts = [text for _, text, _, _ in found]
    return [*texts, *_in_f_strings(path)] if path.suffix == ".py" else texts


def messages(*paths):
    """(text, file) for each string under `paths`, by default the whole product."""
    for top in paths or [ROOT / "app", ROOT / "static", ROOT / "templates"]:
        for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
            if path.suffix in METHODS:
                yield from ((text, path) for text in _strings(path))


def untranslated(*paths):
    """Scripts get only the `static*` catalogues; everything else may be in any."""
    areas = catalogues("zh")
    anywhere = {text for area in areas.values() for text in area}
    return list(
        dict.fromkeys(
            text
            for text, path in messages(*paths)
            if text not in (script_strings("zh") if path.suffix == ".js" else anywhere)
        )
    )


if __name__ == "__main__":
    for text in untranslated(*map(Path, sys.argv[1:])):
        print(f'msgid {escape(text)}\nmsgstr ""\n')
