"""A table with a row for each model and test set, turned into one with a row for each model."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np

from ...i18n import N_, phrase
from ..duplicates import folded
from ..tables import MAX_COLUMNS
from .accuracies import NO_NAME
from .accuracy_roles import (
    accuracy_columns,
    choose_name,
    is_error_rate,
    mostly_numbers,
    not_accuracies,
    unlikeliness,
    whole_numbers,
)
from .cells import categories, is_missing, number
from .grid import Grid, packed
from .header import distinct
from .headings import best_named, column_list, words
from .joining import with_full_names
from .notes import Notes, Unreadable, excerpt
from .table import Roles, assume, undecided
from .units import read_column, says_percent

MAX_TEST_SETS = MAX_COLUMNS - 100  # The rest are for the columns that describe the models.

# A heading made of these words names a measure. Any other word may name a test set.
_MEASURE = re.compile(
    r"( ?(acc|accuracy|top|score|value|result|metric|f|em|exact|match|err|error|rate|precision"
    r"|recall|auc|auroc|ece|nll|mcc|mean|avg|per|class|macro|micro|balanced|norm|test|eval|at"
    r"|percent|pct|\d|准确率|精度|错误率|得分))+"
)

NO_TEST_SET = N_("no test set")
NO_ACCURACY = N_("no accuracy")
AVERAGED = phrase(
    "upload.averaged",
    "Repeated measurements of a model on a test set were averaged: {rows:,} rows gave {count:,} "
    "accuracies.",
)
MISSING = phrase(
    "upload.missing_models", "Of the {total:,} models, this many are missing from each: {counts}."
)
ONE_METRIC = phrase(
    "upload.one_metric", "Only the rows with “{metric}” in the column “{column}” were read."
)
TOO_MANY_TEST_SETS = phrase(
    "upload.too_many_test_sets",
    "The column “{column}” holds {count:,} different test sets, and the limit is {limit}. "
    "Is it the right column?",
)
NO_MODEL_TWICE = phrase(
    "upload.no_model_twice",
    "No model has an accuracy on two of the test sets {tests}. A model must have the same name in "
    "each.",
)


def is_long(grid: Grid, roles: Roles, files: str | None, notes: Notes) -> bool:
    """If the table is long, fills in the roles of its name, its test set and its accuracy.

    `files` is the column of the files' names, if there were several.
    """
    if roles.get("test_set_column", True) is None:
        return False
    told = bool(roles.get("test_set_column") or roles.get("accuracy_column"))
    free = [c for c in grid.columns if c not in roles.values() and c != files]
    headed = best_named("test_set_column", [c for c in free if len(set(grid.cells(c))) > 1])
    found = roles | {"test_set_column": roles.get("test_set_column") or next(iter(headed), files)}
    # A harness may write a file for each model.
    if headed and files and not best_named("name_column", free):
        found.setdefault("name_column", files)
    said = Notes()
    try:
        choose_name(grid, found, said)
    except Unreadable:
        if told:
            raise
        return False
    names = grid.cells(str(found["name_column"]))
    if not (told or files) and len(set(names)) == len(names):
        return False

    measures = list(accuracy_columns(grid, found))
    if not roles.get("test_set_column"):
        # Beside two columns such as "clean" and "corrupted", "dataset" only describes the model.
        plain = all(_MEASURE.fullmatch(words(c)) or whole_numbers(grid, c) for c in measures)
        is_wide = len(measures) > 1 and not (
            plain and any(map(_MEASURE.fullmatch, map(words, measures)))
        )
        others = [c for c in free if c not in found.values() and not mostly_numbers(grid.sample(c))]
        tried = [*([] if is_wide and not told else headed), *filter(None, [files])]
        tried += others if told or len(measures) == 1 else []
        crossing = (c for c in tried if c != found["name_column"] and _cross(names, grid.cells(c)))
        test = next(crossing, files if len(measures) < 2 else None)
        if files and test == files and not told and best_named("ood_column", measures):
            return False
        if test is None and told:
            raise undecided(["test_set_column"], grid)
        if test is None or not (measures or told or files):
            return False
        found["test_set_column"] = test
        if test != files:
            assume(found, "test_set_column", test, said)
    if not found.get("accuracy_column"):
        if not measures:
            roles |= found
            raise undecided(["accuracy_column"], grid)
        found["accuracy_column"] = min(measures, key=lambda c: _rank(c, whole_numbers(grid, c)))
        if len(measures) > 1:
            assume(found, "accuracy_column", str(found["accuracy_column"]), said)
    roles |= found
    for warning in said.warnings():
        notes.add(warning)
    notes.reshaped = True
    return True


def _rank(measure: str, is_whole: bool = False) -> tuple[bool, ...]:
    return not _MEASURE.fullmatch(words(measure)), *unlikeliness(measure), is_whole


def _cross(names: Sequence[str], tests: Sequence[str]) -> bool:
    """Whether the models have one and a half test sets each, or more."""
    keys = list(map(folded, names))
    pairs = {pair for pair in zip(keys, tests, strict=True) if all(pair)}
    few = len(set(tests)) <= MAX_TEST_SETS
    return few and len(pairs) >= 1.5 * len({name for name, _test in pairs}) > 0


def widened(grid: Grid, roles: Roles, name_is_chosen: bool, notes: Notes) -> Grid:
    """The accuracies stay as they were written, so that each test set's unit is found as usual."""
    test, accuracy = str(roles["test_set_column"]), str(roles["accuracy_column"])
    grid, measure = _of_one_metric(grid, roles, notes)
    tests = grid.cells(test)
    tests = list(map(categories(tests).__getitem__, tests))
    if not name_is_chosen:
        free = [column for column in grid.columns if column not in roles.values()]
        grid = with_full_names(grid, roles, free, notes, tests)
    name = str(roles["name_column"])
    if not read_column(grid, accuracy).share:
        raise not_accuracies(grid, accuracy, "accuracy_column")

    first: dict[str, int] = {}  # Each model's first row.
    models: list[tuple[int, int]] = []  # Each usable row, with the first row of its model.
    scores: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    rows = zip(grid.cells(name), tests, grid.cells(accuracy), strict=True)
    for place, (model, test_set, cell) in enumerate(rows):
        if not model or is_missing(test_set):
            notes.leave_out(grid.numbers[place], NO_TEST_SET if model else NO_NAME)
        elif not ((value := number(cell)) and 0 <= value.value <= 100):
            notes.leave_out(grid.numbers[place], NO_ACCURACY)
        else:
            models.append((place, first.setdefault(folded(model), place)))
            scores[test_set][models[-1][1]].append(cell)
    if len(scores) > MAX_TEST_SETS:
        message = TOO_MANY_TEST_SETS(column=test, count=len(scores), limit=MAX_TEST_SETS)
        raise Unreadable(message, settings=["test_set_column"])
    if sum(map(len, scores.values())) == len(first):
        message = NO_MODEL_TWICE(tests=column_list(list(scores)))
        raise Unreadable(message, *notes.omissions(), settings=["name_column", "test_set_column"])
    _note_repeats_and_gaps(scores, len(first), notes)

    starts = list(first.values())
    about = [
        c for c in grid.columns if c not in (test, accuracy) and _describes(grid, c, roles, models)
    ]
    described = Grid(grid.numbers, {c: grid.packed[c] for c in about}).only(starts)
    errors, sign = is_error_rate(measure), says_percent(measure)
    headings = distinct([*about, *(f"{one} error" if errors else one for one in scores)])
    measured = {
        heading: packed([_mean(of_set[k], sign) if k in of_set else "" for k in starts])
        for heading, of_set in zip(headings[len(about) :], scores.values(), strict=True)
    }
    # The order of files or rows says nothing, and models do best on what they were trained for.
    wide = Grid(described.numbers, measured)
    means = {c: float(np.nanmean(read_column(wide, c).values)) for c in measured}
    easiest = (min if errors else max)(means, key=means.__getitem__)
    return Grid(wide.numbers, {**described.packed, easiest: measured[easiest], **measured})


