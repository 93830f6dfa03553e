"""Which columns of a table of models hold their names, groups and accuracies."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ...i18n import phrase
from ..tables import AXES, MAX_GROUPS
from .cells import is_gap, number
from .grid import Grid
from .headings import best_named, ends_in_id, words
from .notes import Notes, Unreadable, excerpt
from .table import Roles, assume, undecided
from .units import AccuracyColumn, read_column

_ACCURACY = re.compile(r"\bacc|top ?[15]|准确率|精度")
_TOP_FIVE = re.compile(r"(top|acc) ?5")
_ERROR_RATE = re.compile(r"(\b|\d)err\b|error|\b(wer|cer|mce)\b|错误率|误差|错分率")
# These errors are uncertainties, other measures, or test sets such as "spelling errors".
_OTHER_ERROR = re.compile(
    r"\b(acc\w*|std|standard|bars?|margin|calibration|squared?|absolute|spelling|typing|ocr)\b"
    r"|stderr|标准|均方"
)
# These numbers may lie between 0 and 100 without being accuracies.
_OTHER_MEASURE = re.compile(
    r"param|flop|参数|\b(size|epochs?|seed|repeat|time|seconds|depth|layers|lr|crop|n train)\b"
)
# These are computed from an accuracy, as "top1_diff" is.
_DERIVED = re.compile(r"\b(err(or)?|stderr|loss|std|sd|diff|gap|rank)\b")

NOT_ACCURACIES = phrase(
    "upload.not_accuracies",
    "The column “{column}” holds no accuracies: row {row} has “{value}”. "
    "Write them as 76.1, 76.1% or 0.761.",
)
GROUPS_DROPPED = phrase(
    "upload.groups_dropped",
    "The column “{column}” was not used to group the models: it holds {count:,} different values, "
    "and the limit is {limit}.",
)


def is_error_rate(column: str) -> bool:
    return bool(_ERROR_RATE.search(words(column)) and not _OTHER_ERROR.search(words(column)))


def choose_name(grid: Grid, roles: Roles, notes: Notes) -> None:
    """Chooses by heading, or else takes the column of words that has the most different ones."""
    if "name_column" in roles:
        return
    free = _free_columns(grid, roles)
    if found := best_named("name_column", free):
        roles["name_column"] = found[0]
        return
    groups = [] if "group_column" in roles else best_named("group_column", free)[:1]
    free = [c for c in free if c not in groups or _count_values(grid, c) > MAX_GROUPS]
    worded = [c for c in free if not mostly_numbers(grid.sample(c))]
    if not (found := worded or [c for c in free if _counts_rows(grid.sample(c))]):
        raise undecided(["name_column"], grid)
    assume(roles, "name_column", max(found, key=lambda c: len(set(grid.sample(c)))), notes)


def choose_group(grid: Grid, roles: Roles, notes: Notes) -> None:
    if "group_column" in roles:
        return
    found = best_named("group_column", _free_columns(grid, roles))
    usable = [column for column in found if _count_values(grid, column) <= MAX_GROUPS]
    roles["group_column"] = usable[0] if usable else None
    if found and not usable:
        count = _count_values(grid, found[0])
        notes.add(GROUPS_DROPPED(column=found[0], count=count, limit=MAX_GROUPS))


def accuracy_columns(grid: Grid, roles: Roles) -> dict[str, AccuracyColumn]:
    """Returns every column that holds accuracies or error rates, in the file's order."""
    chosen = {roles[role]: role for role in AXES if role in roles}
    found = {}
    for column in grid.columns:
        if column not in chosen and (column in roles.values() or _is_other_measure(grid, column)):
            continue
        read = read_column(grid, column)
        expected = column in chosen or _ACCURACY.search(words(column))
        if read.share >= 0.5 or (expected and read.share > 0):
            found[column] = read
        elif column in chosen:
            raise not_accuracies(grid, column, chosen[column])
    return {
        column: read
        for column, read in found.items()
        if column in chosen
        or not (_is_identifier(grid, column, found, roles) or _restates_accuracy(column, found))
    }


