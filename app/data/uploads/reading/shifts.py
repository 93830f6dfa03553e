"""Making two sources out of texts that have none.

The sources are named by their rule, as in "year ≤ 2019", which reads the same in any language.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from ....i18n import phrase
from ...duplicates import fingerprint
from ...tables import Shift
from .cells import categories, excerpt, is_gap, is_missing, number
from .dates import date_columns, read_dates
from .notes import Unreadable
from .raw_table import RawTable
from .table import ONE_SOURCE, Draft

ALL_ALIKE = phrase(
    "upload.all_alike", "The texts cannot be split by “{column}”, which is the same for them all."
)
WHICH_SHIFT = phrase(
    "upload.which_shift", "These texts have one source. How should they be split to make a shift?"
)


class _Halves(NamedTuple):
    """`sides` has 0 or 1 for each row, or None where the row has no value."""

    sides: list[int | None]
    first: str
    second: str


def offer_shifts(draft: Draft) -> None:
    free = _free(draft)
    possible: dict[Shift, bool] = {"length": True, "date": bool(date_columns(draft.raw, free))}
    possible |= {"column": bool(free), "random": True}
    draft.notes.shape["shifts"] = [shift for shift in possible if possible[shift]]


def _free(draft: Draft) -> list[str]:
    own = [*draft.free(), *filter(None, map(draft.roles.get, ["source_column", "shift_column"]))]
    return [column for column in own if len(set(draft.raw.cells(column))) > 1]


def make_shift(draft: Draft) -> str:
    """Adds a column of sources, and fills in its role. Returns the source to train on."""
    raw, roles, shape = draft.raw, draft.roles, draft.notes.shape
    if not (shift := draft.options.layout.get("shift")):
        draft.notes.ask("shift", WHICH_SHIFT(), [*shape["shifts"], "none"])
    shape["shift"] = shift = shift or shape["shifts"][0]
    texts = raw.cells(str(roles["text_column"]))
    if shift == "none":
        halves = _Halves([0] * len(texts), ONE_SOURCE, "")
    elif shift == "random":
        # A text's own hash deals it, so its duplicates follow it and the rows' order is no matter.
        sides = _at_median([fingerprint(text) if text else None for text in texts], "text")[0]
        halves = _Halves(sides, "A", "B")
    elif shift == "length":
        halves = _by_order([None if is_missing(text) else len(text) for text in texts], "len", str)
    else:
        if "shift_column" not in roles:
            found = date_columns(raw, _free(draft)) if shift == "date" else _free(draft)
            draft.choose("shift_column", found, is_clear=len(found) == 1)
        halves = _by_column(raw, str(roles["shift_column"]), shift == "date")
    sources = {0: halves.first, 1: halves.second, None: ""}
    draft.raw = raw.with_column("shift", [sources[side] for side in halves.sides])
    roles["source_column"] = draft.raw.columns[-1]
    return halves.first


def _by_column(raw: RawTable, column: str, is_date: bool) -> _Halves:
    """Numbers and dates are cut at their median. Years and Unix times are numbers."""
    cells, name = raw.cells(column), excerpt(column)
    filled = [cell for cell in set(cells) if not is_gap(cell)]
    numbers = {cell: found for cell in filled if (found := _quantity(cell)) is not None}
    if len(numbers) >= 0.9 * len(filled):
        return _by_order([numbers.get(c) for c in cells], name, "{:.15g}".format)
    if is_date or date_columns(raw, [column]):
        dates = read_dates(raw, column)
        return _by_order(dates, name, lambda d: str(d).removesuffix(" 00:00:00"))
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
    return _Halves(sides, *names)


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
