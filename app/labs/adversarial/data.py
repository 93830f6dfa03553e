"""What every data set gives one repeat."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...data.content import Content
from ...data.streams import stream
from ...ml.adversarial.inputs import Rows
from ...ml.arrays import Labels

Examples = tuple[Rows, Labels]


@dataclass(frozen=True)
class Draw:
    """All that a repeat's data depends on. Only a table has sources and `content`."""

    seed: int
    repeat: int
    label_noise: float
    train_source: str
    test_source: str
    turns: tuple[int, ...]
    stratified: bool
    spared: int
    content: Content | None

    def stream(self, *purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, "adversarial", *purpose)


@dataclass(frozen=True)
class Data:
    """train: the most training rows that there can be.
    keys: where all repeats share one table, what identifies each row of the two tests.
    vocabulary, text: for texts, the word of each token, and a test row as it was written.
    unread: for a table, how many words of each test row lie beyond what a model reads.
    classes: the names that a table gives them.
    """

    train: Examples
    test: Examples
    shifted: Examples
    keys: tuple[Sequence[int], Sequence[int]] | None = None
    vocabulary: Sequence[str] = ()
    text: Callable[[int], str] = str
    unread: Sequence[int] = ()
    classes: Sequence[str] = ()
