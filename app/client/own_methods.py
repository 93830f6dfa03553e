"""Taking a script's own functions as methods, wherever a setting chooses one."""

from collections.abc import Callable, Mapping
from inspect import unwrap
from typing import Any

from ..engine.requests.schema import schema
from ..errors import ShiftlabError
from ..kit.lab import Lab
from ..kit.methods import Methods, name_of, table_of


def with_ids(lab: Lab[Any], body: Mapping[str, Any]) -> dict[str, Any]:
    """A request with each function's name in its place.

    A function is taken anew at every call, since nobody can tell what it reads has changed. Its
    models are therefore trained again, while those of the built-in methods come from the cache.
    """
    tables = {name: table_of(field) for name, field in schema(lab.settings)["properties"].items()}
    taken: dict[tuple[str, str], Callable[..., Any]] = {}

    def named(value: Any, setting: str) -> Any:
        if isinstance(value, Mapping):
            return {k: named(v, k if k in tables else setting) for k, v in value.items()}
        if isinstance(value, list | tuple):
            return [named(item, setting) for item in value]
        if not callable(value):
            return value
        if (table := tables.get(setting)) is None:
            places = [f"{name}= takes {t.kind} functions" for name, t in tables.items() if t]
            hint = f"In {lab.id}, {' and '.join(places) or 'no setting does'}."
            raise ShiftlabError(f"{setting or 'That setting'} takes no function. {hint}")
        if known := _installed_as(table, value):
            return known
        name = name_of(value)
        if (table.kind, name) not in taken:
            table.add_own(taken.setdefault((table.kind, name), value))
        elif taken[table.kind, name] is not value:
            raise ShiftlabError(f"Two functions are called {name}. Give each a name of its own.")
        return name

    return dict(named(body, ""))


def _installed_as(table: Methods[Any], function: Callable[..., Any]) -> str | None:
    installed = (id for id, method in table.items() if not method.is_own)
    return next((id for id in installed if unwrap(table[id].function) is unwrap(function)), None)
