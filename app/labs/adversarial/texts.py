"""The real reviews or an uploaded table, split and turned into rows of tokens."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...data.reviews import presentable
from ...labkit.corpus import table_of
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.arrays import Labels
from ...ml.text import words
from .data import Data, Draw

# Every update touches the whole embedding table and every position, so both are bounded.
MOST_WORDS, LONGEST = 2000, 64
WHOLE = 0.95  # Rows are long enough for this share of the training texts.
HELD_OUT, MOST_TESTED, MOST_SHIFTED = 2 / 7, 500, 1000
FEWEST = 10  # A rare class does not shrink the other classes' part of a test below this.


def _balanced(counts: Sequence[int], share: float, most: int) -> int:
    """How many texts a test takes of each class, as far as the class has them."""
    present = [count for count in counts if count]
    return min(most // len(present), max(round(share * min(present)), FEWEST))


def held_out(counts: Sequence[int]) -> list[int]:
    """How many of each class the training source gives to its test: never more than half."""
    return [min(_balanced(counts, HELD_OUT, MOST_TESTED), count // 2) for count in counts]


def pieces(text: str, length: int) -> list[str]:
    """The words of a text that a model reads."""
    return words(text)[:length]


def tokens(texts: Sequence[list[str]], vocabulary: Sequence[str], length: int) -> Rows:
    """(N, `length`). A word outside the vocabulary keeps its place, as padding."""
    index = {word: token for token, word in enumerate(vocabulary)}
    rows = np.full((len(texts), length), PADDING)
    for row, text in zip(rows, texts, strict=True):
        row[: len(text)] = [index.get(word, PADDING) for word in text[:length]]
    return rows


def _first_of_each_class(labels: Labels, quotas: Sequence[int]) -> Labels:
    places = [np.flatnonzero(labels == label)[:quota] for label, quota in enumerate(quotas)]
    return np.sort(np.concatenate(places))


def draw(draw: Draw, *, most: int) -> Data:
    """The vocabulary comes from the training rows alone, of which there are at most `most`."""
    assert draw.content
    table = table_of(draw.content)

    def shuffled(source: str) -> tuple[Labels, list[int]]:
        rows = table.rows_of(source)
        counts = np.bincount(table.labels[rows], minlength=len(table.class_names)).tolist()
        return draw.stream("split", source).permutation(rows), counts

    rows, counts = shuffled(draw.train_source)
    held = _first_of_each_class(table.labels[rows], held_out(counts))
    # What is left begins with the rows that the test did not need, which are of the larger classes.
    train = draw.stream("train").permutation(np.delete(rows, held))[:most]
    # The page shows the first few test rows to a class.
    shifted = test = np.array(sorted(rows[held], key=lambda row: not presentable(table.texts[row])))
    if draw.test_source != draw.train_source:
        rows, counts = shuffled(draw.test_source)
        quotas = [_balanced(counts, 1, MOST_SHIFTED)] * len(counts)
        shifted = rows[_first_of_each_class(table.labels[rows], quotas)]

    parts = [[pieces(table.texts[row], LONGEST) for row in some] for some in (train, test, shifted)]
    length = max(1, int(np.quantile([len(text) for text in parts[0]], WHOLE)))
    seen = Counter(word for text in parts[0] for word in text[:length])
    vocabulary = [word for word, _ in seen.most_common(MOST_WORDS)] or [""]
    return Data(
        (tokens(parts[0], vocabulary, length), table.labels[train]),
        (tokens(parts[1], vocabulary, length), table.labels[test]),
        (tokens(parts[2], vocabulary, length), table.labels[shifted]),
        keys=(test.tolist(), shifted.tolist()),
        vocabulary=vocabulary,
        text=lambda place: table.texts[test[place]],
        classes=table.class_names,
    )
