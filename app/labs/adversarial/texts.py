"""The real reviews or an uploaded table, split and turned into rows of tokens."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...data.public.reviews import presentable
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
    """How many of its texts the training source gives to its test."""
    return min(round(HELD_OUT * total), MOST_TESTED)


def tokens(texts: Sequence[list[str]], vocabulary: Sequence[str], length: int) -> Rows:
    """(N, `length`). A word outside the vocabulary keeps its place, as padding."""
    index = {word: token for token, word in enumerate(vocabulary)}
    rows = np.full((len(texts), length), PADDING)
    for row, text in zip(rows, texts, strict=True):
        row[: len(text)] = [index.get(word, PADDING) for word in text[:length]]
    return rows


def draw(draw: Draw, *, most: int) -> Data:
    """The vocabulary comes from the training rows alone, of which there are at most `most`."""
    assert draw.content
    table = table_of(draw.content)

    def split(source: str, size: int) -> tuple[Labels, Labels]:
        shuffled = draw.stream("split", source).permutation(table.rows_of(source))
        return stratified_split(shuffled, table.labels, size)

    test, rest = split(draw.train_source, held_out(len(table.rows_of(draw.train_source))))
    train = draw.stream("train").permutation(rest)[:most]
    trained = [words(table.texts[row])[:LONGEST] for row in train]
    length = max(1, int(np.quantile([len(text) for text in trained], WHOLE)))
    seen = Counter(word for text in trained for word in text[:length])
    vocabulary = [word for word, _ in seen.most_common(MOST_WORDS)] or [""]

    # The page shows the first few test rows to a class, so those are fit to show and read whole.
    unread = {row: max(0, len(words(table.texts[row])) - length) for row in test}
    shown = sorted(test, key=lambda row: (not presentable(table.texts[row]), unread[row] > 0))
    shifted = test = np.array(shown)
    if draw.test_source != draw.train_source:
        shifted = split(draw.test_source, MOST_SHIFTED)[0]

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
