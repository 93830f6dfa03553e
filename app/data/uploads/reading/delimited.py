"""Rows from text whose cells are separated by commas, tabs, semicolons or vertical bars."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ....i18n import phrase
from ...tables import MAX_BYTES
from .cells import FileRow
from .notes import Unreadable

SEPARATORS = [",", "\t", ";", "|"]
SELDOM_QUOTED = ("\t", "|")
SAMPLE_LINES, SAMPLE_CHARACTERS = 100, 20_000
# CleverCSV takes seconds over one long cell and fails on NUL, so its sample has both cut out.
_CUT_FROM_SAMPLE = re.compile(r'(?<=[^,;|\t"\r\n]{30})[^,;|\t"\r\n]+|\0')

OPEN_QUOTE = phrase(
    "upload.open_quote",
    "A quotation mark opens a cell in row {row} and does not close it, so the rows after it "
    'run together. Remove it, or put the cell in quotes and write the mark twice ("").',
)


def delimited_rows(text: str) -> Iterator[FileRow]:
    """Yields the rows that are not blank lines."""
    csv.field_size_limit(MAX_BYTES)
    # Excel lets the first line state the separator, as in "sep=;".
    stated = re.match(r'"?sep=([^\w"\r\n])"?\s', text, re.IGNORECASE)
    separator = stated[1] if stated else _separator(text)
    rows = _quoted_rows(text, separator)
    if separator in SELDOM_QUOTED and not _quotes_are_balanced(text, separator):
        rows = (FileRow(row, line.split(separator)) for row, line in enumerate(_lines(text), 1))
    return islice(rows, 1 if stated else 0, None)


def _lines(text: str) -> Iterator[str]:
    """A line ends with CR, LF or both. `str.splitlines` would also break at other characters."""
    return io.StringIO(text, newline="")


def _separator(text: str) -> str:
    # The standard library's sniffer fails on a title above the table and on quoted line breaks.
    from clevercsv import Detector

    sample = _CUT_FROM_SAMPLE.sub("", "".join(islice(_lines(text), SAMPLE_LINES)))
    dialect = Detector().detect(sample[:SAMPLE_CHARACTERS], SEPARATORS)
    return (dialect and dialect.delimiter) or ","


def _quoted_rows(text: str, separator: str) -> Iterator[FileRow]:
    row_lines: list[str] = []

    def recorded_lines() -> Iterator[str]:
        for line in _lines(text):
            row_lines.append(line)
            yield line

    reader = csv.reader(recorded_lines(), delimiter=separator, skipinitialspace=True)
    for number, cells in enumerate(reader, 1):
        if len(row_lines) > 1 and not _is_one_row(row_lines, separator, len(cells)):
            raise Unreadable(OPEN_QUOTE(row=number))
        row_lines.clear()
        if cells:
            yield FileRow(number, cells)


def _is_one_row(lines: list[str], separator: str, width: int) -> bool:
    """Tells a row that has a quoted line break from several rows that a stray quote has joined."""
    each_is_a_row = width > 1 and all(line.count(separator) >= width - 1 for line in lines)
    if separator in SELDOM_QUOTED and each_is_a_row:
        return False
    trimmed = (re.sub(r'" +', '"', line) for line in lines)
    with suppress(csv.Error):
        return bool(
            list(csv.reader(trimmed, delimiter=separator, strict=True, skipinitialspace=True))
        )
    return False


def _quotes_are_balanced(text: str, separator: str) -> bool:
    """Spreadsheets quote TSV as they do CSV. Most other programs write a quote as it is."""
    try:
        for _ in _quoted_rows(text, separator) if '"' in text else ():
            pass
    except Unreadable:
        return False
    return True
