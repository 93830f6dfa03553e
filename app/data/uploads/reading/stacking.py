"""Several files as one table, with a column that says which file each row came from."""

from collections.abc import Mapping, Sequence

from ....i18n import phrase
from ...duplicates import folded
from ...tables import MAX_COLUMNS, ROLES, Kind
from .accuracy_roles import is_error_rate
from .header import distinct
from .headings import best_named
from .notes import Notes, Unreadable
from .raw_table import TOO_MANY_COLUMNS, RawTable, packed

MATCHED = phrase(
    "upload.matched", "The column “{column}” of “{file}” was taken to be the column “{other}”."
)
ERRORS_AND_ACCURACIES = phrase(
    "upload.errors_and_accuracies",
    "One file has the column “{column}” and another has “{other}”. Give accuracies in all the "
    "files, or error rates in all.",
)


def stacked(
    raws: Mapping[str, RawTable], parts: Mapping[str, str], kind: Kind, notes: Notes
) -> RawTable:
    """The last column holds the `parts`: each file's name, which the shards of a split share.

    A row is called by its file too, as in "cafe:12".
    """
    columns: dict[str, dict[str, str]] = {}  # For each column, what each file calls it.
    for file, raw in raws.items():
        for own, shared in _matched(raw.columns, list(columns), kind).items():
            columns.setdefault(shared, {})[file] = own
            if folded(own) != folded(shared) and not _same_role(own, shared, kind):
                notes.add(MATCHED(column=own, file=file, other=shared))
    if len(columns) > MAX_COLUMNS:
        raise Unreadable(TOO_MANY_COLUMNS(row=1, count=len(columns), limit=MAX_COLUMNS))

    def cells(own: Mapping[str, str]) -> list[str]:
        each = (g.cells(own[f]) if f in own else [""] * len(g.numbers) for f, g in raws.items())
        return [cell for some in each for cell in some]

    rows = [(file, number) for file, raw in raws.items() for number in raw.numbers]
    together = {name: packed(cells(own)) for name, own in columns.items()}
    together[distinct([*columns, "file"])[-1]] = packed([parts[file] for file, _number in rows])
    return RawTable([f"{file}:{number}" for file, number in rows], together)


def _same_role(own: str, other: str, kind: Kind) -> bool:
    return any(best_named(role, [own]) and best_named(role, [other]) for role in ROLES[kind])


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
        if is_error_rate(ours[0]) != is_error_rate(theirs[0]):
            raise Unreadable(ERRORS_AND_ACCURACIES(column=ours[0], other=theirs[0]))
        found[ours[0]] = theirs[0]
    return {name: found.get(name, name) for name in own}
