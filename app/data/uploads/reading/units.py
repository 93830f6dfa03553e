"""Reading a column of accuracies in one unit, which is percent or fractions of 1."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ....i18n import Message, phrase
from ...tables import Unit
from .cells import TWO_NUMBERS, excerpt, is_gap, number
from .raw_table import RawTable

READ_AS_PERCENT = phrase(
    "upload.read_as_percent",
    "The column “{column}” was read in percent throughout: {value} in row {row} is {accuracy:.2%}.",
)
AMBIGUOUS = phrase(
    "upload.ambiguous_unit",
    "The column “{column}” could be in percent or in fractions: row {row} has {value}, but row "
    "{other_row} has {other}. Correct the wrong one, or choose the column's unit.",
)
FIRST_NUMBERS = phrase(
    "upload.first_numbers",
    "Cells of the column “{column}” hold two numbers, such as “{value}”. The first was read.",
)
ABOVE_ONE = phrase(
    "upload.above_one",
    "The column “{column}” cannot be in fractions of 1, because row {row} has {value}. "
    "Correct that, or choose percent as its unit.",
)


@dataclass(frozen=True)
class AccuracyColumn:
    """values: fractions of 1, with NaN where a cell holds no accuracy.

    share: the share of the filled cells that hold an accuracy.
    unit: the unit of the numbers that have no percent sign, or None if no unit fits them.
    doubt: a number that may be a slip, or why no unit fits.
    """

    values: NDArray[np.float64]
    share: float
    unit: Unit | None
    doubt: Message | None = None


def read_column(raw: RawTable, column: str, chosen: Unit | None = None) -> AccuracyColumn:
    """The unit belongs to the column: 0.8 is 80% beside 0.76, and 0.8% beside 28.2."""
    cells = raw.cells(column)
    counts = Counter(cells)
    parsed = {cell: n for cell in counts if (n := number(cell)) and 0 <= n.value <= 100}
    written = np.array([parsed[cell].value if cell in parsed else math.nan for cell in cells])
    has_sign = np.array([cell in parsed and parsed[cell].percent for cell in cells])
    filled = sum(n for cell, n in counts.items() if cell in parsed or not is_gap(cell))
    share = np.count_nonzero(~np.isnan(written)) / max(filled, 1)

    def read_as(unit: Unit | None, doubt: Message | None = None) -> AccuracyColumn:
        values: NDArray[np.float64] = np.where(
            has_sign | (unit != "fraction"), written / 100, written
        )
        return AccuracyColumn(np.round(values, 12), share, unit, doubt)

    def example(among: NDArray[np.bool_]) -> dict[str, str | int]:
        place = int(among.argmax())
        return {"column": column, "value": excerpt(cells[place]), "row": raw.numbers[place]}

    large = ~has_sign & (written > 1)
    small = ~has_sign & (written > 0) & (written <= 1)
    if chosen == "fraction" and large.any():
        return read_as(None, ABOVE_ONE(**example(large)))
    if chosen:
        return read_as(chosen)
    if not (large | has_sign).any():
        return read_as("fraction")
    if not small.any() or (large.any() and says_percent(column)):
        return read_as("percent")
    first_small = float(written[small.argmax()])
    if (large | has_sign).sum() >= small.sum():
        return read_as("percent", READ_AS_PERCENT(**example(small), accuracy=first_small / 100))
    other = example(large | has_sign)
    return read_as(None, AMBIGUOUS(**example(small), other=other["value"], other_row=other["row"]))


def first_numbers(raw: RawTable, column: str) -> list[Message]:
    """Warns if cells such as "71.5 (71.1)" gave only their first number."""
    found = next(filter(TWO_NUMBERS.fullmatch, raw.cells(column)), None)
    return [FIRST_NUMBERS(column=column, value=found)] if found else []


def says_percent(column: str) -> bool:
    return any(sign in column.casefold() for sign in ("%", "％", "percent", "百分"))
