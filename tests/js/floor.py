"""Find what a script or a style sheet uses that the oldest supported browsers lack.

Support comes from MDN's compatibility data, and features are recognised by their names. tsc checks
the scripts' syntax and the types of the language's own library against the same floor.
"""

import json
import re
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "node_modules" / "@mdn" / "browser-compat-data" / "data.json"
FLOOR = {"safari_ios": 15.0, "chrome": 100.0}

# These have no name of their own to look for.
NEW_SCRIPT_SYNTAX = {"lookbehind": r"\(\?<[=!]", "static block": r"\bstatic\s*\{"}
NEW_STYLE_SYNTAX = {
    "viewport or container unit": r"\d([dsl]v|cq)(h|w|i|b|min|max)\b",
    "range in a media query": r"@media[^{]*[<>]",
    "nesting": r"&",
}


@cache
def _data():
    return json.loads(DATA.read_bytes())


def _version(text, otherwise):
    return float(text.lstrip("≤")) if text and text != "preview" else otherwise


def _holds_at(statement, floor):
    is_plain = not {"flags", "prefix", "alternative_name"} & set(statement)
    added = _version(statement["version_added"], float("inf"))
    return is_plain and added <= floor < _version(statement.get("version_removed"), float("inf"))


def _is_supported(feature):
    support = feature["__compat"]["support"]
    statements = {name: support[name] for name in FLOOR}
    return all(
        any(_holds_at(one, FLOOR[name]) for one in (found if isinstance(found, list) else [found]))
        for name, found in statements.items()
    )


def _parts(node):
    return {name: part for name, part in node.items() if "__compat" in part and name != "__compat"}


def _lacking(features):
    """Of (name, feature) pairs, give the names under which no supported feature is known."""
    features = list(features)
    return {name for name, _ in features} - {name for name, f in features if _is_supported(f)}


def _descendants(node):
    for name, part in _parts(node).items():
        yield name, part
        yield from _descendants(part)


@cache
def _lacking_in_scripts():
    owners = _parts(_data()["api"]) | _parts(_data()["javascript"]["builtins"])
    # An interface that is missing altogether is caught by its own name, unless it is an element's.
    present = {name: o for name, o in owners.items() if _is_supported(o) or name.startswith("HTML")}
    members = [(owner, *member) for owner in present for member in _parts(owners[owner]).items()]
    return (
        _lacking([*owners.items(), *_parts(owners["Window"]).items()]),
        _lacking((name, feature) for _, name, feature in members),
        _lacking((f"{owner}.{name.removesuffix('_static')}", f) for owner, name, f in members),
    )


def too_new_in_script(source):
    code = re.sub(r'/\*.*?\*/|(?<![:\\])//[^\n]*|"(?:[^"\\\n]|\\.)*"', "", source, flags=re.S)
    globals_, members, statics = _lacking_in_scripts()
    declared = set(re.findall(r"\b(?:function\*?|const|let|class) (\w+)", code))
    declared |= set(re.findall(r"\w+", " ".join(re.findall(r"import \{(.*?)\}", code, re.S))))
    called = set(
        re.findall(r"(?<![.\w])(\w+)(?=\((?![^()]*\) \{))|(?<![.\w])([A-Z]\w+)(?=\.)", code)
    )
    return (
        ({name for pair in called for name in pair} - declared) & globals_
        | set(re.findall(r"(?<!\.\.)\.(\w+)", code)) & members
        | set(re.findall(r"\b[A-Z]\w+\.\w+", code)) & statics
        | {name for name, pattern in NEW_SCRIPT_SYNTAX.items() if re.search(pattern, code)}
    )


def too_new_in_style(source):
    """What stands inside `@supports` may be as new as it likes."""
    css = _data()["css"]
    code = re.sub(r'/\*.*?\*/|"[^"]*"', "", source, flags=re.S)
    code = re.sub(r"@supports[^{]*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}", "", code)
    found = {name for name, pattern in NEW_STYLE_SYNTAX.items() if re.search(pattern, code)}
    for name, value in re.findall(r"[{;]\s*([\w-]+)\s*:([^;{}]*)(?=[;}])", code):
        feature = css["properties"].get(name)
        if feature and not _is_supported(feature):
            found.add(name)
        elif feature:
            keywords = set(re.findall(r"(?<![\w-])[a-z][\w-]*", value))
            found |= {f"{name}: {word}" for word in keywords & _lacking(_parts(feature).items())}
    selectors = " ".join(re.findall(r"[^;{}]*(?=\{)", code))
    for pattern, text, features, form in [
        (r":([\w-]+)", selectors, _parts(css["selectors"]).items(), ":{}"),
        (r"@([\w-]+)", selectors, _parts(css["at-rules"]).items(), "@{}"),
        (r"(?<![:\w-])([\w-]+)\(", code, _descendants(css["types"]), "{}()"),
    ]:
        found |= {form.format(name) for name in set(re.findall(pattern, text)) & _lacking(features)}
    return found
