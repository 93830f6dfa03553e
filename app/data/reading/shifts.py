"""Making two sources out of texts that have none.

The sources are named by their rule, as in "year ≤ 2019", which reads the same in any language.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ...i18n import N_, Message, phrase, term
from ..duplicates import fingerprint
from ..tables import Shift
from .cells import categories, is_gap, is_missing, number
from .dates import date_columns, read_dates
from .grid import Grid
from .notes import Notes, Unreadable, excerpt
from .table import Roles, undecided

BY_LENGTH = phrase(
    "upload.by_length",
    "The texts were split by their length in characters, into “{first}” and “{second}”.",
)
BY_COLUMN = phrase(
    "upload.by_column",
    "The texts were split by the column “{column}”, into “{first}” and “{second}”.",
)
BY_VALUE = phrase(
    "upload.by_value",
    "The values of the column “{column}” were dealt to “{first}” and “{second}”, so that the two "
    "share none.",
)
AT_RANDOM = phrase(
    "upload.at_random",
    "The texts were dealt at random to “{first}” and “{second}”. This is the control: there is no "
    "shift to find.",
)
OFFER = phrase(
    "upload.offer_shifts", "If the texts have no source, choose a shift to make: {shifts}."
)
ASSUMED = phrase(
    "upload.assumed_shift",
    "The file names no source, so a shift was made. One can also be made {shifts}.",
)
ALL_ALIKE = phrase(
    "upload.all_alike", "The texts cannot be split by “{column}”, which is the same for them all."
)
NAMES = {
    "length": N_("by length"),
    "date": N_("by date"),
    "column": N_("by another column"),
    "random": N_("at random, as a control"),
}


class _Halves(NamedTuple):
    """`sides` has 0 or 1 for each row, or None where the row has no value."""

    sides: list[int | None]
    first: str
    second: str


def offered(grid: Grid, roles: Roles, notes: Notes) -> list[Shift]:
    free = _free(grid, roles, notes)
    possible: dict[Shift, bool] = {"length": True, "date": bool(date_columns(grid, free))}
    possible |= {"column": bool(free), "random": True}
    return [shift for shift in possible if possible[shift]]


def offer(shifts: Sequence[Shift]) -> Message:
    return OFFER(shifts=[term(NAMES[shift]) for shift in shifts])


def _free(grid: Grid, roles: Roles, notes: Notes) -> list[str]:
    used = [roles.get("text_column"), roles.get("label_column")]
    used += notes.shape["joined"].get("text_column", [])
    return [column for column in grid.columns if column not in used and not grid.is_empty(column)]


def with_shift(grid: Grid, roles: Roles, chosen: Shift | None, notes: Notes) -> tuple[Grid, str]:
    """Adds a column of sources, and fills in its role. Returns the source to train on too."""
    shift, column = chosen or "length", roles.get("shift_column")
    notes.shape["shift"] = shift
    if not chosen:
        others = [term(NAMES[other]) for other in notes.shape["shifts"] if other != shift]
        notes.add(ASSUMED(shifts=others))
    texts = grid.cells(str(roles["text_column"]))
    if shift == "random":
        # A text's own hash deals it, so its duplicates follow it and the rows' order is no matter.
        sides = _at_median([fingerprint(text) if text else None for text in texts], "text")[0]
        halves, said = _Halves(sides, "A", "B"), AT_RANDOM
    elif shift == "length":
        lengths = [None if is_missing(text) else len(text) for text in texts]
        halves, said = _by_order(lengths, "len", str), BY_LENGTH
    else:
        dated = date_columns(grid, _free(grid, roles, notes)) if shift == "date" else []
        if not (column := column or next(iter(dated), None)):
            raise undecided(["shift_column"], grid)
        roles["shift_column"] = column
        halves, said = _by_column(grid, column, shift == "date")
    names = {"first": halves.first, "second": halves.second}
    notes.add(said(**names, **({"column": column} if column else {})))
    sources = {0: halves.first, 1: halves.second, None: ""}
    grid = grid.with_column("shift", [sources[side] for side in halves.sides])
    roles["source_column"] = grid.columns[-1]
    return grid, halves.first


def _by_column(grid: Grid, column: str, is_date: bool) -> tuple[_Halves, Callable[..., Message]]:
    """Numbers and dates are cut at their median. Years and Unix times are numbers."""
    cells, name = grid.cells(column), excerpt(column)
    filled = [cell for cell in set(cells) if not is_gap(cell)]
    numbers = {cell: found for cell in filled if (found := _quantity(cell)) is not None}
    if len(numbers) >= 0.9 * len(filled):
        return _by_order([numbers.get(c) for c in cells], name, "{:.15g}".format), BY_COLUMN
    if is_date or date_columns(grid, [column]):
        dates = read_dates(grid, column)
        return _by_order(dates, name, lambda d: str(d).removesuffix(" 00:00:00")), BY_COLUMN
    values = categories(cell for cell in cells if not is_missing(cell))
    sizes = Counter(values[cell] for cell in cells if cell in values)
    if len(sizes) < 2:
        raise Unreadable(ALL_ALIKE(column=name), settings=["shift", "shift_column"])
    # The commonest value goes first, and each one goes to the half that is smaller so far.
    totals, side_of = [0, 0], {}
    for value in sorted(sizes, key=lambda value: (-sizes[value], fingerprint(value))):
        side_of[value] = side = int(totals[1] < totals[0])
        totals[side] += sizes[value]
    names = list(side_of) if len(sizes) == 2 else [f"{name} A", f"{name} B"]
    sides = [side_of[values[cell]] if cell in values else None for cell in cells]
    return _Halves(sides, *names), BY_VALUE


def _quantity(cell: str) -> float | None:
    """Unlike an accuracy, a count or a price may have commas between its thousands."""
    plain = cell.strip("$€£¥ ")
    if re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", plain):
        plain = plain.replace(",", "")
    found = number(plain)
    return found.value if found else None


def _by_order(values: Sequence[Any], name: str, written: Callable[[Any], str]) -> _Halves:
    sides, cut = _at_median(values, name)
    return _Halves(sides, f"{name} ≤ {written(cut)}", f"{name} > {written(cut)}")


def _at_median(values: Sequence[Any], name: str) -> tuple[list[int | None], Any]:
    """Cuts as near the middle as it can without parting equal values."""
    sizes: Mapping[Any, int] = Counter(value for value in values if value is not None)
    if len(sizes) < 2:
        raise Unreadable(ALL_ALIKE(column=name), settings=["shift", "shift_column"])
    ordered = sorted(sizes)
    *below, total = accumulate(sizes[value] for value in ordered)
    cut = ordered[min(range(len(below)), key=lambda k: abs(2 * below[k] - total))]
    return [None if value is None else int(value > cut) for value in values], cut
