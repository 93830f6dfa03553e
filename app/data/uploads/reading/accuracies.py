"""A table with a row for each model and two or more columns of accuracies."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ....i18n import N_, Message, phrase
from ...tables import AXES, MAX_GROUPS, Unit
from ..store import as_json
from .accuracy_roles import accuracy_columns, choose_axes, is_error_rate, refuse_examples
from .cells import categories, excerpt, is_gap, shortened
from .long_table import NO_NAME
from .notes import Notes, Unreadable, row_list
from .raw_table import NO_ROWS, RawTable
from .repeated_rows import one_row_each
from .summary_rows import summary_rows
from .table import PREVIEW_ROWS, Draft, ParsedTable, Roles, first_rows
from .units import AccuracyColumn, first_numbers, read_column, says_percent

UNITS: tuple[Unit, ...] = ("fraction", "percent")

GAPS = phrase(
    "upload.gaps",
    "The column “{column}” has no accuracy in {count:,} of the rows that were kept ({rows}), "
    "so its charts leave those out.",
)
BAD_VALUE = phrase(
    "upload.bad_value",
    "“{value}” in row {row} of the column “{column}” is not an accuracy. "
    "Write it as 76.1, 76.1% or 0.761.",
)
ERROR_RATES = phrase(
    "upload.error_rates",
    "The error rates in {columns} were turned into accuracies: an error of 20% is an accuracy "
    "of 80%.",
)
TOO_MANY_GROUPS = phrase(
    "upload.too_many_groups",
    "The column “{column}” holds more than the limit of {limit} different groups. "
    "Is it the right column?",
)
SPARSE_GROUPS = phrase(
    "upload.sparse_groups",
    "The column “{column}” names each group only once, so {count:,} models are in no group. "
    "If its cells were merged, upload the workbook itself, because CSV does not keep that.",
)
WHICH_UNIT = phrase(
    "upload.which_unit",
    "No number in “{column}” is above 1. Are they fractions of 1, or percentages?",
)
COMPARISON = phrase("upload.models_compared", "{count:,} models, {id} against {ood}.")
SUMMARY = N_("a total, an average or another summary, not a model")
TOO_FEW = N_("fewer than two accuracies")


def read_accuracies(draft: Draft) -> ParsedTable:
    """A row is kept if some pair of columns could place it on a chart."""
    roles, notes, chosen = draft.roles, draft.notes, draft.choices.chosen
    # A long table's test sets become columns only once it is widened.
    tests = replace(draft.choices, chosen={r: c for r, c in chosen.items() if r in AXES})
    rest = replace(draft.choices, chosen={r: c for r, c in chosen.items() if r not in AXES})
    roles |= rest.roles(draft.raw.columns)
    if len(tests.chosen) < len(AXES) and "accuracy_column" not in roles:
        refuse_examples(draft)
    one_row_each(draft, list(tests.chosen.values()))
    taken = [roles["name_column"], roles["group_column"]]
    roles |= tests.roles(draft.raw.columns, taken)
    draft.raw = raw = _models_only(draft.raw, str(roles["name_column"]), notes)
    numeric = accuracy_columns(draft, draft.free())
    choose_axes(draft, list(numeric))
    axes = [str(roles[role]) for role in AXES]
    measured = _as_accuracies(_with_units(draft, numeric), axes, notes)

    enough = sum(~np.isnan(read.values) for read in measured.values()) >= 2
    for place in np.flatnonzero(np.logical_not(enough)):
        notes.leave_out(raw.numbers[place], TOO_FEW)
    kept: list[int] = np.flatnonzero(enough).tolist()
    if not kept:
        raise Unreadable(NO_ROWS(), *notes.omissions())
    for column in axes:
        for warning in _column_warnings(raw, column, measured[column], kept):
            notes.add(warning)
    groups = _groups(raw, [c for c in raw.columns if c not in numeric], roles, kept)
    if group := roles["group_column"]:
        grouped = sum(groups[group].values())
        if grouped == len(groups[group]) <= len(kept) / 2:
            notes.add(SPARSE_GROUPS(column=group, count=len(kept) - grouped))

    def accuracies(column: str, places: list[int]) -> list[float | None]:
        return [None if math.isnan(v) else v for v in measured[column].values[places].tolist()]

    def members() -> Iterator[tuple[str, bytes]]:
        for place, column in enumerate(raw.columns):
            yield f"text/{place}.json", as_json(_text(raw, column, kept, column in groups))
            if column in measured:
                yield f"accuracy/{place}.json", as_json(accuracies(column, kept))

    preview = first_rows(raw, kept)
    for column in measured:
        for row, value in zip(preview, accuracies(column, kept[:PREVIEW_ROWS]), strict=True):
            row[column] = value
    for column in groups:
        for row, cell in zip(preview, _text(raw, column, kept, True), strict=False):
            row[column] = cell
    fields = {
        "accuracy_columns": list(measured),
        "units": {column: read.unit for column, read in measured.items()},
        "groups": groups,
    }
    count = int(np.isfinite(sum(measured[column].values for column in axes)).sum())
    comparison = COMPARISON(count=count, id=excerpt(axes[0]), ood=excerpt(axes[1]))
    return ParsedTable(len(kept), preview, comparison, fields, members())


def _models_only(raw: RawTable, column: str, notes: Notes) -> RawTable:
    """Drops the rows that are not models. This comes first, since a sum would mislead the unit."""
    names = raw.cells(column)
    summaries, kept = summary_rows(raw, names), []
    for place, name in enumerate(names):
        if not name:
            notes.leave_out(raw.numbers[place], NO_NAME)
        elif place in summaries:
            notes.leave_out(raw.numbers[place], SUMMARY)
        else:
            kept.append(place)
    if not kept:
        raise Unreadable(NO_ROWS(), *notes.omissions(), settings=["name_column"])
    return raw if len(kept) == len(names) else raw.only(kept)


def _with_units(draft: Draft, columns: Mapping[str, AccuracyColumn]) -> dict[str, AccuracyColumn]:
    """Settles the units of the two tests, and drops any unused column that no unit fits."""
    raw, columns = draft.raw, dict(columns)
    tests = {option: str(draft.roles[role]) for role, option in AXES.items()}
    has_percent = any(columns[column].unit == "percent" for column in tests.values())
    for option, column in tests.items():
        unit, read = draft.options.units.get(option), columns[column]
        if not unit and read.unit == "fraction" and (has_percent or says_percent(column)):
            draft.notes.ask(option, WHICH_UNIT(column=column), UNITS)
        elif not unit and read.unit is None and read.doubt:
            possible = [one for one in UNITS if read_column(raw, column, one).unit]
            draft.notes.ask(option, read.doubt, possible)
            unit = possible[0]
        if unit:
            columns[column] = read = read_column(raw, column, unit)
        if read.unit is None and read.doubt:
            raise Unreadable(read.doubt, settings=[option])
    return {column: read for column, read in columns.items() if read.unit}


def _as_accuracies(
    columns: Mapping[str, AccuracyColumn], axes: list[str], notes: Notes
) -> dict[str, AccuracyColumn]:
    """Converts the error rates if the chart uses one, and otherwise drops them."""
    errors = list(filter(is_error_rate, columns))
    if not any(column in errors for column in axes):
        return {column: read for column, read in columns.items() if column not in errors}
    notes.add(ERROR_RATES(columns=[f"“{excerpt(c)}”" for c in axes if c in errors]))
    converted = {c: replace(columns[c], values=np.round(1 - columns[c].values, 12)) for c in errors}
    return {**columns, **converted}


def _column_warnings(
    raw: RawTable, column: str, read: AccuracyColumn, kept: list[int]
) -> Iterator[Message]:
    if read.doubt:
        yield read.doubt
    yield from first_numbers(raw, column)
    missing, cells = np.isnan(read.values), raw.cells(column)
    wrong = next((place for place in np.flatnonzero(missing) if not is_gap(cells[place])), None)
    if wrong is not None:
        yield BAD_VALUE(value=excerpt(cells[wrong]), row=raw.numbers[wrong], column=column)
    if gaps := [raw.numbers[place] for place in kept if missing[place]]:
        yield GAPS(column=column, count=len(gaps), rows=row_list(gaps))


def _text(raw: RawTable, column: str, kept: list[int], as_groups: bool = False) -> list[str]:
    if raw.is_empty(column):
        return [""] * len(kept)
    everything = raw.cells(column)
    cells = [everything[place] for place in kept]
    return list(map(categories(cells).__getitem__ if as_groups else shortened, cells))


def _groups(
    raw: RawTable, columns: list[str], roles: Roles, kept: list[int]
) -> dict[str, dict[str, int]]:
    """For each of `columns` that has few enough values to be groups, counts the rows of each."""
    groups = {}
    for column in columns:
        if column != roles["name_column"] and len(set(raw.sample(column))) <= 10 * MAX_GROUPS:
            sizes = Counter(filter(None, _text(raw, column, kept, True)))
            if 0 < len(sizes) <= MAX_GROUPS:
                groups[column] = dict(sizes)
    if (chosen := roles["group_column"]) and chosen not in groups:
        if any(_text(raw, chosen, kept)):
            message = TOO_MANY_GROUPS(column=chosen, limit=MAX_GROUPS)
            raise Unreadable(message, settings=["group_column"])
        roles["group_column"] = None
    return groups
