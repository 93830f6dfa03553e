"""Rows from an xlsx workbook."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import closing, nullcontext
from itertools import islice
from typing import Any, NamedTuple
from zipfile import ZipFile

from ....i18n import phrase
from ...tables import MAX_COLUMNS, MAX_ROWS, MAX_UNPACKED_BYTES
from .cells import FileRow
from .header import HEAD_ROWS
from .headings import ColumnChoices
from .notes import Notes, Unreadable
from .raw_table import too_many_rows
from .sheets import choose_sheet, sheet_names
from .unpacking import ZIP, Allowance

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
LAST_ROW = 1_048_576  # A sheet in Excel has this many rows.

# openpyxl takes many seconds to count a sheet's rows, and gives its merged cells only if it holds
# the whole sheet in memory. Both are therefore looked up in the sheet's XML.
_SHEET_PATH = re.compile(r"xl/worksheets/[^/]+\.xml")
_ROW_END = re.compile(rb"</(?:\w+:)?row>")
_VALUE = re.compile(rb"<(?:\w+:)?(?:v>[^<]|is>)")
_STRING_CELL = re.compile(rb'( t="s"[^>]*>\s*<(?:\w+:)?v>)(\d+)')
_STRING_START = re.compile(rb"<(?:\w+:)?si(?=[>/ ])")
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


class _MergedCell(NamedTuple):
    """The bounds count from 1 and are inclusive."""

    left: int
    top: int
    right: int
    bottom: int


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, OLD_OFFICE))


def workbook_rows(
    data: bytes,
    sheet: str | None,
    choices: ColumnChoices,
    allowance: Allowance,
    notes: Notes,
    *,
    with_zeros: bool = False,
) -> Iterator[FileRow]:
    """Yields the rows of the chosen sheet, or of the visible one that looks most like the table.

    A formula gives the value that was last computed, and a merged cell fills its range.
    with_zeros: whether a number that its format pads, such as 00121, is given as it is shown.
    """
    try:
        # openpyxl warns of the styles and features that it skips.
        with ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            # zipfile never unpacks more than the size that the archive states.
            size = sum(member.file_size for member in archive.infolist())
            if size > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**20
                raise Unreadable(TOO_LARGE_UNPACKED(size=size / 2**20, limit=limit), status=413)
            allowance.take(size)
            yield from _best_sheet_rows(data, archive, sheet, choices, notes, with_zeros)
    except (Unreadable, MemoryError):
        raise
    # openpyxl lets through whatever error a damaged part gives rise to.
    except Exception as error:
        raise Unreadable(NOT_XLSX()) from error


def _best_sheet_rows(
    data: bytes,
    archive: ZipFile,
    chosen: str | None,
    choices: ColumnChoices,
    notes: Notes,
    with_zeros: bool,
) -> Iterator[FileRow]:
    paths = filter(_SHEET_PATH.fullmatch, archive.namelist())
    lengths = {path: _count_table_rows(archive.read(path)) for path in paths}
    too_long = {path for path, length in lengths.items() if length - 1 > MAX_ROWS}
    # Opening a long workbook is slow, so it is skipped if every table in it is too long, and a
    # sheet is otherwise chosen from a copy that has only the first rows.
    if too_long and all(path in too_long or length <= 1 for path, length in lengths.items()):
        raise too_many_rows()
    with _opened(_first_rows_only(archive, lengths) if too_long else data) as book:
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets = dict(zip(sheet_names([sheet.title for sheet in visible]), visible, strict=True))
        heads = {name: list(islice(_rows(sheet), HEAD_ROWS)) for name, sheet in sheets.items()}
        best = sheets[choose_sheet(heads, chosen, choices, notes)]
        if (path := best._worksheet_path) in too_long:
            raise too_many_rows()
        with _opened(data) if too_long else nullcontext(book) as whole:
            rows = _rows(whole[best.title], with_zeros)
            yield from _with_merged_cells(rows, _merged_cells(archive.read(path)))


def _opened(data: bytes) -> closing[Any]:
    from openpyxl import load_workbook

    return closing(
        load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    )


def _count_table_rows(xml: bytes) -> int:
    """Titles, notes and rows that only have a style hold too few values to be counted.

    It stops counting just past the limit.
    """
    rows = (row for row in _ROW_END.split(xml) if len(_VALUE.split(row, maxsplit=2)) > 2)
    return sum(1 for _row in islice(rows, MAX_ROWS + 2))


def _first_rows_only(archive: ZipFile, sheets: Collection[str]) -> bytes:
    """A copy of the workbook with the top of each sheet, and only the strings that those use."""
    used: dict[int, int] = {}

    def renumbered(cell: re.Match[bytes]) -> bytes:
        return b"%s%d" % (cell[1], used.setdefault(int(cell[2]), len(used)))

    copy = io.BytesIO()
    with ZipFile(copy, "w") as short:
        for path in sorted(archive.namelist(), key=lambda path: path not in sheets):
            xml = archive.read(path)
            if path in sheets:
                if ends := list(islice(_ROW_END.finditer(xml), 2 * HEAD_ROWS)):
                    xml = xml[: ends[-1].end()] + xml[xml.rindex(ends[-1][0]) + len(ends[-1][0]) :]
                xml = _STRING_CELL.sub(renumbered, xml)
            elif path.endswith("sharedStrings.xml") and (tag := _STRING_START.search(xml)):
                start, *strings = _STRING_START.split(xml[: xml.rindex(b"</")])
                kept = (tag[0] + strings[number] for number in used)
                xml = b"".join([start, *kept, xml[xml.rindex(b"</") :]])
            short.writestr(path, xml)
    return copy.getvalue()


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


def _padded(cell: Any) -> Any:
    zeros = isinstance(cell.value, int) and re.fullmatch("0+", cell.number_format)
    return f"{cell.value:0{len(zeros[0])}}" if zeros else cell.value


def _rows(sheet: Any, with_zeros: bool = False) -> Iterator[FileRow]:
    from openpyxl.utils.escape import unescape

    def text(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:.15g}"
        return "" if value is None else unescape(str(value))

    # Some programs state a sheet's dimensions wrongly, which would lose rows.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(max_row=LAST_ROW, values_only=not with_zeros), 1):
        values = tuple(map(_padded, row)) if with_zeros else row
        if values.count(None) < len(values):
            yield FileRow(number, [text(value) for value in values])