def _of_one_metric(grid: Grid, roles: Roles, notes: Notes) -> tuple[Grid, str]:
    """Some harnesses write a row for each metric too. Returns the name of the one that is kept."""
    used = [*roles.values(), *(c for parts in notes.shape["joined"].values() for c in parts)]
    for column in grid.columns:
        if column not in used and words(column) in ("metric", "measure", "metric name", "指标"):
            cells = grid.cells(column)
            metric = min(dict.fromkeys(cells), key=_rank)
            if len(set(cells)) > 1:
                notes.add(ONE_METRIC(metric=excerpt(metric), column=column))
            return grid.only([k for k, cell in enumerate(cells) if cell == metric]), metric
    return grid, str(roles["accuracy_column"])


def _describes(grid: Grid, column: str, roles: Roles, models: list[tuple[int, int]]) -> bool:
    """Whether a column says something of the model, such as its family, and not of one test."""
    if column in roles.values():
        return True
    if mostly_numbers(grid.sample(column)):
        return False
    cells = grid.cells(column)
    return all(cells[place] == cells[first] or not cells[place] for place, first in models)


def _mean(cells: list[str], in_percent: bool) -> str:
    values = [found for cell in cells if (found := number(cell))]
    if signed := any(found.percent for found in values):
        mean = fmean(v * 100 if v <= 1 and not percent else v for v, percent in values)
    else:
        mean = fmean(found.value for found in values)
    return f"{mean:.12g}{'%' if signed or (in_percent and mean > 1) else ''}"


def _note_repeats_and_gaps(
    scores: Mapping[str, Mapping[int, list[str]]], total: int, notes: Notes
) -> None:
    if repeated := [len(c) for of_set in scores.values() for c in of_set.values() if len(c) > 1]:
        notes.add(AVERAGED(rows=sum(repeated), count=len(repeated)))
    gaps = [f"“{excerpt(t)}” {total - len(s):,}" for t, s in scores.items() if len(s) < total]
    if gaps:
        notes.add(MISSING(total=total, counts=", ".join(gaps[:12]) + ", …" * (len(gaps) > 12)))
