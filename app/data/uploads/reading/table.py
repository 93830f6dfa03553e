"""What reading every kind of table has in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....i18n import Message, phrase, term
from .cells import column_list, shortened
from .headings import ColumnChoices
from .notes import Notes, Unreadable
from .options import Options
from .questions import CONTENTS, about_role
from .raw_table import CHUNK_ROWS, TOO_WIDE, RawTable

PREVIEW_ROWS = 10
PREVIEW_CHARACTERS = 300
ONE_SOURCE = "all"  # This is the source of every row in a table that names none.

Roles = dict[str, str | None]
Preview = list[dict[str, str | float | None]]

NO_COLUMN = phrase(
    "upload.no_column",
    "No column was found that holds {contents}. Choose one, or add it to the file. "
    "Its columns are: {columns}.",
)


@dataclass(frozen=True)
class ParsedTable:
    """comparison: one sentence on what a run will compare.

    fields: the fields of `Upload` that belong to this kind of table.
    members: the name and the contents of each file in the archive.
    """

    row_count: int
    preview: Preview
    comparison: Message
    fields: dict[str, Any]
    members: Iterable[tuple[str, bytes]]


@dataclass
class Draft:
    """A table while it is being read. A refusal reports as much of it as has been understood.

    files: the column that says which file a row came from, if there were several.
    test_sets: the columns that were made from the test sets of a long table.
    """

    options: Options
    choices: ColumnChoices
    notes: Notes = field(default_factory=Notes)
    raw: RawTable = field(default_factory=lambda: RawTable([], {}))
    roles: Roles = field(default_factory=dict)
    files: str | None = None
    test_sets: list[str] = field(default_factory=list)

    def free(self) -> list[str]:
        """The columns that hold something and have no role, alone or joined to others."""
        joined = self.notes.shape["joined"].values()
        used = {*self.roles.values(), *(column for parts in joined for column in parts)}
        return [c for c in self.raw.columns if c not in used and not self.raw.is_empty(c)]

    def choose(self, role: str, candidates: Sequence[str], *, is_clear: bool) -> str:
        """Gives a role to the first candidate, and asks about that unless it `is_clear`."""
        if not candidates:
            columns = column_list(self.raw.columns)
            message = NO_COLUMN(contents=term(CONTENTS[role]), columns=columns)
            raise Unreadable(message, settings=[role])
        if not is_clear:
            self.notes.ask(role, about_role(role), list(dict.fromkeys(candidates)))
        self.roles[role] = candidates[0] or None
        return candidates[0]


def data_rows(draft: Draft) -> NDArray[np.int64]:
    """Each row's place among the file's data rows, from 1. Several files are counted through."""
    places = np.arange(1, len(draft.raw.numbers) + 1)
    if skipped := draft.notes.left_out(TOO_WIDE):
        return places + np.searchsorted(np.array(skipped), np.array(draft.raw.numbers))
    return places


def first_rows(raw: RawTable, kept: Sequence[int]) -> Preview:
    shown = kept[:PREVIEW_ROWS]
    preview: Preview = [{} for _ in shown]
    for column in raw.columns:
        cells = raw.sample(column) if shown[-1] < CHUNK_ROWS else raw.cells(column)
        for row, place in zip(preview, shown, strict=True):
            row[column] = shortened(cells[place], PREVIEW_CHARACTERS)
    return preview
