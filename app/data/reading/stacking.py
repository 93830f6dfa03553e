"""Several files as one table, with a column that says which file each row came from."""

from collections.abc import Mapping, Sequence

from ...i18n import phrase
from ..duplicates import folded
from ..tables import MAX_COLUMNS, ROLES, Kind
from .grid import TOO_MANY_COLUMNS, Grid, packed
from .header import distinct
from .headings import best_named
from .notes import Notes, Unreadable

MATCHED = phrase(
    "upload.matched", "The column “{column}” of “{file}” was taken to be the column “{other}”."
)


def stacked(grids: Mapping[str, Grid], kind: Kind, notes: Notes) -> Grid:
    """The last column holds the files' names. A row is called by its file too, as in "cafe:12"."""
    columns: dict[str, dict[str, str]] = {}  # For each column, what each file calls it.
    for file, grid in grids.items():
        for own, shared in _matched(grid.columns, list(columns), kind).items():
            columns.setdefault(shared, {})[file] = own
            if folded(own) != folded(shared):
                notes.add(MATCHED(column=own, file=file, other=shared))
    if len(columns) > MAX_COLUMNS:
        raise Unreadable(TOO_MANY_COLUMNS(row=1, count=len(columns), limit=MAX_COLUMNS))

    def cells(own: Mapping[str, str]) -> list[str]:
        parts = (g.cells(own[f]) if f in own else [""] * len(g.numbers) for f, g in grids.items())
        return [cell for part in parts for cell in part]

    rows = [(file, number) for file, grid in grids.items() for number in grid.numbers]
    together = {name: packed(cells(own)) for name, own in columns.items()}
    together[distinct([*columns, "file"])[-1]] = packed([file for file, _number in rows])
    return Grid([f"{file}:{number}" for file, number in rows], together)


def _matched(own: Sequence[str], shared: Sequence[str], kind: Kind) -> dict[str, str]:
    """Each column's name in the whole table, found by its heading or else by its role."""
    spelling = {folded(name): name for name in shared}
    found = {name: spelling[folded(name)] for name in own if folded(name) in spelling}

    def left_over() -> tuple[list[str], list[str]]:
        return [c for c in own if c not in found], [c for c in shared if c not in found.values()]

    for role in ROLES[kind]:
        ours, theirs = (best_named(role, names) for names in left_over())
        if len(ours) == len(theirs) == 1:
            found[ours[0]] = theirs[0]
    # One test set's file may say "top1" where another's says "accuracy", or the set's own name.
    ours, theirs = left_over()
    if kind == "accuracies" and len(ours) == len(theirs) == 1:
        found[ours[0]] = theirs[0]
    return {name: found.get(name, name) for name in own}
