"""What changed between the two sources, as it is stored. It sees the rows, and never the sliders.

Whatever comes from a table's cells is stored as text, since only text is kept from other readers.
"""

from dataclasses import replace

import numpy as np

from ... import kit
from ...kit import tables
from ...ml.arrays import Labels, Matrix
from ...ml.shift import columns
from ...ml.shift.diagnosis import examine, kind_of
from .sample import Sample, sample
from .settings import ShiftSettings

MOST_MOVED, MOST_SLICES = 8, 5
MOSTLY = 0.9


def diagnosis(
    settings: ShiftSettings,
    table: tables.Table | None,
    data: Sample,
    said: Labels,
    rng: np.random.Generator,
) -> kit.Json:
    """`said` is the class that the model with no remedy gave each row."""
    evidence = examine(_compared(data), data.y if data.is_labelled else None, data.in_target, rng)
    source_rows = int((~data.in_target).sum())
    own = _own_predictions(settings, table, rng)
    data, said = own or (data, said)
    bins = [columns.binned(column, j in data.categories) for j, column in enumerate(data.x.T)]
    moved = columns.moved(bins, data.in_target)
    # One column's change can be lost on a classifier of many, so either test may show it.
    evidence = evidence._replace(x=min(1.0, 2 * evidence.x, *(2 * one.p for one in moved)))
    sides, correct = (~data.in_target, data.in_target), said == data.y
    slices, tried = list[columns.Slice](), 0
    if data.is_labelled:
        slices, tried = columns.fallen_slices(bins, data.categories, correct, data.in_target)
    labelled = sides[: 1 + data.is_labelled]
    shares = [np.bincount(data.y[s], minlength=len(data.classes)) / s.sum() for s in labelled]
    return {
        "kind": kind_of(evidence),
        "overlap": round(evidence.overlap, 4),
        "p_values": {name: p for name, p in evidence._asdict().items() if name != "overlap"},
        "classes": data.classes,
        "class_shares": kit.rounded(shares, 6),
        "row_counts": [int(side.sum()) for side in sides],
        "copies": data.copies,
        "training_rows": source_rows,
        "own_accuracy": [float(correct[side].mean()) for side in labelled] if own else None,
        "has_words": data.words is not None,
        "moved": [_moved(data, bins[one.column], one) for one in moved[:MOST_MOVED]],
        "slices": [
            {
                "column": data.columns[one.column],
                "values": _values(data, one.column, bins[one.column], one.first, one.last),
                "rows": one.rows,
                "accuracy": kit.rounded(one.accuracy),
            }
            for one in slices[:MOST_SLICES]
        ],
        "slices_tried": tried,
    }


def _own_predictions(
    settings: ShiftSettings, table: tables.Table | None, rng: np.random.Generator
) -> tuple[Sample, Labels] | None:
    """All the rows that the user's own model has answered, if both sources have enough."""
    if not isinstance(table, tables.Features) or not len(table.predictions):
        return None
    answered = replace(table, sources=np.where(table.predictions < 0, -1, table.sources))
    data = sample(settings, answered, len(table.x), rng)
    is_enough = min(data.in_target.sum(), (~data.in_target).sum()) >= columns.FEWEST_IN_SLICE
    return (data, table.predictions[data.rows]) if is_enough else None


def _compared(data: Sample) -> Matrix:
    """The inputs without any column that one source hardly ever fills.

    Such a column would tell the sources apart and hide all else. It is among the moved ones anyway.
    """
    gaps = (np.isnan(data.x[side]).mean(axis=0) for side in (~data.in_target, data.in_target))
    if not (is_empty := np.maximum(*gaps) > MOSTLY).any():
        return data.X
    return columns.as_inputs(np.where(is_empty, np.nan, data.x), data.categories, ~data.in_target)


def _moved(data: Sample, bins: Labels, one: columns.Moved) -> kit.Json:
    used = np.flatnonzero(one.shares.any(axis=0)).tolist()
    values = [_values(data, one.column, bins, k, k) for k in used]
    # One number that a source is full of, and the other all but lacks, is often a stand-in.
    is_number = one.column not in data.categories and len(used) > 3
    spikes = [
        place
        for place, k in enumerate(used)
        if is_number and k != columns.GAP and np.ptp(data.x[bins == k, one.column]) == 0
        if one.shares[:, k].max() > 0.2 and one.shares[:, k].min() < 0.01
    ]
    return {
        "column": data.columns[one.column],
        "distance": round(one.distance, 4),
        "is_clear": one.p < columns.LEVEL,
        "values": values,
        "shares": kit.rounded(one.shares[:, used]),
        "spike": spikes[0] if spikes else None,
    }


def _values(data: Sample, column: int, bins: Labels, first: int, last: int) -> str | None:
    """What some bins hold, in words. Gaps are None, and the rarest categories are ""."""
    if first == columns.GAP:
        return None
    if column in data.categories:
        return data.categories[column][first] if first < columns.BINS else ""
    inside = data.x[(bins >= first) & (bins <= last), column]
    if data.words is not None:
        return "✓" if inside[0] else "✗"
    ends = (inside.min(), inside.max())
    digits = next((n for n in range(3, 16) if len({f"{end:.{n}g}" for end in ends}) > 1), 6)
    return " … ".join(dict.fromkeys(f"{float(f'{end:.{digits}g}'):.15g}" for end in ends))
