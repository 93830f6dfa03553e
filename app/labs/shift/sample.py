"""The rows of one repeat, from the source and from the target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...kit import tables
from ...ml import text
from ...ml.arrays import Array, Labels, Matrix
from ...ml.shift.columns import as_inputs
from ...ml.shift.copies import copies
from . import points
from .settings import HOSPITALS, ShiftSettings

VOCABULARY, COMPARED_WORDS = 5000, 200


@dataclass(frozen=True)
class Sample:
    """x, columns, categories: as in `tables.Features`. Of texts, whether each has a common word.
    y: −1 where a label is missing or hidden.
    rows: each row's place in the table. Made-up points have none.
    words: of texts, whether each has each word.
    copies: how many rows were left out as copies of others.
    """

    x: Array
    columns: list[str]
    categories: dict[int, list[str]]
    y: Labels
    classes: list[str]
    in_target: NDArray[np.bool_]
    rows: Labels | None = None
    words: Matrix = None
    copies: int = 0

    @property
    def is_labelled(self) -> bool:
        return bool(self.y.min() >= 0)

    @cached_property
    def X(self) -> Matrix:
        """What the models see."""
        if self.words is not None:
            return self.words
        return as_inputs(self.x, self.categories, ~self.in_target)


def sample(
    settings: ShiftSettings, table: tables.Table | None, size: int, rng: np.random.Generator
) -> Sample:
    def seen(y: Labels, in_target: NDArray[np.bool_]) -> Labels:
        return np.where(in_target & (settings.ood_labels == "hidden"), -1, y)

    if table is None:
        first, second = rng.spawn(2)
        source = points.draw(size, first)
        target = points.draw(size, second, settings.covariate, settings.label, settings.concept)
        x, y = (np.concatenate(parts) for parts in zip(source, target, strict=True))
        in_target = np.arange(2 * size) >= size
        return Sample(x, ["x₁", "x₂"], {}, seen(y, in_target), ["0", "1"], in_target)
    ours, theirs = (
        rng.permutation(table.rows_of(name))
        for name in (settings.train_source, settings.test_source)
    )
    if settings.train_source == settings.test_source:
        ours, theirs = np.array_split(ours, 2)
    rows = np.concatenate([ours[:size], theirs[:size]])
    in_target = np.arange(len(rows)) >= len(ours[:size])
    y, classes = seen(table.labels[rows], in_target), list(table.class_names)
    if isinstance(table, tables.Features):
        x = table.x[rows]
        if settings.dataset == HOSPITALS and settings.zero_as_missing:
            cholesterol = x[:, table.columns.index("cholesterol")]
            cholesterol[cholesterol == 0] = np.nan
        kept = ~copies(x, y, in_target)
        labelled = y[kept], classes, in_target[kept], rows[kept]
        return Sample(x[kept], table.columns, table.categories, *labelled, None, int((~kept).sum()))
    each = (list(dict.fromkeys(text.words(table.texts[row]))) or [" "] for row in rows)
    counts = text.count(each, most=VOCABULARY)
    common = np.argsort(-counts.matrix.sum(axis=0), kind="stable")[:COMPARED_WORDS].tolist()
    common = [j for j in common if tables.fit_to_show(settings.dataset, counts.names[j])]
    x = counts.matrix @ np.equal.outer(range(len(counts.names)), common).astype(np.float32)
    names = [counts.names[j] for j in common]
    return Sample(x, names, {}, y, classes, in_target, rows, counts.matrix)
