"""What a cell says, however it was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...duplicates import folded
from ...tables import MAX_NAME

# This matches terminal colours, control characters other than spacing, invisible marks and lone
# surrogates.
_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ud800-\udfff]"
)
_NO_VALUE = re.compile(r"n/a|nan|null|#(n/a|ref!|value!|name\?|div/0!|num!|null!)|", re.IGNORECASE)
_NUMBER = re.compile(
    r"([+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)"
    # A spread, a gain or a footnote's mark may follow. "45 (90.0)" may be a count and its share.
    r"(?: ?(?:±|\+/?-) ?[\d.,]+ ?(%?)| ?\((?:[-+−±↑↓] ?[\d.,]+%?|\d\.\d+)\))?[*†‡]*",
    re.IGNORECASE,
)
# A best score may be followed by a mean, or an exact match by an F1.
TWO_NUMBERS = re.compile(r"(\d+\.\d+%?) ?(?:\(\d\d+\.\d+%?\)|/ ?\d+\.\d+%?)")

# Programs write the whole number 1 as "1.0", "1,0", "+1" or "1.000e+00". "01" may be a code.
_WHOLE_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.0*|,00?|(\.\d+)?e[+-]?\d\d?)?")

# A row goes by its number, or among several files by its file too, as in "cafe:12".
RowName = int | str


class FileRow(NamedTuple):
    """number: the row's number as a spreadsheet shows it.

    width: how many cells the row had before the empty ones at its end were removed.
    """

    number: int
    cells: list[str]
    width: int = 0


class Number(NamedTuple):
    value: float
    percent: bool  # This is true if the number was written with a percent sign.


def clean(cell: str) -> str:
    """Puts a cell on one line, with single spaces and composed accents."""
    if not cell.isprintable():
        cell = _INVISIBLE.sub("", cell)
    return unicodedata.normalize("NFC", " ".join(cell.split()))


def shortened(name: str, limit: int = MAX_NAME) -> str:
    return name if len(name) <= limit else name[: limit - 1] + "…"


def excerpt(cell: str) -> str:
    return cell if len(cell) <= 40 else cell[:39] + "…"


def column_list(columns: Sequence[str]) -> str:
    more = ", …" if len(columns) > 12 else ""
    return ", ".join(f"“{excerpt(name)}”" for name in columns[:12]) + more


def is_missing(cell: str) -> bool:
    """Whether a cell holds no value. "NA" and "none" may be a region and a class, so they stay."""
    return _NO_VALUE.fullmatch(cell) is not None


def is_gap(cell: str) -> bool:
    """Whether a cell among numbers says that there is none."""
    return is_missing(cell) or cell.casefold() in ("na", "none") or not cell.strip("-–—/?.")


def number(cell: str) -> Number | None:
    """Reads a cell as a number. A comma is a decimal comma, since no accuracy reaches 1,000."""
    cell = unicodedata.normalize("NFKC", cell) if len(cell) < 50 else ""
    found = _NUMBER.fullmatch(cell)
    if not found and (two := TWO_NUMBERS.fullmatch(cell)):
        found = _NUMBER.fullmatch(two[1])
    return found and Number(float(found[1].replace(",", ".")), bool(found[2] or found[3]))


def mostly_numbers(cells: list[str]) -> bool:
    return sum(number(cell) is not None for cell in cells) >= sum(map(bool, cells)) / 2


def categories(cells: Iterable[str]) -> dict[str, str]:
    """Maps each spelling of a value to the one that is shown.

    "Good", "good." and "GOOD" are one value, which is shown in its commonest spelling. So are "1"
    and "1.0", which are shown in the shortest.
    """
    spellings = [cell for cell, _ in Counter(cells).most_common()]
    keys = {cell: _category_key(shortened(cell)) for cell in spellings}
    shown: dict[str | int, str] = {}
    for cell in sorted(spellings, key=lambda c: len(c) if isinstance(keys[c], int) else 0):
        shown.setdefault(keys[cell], shortened(cell))
    return {cell: shown[key] for cell, key in keys.items()}


def _category_key(name: str) -> str | int:
    key = folded(name).rstrip(".。") or name
    if _WHOLE_NUMBER.fullmatch(key) and (value := float(key.replace(",", "."))).is_integer():
        return int(value)
    return key
