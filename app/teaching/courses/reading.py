"""From the bytes of a class list to a `Roster`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ...data.uploads.reading.cells import FileRow, column_list, excerpt, is_missing
from ...data.uploads.reading.delimited import delimited_rows
from ...data.uploads.reading.encoding import decode
from ...data.uploads.reading.header import HEAD_ROWS, distinct
from ...data.uploads.reading.headings import NO_SUCH_COLUMN, ColumnChoices
from ...data.uploads.reading.notes import Notes, Unreadable
from ...data.uploads.reading.raw_table import EMPTY, TOO_WIDE, filled_rows
from ...data.uploads.reading.unpacking import Allowance
from ...data.uploads.reading.workbook import is_workbook, workbook_rows
from ...i18n import N_, phrase
from ..classroom.limits import MAX_NAME, MAX_STUDENTS
from ..classroom.names import folded
from .roster import (
    Roster,
    canvas_width,
    identifying,
    is_known_heading,
    is_test_student,
    likely_ids,
    personal,
)

NO_HEADER = phrase(
    "course.no-header",
    "The list needs a row that names its columns, such as “Student number” and “Name”.",
)
NO_STUDENTS = phrase("course.no-students", "No student has anything in the column “{name}”.")
TOO_MANY = phrase("course.too-many", "A class list can have {limit:,} students at most.")
TWICE = phrase(
    "course.twice",
    "Rows {first} and {second} are different students with “{number}” in the column “{name}”. "
    "Choose a column that tells all students apart, or mend the file.",
)
ROUNDED = phrase(
    "course.rounded",
    "Row {row} has “{number}”, which a spreadsheet has rounded. Export the list again, and upload "
    "it without saving it in a spreadsheet.",
)
TOO_LONG = phrase(
    "course.too-long", "In row {row}, “{number}” is over the limit of {limit} characters."
)
NO_NUMBER = N_("nothing in the column that identifies a student")
REMARK = N_("a note or a total, and no student")


@dataclass
class ListFile:
    """Every column of a class list, and its rows at their full width."""

    columns: list[str]
    rows: list[FileRow]
    encoding: str | None
    notes: Notes = field(default_factory=Notes)

    @property
    def cells(self) -> list[list[str]]:
        return [row.cells for row in self.rows]

    def column(self, name: str, setting: str) -> str:
        """The column as the file spells it."""
        found = next((one for one in self.columns if folded(one) == folded(name)), None)
        if found is None:
            message = NO_SUCH_COLUMN(name=excerpt(name), columns=column_list(self.columns))
            raise Unreadable(message, settings=[setting])
        return found

    def likely_ids(self) -> list[str]:
        return likely_ids(self.columns, self.cells)

    def kept(self, id_column: str, chosen: Sequence[str] = ()) -> list[str]:
        """The columns that come back with the grades: those chosen, or else the likely ones.
        Canvas's own always do, since it would refuse the file without them.
        """
        named = [self.column(name, "keep") for name in chosen]
        needed = id_column, *self.columns[: canvas_width(self.columns)]
        kept = {*needed, *(named or identifying(self.columns, self.cells))}
        return [name for name in self.columns if name in kept]

    def roster(self, id_column: str, keep: Sequence[str] = ()) -> Roster:
        id_column = self.column(id_column, "id_column")
        columns = self.kept(id_column, keep)
        places = [self.columns.index(name) for name in columns]
        whole = Roster(columns, [[row[at] for at in places] for row in self.cells], id_column)
        at = columns.index(id_column)
        for cells in whole.rows:
            cells[at] = _as_number(cells[at])
        own = [self.columns.index(name) for name in personal(self.columns, self.cells, id_column)]
        first: dict[str, tuple[int, list[str]]] = {}
        rows = []
        for (row, all_cells, _width), cells, one in zip(
            self.rows, whole.rows, whole.listed(), strict=True
        ):
            if one:
                _check_number(row, one.number)
                person = [folded(all_cells[place]) for place in own]
                earlier, other = first.setdefault(folded(one.number), (row, person))
                if other != person:
                    twice = {"first": earlier, "second": row, "number": one.number}
                    raise Unreadable(TWICE(**twice, name=id_column), settings=["id_column"])
            elif not (whole.is_canvas and is_test_student(columns, cells)):
                self.notes.leave_out(row, NO_NUMBER)
            # Canvas knows such a row by its ID. Moodle would take it for the student above.
            if one or whole.is_canvas:
                rows.append(cells)
        if not first:
            raise Unreadable(NO_STUDENTS(name=id_column), settings=["id_column"])
        if len(first) > MAX_STUDENTS:
            raise Unreadable(TOO_MANY(limit=MAX_STUDENTS))
        return Roster(columns, rows, id_column)


def _as_number(cell: str) -> str:
    """What a student would type. A program may have written 20260121 as 20,260,121.0 or as
    '20260121, and a dash or N/A for someone who has no number.
    """
    if is_missing(cell) or not any(map(str.isalnum, cell)):
        return ""
    found = re.fullmatch(r"'?(\d+|\d{1,3}(?:,\d{3})+)(?:\.00?)?", cell)
    return found[1].replace(",", "") if found else cell


def _as_shown(cell: str) -> str:
    """Registries write 0042 as ="0042", so that a spreadsheet keeps the zeros."""
    return re.sub(r'^="([^"]*)"$', r"\1", cell)


def _check_number(row: int, number: str) -> None:
    if re.fullmatch(r"\d([.,]\d+)?e\+\d+", number, re.IGNORECASE):
        raise Unreadable(ROUNDED(row=row, number=number))
    if len(number) > MAX_NAME:
        long = TOO_LONG(row=row, number=excerpt(number), limit=MAX_NAME)
        raise Unreadable(long, settings=["id_column"])


def read_list(data: bytes, sheet: str | None = None, encoding: str | None = None) -> ListFile:
    """It blocks, and raises `Unreadable`."""
    notes = Notes()
    if is_workbook(data):
        choices, encoding = ColumnChoices("texts", {}), None
        source = workbook_rows(data, sheet, choices, Allowance(), notes, with_zeros=True)
    else:
        text, encoding = decode(data, encoding) if data else ("", None)
        source = delimited_rows(text)
    most = 2 * MAX_STUDENTS  # A student may have a row for each section.
    shown = (FileRow(row.number, list(map(_as_shown, row.cells))) for row in source)
    rows = list(islice(filled_rows(shown), most + 1))
    if not rows:
        raise Unreadable(EMPTY())
    if len(rows) > most:
        raise Unreadable(TOO_MANY(limit=MAX_STUDENTS))
    start = _header_at(rows[:HEAD_ROWS])
    header = rows[start]
    body = list(_students(header, rows[start + 1 :], notes, is_csv=encoding is not None))
    if not body:
        raise Unreadable(NO_STUDENTS(name=header.cells[0]))
    return ListFile(distinct(header.cells), body, encoding, notes)


def _count(row: FileRow) -> int:
    return sum(map(bool, row.cells))


def _header_at(rows: Sequence[FileRow]) -> int:
    """The row with the most headings that lists have, or else the first as wide as the table."""
    known = [sum(map(is_known_heading, set(row.cells))) for row in rows]
    usual = sorted(map(_count, rows))[len(rows) // 2]
    start = next(at for at, row in enumerate(rows) if _count(row) >= usual)
    if max(known) > 1 or any(known[: start + 1]):
        return known.index(max(known))
    if any(re.fullmatch(r"[a-z]{0,3}\d{3,}[a-z]?|\S+@\S+", c, re.I) for c in rows[start].cells):
        raise Unreadable(NO_HEADER())
    return start


def _students(
    header: FileRow, rows: Sequence[FileRow], notes: Notes, *, is_csv: bool
) -> Iterator[FileRow]:
    width, canvas = len(header.cells), canvas_width(header.cells)
    is_wide = sum(_count(row) > 1 for row in rows) > len(rows) / 2
    for row in rows:
        cells = [*row.cells, *[""] * width][:width]
        is_about_grades = "Points Possible" in cells or (canvas and not any(cells[:canvas]))
        if is_about_grades or cells == header.cells:
            continue
        # In a sheet, a cell beyond the header is a note. In CSV, it means that cells have slipped.
        if is_csv and len(row.cells) > header.width:
            notes.leave_out(row.number, TOO_WIDE)
        elif _is_remark(row, is_wide=is_wide):
            notes.leave_out(row.number, REMARK)
        else:
            yield FileRow(row.number, cells)


def _is_remark(row: FileRow, *, is_wide: bool) -> bool:
    first, *rest = filter(None, row.cells)
    if re.fullmatch(r"(grand )?totals?:?|average|[合总共]计.*|平均.*", first, re.I):
        return True
    # These two are also people's names.
    if first.casefold() in ("sum", "mean") and not any(map(str.isalpha, "".join(rest))):
        return True
    return is_wide and _count(row) == 1 and not re.fullmatch(r"[\w.+-]*[\d@][\w.@-]*", first, re.A)
