"""Choosing one of a file's tables: a sheet of a workbook, or a table of a README."""

from collections.abc import Mapping, Sequence

from ...i18n import phrase
from ..duplicates import folded
from .cells import FileRow, clean, shortened
from .header import NEEDED_COLUMNS, distinct
from .headings import ColumnChoices, column_list
from .notes import Notes, Unreadable, excerpt

ONE_SHEET = phrase("upload.one_sheet", "Of the workbook's sheets, only “{sheet}” was read.")
ONE_TABLE = phrase("upload.one_table", "Of the file's tables, only “{sheet}” was read.")
NO_SUCH_SHEET = phrase(
    "upload.no_such_sheet", "The file has no sheet or table called “{name}”. It has {sheets}."
)


def sheet_names(titles: Sequence[str]) -> list[str]:
    return distinct([clean(title) or str(place) for place, title in enumerate(titles, 1)])


def choose_sheet(
    heads: Mapping[str, Sequence[FileRow]], chosen: str | None, choices: ColumnChoices, notes: Notes
) -> str:
    """The one that the user named or numbered, or else the one that looks most like the table.

    `heads` holds the first rows of each.
    """
    filled = [name for name, head in heads.items() if head]
    notes.shape["sheets"] = filled
    if chosen:
        known = {str(place): name for place, name in enumerate(heads, 1)}
        known |= {folded(name): name for name in heads}
        if (best := known.get(folded(shortened(chosen)))) is None:
            message = NO_SUCH_SHEET(name=excerpt(chosen), sheets=column_list(filled))
            raise Unreadable(message, settings=["sheet"])
    else:
        best = max(heads, key=lambda name: _likeness(heads[name], choices))
        if len(filled) > 1:
            notes.add((ONE_SHEET if notes.shape["format"] == "xlsx" else ONE_TABLE)(sheet=best))
    notes.shape["sheet"] = best
    return best


def _likeness(head: Sequence[FileRow], choices: ColumnChoices) -> tuple[bool, int, bool]:
    is_table = sum(sum(map(bool, row.cells)) >= NEEDED_COLUMNS for row in head) > 1
    named = max((choices.roles_named_in(row.cells) for row in head), default=0)
    return is_table, min(named, NEEDED_COLUMNS) if named > 1 else 0, bool(head)
