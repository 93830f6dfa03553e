"""Rows that sum up the models, such as their mean, and are not models themselves."""

import re
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from .cells import number
from .headings import words
from .raw_table import RawTable

Numbers = NDArray[np.float64]

COMPARED_COLUMNS = 10

_EXTRA_WORDS = re.compile(r"\b(of|over|across|all|the|overall|models?|values?|n ?\d+)\b")
# No model has one of these names.
_CERTAIN = re.compile(
    r"((grand |sub ?)?totals?|sum|overall|averages?|平均[值数]?|均值|合计|总计|小计"
    r"|(mean |avg )?(std?|stde?v|std? dev|standard (deviation|error)|std ?err(or)?|variance)"
    r"|mean sd|标准差|方差)"
)
# A model may have one of these, as when poolings are compared. Each has its computation.
_POSSIBLE: dict[str, Callable[[Numbers], Numbers]] = {
    "mean|avg": lambda models: np.mean(models, axis=0),
    "median|中位数": lambda models: np.median(models, axis=0),
    "min|minimum|lowest|worst|最小值?|最低": lambda models: np.min(models, axis=0),
    "max|maximum|highest|best|最大值?|最高": lambda models: np.max(models, axis=0),
    "range|极差": lambda models: np.ptp(models, axis=0),
    "count|n": lambda models: np.full(models.shape[1], len(models)),
}
_CENTRE = re.compile("mean|avg|median|中位数")
_STATISTIC = re.compile("|".join([*_POSSIBLE, "sd|se|sem|var|25|50|75|q[123]|iqr"]))


def summary_rows(raw: RawTable, names: Sequence[str]) -> set[int]:
    """Returns the places of the summaries. `names` are the cells of the column of names."""
    plain = [_plain(name) for name in names]
    found = {place for place, name in enumerate(plain) if _CERTAIN.fullmatch(name)}
    possible = {place for place, name in enumerate(plain) if _STATISTIC.fullmatch(name)}
    # A block of statistics that holds a mean or a spread ends the table, perhaps above a footnote.
    for last in (len(names) - 1, len(names) - 2):
        block: list[int] = []
        while (place := last - len(block)) in found or place in possible:
            block.append(place)
        if any(place in found or _CENTRE.fullmatch(plain[place]) for place in block):
            found.update(block)
    if doubtful := possible - found:
        found |= _computed_from_others(raw, plain, doubtful, found | possible)
    return found


def _plain(name: str) -> str:
    """Turns "Mean (all models):" into "mean". A model that is called 50 is no percentile."""
    if len(name) > 40 or name.isdecimal():
        return ""
    return " ".join(_EXTRA_WORDS.sub("", words(name)).split()) or words(name)


def _computed_from_others(
    raw: RawTable, names: list[str], doubtful: set[int], not_models: set[int]
) -> set[int]:
    """Finds the rows that hold their statistic of all models, or of the group just above."""
    numeric = [c for c in raw.columns if any(map(number, raw.sample(c)))][-COMPARED_COLUMNS:]
    if not numeric:
        return set()
    values = np.array(
        [[n.value if (n := number(cell)) else np.nan for cell in raw.cells(c)] for c in numeric]
    ).T
    is_model = ~np.isnan(values).all(axis=1)
    is_model[list(not_models)] = False
    # Each model or summary belongs to the group that began after the last summary above it.
    starts = np.r_[0, np.flatnonzero(is_model[1:] & ~is_model[:-1]) + 1]
    group_start = starts[np.searchsorted(starts, np.arange(len(names)), side="right") - 1]
    group_end = dict(zip(starts.tolist(), [*starts[1:].tolist(), len(names)], strict=True))

    @cache
    def statistic(pattern: str, start: int, end: int) -> Numbers:
        models = values[start:end][is_model[start:end]]
        return _POSSIBLE[pattern](models) if len(models) > 1 else np.full(len(numeric), np.nan)

    def agrees(place: int, pattern: str) -> bool:
        start, row = int(group_start[place]), values[place]
        return any(
            np.isclose(row, statistic(pattern, *span), rtol=0.005).sum() >= 2
            for span in ((0, len(names)), (start, group_end[start]))
        )

    return {
        place
        for place in doubtful
        if any(re.fullmatch(p, names[place]) and agrees(place, p) for p in _POSSIBLE)
    }
