"""The real reviews or an uploaded table, split and turned into rows of tokens."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...data.public.reviews import presentable
from ...data.tables import Texts
from ...kit.class_shares import stratified_split
from ...kit.corpus import table_of
from ...ml.adversarial.inputs import PADDING, Rows
from ...ml.arrays import Labels
from ...ml.text import words
from .data import Data, Draw, Examples

# Every update touches the whole embedding table and every position, so both are bounded.
MOST_WORDS, LONGEST = 2000, 64
WHOLE = 0.95  # Rows are long enough for this share of the training texts.
HELD_OUT, MOST_TESTED, MOST_SHIFTED = 2 / 7, 500, 1000
MAX_TYPED = 1000  # A probe takes a text of this many characters.


def held_out(total: int) -> int:
    """How many of its texts the training source gives to its test, unless training needs them."""
    return min(round(HELD_OUT * total), MOST_TESTED)


def _quotas(counts: Sequence[int], *, is_trained_on: bool) -> list[int]:
    """A balanced test takes equally many of each class, but at most half of one trained on."""
    share, most = (HELD_OUT, MOST_TESTED) if is_trained_on else (1, MOST_SHIFTED)
    each = min(most // len(counts), max(round(share * min(counts)), 10))
    return [min(each, count // 2) if is_trained_on else each for count in counts]


def fewest_held_out(counts: Sequence[int]) -> int:
    """The test gives way to training until it is no larger than a balanced one would be."""
    balanced = _quotas([count for count in counts if count], is_trained_on=True)
    return min(held_out(sum(counts)), sum(balanced))


def tokens(texts: Sequence[list[str]], vocabulary: Sequence[str], length: int) -> Rows:
    """(N, `length`). A word outside the vocabulary keeps its place, as padding."""
    index = {word: token for token, word in enumerate(vocabulary)}
    rows = np.full((len(texts), length), PADDING)
    for row, text in zip(rows, texts, strict=True):
        row[: len(text)] = [index.get(word, PADDING) for word in text[:length]]
    return rows


def _shuffled(table: Texts, draw: Draw, source: str) -> Labels:
    return draw.stream("split", source).permutation(table.rows_of(source))


def _stratified(table: Texts, draw: Draw, source: str) -> tuple[Labels, Labels]:
    rows = _shuffled(table, draw, source)
    size = held_out(len(rows)) - draw.spared if source == draw.train_source else MOST_SHIFTED
    return stratified_split(rows, table.labels, size)


def _balanced(table: Texts, draw: Draw, source: str) -> tuple[Labels, Labels]:
    rows = _shuffled(table, draw, source)
    classes = [np.flatnonzero(table.labels[rows] == one) for one in np.unique(table.labels[rows])]
    quotas = _quotas([*map(len, classes)], is_trained_on=source == draw.train_source)
    taken = [one[:quota] for one, quota in zip(classes, quotas, strict=True)]
    held = np.sort(np.concatenate(taken))
    return rows[held], np.delete(rows, held)


def draw(draw: Draw, *, most: int) -> Data:
    """The vocabulary comes from the training rows alone, of which there are at most `most`."""
    assert draw.content
    table = table_of(draw.content)

    split = _stratified if draw.stratified else _balanced
    test, rest = split(table, draw, draw.train_source)
    train = draw.stream("train").permutation(rest)[:most]
    trained = [words(table.texts[row])[:LONGEST] for row in train]
    length = max(1, int(np.quantile([len(text) for text in trained], WHOLE)))
    seen = Counter(word for text in trained for word in text[:length])
    vocabulary = [word for word, _ in seen.most_common(MOST_WORDS)] or [""]

    # The page shows the first few test rows to a class, so those are fit to show and read whole.
    unread = {row: max(0, len(words(table.texts[row])) - length) for row in test}
    shown = sorted(test, key=lambda row: draw.stratified and unread[row] > 0)
    shown.sort(key=lambda row: not presentable(table.texts[row]))
    shifted = test = np.array(shown)
    if draw.test_source != draw.train_source:
        shifted = split(table, draw, draw.test_source)[0]

    def examples(rows: Labels) -> Examples:
        texts = [words(table.texts[row]) for row in rows]
        return tokens(texts, vocabulary, length), table.labels[rows]

    return Data(
        (tokens(trained, vocabulary, length), table.labels[train]),
        examples(test),
        examples(shifted),
        keys=(test.tolist(), shifted.tolist()),
        vocabulary=vocabulary,
        text=lambda place: table.texts[test[place]],
        unread=[unread[row] for row in test],
        classes=table.class_names,
    )
