"""Rows from a Parquet file, as data set hubs serve it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import count
from typing import Any

from ....i18n import phrase
from ...tables import MAX_COLUMNS, MAX_ROWS
from .cells import FileRow
from .json_records import cell_text
from .notes import Unreadable
from .raw_table import CHUNK_ROWS, TOO_MANY_COLUMNS, too_many_rows
from .unpacking import Allowance

NEEDS_PYARROW = phrase(
    "upload.needs_pyarrow",
    "Reading Parquet needs pyarrow, which this server lacks. Install Shiftlab with its extra "
    "“parquet”, or save the table as CSV.",
)
NOT_PARQUET = phrase(
    "upload.not_parquet", "This Parquet file is damaged. Download it again, or save it as CSV."
)


def is_parquet(data: bytes) -> bool:
    """A text may begin with these four letters too, but a page's header follows them here."""
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def parquet_rows(data: bytes, allowance: Allowance) -> Iterator[FileRow]:
    """Yields the columns' names, and then the rows, numbered from 1."""
    if not find_spec("pyarrow"):
        raise Unreadable(NEEDS_PYARROW())
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data), pre_buffer=False)
        about = file.metadata
        if about.num_rows > MAX_ROWS:
            raise too_many_rows()
        if about.num_columns > MAX_COLUMNS:
            raise Unreadable(TOO_MANY_COLUMNS(row=1, count=about.num_columns, limit=MAX_COLUMNS))
        stated = sum(about.row_group(k).total_byte_size for k in range(about.num_row_groups))
        allowance.take(stated)
        classes, numbers = _class_names(file.schema_arrow.metadata or {}), count(1)
        for place, batch in enumerate(file.iter_batches(CHUNK_ROWS, use_threads=False)):
            # A value that is repeated is stored once, so the stated size can be far too low.
            allowance.take(max(batch.nbytes - stated, 0))
            stated = max(stated - batch.nbytes, 0)
            columns = dict(_columns(pa.Table.from_batches([batch]), classes))
            if not place:
                yield FileRow(0, list(columns))
            for cells in zip(*columns.values(), strict=True):
                yield FileRow(next(numbers), list(cells))
    except MemoryError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise Unreadable(NOT_PARQUET()) from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, dict[str, str]]:
    """Hugging Face stores a class as its number, with −1 for none, and lists the names apart."""
    found = {}
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        for column, about in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            if isinstance(about, dict) and about.get("_type") == "ClassLabel":
                names = {str(k): str(name) for k, name in enumerate(about["names"])}
                found[column] = names | {"-1": ""}
    return found


def _columns(table: Any, classes: dict[str, dict[str, str]]) -> Iterator[tuple[str, list[str]]]:
    """A struct gives columns such as "meta.source". Images and pandas' row numbers are left out."""
    import pyarrow as pa

    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    for name, column in zip(table.column_names, table.columns, strict=True):
        is_index = name.startswith("__index_level_") and pa.types.is_integer(column.type)
        if is_index or (name.endswith(".bytes") and "binary" in str(column.type)):
            continue
        try:
            # Arrow writes a float32 with the digits that it was given, where Python adds noise.
            values = column.cast(pa.string()).to_pylist()
        except pa.ArrowException:
            values = column.to_pylist()
        names = classes.get(name, {})
        yield name, [names.get(cell, cell) for cell in map(cell_text, values)]
