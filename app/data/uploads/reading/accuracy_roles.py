"""Which columns of a table of models hold their names, groups and accuracies."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from ....i18n import phrase
from ...tables import AXES, MAX_GROUPS
from .cells import excerpt, is_gap, mostly_numbers, number
from .headings import best_named, ends_in_id, words
from .notes import Unreadable
from .raw_table import RawTable
from .table import Draft
from .units import AccuracyColumn, read_column

_ACCURACY = re.compile(r"\bacc|top ?[15]|准确率|精度")
_TOP_FIVE = re.compile(r"(top|acc) ?5")
_AVERAGE = re.compile(r"\b(avg|average|mean|overall|total)\b|平均|均值")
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
_EXAMPLE = re.compile(r"(example|sample|image|img|instance|question|doc) ?(id|idx|index)")
_TRUTH = re.compile(r"((true|gold) )?(label|class|target)|y( true)?|gold|ground truth|标签")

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
EXAMPLES = phrase(
    "upload.examples",
    "A row of this file is an example, not a model: it has the column “{column}”. Work out each "
    "model's accuracy on each test, and upload a table of those.",
)


def is_error_rate(column: str) -> bool:
    return bool(_ERROR_RATE.search(words(column)) and not _OTHER_ERROR.search(words(column)))


def refuse_examples(draft: Draft) -> None:
    """Examples are numbered as such, or have true labels beside which no heading says accuracy."""
    raw = draft.raw
    if any(_ACCURACY.search(words(column)) for column in raw.columns):
        return
    has_models = "name_column" in draft.roles or best_named("name_column", raw.columns)
    for column in draft.free():
        cells, name = raw.sample(column), words(column)
        is_truth = _TRUTH.fullmatch(name) and len(set(cells)) <= len(cells) / 2
        if _EXAMPLE.fullmatch(name) or (is_truth and not has_models and name != "target"):
            raise Unreadable(EXAMPLES(column=column))
        if is_truth and set(cells) == {"0", "1"}:
            raise Unreadable(EXAMPLES(column=column))


def choose_name(draft: Draft, others: Sequence[str]) -> None:
    """`others` are columns whose headings give them another job. They are the last resort."""
    raw, free = draft.raw, draft.free()
    worded = [column for column in free if not mostly_numbers(raw.sample(column))]
    worded.sort(key=lambda column: -len(set(raw.sample(column))))
    varied = [c for c in worded if c not in others and len(set(raw.cells(c))) > 1]
    found = best_named("name_column", free) or varied or worded
    numbered = [] if found else [c for c in free if _counts_rows(raw.sample(c))]
    draft.choose("name_column", [*found, *varied, *numbered], is_clear=len(found + numbered) == 1)


def choose_group(draft: Draft) -> None:
    found = best_named("group_column", draft.free())
    counts = {c: len({cell.casefold() for cell in draft.raw.cells(c) if cell}) for c in found}
    usable = [column for column in found if counts[column] <= MAX_GROUPS]
    draft.roles["group_column"] = usable[0] if usable else None
    if found and not usable:
        draft.notes.add(GROUPS_DROPPED(column=found[0], count=counts[found[0]], limit=MAX_GROUPS))


def accuracy_columns(draft: Draft, columns: Sequence[str]) -> dict[str, AccuracyColumn]:
    """Returns the chosen axes, and those of `columns` that hold accuracies or error rates."""
    raw, found = draft.raw, {}
    chosen = {draft.roles[role]: role for role in AXES if role in draft.roles}
    for column in raw.columns:
        is_test = column in chosen or column in draft.test_sets
        if is_test or (column in columns and not _is_other_measure(raw, column)):
            read = read_column(raw, column)
            if read.share >= 0.5 or (read.share and (is_test or _ACCURACY.search(words(column)))):
                found[column] = read
            elif column in chosen:
                raise not_accuracies(raw, column, chosen[column])
    return {
        column: read
        for column, read in found.items()
        if column in chosen
        or not (_is_identifier(draft, column, found) or _restates_accuracy(column, found))
    }


def choose_axes(draft: Draft, columns: Sequence[str]) -> None:
    """Takes the ID and OOD tests that headings name, and the only one left. It asks the rest."""
    raw, roles = draft.raw, draft.roles
    accuracies = [column for column in columns if not is_error_rate(column)]
    # Beside two columns of accuracies, "id_err" is more likely the error bar of one of them.
    usable = accuracies if len(accuracies) > 1 else columns
    named = {
        role: best_named(role, [c for c in usable if c not in roles.values()]) for role in AXES
    }
    if not best_named("ood_column", raw.columns):
        # With no "ood" beside it, an "id" may be an identifier, or the code for Indonesian.
        named["id_column"] = best_named("id_column", list(filter(_says_id, named["id_column"])))
    unread = [c for c in raw.columns if c not in columns and _ACCURACY.search(words(c))]
    for role in (role for role in AXES if role not in roles):
        if len(named[role]) == 1 and named[role][0] not in roles.values():
            roles[role] = named[role][0]
        # Another column must not stand in for one that is plainly meant but cannot be read.
        elif meant := best_named(role, [c for c in unread if not _DERIVED.search(words(c))]):
            raise not_accuracies(raw, meant[0], role)
    missing = [role for role in AXES if role not in roles]
    ranked = sorted((c for c in columns if c not in roles.values()), key=unlikeliness)
    ranked[: len(missing)] = sorted(ranked[: len(missing)], key=columns.index)
    for role in missing:
        free = [c for c in [*named[role], *ranked] if c not in roles.values()]
        is_clear = len({*free} & {*usable}) == 1 and free[0] in usable
        if role == "id_column" and not named[role]:
            tests = [column for column in free if not _AVERAGE.search(words(column))]
            free, is_clear = tests or free, is_clear and free[0] in tests
        if len(ranked) < len(missing):
            draft.choose(missing[-1], [], is_clear=False)
        draft.choose(role, free, is_clear=is_clear)


def unlikeliness(column: str) -> tuple[bool, ...]:
    """Sorts top-1 accuracy first. Top-5, averages and error rates go after other numbers."""
    name = words(column)
    aside = _TOP_FIVE.search(name) or _AVERAGE.search(name) or re.search(r"\btrain| id$", name)
    return is_error_rate(column), bool(aside), not _ACCURACY.search(name)


def not_accuracies(raw: RawTable, column: str, role: str) -> Unreadable:
    cells = raw.cells(column)
    place = next((place for place, cell in enumerate(cells) if not is_gap(cell)), 0)
    message = NOT_ACCURACIES(column=column, row=raw.numbers[place], value=excerpt(cells[place]))
    return Unreadable(message, settings=[role])


def whole_numbers(raw: RawTable, column: str) -> bool:
    return all(cell.isdecimal() for cell in raw.sample(column) if number(cell))


def _says_id(column: str) -> bool:
    return not re.search(r"\bid\b", words(column)) or bool(_ACCURACY.search(words(column)))


def _is_other_measure(raw: RawTable, column: str) -> bool:
    name, cells = words(column), raw.sample(column)
    if _DERIVED.search(name) and not is_error_rate(column):
        return True
    return not _ACCURACY.search(name) and (
        bool(_OTHER_MEASURE.search(name)) or _counts_rows(cells) or set(cells) == {"0", "1"}
    )


def _is_identifier(draft: Draft, column: str, found: Mapping[str, AccuracyColumn]) -> bool:
    """Whether a column that is called "ID" or "run id" only numbers the rows or the runs."""
    raw, name = draft.raw, words(column)
    numbers_rows = ends_in_id(column) or name in ("", "no", "nr", "index", "idx", "序号")
    if not numbers_rows or _ACCURACY.search(name) or not whole_numbers(raw, column):
        return False
    others = [c for c in found if _ACCURACY.search(words(c)) or not whole_numbers(raw, c)]
    is_first = column == raw.columns[0] and bool(others)
    return is_first or len(others) >= 2 or not best_named("ood_column", list(found))


def _restates_accuracy(column: str, found: Mapping[str, AccuracyColumn]) -> bool:
    """Whether a column is the error rate of another, as "top1_err" is of "top1"."""
    return is_error_rate(column) and any(
        np.allclose(1 - found[column].values, read.values, atol=0.001, equal_nan=True)
        for other, read in found.items()
        if not is_error_rate(other)
    )


def _counts_rows(cells: list[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    filled = [cell for cell in cells if cell.isdecimal() or number(cell)]
    return bool(filled) and any(
        all(cell == str(n) for n, cell in enumerate(filled, first)) for first in (0, 1)
    )
