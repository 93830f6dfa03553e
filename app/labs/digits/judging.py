"""The one trial of `label-noise` on an upload: which of the table's own labels look wrong."""

from typing import TypedDict

import numpy as np

from ...data.content import Content
from ...data.features import Features
from ...data.streams import stream
from ...kit.tables import Table, decoded
from ...kit.trial import Row, rounded
from ...ml import text
from ...ml.arrays import Matrix
from ...ml.cleaning import credible
from ...ml.shift.columns import as_inputs
from ...ml.wrong_labels import judgement

SHOWN, CELLS_SHOWN, CHARACTERS_SHOWN = 12, 8, 400
VOCABULARY, IMAGE_CELLS = 20_000, 64


class Judged(TypedDict):
    """counts: the labelled rows of each class.
    suspects: the row, the label, the suggested class and the score of each, most doubtful first.
    shown: what the first few hold: a text, or an image's pixels if the table could be one.
    """

    classes: list[str]
    counts: list[int]
    suspects: list[list[float]]
    shown: list[str | list[float]]


def judged(content: Content, seed: int, threshold: float) -> tuple[Row, Judged]:
    table = decoded(content)
    places = np.flatnonzero(table.labels >= 0)
    y, classes = table.labels[places], len(table.class_names)
    X = _inputs(table, places.tolist())
    blind, p = judgement(X, y, classes, stream(seed, 0, "judging"))
    doubt = 1 - p[np.arange(len(y)), y]
    flagged = np.flatnonzero(~credible(X, y, p, threshold=threshold))
    flagged = flagged[np.argsort(-doubt[flagged], kind="stable")]
    scores: Row = dict.fromkeys(["train_accuracy", "flag_precision", "flag_recall"])
    scores |= {"n_train": len(y), "test_accuracy": float((blind.argmax(axis=1) == y).mean())}
    return scores, Judged(
        classes=list(table.class_names),
        counts=np.bincount(y, minlength=classes).tolist(),
        suspects=[
            [int(table.rows[places[i]]), int(y[i]), int(p[i].argmax()), rounded(doubt[i])]
            for i in flagged
        ],
        shown=[_shown(table, places[i]) for i in flagged[:SHOWN]],
    )


def _inputs(table: Table, places: list[int]) -> Matrix:
    if isinstance(table, Features):
        return as_inputs(table.x[places], table.categories, np.ones(len(places), bool))
    each = (list(dict.fromkeys(text.words(table.texts[place]))) or [" "] for place in places)
    return text.count(each, most=VOCABULARY).matrix


def _shown(table: Table, place: int) -> str | list[float]:
    if not isinstance(table, Features):
        return table.texts[place][:CHARACTERS_SHOWN]
    row = table.x[place]
    if len(row) == IMAGE_CELLS and not table.categories and row.min() == 0 < row.max():
        return list(rounded(row / row.max(), 2))

    def cell(j: int) -> str:
        if np.isnan(row[j]):
            return "–"
        return table.categories[j][int(row[j])] if j in table.categories else f"{row[j]:.6g}"

    cells = [f"{name}: {cell(j)}" for j, name in enumerate(table.columns[:CELLS_SHOWN])]
    return " · ".join(cells + ["…"] * (len(row) > CELLS_SHOWN))
