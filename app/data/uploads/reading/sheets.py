"""Choosing one of a file's tables: a sheet of a workbook, or a table of a README."""

from collections.abc import Mapping, Sequence

from ....i18n import phrase
from ...duplicates import folded
from .cells import FileRow, clean, column_list, excerpt, shortened
from .header import NEEDED_COLUMNS, distinct, holds_accuracies
from .headings import ColumnChoices
from .notes import Notes, Unreadable

WHICH_TABLE = phrase("upload.which_table", "The file has several tables. Which one is meant?")
NO_SUCH_SHEET = phrase(
    "upload.no_such_sheet", "The file has no sheet or table called “{name}”. It has {sheets}."
)


def sheet_names(titles: Sequence[str]) -> list[str]:
    return distinct([clean(title) or str(place) for place, title in enumerate(titles, 1)])


def choose_sheet(
    heads: Mapping[str, Sequence[FileRow]], chosen: str | None, choices: ColumnChoices, notes: Notes
) -> str:
    """The one that the user named or numbered, or the only table. `heads` holds the first rows."""
    filled = [name for name, head in heads.items() if head]
    notes.shape["sheets"] = filled
    tables = [name for name in filled if sum(_width(row) > 1 for row in heads[name]) > 1]
    if chosen:
        known = {str(place): name for place, name in enumerate(heads, 1)}
        known |= {folded(name): name for name in heads}
        if (sheet := known.get(folded(shortened(chosen)))) is None:
            message = NO_SUCH_SHEET(name=excerpt(chosen), sheets=column_list(filled))
            raise Unreadable(message, settings=["sheet"])
    elif len(tables) > 1:
        tables.sort(key=lambda name: _likeness(heads[name], choices), reverse=True)
        sheet = notes.ask("sheet", WHICH_TABLE(), tables)
    else:
        sheet = [*tables, *filled, *heads][0]
    notes.shape["sheet"] = sheet
    return sheet


def _width(row: FileRow) -> int:
    return sum(map(bool, row.cells))


def _likeness(head: Sequence[FileRow], choices: ColumnChoices) -> tuple[bool, bool, int]:
    has_accuracies = choices.kind == "accuracies" and any(map(holds_accuracies, head))
    is_wide = choices.kind != "accuracies" or max(map(_width, head)) >= NEEDED_COLUMNS
    return has_accuracies, is_wide, min(max(choices.roles_named_in(r.cells) for r in head), 2)
