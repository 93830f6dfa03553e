"""The lecturer's own list with more columns: the grades, or each student's personal link."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import count

from ...data.formulas import defused
from ...errors import Refusal
from ...i18n import phrase
from ..classroom.grading import points_of, score, tidy
from ..classroom.names import folded
from .course import Course
from .roster import Roster

NO_LIST = phrase("course.no-list", "This course has no class list yet. Upload one first.")
# With no bracket, bar or equals sign, a spreadsheet finds nothing to run.
_INERT_ID, _INERT = re.compile(r"[\w.@+-]*"), re.compile(r"[+-]?[\d ]*")

Cell = str | float | None


@dataclass(frozen=True)
class Table:
    """The first row is the header."""

    rows: list[list[Cell]]
    id_column: int

    def as_csv(self) -> bytes:
        """An identifier is written as it came wherever that is safe, so that it still matches."""

        def safe(at: int, cell: Cell) -> Cell:
            inert = _INERT_ID if at == self.id_column else _INERT
            return defused(cell) if isinstance(cell, str) and not inert.fullmatch(cell) else cell

        text = io.StringIO()
        csv.writer(text).writerows([safe(*each) for each in enumerate(row)] for row in self.rows)
        # Excel needs the byte order mark, but Canvas does not know “LastName” behind one.
        is_plain = text.getvalue().isascii() or self.rows[0][0] == "LastName"
        return text.getvalue().encode("utf-8" if is_plain else "utf-8-sig")

    def as_xlsx(self) -> bytes:
        from openpyxl import Workbook

        book, file = Workbook(), io.BytesIO()
        sheet = book.worksheets[0]
        for row in self.rows:
            sheet.append([None if cell == "" else cell for cell in row])
        for cell in (cell for row in sheet.iter_rows() for cell in row):
            if isinstance(cell.value, str):  # openpyxl takes “=…” for a formula.
                cell.data_type, cell.number_format = "s", "@"
        book.save(file)
        return file.getvalue()


def free_title(title: str, taken: Iterable[str]) -> str:
    """Tell a title from the others. Canvas would take “(2)” for an assignment's id."""
    used = set(map(folded, taken))
    titles = (title if nth == 1 else f"{title} #{nth}" for nth in count(1))
    return next(one for one in titles if folded(one) not in used)


def _heading(title: str) -> str:
    """Canvas finds an assignment by a number in brackets, and skips what sounds like a total."""
    title = re.sub(r"\((\d+)\)$", r"[\1]", title)
    return re.sub(r"(Current|Final|Override) (Score|Points|Grade)", r"\1-\2", title)


def roster_of(course: Course) -> Roster:
    if course.about.roster is None:
        raise Refusal(409, NO_LIST())
    return course.about.roster


def _table(roster: Roster, titles: Iterable[str], rows: Iterable[list[Cell]]) -> Table:
    header = list(roster.columns)
    for title in titles:
        header.append(free_title(title, header))
    return Table([[*header], *rows], roster.columns.index(roster.id_column))


def grades(course: Course) -> Table:
    """A column for each class. The cell of a student who did nothing in it is empty."""
    roster = roster_of(course)
    classes = [(room, points_of(room)) for room in course.rooms.values()]
    rows: list[list[Cell]] = []
    if roster.is_canvas:
        possible = [tidy(sum(points.values())) for _room, points in classes]
        rows.append(["    Points Possible", *[""] * (len(roster.columns) - 1), *possible])
    for cells, listed in zip(roster.rows, roster.listed(), strict=True):
        seat = course.numbered(listed.number) if listed else None
        scores = [score(room.students.get(seat.id) if seat else None, pts) for room, pts in classes]
        rows.append([*cells, *scores])
    return _table(roster, (_heading(room.title) for room, _points in classes), rows)


def personal_links(course: Course, links: Mapping[int, str]) -> Table:
    """A row for each student, for a mail merge. `links` are by the ids of their seats."""
    roster, rows = roster_of(course), dict[int, list[Cell]]()
    for cells, listed in zip(roster.rows, roster.listed(), strict=True):
        if listed and (seat := course.numbered(listed.number)):
            rows.setdefault(seat.id, [*cells, links[seat.id]])
    return _table(roster, ["link"], rows.values())
