"""From a file's rows to named columns of clean cells, within the limits."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from ....i18n import N_, phrase
from ...duplicates import folded
from ...tables import MAX_COLUMNS, MAX_ROWS
from .cells import FileRow, RowName, clean, excerpt
from .header import HEAD_ROWS, Header, distinct, find_header
from .headings import ColumnChoices, best_named
from .notes import Notes, Unreadable

CHUNK_ROWS = 1000

EMPTY = phrase("upload.empty", "The file is empty.")
NO_ROWS = phrase("upload.no_rows", "The file has no rows that can be used.")
ONE_COLUMN = phrase(
    "upload.one_column",
    "No table was found in this file, which starts with “{start}”. "
    "Columns must be separated by commas, semicolons, tabs or vertical bars.",
)
TOO_MANY_ROWS = phrase(
    "upload.too_many_rows", "The file has more than the limit of {limit:,} rows."
)
TOO_MANY_COLUMNS = phrase(
    "upload.too_many_columns", "Row {row} has {count:,} columns, and the limit is {limit}."
)
WHICH_HEADER = phrase("upload.which_header", "Is the first row a header that names the columns?")
ABOVE_HEADER = N_("above the table")
TOO_WIDE = N_("more cells than the header has, perhaps from a comma outside quotes")


@dataclass(frozen=True)
class RawTable:
    """numbers: each row's number in the file.

    packed: each column as a few long strings of cells, one a line. A string for every cell would
        take ten times the file's size in memory.
    """

    numbers: list[RowName]
    packed: dict[str, list[str]]

    @property
    def columns(self) -> list[str]:
        return list(self.packed)

    def cells(self, column: str) -> list[str]:
        return [cell for chunk in self.packed[column] for cell in chunk.split("\n")]

    def sample(self, column: str) -> list[str]:
        """Returns the first `CHUNK_ROWS` cells, which is much cheaper than all of them."""
        return self.packed[column][0].split("\n")

    def is_empty(self, column: str) -> bool:
        return not any(chunk.strip("\n") for chunk in self.packed[column])

    def only(self, places: list[int]) -> "RawTable":
        kept = {c: packed([*map(self.cells(c).__getitem__, places)]) for c in self.packed}
        return RawTable([self.numbers[place] for place in places], kept)

    def with_column(self, name: str, cells: Sequence[str]) -> "RawTable":
        """The new column goes last, under another name if this one is taken."""
        free = distinct([*self.packed, name])[-1]
        return RawTable(self.numbers, {**self.packed, free: packed(cells)})


def packed(cells: Sequence[str]) -> list[str]:
    return ["\n".join(cells[i : i + CHUNK_ROWS]) for i in range(0, len(cells), CHUNK_ROWS)]


def too_many_rows() -> Unreadable:
    return Unreadable(TOO_MANY_ROWS(limit=MAX_ROWS))


def read_raw_table(
    source: Iterable[FileRow], has_header: bool | None, choices: ColumnChoices, notes: Notes
) -> RawTable:
    """`has_header` is None if the user has not said. JSON and Parquet always name their columns."""
    format = notes.shape["format"]
    is_keyed = format in ("json", "parquet")
    rows = filled_rows(source)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise Unreadable(EMPTY())
    # A file of texts that have no labels needs no second column.
    is_texts = choices.kind == "texts" and best_named("text_column", head[0].cells, loosely=False)
    if not is_keyed and not is_texts and all(len(row.cells) == 1 for row in head):
        raise Unreadable(ONE_COLUMN(start=excerpt(head[0].cells[0])))
    keys = Header(0, 1, head[0].cells)
    start, end, names, is_clear = keys if is_keyed else find_header(head, choices)
    if format == "markdown" and has_header is None and not (names and is_clear):
        start, end, names, is_clear = keys
    if has_header is None and not is_clear:
        notes.ask("header", WHICH_HEADER(), ["true", "false"] if names else ["false", "true"])
    if has_header and not names:
        end, names = start + 1, head[start].cells
    elif has_header is False and not is_keyed:
        end, names = start, []
    notes.shape["header"] = bool(names)
    for row in head[:start]:
        # A title or a note is narrower than the table, and no loss.
        if sum(map(bool, row.cells)) >= sum(map(bool, head[start].cells)):
            notes.leave_out(row.number, ABOVE_HEADER)
    # In a sheet, a cell beyond the header is a note. In CSV, it means that cells have slipped.
    width = max(row.width for row in head[start:end]) if format == "csv" and names else MAX_COLUMNS
    body = _body(chain(head[end:], rows), names, width, notes)
    numbers, chunks = _pack(body)
    if not numbers:
        raise Unreadable(NO_ROWS(), *notes.omissions())
    blank = ["\n" * chunk.count("\n") for chunk in chunks[0]]
    chunks += [blank] * (len(names) - len(chunks))
    names = names + [""] * (len(chunks) - len(names))
    columns = zip(distinct(names), names, chunks, strict=True)
    return RawTable(numbers, {key: cells for key, name, cells in columns if name or cells != blank})


def filled_rows(source: Iterable[FileRow]) -> Iterator[FileRow]:
    """Yields the rows that hold something, cleaned and without empty cells at their ends."""
    for number, cells, _ in source:
        width = len(cells)
        while cells and not clean(cells[-1]):
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise Unreadable(TOO_MANY_COLUMNS(row=number, count=len(cells), limit=MAX_COLUMNS))
        if cells:
            yield FileRow(number, [cell and clean(cell) for cell in cells], width)


def _body(rows: Iterable[FileRow], names: list[str], width: int, notes: Notes) -> Iterator[FileRow]:
    header = [folded(name) for name in names]
    for count, row in enumerate(rows, 1):
        if count > MAX_ROWS:
            raise too_many_rows()
        if len(row.cells) > width:
            notes.leave_out(row.number, TOO_WIDE)
        elif len(row.cells) != len(header) or not all(map(_same, row.cells, header)):
            yield row


def _same(cell: str, name: str) -> bool:
    return folded(cell) == name


def _pack(rows: Iterator[FileRow]) -> tuple[list[RowName], list[list[str]]]:
    numbers: list[RowName] = []
    chunks: list[list[str]] = []
    while chunk := list(islice(rows, CHUNK_ROWS)):
        numbers += [row.number for row in chunk]
        columns = zip_longest(*(row.cells for row in chunk), fillvalue="")
        chunks.append(["\n".join(cells) for cells in columns])
    width = max(map(len, chunks), default=0)
    padded = (b + ["\n" * b[0].count("\n")] * (width - len(b)) for b in chunks)
    return numbers, [list(column) for column in zip(*padded, strict=True)]
