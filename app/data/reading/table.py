"""What reading either kind of table has in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...i18n import N_, phrase, term
from .cells import shortened
from .grid import CHUNK_ROWS, Grid
from .headings import column_list
from .notes import Notes, Unreadable

PREVIEW_ROWS = 10
PREVIEW_CHARACTERS = 300

Roles = dict[str, str | None]
Preview = list[dict[str, str | float | None]]

CONTENTS = {
    "text_column": N_("the texts"),
    "label_column": N_("the labels"),
    "source_column": N_("the sources"),
    "name_column": N_("the models' names"),
    "id_column": N_("the ID accuracies"),
    "ood_column": N_("the OOD accuracies"),
    "group_column": N_("the models' groups"),
    "test_set_column": N_("the test sets"),
    "accuracy_column": N_("the accuracies"),
    "shift_column": N_("the values to split the texts by"),
}
ASSUMED = phrase(
    "upload.assumed",
    "The column “{column}” was taken to hold {contents}. Choose another if that is wrong.",
)
UNDECIDED = phrase(
    "upload.undecided",
    "Which columns hold {contents}? Choose them, or add them to the file. "
    "Its columns are: {columns}.",
)
UNDECIDED_ONE = phrase(
    "upload.undecided_one",
    "Which column holds {contents}? Choose it, or add it to the file. Its columns are: {columns}.",
)


@dataclass(frozen=True)
class ParsedTable:
    """fields: the fields of `Upload` that belong to this kind of table.

    members: the name and the contents of each file in the archive.
    """

    row_count: int
    preview: Preview
    fields: dict[str, Any]
    members: Iterable[tuple[str, bytes]]


def assume(roles: Roles, role: str, column: str, notes: Notes) -> None:
    roles[role] = column
    notes.add(ASSUMED(column=column, contents=term(CONTENTS[role])))


def undecided(missing: list[str], grid: Grid) -> Unreadable:
    message = UNDECIDED if len(missing) > 1 else UNDECIDED_ONE
    contents = [term(CONTENTS[role]) for role in missing]
    return Unreadable(
        message(contents=contents, columns=column_list(grid.columns)),
        settings=missing,
    )


def first_rows(grid: Grid, kept: Sequence[int]) -> Preview:
    shown = kept[:PREVIEW_ROWS]
    preview: Preview = [{} for _ in shown]
    for column in grid.columns:
        cells = grid.sample(column) if shown[-1] < CHUNK_ROWS else grid.cells(column)
        for row, place in zip(preview, shown, strict=True):
            row[column] = shortened(cells[place], PREVIEW_CHARACTERS)
    return preview
