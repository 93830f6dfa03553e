"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from ..labkit.trial import Row


def _cell(value: Any) -> Any:
    """Put an apostrophe before text that starts like a formula, or a spreadsheet would run it."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return value


def column_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, column_names(rows))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def swept_rows(setting: str, runs: Sequence[tuple[Any, Sequence[Row]]]) -> list[Row]:
    """Join the rows of each (value, rows) pair, with the swept setting as the first column."""
    name = (
        f"swept_{setting}" if any(setting in row for _, rows in runs for row in rows) else setting
    )
    return [{name: value, **row} for value, rows in runs for row in rows]
