"""From texts to counts of words and of letter trigrams.

scikit-learn's vectoriser, which the tests compare with, would cost each worker seconds and 100 MB
to import, and would still need this tokeniser for scripts that have no spaces.
"""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, Labels, Matrix

# Thai and Lao, Burmese, Khmer, kana and Han have no spaces. Each character counts as a word, and
# so does each adjacent pair, which is what tells 好 (good) from 不好 (not good).
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3041-\u30fa\u30fc\u3400-\u9fff\U00020000-\U0003ffff"
)
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# \w leaves out these accents, and the vowel signs of Hebrew, Arabic and Indian scripts.
_MARKS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0df3"
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_WORD = re.compile(
    rf"{_LETTERS}(?:'{_LETTERS}|[{_MARKS}]+(?:{_LETTERS})?)*|[{_UNSPACED}{_EMOJI}]",
)
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")

# Up to this many columns a dense matrix is faster, and spares the import of scipy.sparse.
DENSE_WIDTH = 100
DENSE_CELLS = 100_000


def tidy(text: str) -> str:
    """One spelling for full-width letters, ligatures and curly apostrophes."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def words(text: str) -> list[str]:
    text = tidy(text).casefold()
    return _WORD.findall(text) + ([] if text.isascii() else _PAIR.findall(text))


def places(tidied: str) -> list[tuple[int, int]]:
    """Where each word starts and ends, pairs of characters aside."""
    return [match.span() for match in _WORD.finditer(tidied)]


def trigrams(word: str) -> list[str]:
    """A space marks each end: " dr", "dry", "ry "."""
    marked = f" {word} "
    return [marked[i : i + 3] for i in range(len(word))]


@dataclass(frozen=True)
class Counts:
    """`matrix` (N, D) says how often each row holds each of the D `names`."""

    matrix: Matrix
    names: Sequence[str]

    @cached_property
    def spelling(self) -> "Counts":
        """The letter trigrams of each name."""
        return count(map(trigrams, self.names))


@dataclass(frozen=True)
class Product:
    """The matrix `left @ right`, such as texts by words times words by trigrams.

    It is never multiplied out, because it has far more entries than its two factors.
    """

    left: Matrix
    right: Matrix

    @property
    def shape(self) -> tuple[int, int]:
        return self.left.shape[0], self.right.shape[1]

    @property
    def T(self) -> "Product":
        return Product(self.right.T, self.left.T)

    def __matmul__(self, other: Array) -> Matrix:
        return self.left @ (self.right @ other)


def tally(columns: Labels, lengths: Labels, width: int) -> Matrix:
    """Row i counts the next `lengths[i]` of `columns`."""
    shape = (len(lengths), width)
    if width <= DENSE_WIDTH or shape[0] * width <= DENSE_CELLS:
        # The counts are stored column by column, which is how the classifiers read them.
        cells = np.repeat(np.arange(shape[0]), lengths) + columns * shape[0]
        flat = np.bincount(cells, minlength=shape[0] * width).astype(np.float32)
        return flat.reshape(shape, order="F")
    from scipy.sparse import csr_array

    starts = np.append(0, np.cumsum(lengths)).astype(np.int32)
    matrix = csr_array((np.ones(len(columns), np.float32), columns, starts), shape=shape)
    matrix.sum_duplicates()
    return matrix


def count(rows: Iterable[Sequence[str]], *, most: int | None = None) -> Counts:
    """Names come in order of first appearance. `most` keeps only that many, the commonest."""
    index: defaultdict[str, int] = defaultdict(lambda: len(index))
    columns, lengths = array("i"), array("i")
    for row in rows:
        columns.extend(map(index.__getitem__, row))
        lengths.append(len(row))
    names = list(index)
    index.clear()  # It refers to itself, so it would otherwise wait for the garbage collector.
    matrix = tally(np.frombuffer(columns, np.int32), np.frombuffer(lengths, np.int32), len(names))
    if most is not None and len(names) > most:
        kept = np.sort(np.argsort(-matrix.sum(axis=0), kind="stable")[:most])
        return Counts(matrix[:, kept], [names[column] for column in kept])
    return Counts(matrix, names)