def choose_axes(grid: Grid, columns: Sequence[str], roles: Roles, notes: Notes) -> None:
    """Chooses the ID and OOD columns by heading, or else from left to right with a warning."""

    def free() -> list[str]:
        return [column for column in columns if column not in roles.values()]

    for role in AXES:
        named = [c for c in free() if not _only_ends_in_id(c, grid.columns)]
        accuracies = [column for column in named if not is_error_rate(column)]
        # Beside two columns of accuracies, "id_err" is more likely the error bar of one of them.
        if sum(not is_error_rate(column) for column in columns) >= 2:
            named = accuracies
        if role not in roles and (found := best_named(role, accuracies) or best_named(role, named)):
            roles[role] = found[0]
            # With no "ood" beside it, an "id" may well be an identifier.
            alone = words(found[0]) == "id" and not best_named("ood_column", grid.columns)
            if len(found) > 1 or alone:
                assume(roles, role, found[0], notes)
    missing = [role for role in AXES if role not in roles]
    # Another column must not stand in for one that is plainly meant but cannot be read.
    unread = [c for c in grid.columns if c not in columns and _ACCURACY.search(words(c))]
    for role in missing:
        if meant := best_named(role, [c for c in unread if not _DERIVED.search(words(c))]):
            raise not_accuracies(grid, meant[0], role)
    if len(free()) < len(missing):
        raise undecided(missing, grid)

    ranked = sorted(free(), key=lambda c: (*unlikeliness(c), _only_ends_in_id(c, grid.columns)))
    for role, column in zip(
        missing, sorted(ranked[: len(missing)], key=columns.index), strict=True
    ):
        assume(roles, role, column, notes)


def unlikeliness(column: str) -> tuple[bool, ...]:
    """Sorts top-1 accuracy before top-5, those before other numbers, and error rates last."""
    name = words(column)
    return is_error_rate(column), not _ACCURACY.search(name), bool(_TOP_FIVE.search(name))


def _free_columns(grid: Grid, roles: Roles) -> list[str]:
    return [c for c in grid.columns if c not in roles.values() and not grid.is_empty(c)]


def not_accuracies(grid: Grid, column: str, role: str) -> Unreadable:
    cells = grid.cells(column)
    place = next((place for place, cell in enumerate(cells) if not is_gap(cell)), 0)
    message = NOT_ACCURACIES(column=column, row=grid.numbers[place], value=excerpt(cells[place]))
    return Unreadable(message, settings=[role])


def _is_other_measure(grid: Grid, column: str) -> bool:
    name = words(column)
    if grid.is_empty(column) or (_DERIVED.search(name) and not is_error_rate(column)):
        return True
    return not _ACCURACY.search(name) and (
        bool(_OTHER_MEASURE.search(name)) or _counts_rows(grid.sample(column))
    )


def _only_ends_in_id(column: str, columns: Sequence[str]) -> bool:
    """In "cifar id" beside "cifar ood", "id" means in-distribution. In "run id" it does not."""
    name = words(column)
    if not name.endswith(" id") or re.fullmatch(r"(acc\w*|top ?1|score|err(or)?) id", name):
        return False
    return not any(re.search(r"\b(ood|shift(ed)?)$", words(other)) for other in columns)


def _is_identifier(
    grid: Grid, column: str, found: Mapping[str, AccuracyColumn], roles: Roles
) -> bool:
    """Whether a column that is called "ID" or "run id" only numbers the rows or the runs."""
    numbers_rows = ends_in_id(column) or words(column) in ("", "no", "nr", "index", "idx", "序号")
    if not numbers_rows or _ACCURACY.search(words(column)) or not whole_numbers(grid, column):
        return False
    before_name = grid.columns.index(column) < grid.columns.index(str(roles["name_column"]))
    others = [c for c in found if _ACCURACY.search(words(c)) or not whole_numbers(grid, c)]
    has_ood = bool(best_named("ood_column", list(found)))
    return (
        len(others) >= 2
        or _only_ends_in_id(column, grid.columns)
        or (before_name and (bool(others) or len(found) > 2 or not has_ood))
    )


def _restates_accuracy(column: str, found: Mapping[str, AccuracyColumn]) -> bool:
    """Whether a column is the error rate of another, as "top1_err" is of "top1"."""
    return is_error_rate(column) and any(
        np.allclose(1 - found[column].values, read.values, atol=0.001, equal_nan=True)
        for other, read in found.items()
        if not is_error_rate(other)
    )


def whole_numbers(grid: Grid, column: str) -> bool:
    return all(cell.isdecimal() for cell in grid.sample(column) if number(cell))


def _counts_rows(cells: list[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    filled = [cell for cell in cells if cell.isdecimal() or number(cell)]
    return bool(filled) and any(
        all(cell == str(n) for n, cell in enumerate(filled, first)) for first in (0, 1)
    )


def mostly_numbers(cells: list[str]) -> bool:
    return sum(number(cell) is not None for cell in cells) >= sum(map(bool, cells)) / 2


def _count_values(grid: Grid, column: str) -> int:
    return len({cell.casefold() for cell in grid.cells(column) if cell})
