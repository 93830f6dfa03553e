"""What a column's value, or an arm, is called in charts and in stored sentences."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from ..errors import ShiftlabError
from ..i18n import N_, Argument, phrase, term, worded
from .parts import Column, Result
from .trial import Row

_VALUE = phrase("kit.value", "{column} {value}")
_BOTH = phrase("kit.both", "{first}, {second}")

NUMBERS = ("integer", "number", "percent", "points")


def check_columns(
    user: object, columns: Mapping[str, Column], names: Iterable[str], formats: Collection[str] = ()
) -> None:
    """A mistyped column is refused as the lab is declared, and not when its first run has ended."""
    usable = [name for name, column in columns.items() if not formats or column.format in formats]
    for name in names:
        if name not in usable:
            problem = f"{type(user).__name__} cannot use the column “{name}” there."
            raise ShiftlabError(f"{problem} It can use {', '.join(usable) or 'none of this lab'}.")


def value_term(result: Result[Any, Any], name: str, value: Any) -> Argument:
    column = result.columns[name]
    if isinstance(value, str):
        return term(column.labels[value]) if value in column.labels else value
    if isinstance(value, bool):
        return term(N_("Yes") if value else N_("No"))
    if value is None:
        return "–"
    return f"{100 * value:.10g}%" if column.format == "percent" else f"{value:,.10g}"


def arm_term(result: Result[Any, Any], row: Row, columns: Sequence[str]) -> Argument:
    """A number says nothing by itself, so it follows its column's label: "PGD, Radius 0.1"."""
    name, *others = columns
    first = value_term(result, name, row[name])
    if not isinstance(row[name], str):
        first = _VALUE(column=term(result.columns[name].label), value=first)
    return _BOTH(first=first, second=arm_term(result, row, others)) if others else first


def value_name(result: Result[Any, Any], name: str, value: Any) -> str:
    return worded(value_term(result, name, value))


def arm_name(result: Result[Any, Any], row: Row, columns: Sequence[str]) -> str:
    return worded(arm_term(result, row, columns))
