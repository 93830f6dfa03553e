"""Reading a column of dates, in one order of day and month throughout."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from ....i18n import phrase
from .cells import excerpt, is_gap
from .headings import words
from .notes import Unreadable
from .raw_table import RawTable

_HEADING = re.compile(r"\b(date\w*|time\w*|year|created|posted|published)\b|日期|时间|年份")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\d{{4}}[-/年]\d\d?\b|\d{{4}}年|\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}"
    rf"|(\w+,? |\d\d?-)?(\d\d? )?{_MONTH}\W+\d",
    re.IGNORECASE,
)
_EITHER_ORDER = re.compile(r"(\d\d?)([-/.])(\d\d?)\2\d{2,4}\b")

NOT_DATES = phrase(
    "upload.not_dates",
    "The column “{column}” holds no dates: row {row} has “{value}”. Write them as 2024-03-31.",
)
DAY_OR_MONTH = phrase(
    "upload.day_or_month",
    "The column “{column}” does not show whether the day or the month comes first: row {row} has "
    "“{value}”. Write the dates as 2024-03-31.",
)


def date_columns(raw: RawTable, columns: Sequence[str]) -> list[str]:
    """Those whose cells look like dates, and then those that are headed so and hold numbers."""

    def mostly(column: str, pattern: re.Pattern[str]) -> bool:
        cells = [cell for cell in raw.sample(column)[:100] if not is_gap(cell)]
        return sum(len(c) < 50 and bool(pattern.match(c)) for c in cells) > 0.8 * len(cells)

    headed = [c for c in columns if _HEADING.search(words(c)) and mostly(c, re.compile(r"\d{4}"))]
    return list(dict.fromkeys([*(c for c in columns if mostly(c, _DATE)), *headed]))


def read_dates(raw: RawTable, column: str) -> list[datetime | None]:
    """A cell that is no date gives None. A column that is mostly such cells is refused."""
    cells = raw.cells(column)
    filled = [cell for cell in dict.fromkeys(cells) if not is_gap(cell)]

    def example(cell: str) -> dict[str, object]:
        return {"column": column, "row": raw.numbers[cells.index(cell)], "value": excerpt(cell)}

    doubtful = [found for cell in filled if (found := _EITHER_ORDER.match(cell))]
    day_first, month_first = (any(int(found[k]) > 12 for found in doubtful) for k in (1, 3))
    # Nobody who writes a date with full stops puts the month first.
    day_first |= not month_first and all(found[2] == "." for found in doubtful)
    if doubtful and day_first == month_first:
        raise Unreadable(DAY_OR_MONTH(**example(doubtful[0].string)), settings=["shift_column"])
    dates = {cell: _date(cell, day_first) for cell in filled}
    if len(wrong := [cell for cell in filled if not dates[cell]]) > len(filled) / 2:
        raise Unreadable(NOT_DATES(**example(wrong[0])), settings=["shift_column"])
    return [dates.get(cell) for cell in cells]


def _date(cell: str, day_first: bool) -> datetime | None:
    from dateutil.parser import parse

    if len(cell) >= 50 or not _DATE.match(cell):
        return None
    try:
        try:
            date = datetime.fromisoformat(cell)
        except ValueError:
            text = re.sub(r"[年月](?=\d)", "-", cell).translate(str.maketrans("年月日", "   "))
            # dateutil would put the day first after a year too.
            swap = day_first and bool(_EITHER_ORDER.match(cell))
            date = parse(text, default=datetime(2000, 1, 1), dayfirst=swap, ignoretz=True)
        return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    except (ValueError, OverflowError):
        return None
