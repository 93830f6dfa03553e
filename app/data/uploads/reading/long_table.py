"""A table with a row for each model and test set, turned into one with a row for each model."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sized
from statistics import fmean

import numpy as np

from ....i18n import N_, Message, phrase
from ...duplicates import folded
from .accuracy_roles import is_error_rate, not_accuracies
from .cells import categories, column_list, excerpt, is_missing, mostly_numbers, number
from .header import distinct
from .notes import Unreadable
from .raw_table import RawTable, packed
from .table import Draft, Roles
from .units import first_numbers, read_column, says_percent

MAX_TEST_SETS = 400

NO_NAME = N_("no name")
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


def widen(draft: Draft, measure: str) -> None:
    """The accuracies stay as they were written, so that each test set's unit is found as usual."""
    raw, roles, notes = draft.raw, draft.roles, draft.notes
    name, test, accuracy = (str(roles[f"{r}_column"]) for r in ("name", "test_set", "accuracy"))
    tests = raw.cells(test)
    tests = list(map(categories(tests).__getitem__, tests))
    if not read_column(raw, accuracy).share:
        raise not_accuracies(raw, accuracy, "accuracy_column")

    first: dict[str, int] = {}  # Each model's first row.
    models: list[tuple[int, int]] = []  # Each usable row, with the first row of its model.
    scores: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    rows = zip(raw.cells(name), tests, raw.cells(accuracy), strict=True)
    for place, (model, test_set, cell) in enumerate(rows):
        if not model or is_missing(test_set):
            notes.leave_out(raw.numbers[place], NO_TEST_SET if model else NO_NAME)
        elif not ((value := number(cell)) and 0 <= value.value <= 100):
            notes.leave_out(raw.numbers[place], NO_ACCURACY)
        else:
            models.append((place, first.setdefault(folded(model), place)))
            scores[test_set][models[-1][1]].append(cell)
    if len(scores) > MAX_TEST_SETS:
        message = TOO_MANY_TEST_SETS(column=test, count=len(scores), limit=MAX_TEST_SETS)
        raise Unreadable(message, settings=["test_set_column"])
    if sum(map(len, scores.values())) == len(first):
        message = NO_MODEL_TWICE(tests=column_list(list(scores)))
        raise Unreadable(message, *notes.omissions(), settings=["name_column", "test_set_column"])
    for warning in [*first_numbers(raw, accuracy), *_gaps(scores, len(first))]:
        notes.add(warning)
    repeated = [len(cells) for of_set in scores.values() for cells in of_set.values() if cells[1:]]
    if repeated and draft.options.layout.get("repeats") != "average":
        notes.add(AVERAGED(rows=sum(repeated), count=len(repeated)))

    starts = list(first.values())
    about = [
        c for c in raw.columns if c not in (test, accuracy) and _describes(raw, c, roles, models)
    ]
    described = RawTable(raw.numbers, {c: raw.packed[c] for c in about}).only(starts)
    errors, sign = is_error_rate(measure), says_percent(measure)
    headings = distinct([*about, *(f"{one} error" if errors else one for one in scores)])
    measured = {
        heading: packed([_mean(of_set[k], sign) if k in of_set else "" for k in starts])
        for heading, of_set in zip(headings[len(about) :], scores.values(), strict=True)
    }
    # The order of files or rows says nothing, so the easiest test is offered first as the ID test.
    wide = RawTable(described.numbers, measured)
    means = {c: float(np.nanmean(read_column(wide, c).values)) for c in measured}
    easiest = (min if errors else max)(means, key=means.__getitem__)
    draft.raw = RawTable(wide.numbers, {**described.packed, easiest: measured[easiest], **measured})
    draft.test_sets = draft.raw.columns[len(about) :]


def average_rows(draft: Draft, measures: Collection[str]) -> None:
    """Makes one row of those that have the same name and group, in a table that is not long."""
    raw, rows = draft.raw, defaultdict(list)
    keys = filter(None, map(draft.roles.get, ["name_column", "group_column"]))
    for place, key in enumerate(zip(*map(raw.cells, keys), strict=True)):
        rows[tuple(map(folded, key)) if key[0] else place].append(place)
    first = raw.only([places[0] for places in rows.values()])
    for column in measures:
        cells, sign = raw.cells(column), says_percent(column)
        means = [_mean([cells[place] for place in places], sign) for places in rows.values()]
        first.packed[column] = packed(means)
    draft.raw = first


def _describes(raw: RawTable, column: str, roles: Roles, models: list[tuple[int, int]]) -> bool:
    """Whether a column says something of the model, such as its family, and not of one test."""
    if column in roles.values():
        return True
    if mostly_numbers(raw.sample(column)):
        return False
    cells = raw.cells(column)
    return all(cells[place] == cells[first] or not cells[place] for place, first in models)


def _mean(cells: list[str], in_percent: bool) -> str:
    values = [found for cell in cells if (found := number(cell))]
    if not values:
        return ""
    if signed := any(found.percent for found in values):
        mean = fmean(v * 100 if v <= 1 and not percent else v for v, percent in values)
    else:
        mean = fmean(found.value for found in values)
    return f"{mean:.12g}{'%' if signed or (in_percent and mean > 1) else ''}"


def _gaps(scores: Mapping[str, Sized], total: int) -> Iterator[Message]:
    gaps = [f"“{excerpt(t)}” {total - len(s):,}" for t, s in scores.items() if len(s) < total]
    if gaps:
        yield MISSING(total=total, counts=", ".join(gaps[:12]) + ", …" * (len(gaps) > 12))
