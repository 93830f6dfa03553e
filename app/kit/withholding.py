"""An analysis without the words of the upload that it was made from.

Nothing has to be declared private. Every string is replaced by a numbered stand-in, unless it is
known to be no part of a row, so a lab that forgets something hides too much and never too little.
"""

from collections.abc import Collection, Iterator
from typing import Any

from .parts import Analysis

STAND_IN = "•••"  # A number follows it.
# In every lab, the strings under these keys are the program's own, or name a source or a class.
PUBLIC_KEYS = frozenset({"code", "term", "source", "label", "classes"})


def strings_in(value: Any) -> Iterator[str]:
    """Yield every string in a JSON value, with the keys of its objects."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from strings_in(item)


def _cells(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Yield each string that is a value, with the nearest key above it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _cells(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _cells(item, key)


def withheld(analysis: Analysis, public_keys: Collection[str], known: Collection[str]) -> Analysis:
    """Keep the numbers, the strings under `public_keys`, and those that the reader has `known`.

    Equal strings get equal stand-ins. Keys are taken for the names of fields, except in an object
    that has an entry for each of some values of a column, such as a summary by model.
    """
    by_key: dict[str, dict[str, None]] = {}
    for key, text in _cells(vars(analysis)):
        by_key.setdefault(key, {})[text] = None
    public = {"", *known}.union(*(by_key.pop(key, ()) for key in (*PUBLIC_KEYS, *public_keys)))
    cells = {text for _column, text in _cells(analysis.rows)}
    # With the fewest values first, a group has the same number in runs that keep different rows.
    texts = dict.fromkeys(text for some in sorted(by_key.values(), key=len) for text in some)
    private = [text for text in texts if text not in public]
    stand_ins = {text: f"{STAND_IN}{number}" for number, text in enumerate(private, 1)}
    return Analysis(**{k: _hidden(part, stand_ins, cells) for k, part in vars(analysis).items()})


def _hidden(value: Any, stand_ins: dict[str, str], cells: set[str]) -> Any:
    """As a closure this would refer to itself, and keep a long table's strings in memory."""
    if isinstance(value, str):
        return stand_ins.get(value, value)
    if isinstance(value, list):
        return [_hidden(item, stand_ins, cells) for item in value]
    if not isinstance(value, dict):
        return value
    by_cell = all(k in cells and isinstance(item, dict | None) for k, item in value.items())
    return {
        stand_ins.get(k, k) if by_cell else k: _hidden(item, stand_ins, cells)
        for k, item in value.items()
    }
