"""Rows from an xlsx workbook."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple
from zipfile import ZipFile

from ...i18n import phrase
from ..tables import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from .cells import FileRow, clean, shortened
from .grid import too_many_rows
from .header import HEAD_ROWS, NEEDED_COLUMNS
from .headings import ColumnChoices
from .notes import Notes, Unreadable

ZIP = b"PK\x03\x04"
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
LAST_ROW = 1_048_576  # A sheet in Excel has this many rows.

# openpyxl takes many seconds to count a sheet's rows, and gives its merged cells only if it holds
# the whole sheet in memory. Both are therefore looked up in the sheet's XML.
_SHEET_PATH = re.compile(r"xl/worksheets/[^/]+\.xml")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_VALUE = re.compile(rb"<(?:\w+:)?(?:v>[^<]|is>)")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')

NOT_XLSX = phrase(
    "upload.not_xlsx",
    "This file is damaged, has a password, or is in a format other than xlsx. "
    "Save it again as xlsx or CSV.",
)
TOO_LARGE_UNPACKED = phrase(
    "upload.too_large_unpacked",
    "This workbook unpacks to {size:,.1f} MB, and the limit is {limit} MB. "
    "Save the sheet that you need as CSV.",
)
ONE_SHEET = phrase("upload.one_sheet", "Of the workbook's sheets, only “{sheet}” was read.")


class _MergedCell(NamedTuple):
    """The bounds count from 1 and are inclusive."""

    left: int
    top: int
    right: int
    bottom: int


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def workbook_rows(data: bytes, choices: ColumnChoices, notes: Notes) -> Iterator[FileRow]:
    """Yields the rows of the visible sheet that looks most like the table.

    A formula gives the value that was last computed, and a merged cell fills its range.
    """
    try:
        # openpyxl warns of the styles and features that it skips.
        with ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            # zipfile never unpacks more than the size that the archive states.
            size = sum(member.file_size for member in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise Unreadable(TOO_LARGE_UNPACKED(size=size / 2**20, limit=limit), status=413)
            yield from _best_sheet_rows(data, archive, choices, notes)
    except (Unreadable, MemoryError):
        raise
    # openpyxl lets through whatever error a damaged part gives rise to.
    except Exception as error:
        raise Unreadable(NOT_XLSX()) from error


def _best_sheet_rows(
    data: bytes, archive: ZipFile, choices: ColumnChoices, notes: Notes
) -> Iterator[FileRow]:
    paths = filter(_SHEET_PATH.fullmatch, archive.namelist())
    lengths = {path: _count_table_rows(archive.read(path)) for path in paths}
    # Opening the workbook is slow too, so it is skipped if every table in it is too long.
    _check_length(min((length for length in lengths.values() if length > 1), default=0))

    from openpyxl import load_workbook

    def likeness(sheet: Any) -> tuple[bool, int, bool]:
        head = [row.cells for row in islice(_rows(sheet), HEAD_ROWS)]
        is_table = sum(sum(map(bool, cells)) >= NEEDED_COLUMNS for cells in head) > 1
        named = max(map(choices.roles_named_in, head), default=0)
        return is_table, min(named, NEEDED_COLUMNS) if named > 1 else 0, bool(head)

    file = io.BytesIO(data)
    with closing(load_workbook(file, read_only=True, data_only=True, keep_links=False)) as book:
        sheets: dict[Any, tuple[bool, int, bool]] = {
            sheet: likeness(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"
        }
        best = max(sheets, key=sheets.__getitem__)
        if sum(filled for _, _, filled in sheets.values()) > 1:
            notes.add(ONE_SHEET(sheet=shortened(clean(best.title))))
        path = best._worksheet_path
        _check_length(lengths.get(path, 0))
        yield from _with_merged_cells(_rows(best), _merged_cells(archive.read(path)))


def _count_table_rows(xml: bytes) -> int:
    """Titles, notes and rows that only have a style hold too few values to be counted."""
    return sum(len(_VALUE.findall(row)) >= NEEDED_COLUMNS for row in _ROW_END.split(xml))


def _check_length(rows_with_header: int) -> None:
    if rows_with_header - 1 > MAX_ROWS:
        raise too_many_rows()


def _merged_cells(xml: bytes) -> list[_MergedCell]:
    from openpyxl.utils import range_boundaries

    found = (range_boundaries(cells.decode()) for cells in _MERGED.findall(xml))
    return [_MergedCell(*(bound or 1 for bound in bounds)) for bounds in found]


def _with_merged_cells(rows: Iterator[FileRow], merged: list[_MergedCell]) -> Iterator[FileRow]:
    """Copies each merged cell's value, which is stored in its top left corner, over its range."""
    starting = defaultdict(list)
    for cell in merged:
        starting[cell.top].append(cell)
    values: dict[_MergedCell, str] = {}
    for row in rows:
        values = {cell: value for cell, value in values.items() if cell.bottom >= row.number}
        # A value that has its row to itself is a title, and would look like a header if copied.
        is_title = sum(map(bool, row.cells)) == 1 and not values
        for cell in starting.get(row.number, ()):
            if cell.left <= len(row.cells) and not (is_title and cell.right > cell.left):
                values[cell] = row.cells[cell.left - 1]
        for cell, value in values.items():
            right = min(cell.right, MAX_COLUMNS)
            row.cells.extend([""] * (right - len(row.cells)))
            row.cells[cell.left - 1 : right] = [value] * (right - cell.left + 1)
        yield row


def _rows(sheet: Any) -> Iterator[FileRow]:
    from openpyxl.utils.escape import unescape

    def text(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.15g}"
        return "" if value is None else unescape(str(value))

    # Some programs state a sheet's dimensions wrongly, which would lose rows.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(max_row=LAST_ROW, values_only=True), 1):
        if values.count(None) < len(values):
            yield FileRow(number, [text(value) for value in values])
