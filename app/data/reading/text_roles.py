"""Which columns of a table of texts hold the texts, the labels and the sources."""

import re
from collections import Counter
from itertools import pairwise

from ...i18n import phrase
from ..tables import MAX_CLASSES, MAX_GROUPS, MIN_SOURCE_TEXTS, ROLES
from .cells import categories, is_missing
from .dates import date_columns
from .grid import Grid
from .headings import best_named, column_list, ends_in_id
from .notes import Notes, Unreadable
from .table import Roles, assume, undecided

_LABEL = re.compile(
    r"[+-]?\d\d?(\.0)?|pos\w*|neg\w*|neutral|good|bad|true|false|yes|no|spam|ham|[好差中]评?|[正负]面|",
    re.IGNORECASE,
)

TWO_CANDIDATES = phrase(
    "upload.two_candidates",
    "More than one column could be meant: {columns}. Choose one.",
)


def choose_roles(grid: Grid, roles: Roles, notes: Notes) -> None:
    """Chooses by heading, and then by contents where they leave only one possibility.

    The source is left as None if no column could hold one, so that a shift has to be made.
    """

    def free() -> list[str]:
        return [column for column in grid.columns if column not in roles.values()]

    def named(role: str) -> list[str]:
        """A heading such as "source id" counts only if its column could play the role."""
        if found := best_named(role, [c for c in free() if _could_hold(grid, c, role)]):
            return found
        # A column with just the role's name is taken anyway, so that its fault is reported.
        return best_named(role, free(), loosely=False)

    for role in ROLES["texts"]:
        if role not in roles and len(found := named(role)) == 1:
            # A column with a better heading was passed over, which the user may not expect.
            if found[0] in best_named(role, free()):
                roles[role] = found[0]
            else:
                assume(roles, role, found[0], notes)
    for role in ROLES["texts"]:
        if role not in roles and len(found := named(role)) > 1:
            raise Unreadable(TWO_CANDIDATES(columns=column_list(found)), settings=[role])
    varied = [c for c in free() if len(set(grid.sample(c))) > len(grid.sample(c)) / 2]
    if "text_column" not in roles and (worded := [c for c in varied if not ends_in_id(c)]):
        longest = max(worded, key=lambda column: sum(map(len, grid.sample(column))))
        assume(roles, "text_column", longest, notes)
    if not (missing := [role for role in ROLES["texts"] if role not in roles]):
        return None
    if "text_column" in missing:
        raise undecided(missing, grid)
    parts = notes.shape["joined"].get("text_column", [])
    repeating = [c for c in free() if c not in varied and c not in parts]
    is_ample = len(grid.numbers) >= 2 * MIN_SOURCE_TEXTS
    if (
        len(missing) > 1
        and is_ample
        and (label := _likeliest_label(grid, repeating, notes.shape["header"]))
    ):
        assume(roles, missing.pop(0), label, notes)
        repeating.remove(label)
    if len(missing) == 1:
        if len(found := [c for c in repeating if _is_worth_a_guess(grid, c, missing[0])]) == 1:
            return assume(roles, missing[0], found[0], notes)
        if missing == ["source_column"] and is_ample and not _may_be_meant(grid, repeating):
            roles["source_column"] = None
            return None
    raise undecided(missing, grid)


def _may_be_meant(grid: Grid, repeating: list[str]) -> bool:
    """Whether some column might be the user's idea of a source. Dates repeat by themselves."""
    filled = {c for c in repeating if grid.sample(c).count("") < len(grid.sample(c)) / 2}
    return bool(filled - {*date_columns(grid, repeating)})


def _likeliest_label(grid: Grid, repeating: list[str], has_header: bool) -> str | None:
    """The only column that could hold the labels, or in a file without headings, one of two."""
    found = [column for column in repeating if _is_worth_a_guess(grid, column, "label_column")]
    if len(found) != 1 and (has_header or len(found) != 2):
        return None

    def likeness(column: str) -> tuple[bool, bool]:
        """Labels are often numbers or verdicts, and a source's texts often stand together."""
        cells = grid.cells(column)
        changes = sum(a != b for a, b in pairwise(cells))
        is_verdict = all(_LABEL.fullmatch(cell) for cell in set(cells))
        return is_verdict, changes >= 2 * len(set(cells))

    return max(found, key=likeness)


def _sizes(grid: Grid, column: str) -> list[int]:
    """Returns how many rows hold each of a column's values, the largest number first."""
    cells = [cell for cell in grid.cells(column) if not is_missing(cell)]
    names = categories(cells)
    return sorted(Counter(map(names.__getitem__, cells)).values(), reverse=True)


def _could_hold(grid: Grid, column: str, role: str) -> bool:
    if not best_named(role, [column]):
        return False
    if role == "text_column":
        return True
    return _within_limit(_sizes(grid, column), role)


def _within_limit(sizes: list[int], role: str) -> bool:
    if role == "source_column":
        return 0 < len(sizes) <= MAX_GROUPS
    # A few labels that occur once are slips, which are left out later.
    return 0 < len(sizes) - min(sizes.count(1), sum(sizes) // 10) <= MAX_CLASSES


def _is_worth_a_guess(grid: Grid, column: str, role: str) -> bool:
    """Whether the lab could work with this column as the labels or as the sources."""
    sizes = _sizes(grid, column)
    if len(sizes) < 2 or not _within_limit(sizes, role):
        return False
    # In a table that is too short for any two sources, the sizes rule nothing out.
    too_short = sum(sizes) < 2 * MIN_SOURCE_TEXTS and not ends_in_id(column)
    return role == "label_column" or too_short or sizes[1] >= MIN_SOURCE_TEXTS
