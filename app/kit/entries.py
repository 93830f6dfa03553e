"""Somebody's own model or method, tested beside a run's. See docs/explore/own-model.md."""

import csv
import io
import re
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from ..data.formulas import defused
from ..i18n import N_
from ..ml.arrays import Labels
from .intervals import Estimate

# For each column, the entry's value with its interval, or None where the run cannot give one.
Scores = dict[str, Estimate | None]
# For each test that has labels, by its column, which of its texts an entry got right.
Marks = Mapping[str, NDArray[np.bool_]]

MODEL = "model"  # The kind of an entry that was handed in as predictions.

# An id is a number that stands for the whole test, followed by this many places for its texts.
PLACES = 100_000

LEAKED = N_(
    "This model scores as if it had been trained on texts of the test, so its accuracies may be "
    "far too high and it gets no height. Train it on train.csv alone."
)


@dataclass(frozen=True)
class Entry:
    """What is kept of an entry. What was handed in is not.

    leaked: whether it scores like a model that was trained on the test's texts.
    kind, row: for a method, its kind and the run's row that its exercise was set on.
    """

    id: str
    run: str
    name: str
    scores: Scores
    leaked: bool = False
    kind: str = MODEL
    row: int | None = None

    def mean(self, column: str) -> float | None:
        return score.mean if (score := self.scores[column]) else None


@dataclass(frozen=True)
class Exam:
    """The texts that are handed out, and the answers that are held back.

    archive: a zip of ``train.csv`` and ``test.csv``.
    ids: those of ``test.csv``, in its order.
    labels: for each of those, the index of its class.
    tests: for each accuracy that can be measured, by its column, which of the texts count.
    """

    archive: bytes
    ids: range
    classes: Sequence[str]
    labels: Labels
    tests: Mapping[str, NDArray[np.bool_]]

    def marks(self, predicted: Labels) -> Marks:
        return {column: (predicted == self.labels)[own] for column, own in self.tests.items()}


def exam_of(
    classes: Sequence[str],
    train: tuple[Sequence[str], Labels],
    tests: Mapping[str, tuple[Sequence[str], Labels | None]],
    rng: np.random.Generator,
    *,
    uploaded: bool,
) -> Exam:
    """Shuffle the tests together. One whose labels are None is handed out, but not marked.

    uploaded: whether the texts are a user's, of which some may be formulas.
    """
    every = [text for texts, _labels in tests.values() for text in texts]
    columns = np.concatenate([[column] * len(texts) for column, (texts, _y) in tests.items()])
    labels = np.concatenate([np.full(len(x), -1) if y is None else y for x, y in tests.values()])
    order = rng.permutation(len(every))
    texts = [every[place] for place in order]
    # The ids differ from test to test, so predictions that were made for another one are refused.
    first = (1000 + zlib.crc32("\n".join(texts).encode()) % 9000) * PLACES
    ids = range(first, first + len(texts))
    files = {
        "train.csv": [
            ("text", "label"),
            *zip(train[0], (classes[y] for y in train[1]), strict=True),
        ],
        "test.csv": [("id", "text"), *zip(map(str, ids), texts, strict=True)],
    }
    marked = {name: columns[order] == name for name, (_x, y) in tests.items() if y is not None}
    return Exam(_archive(files, _as_text if uploaded else str), ids, classes, labels[order], marked)


def _as_text(cell: str) -> str:
    """A label such as -1 is left alone, since programs read it as a number."""
    return cell if re.fullmatch(r"[+-][\d.]+", cell) else defused(cell)


def _archive(files: Mapping[str, Iterable[Sequence[str]]], written: Callable[[str], str]) -> bytes:
    archive = io.BytesIO()
    with ZipFile(archive, "w") as members:
        for name, rows in files.items():
            text = io.StringIO()
            csv.writer(text).writerows(map(written, row) for row in rows)
            # A ZipInfo has a fixed date, so the same test always gives the same bytes.
            members.writestr(ZipInfo(name), text.getvalue(), ZIP_DEFLATED)
    return archive.getvalue()
