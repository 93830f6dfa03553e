"""Finding the row, or the two rows, that name a table's columns."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from ...duplicates import folded
from ...tables import MAX_NAME
from .cells import FileRow, number, shortened
from .headings import ColumnChoices

HEAD_ROWS = 100  # The header is looked for in this many rows.
NEEDED_COLUMNS = 3  # Either kind of table has three roles that must be filled.


class Header(NamedTuple):
    """The header takes up ``rows[start:end]``. A table that has none has no `names`.

    is_clear: False if the first row could be either headings or values.
    """

    start: int
    end: int
    names: list[str]
    is_clear: bool = True


def find_header(rows: Sequence[FileRow], choices: ColumnChoices) -> Header:
    single = _one_row_header(rows, choices)
    if _is_enough(single.names, rows[single.end :], choices):
        return single
    for start in (single.start - 1, single.start):
        if 0 <= start < len(rows) - 2 and _is_two_row_header(*rows[start : start + 3]):
            names = _joined(rows[start].cells, rows[start + 1].cells)
            # A script may choose its columns by their names in one of the rows alone.
            if _count_chosen(names, choices) >= _count_chosen(single.names, choices):
                return Header(start, start + 2, names)
    return single


def _one_row_header(rows: Sequence[FileRow], choices: ColumnChoices) -> Header:
    """Takes the row that names the most roles, or else the first that is as wide as the table."""
    # A row that holds accuracies is a model's, even if the model is called "Model ID 2".
    named = [
        0 if holds_accuracies(row) else choices.roles_named_in(row.cells)
        for row in rows[:-1] or rows
    ]
    if max(named) > 1:
        start = named.index(max(named))
        return Header(start, start + 1, rows[start].cells)
    widths = [sum(map(bool, row.cells)) for row in rows]
    counts = Counter(widths)
    usual = max(counts, key=lambda width: (width > 1, counts[width], width))
    # A column of row names often has no heading.
    start = next(i for i, row in enumerate(rows) if widths[i] + (not row.cells[0]) >= usual)
    first = rows[start].cells
    # A label or a source comes again in its column, and a heading does not.
    below = [row.cells for row in rows[start + 1 :] if row.cells != first]
    recurs = any(a and a == b for cells in below for a, b in zip(first, cells, strict=False))
    numbers = [found.value for found in map(number, first) if found]
    if choices.roles_named_in(first) or not (recurs or numbers):
        return Header(start, start + 1, first)
    # Numbers may be a model's accuracies, or headings such as years and a data frame's 0, 1, 2.
    counts_up = len(numbers) > 1 and all(b - a == 1 for a, b in pairwise(numbers))
    is_header = counts_up or (not recurs and min(numbers) > 100)
    is_clear = recurs and choices.kind == "texts" and not counts_up
    return Header(start, start + is_header, first if is_header else [], is_clear)


def _is_enough(names: list[str], below: Sequence[FileRow], choices: ColumnChoices) -> bool:
    """Whether one row names every column and every role, so that a second would add nothing."""
    continues = any(len(row.cells) > len(names) or row.cells[:1] == names[:1] for row in below[:1])
    return _is_complete(names) and not continues and choices.roles_named_in(names) >= NEEDED_COLUMNS


def holds_accuracies(row: FileRow) -> bool:
    """Whether a row is mostly numbers, and not just whole ones such as severities or years."""
    numbers = [found for cell in row.cells if (found := number(cell))]
    return len(numbers) >= sum(map(bool, row.cells)) - 2 and any(
        found.percent or not found.value.is_integer() for found in numbers
    )


def _is_complete(names: list[str]) -> bool:
    return all(names) and len(set(names)) == len(names)


def _is_two_row_header(upper: FileRow, lower: FileRow, data: FileRow) -> bool:
    """Whether test sets, say, stand above their measures, with a row of numbers below both."""
    top, bottom = upper.cells, lower.cells
    if lower.number != upper.number + 1 or holds_accuracies(upper) or holds_accuracies(lower):
        return False
    if len(bottom) < NEEDED_COLUMNS or top == bottom:
        return False
    first_is_merged = top[0] == bottom[0]
    # Whole numbers can be headings, such as severities, but more often they are a model's.
    if sum(map(_is_number, data.cells)) < 2 or (
        any(map(_is_number, bottom)) and not first_is_merged
    ):
        return False
    # A title has one entry, and it stops short of the last column.
    if len(set(filter(None, top[1:]))) < 2 and len(top) < len(bottom):
        return False
    top_spans = len(top) < len(bottom) or not _is_complete(top)
    return first_is_merged or not bottom[0] or (top_spans and not (top[0] and _is_complete(bottom)))


def _is_number(cell: str) -> bool:
    return number(cell) is not None


def _joined(top: list[str], bottom: list[str]) -> list[str]:
    """In CSV, a heading that spans several columns stands above the first of them only."""
    top = top + [""] * (len(bottom) - len(top))
    spread = top[:2]
    for name in top[2:]:
        spread.append(name or spread[-1])
    return [
        (above or below) if below in ("", wide) else f"{wide} {below}".strip()
        for above, wide, below in zip_longest(top, spread, bottom, fillvalue="")
    ]


def _count_chosen(names: list[str], choices: ColumnChoices) -> int:
    return len(set(map(folded, distinct(names))) & set(map(folded, choices.chosen.values())))


def distinct(names: Sequence[str]) -> list[str]:
    """Makes names differ, even in another letter case, and makes one up where there is none."""
    columns: dict[str, str] = {}
    for place, name in enumerate(names, 1):
        column, copy = shortened(name) or f"column {place}", 1
        stem = shortened(column, MAX_NAME - 6)
        while folded(column) in columns:
            copy += 1
            column = f"{stem} ({copy})"
        columns[folded(column)] = column
    return list(columns.values())
