"""Compare plain JSON with the type that it is declared to have.

Pydantic could do this from Python 3.12 on. Under 3.11 it refuses `typing.TypedDict`.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from typing_extensions import is_typeddict

_fields = cache(get_type_hints)


def mismatches(value, hint, path="details"):
    """A line for each place where `value` is not a `hint`.

    As in JSON, a whole number passes as a float and a list as a tuple.
    """
    kind, arguments = get_origin(hint) or hint, get_args(hint)
    if hint is Any:
        return []
    if kind in (Union, UnionType):
        found = [mismatches(value, option, path) for option in arguments]
        return min(found, key=len)
    if is_typeddict(hint) and isinstance(value, dict):
        fields = _fields(hint)
        found = [f"{path} lacks {key}" for key in sorted(hint.__required_keys__ - value.keys())]
        found += [f"{path} does not declare {key}" for key in value if key not in fields]
        parts = [(key, value[key], fields[key]) for key in value if key in fields]
    elif kind in (dict, Mapping) and isinstance(value, dict):
        found = [line for key in value for line in mismatches(key, arguments[0], f"{path} key")]
        parts = [(key, item, arguments[1]) for key, item in value.items()]
    elif kind in (list, Sequence) and isinstance(value, list):
        found, parts = [], [(index, item, arguments[0]) for index, item in enumerate(value)]
    elif kind is tuple and isinstance(value, list | tuple) and len(value) == len(arguments):
        found, parts = [], list(zip(range(len(value)), value, arguments, strict=True))
    elif kind is Literal and value in arguments:
        return []
    else:
        fits = type(value) is kind or (type(value), kind) == (int, float)
        return [] if fits else [f"{path} is {value!r:.40}, not {hint}"]
    return found + [line for key, *part in parts for line in mismatches(*part, f"{path}.{key}")]
