"""Rows from JSON Lines, from a JSON array of objects, or from what pandas' ``to_json()`` writes."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ....i18n import phrase
from ...tables import MAX_COLUMNS, MAX_ROWS
from .cells import FileRow
from .notes import Unreadable
from .raw_table import EMPTY, TOO_MANY_COLUMNS, too_many_rows

HEAD_CHARACTERS = 100_000

_START = re.compile(r'\s*(\[\s*)?(\{\s*["\'}]|\[\s*(["\]]|[\d.]+\s*,))')
_OBJECT_LINE = re.compile(r'^ *\{ *"[^"\n]+" *:.*\},?\r?$', re.MULTILINE)
# JSON that was copied from a chat or a README comes with a code fence or with comments.
_IGNORED_LINE = re.compile(r"^[ \t]*(```|//|#)[^\r\n]*", re.MULTILINE)
_NOT_SPACE = re.compile(r"\S")
# Numbers stay as they were written, like the cells of a CSV file.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)

BAD_JSON = phrase(
    "upload.bad_json", "This file looks like JSON, but is not valid JSON in line {line}."
)
NOT_RECORDS = phrase(
    "upload.not_records",
    "This JSON is not a table. Write one object for each row, either one on each line or all in "
    "one array.",
)


def is_json(text: str) -> bool:
    """A line that is a whole object gives JSON Lines away even below a title."""
    head = _IGNORED_LINE.sub("", text[:HEAD_CHARACTERS])
    return bool(_START.match(head) or _OBJECT_LINE.search("\n".join(head.split("\n")[:5])))


def json_rows(text: str) -> Iterator[FileRow]:
    """Yields a header that holds every key, and then a row for each object, numbered from 1."""
    try:
        records = [dict(_cells(record)) for record in _records(_IGNORED_LINE.sub("", text))]
    except json.JSONDecodeError as error:
        raise Unreadable(BAD_JSON(line=error.lineno)) from None
    except RecursionError:
        raise Unreadable(NOT_RECORDS()) from None
    keys: dict[str, None] = {}
    for number, record in enumerate(records, 1):
        keys |= dict.fromkeys(record)
        if len(keys) > MAX_COLUMNS:
            raise Unreadable(TOO_MANY_COLUMNS(row=number, count=len(keys), limit=MAX_COLUMNS))
    if not keys:
        raise Unreadable(EMPTY())
    yield FileRow(0, list(keys))
    for number, record in enumerate(records, 1):
        yield FileRow(number, [record.get(key, "") for key in keys])


def _records(text: str) -> list[dict[str, Any]]:
    values: list[Any] = []
    end = 0
    while (start := _NOT_SPACE.search(text, end)) and len(values) <= MAX_ROWS:
        value, end = _DECODER.raw_decode(text, start.start())
        values.append(value)
    if len(values) == 1:
        values = _rows_in(values[0])
    if len(values) > MAX_ROWS:
        raise too_many_rows()
    if not all(isinstance(value, dict) for value in values):
        raise Unreadable(NOT_RECORDS())
    return values


def _rows_in(document: list[Any] | dict[str, Any]) -> list[Any]:
    """The rows are the document, or its only array of objects, or are laid out as by pandas."""
    if isinstance(document, list):
        return document
    arrays = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    if len(arrays) == 1:
        return arrays[0]
    if not document or not all(isinstance(value, dict) for value in document.values()):
        raise Unreadable(NOT_RECORDS())
    # pandas writes an object for each column, keyed by the index, or else the other way round.
    index = dict.fromkeys(key for column in document.values() for key in column)
    is_numbered = all(map(str.isdecimal, index))
    if all(map(str.isdecimal, document)) and not is_numbered:
        return list(document.values())
    if len(index) > MAX_ROWS:
        raise too_many_rows()
    if len(document) > MAX_COLUMNS:
        raise Unreadable(TOO_MANY_COLUMNS(row=1, count=len(document), limit=MAX_COLUMNS))
    # A program that sorts the keys puts row 10 before row 2.
    keys = sorted(index, key=lambda key: (len(key), key)) if is_numbered else index
    rows: dict[str, dict[str, Any]] = {key: {} if is_numbered else {"index": key} for key in keys}
    for name, column in document.items():
        for key, value in column.items():
            rows[key][name] = value
    return list(rows.values())


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """A nested object gives columns with names such as "meta.source"."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _cells(value, f"{prefix}{key}.")
        else:
            yield prefix + key, cell_text(value)


def cell_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
