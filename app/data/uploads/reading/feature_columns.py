"""One column of a table of features: what its cells hold, and whether it would be cheating."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....i18n import phrase
from ...tables import MAX_GROUPS
from .cells import categories, excerpt, is_gap
from .headings import ends_in_id, words
from .notes import Unreadable

Values = NDArray[np.float64]

MOSTLY_NUMBERS = 0.9
FEWEST_TO_JUDGE = 10
# A column gives something away if it leaves at most this share of a guess's mistakes.
GIVEN_AWAY = 0.02

_ID = re.compile(r"index|idx|row|row (number|no)|unnamed \d+|uuid|序号")
_A_TIME = re.compile(
    r"(.* )?(timestamp|datetime|date|ts|epoch|created|updated)( .*)?|.* at|time|day|week|month|year"
    r"|.*(日期|时间戳)|时间"
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DECIMAL_COMMA = re.compile(r"[+-]?\d*,\d+(e[+-]?\d+)?", re.IGNORECASE)

UNCLEAR_COMMA = phrase(
    "upload.unclear_comma",
    "In the column “{column}”, the comma of “{example}” could mark decimals or thousands. Save the "
    "numbers with a decimal point and no other separator.",
)


class Column(NamedTuple):
    """values: NaN for a gap.

    categories: what the values stand for, the commonest first. Numbers have none.
    strays: the cells among numbers that were no numbers, and were read as gaps.
    """

    values: Values
    categories: list[str] | None = None
    strays: tuple[str, ...] = ()


def read_column(name: str, cells: list[str]) -> Column:
    with suppress(ValueError):
        values = np.array(cells, float)
        return Column(np.where(np.isfinite(values), values, np.nan))
    sizes = Counter(cell for cell in cells if cell)
    filled = [cell for cell in sizes if not is_gap(cell)]
    numbers = _numbers(name, filled)
    if sum(map(sizes.__getitem__, numbers)) >= MOSTLY_NUMBERS * sum(map(sizes.__getitem__, filled)):
        strays = tuple(cell for cell in filled if cell not in numbers)
        return Column(np.array([numbers.get(cell, np.nan) for cell in cells]), None, strays)
    # Among categories, "none" and "NA" may be values.
    shown = categories(cell for cell in cells if cell.isalpha() or not is_gap(cell))
    shown = {cell: value for cell, value in shown.items() if cell.casefold() not in ("nan", "null")}
    counts = Counter(shown[cell] for cell in cells if cell in shown)
    ordered = sorted(counts, key=lambda value: (-counts[value], value))
    places = {value: place for place, value in enumerate(ordered)}
    return Column(np.array([places.get(shown.get(cell, ""), np.nan) for cell in cells]), ordered)


def _numbers(name: str, cells: list[str]) -> dict[str, float]:
    """The cells that are numbers. A column's commas all mark decimals, or all mark thousands."""
    bare = {
        cell: unicodedata.normalize("NFKC", cell).replace("−", "-").strip("% $€£¥")
        for cell in cells
    }
    decimal = [cell for cell in bare.values() if _DECIMAL_COMMA.fullmatch(cell)]
    grouped = [cell for cell in bare.values() if _GROUPED.fullmatch(cell)]
    is_decimal = not {*decimal} <= {*grouped}
    # If every number has such a comma, the two readings differ only in their unit.
    if decimal == grouped != [] and len(decimal) < len(cells) and not any("." in c for c in cells):
        raise Unreadable(UNCLEAR_COMMA(column=excerpt(name), example=decimal[0]))
    found = {}
    for cell, text in bare.items():
        with suppress(ValueError):
            if is_decimal or _GROUPED.fullmatch(text):
                text = text.replace(",", "." if is_decimal else "")
            found[cell] = value if np.isfinite(value := float(text)) else np.nan
    return found


def is_identifier(name: str, column: Column, sources: NDArray[np.int64]) -> bool:
    """It is named as one, or has other words in most rows, or counts the rows of each source."""
    if ends_in_id(name) or _ID.fullmatch(words(name)):
        return True
    if column.categories is not None:
        return len(column.categories) > max(np.isfinite(column.values).sum() / 2, FEWEST_TO_JUDGE)
    if len(values := column.values) < FEWEST_TO_JUDGE or (values % 1 != 0).any():
        return False
    order = np.argsort(sources, kind="stable")
    rises = np.diff(values[order])[np.diff(sources[order]) == 0] > 0
    return bool(rises.all() or (np.diff(np.sort(values)) == 1).all())


def is_a_clock(name: str, column: Column, sources: NDArray[np.int64]) -> bool:
    """It is named as a time, or never falls from one row of a source to the next."""
    order = np.argsort(sources, kind="stable")
    steps = np.diff(column.values[order])[np.diff(sources[order]) == 0]
    return bool(_A_TIME.fullmatch(words(name)) or (steps >= 0).all())


def gives_away(column: Column, truth: NDArray[np.int64], *, by_order: bool) -> bool:
    """Whether its values name the `truth`, or with `by_order`, whether their size does too."""
    values, truth = column.values[truth >= 0], truth[truth >= 0]
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= (
        len(values) / 2 if column.categories else min(len(values) / 5, MAX_GROUPS)
    ):
        width = truth.max() + 1
        table = np.bincount(places * width + truth, minlength=len(distinct) * width)
        mistakes = len(truth) - table.reshape(-1, width).max(axis=1).sum()
    elif by_order and column.categories is None and np.isfinite(values).mean() > 0.5:
        values, truth = values[np.isfinite(values)], truth[np.isfinite(values)]
        means = np.bincount(truth, values) / np.maximum(np.bincount(truth), 1)
        # Ties go the wrong way round, so that a file sorted by its labels proves nothing.
        in_order = means[truth][np.lexsort((-means[truth], values))]
        mistakes = (in_order != np.sort(in_order)).sum() / 2
    else:
        return False
    guessing = len(truth) - np.bincount(truth).max()
    return bool(guessing >= FEWEST_TO_JUDGE and mistakes <= GIVEN_AWAY * guessing)
