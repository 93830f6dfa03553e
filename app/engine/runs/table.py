"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from ...data.formulas import defused
from ...kit.trial import Json, Row
from ..requests.links import to_text


def _cell(value: Any) -> Any:
    return defused(value) if isinstance(value, str) else value


def column_names(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def to_csv(rows: Sequence[Row]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, column_names(rows))
    writer.writeheader()
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return text.getvalue()


def flat(value: Any) -> Any:
    """A setting's value as one cell. A list is written as in a link."""
    return to_text(value) if isinstance(value, list | dict) else value


def joined_rows(settings: Sequence[str], runs: Sequence[tuple[Json, Sequence[Row]]]) -> list[Row]:
    """Join the rows of each (params, rows) pair, with these `settings` as the first columns."""
    taken = {name for _, rows in runs for row in rows for name in row}
    columns = {f"swept_{name}" if name in taken else name: name for name in settings}
    return [
        {column: flat(params[name]) for column, name in columns.items()} | row
        for params, rows in runs
        for row in rows
    ]
