"""Training and test sets as counts of words. A worker keeps the few that it made last."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from ...data.content import Content, without_model
from ...data.streams import stream
from ...data.synthetic import toy_reviews
from ...data.tables import UNLABELLED, Texts
from ...kit.class_shares import stratified_split
from ...kit.corpus import table_of
from ...kit.trial import Inputs, Json
from ...ml.arrays import Array, Labels
from ...ml.text import Counts, count, tally, words

TOY = "toy_reviews"
TOY_CLASSES = ("bad", "good")
MOST_WORDS = 20_000  # in a vocabulary; bounds the network's memory

Parts = tuple[tuple[str, int], ...]  # how many rows each source gives


class Draw(Inputs):
    """One repeat's data.

    label_noise, unseen_share: for the toy, and None where they change nothing.
    stratified: whether a table's tests have their sources' class shares, and are not balanced.
        Every plan for a table asks for that, but a stored model keeps the test that it had.
    """

    dataset: str
    seed: int
    repeat: int
    train_source: str
    test_source: str
    test_size: int
    stratified: bool
    label_noise: float | None = None
    unseen_share: float | None = None

    def for_training_on(self, sources: Sequence[str]) -> Self:
        """This draw without what a training set from these sources does not depend on.

        The toy draws its tests afresh. A table's tests take rows away from the tested sources, so
        there their size matters.
        """
        if self.dataset == TOY:
            fixed: Json = {"train_source": "", "test_source": "", "test_size": 0}
            fixed |= {} if "B" in sources else {"unseen_share": None}
        else:
            fixed = {} if self.test_source in sources else {"test_source": self.train_source}
        return self.model_copy(update=fixed)


@dataclass(frozen=True)
class TrainingSet:
    """Row i stands for `sample_weight[i]` equal texts."""

    counts: Counts
    labels: Labels
    sample_weight: Array


@dataclass(frozen=True)
class HeldOut:
    """`rows` are the texts' places in their table, or in their draw if they are made up."""

    rows: Labels
    counts: Counts
    labels: Labels
    text: Callable[[int], str]
    flipped: Sequence[bool] = ()

    @cached_property
    def texts(self) -> list[str]:
        return [self.text(row) for row in range(len(self.rows))]


def class_names(content: Content | None) -> tuple[str, ...]:
    table = without_model(content)
    return table_of(table).class_names if table else TOY_CLASSES


def _even_split(rows: Labels, labels: Labels, size: int) -> tuple[Labels, Labels]:
    """The test takes from each class in turn, but never more than half of a class."""
    turn = np.empty(len(rows))
    for label in np.unique(labels[rows]):
        [places] = np.nonzero(labels[rows] == label)
        rank = np.arange(len(places))
        turn[places] = np.where(rank < len(places) // 2, rank, np.inf)
    held = np.zeros(len(rows), bool)
    held[np.argsort(turn, kind="stable")[:size]] = True
    return rows[held], rows[~held]


def split(table: Texts, draw: Draw, source: str) -> tuple[Labels, Labels]:
    """A source's rows to test on and to train on, each shuffled.

    Only the two sources that are tested hold any rows out.
    """
    rows = stream(draw.seed, draw.repeat, "split", source).permutation(table.rows_of(source))
    if source not in (draw.train_source, draw.test_source):
        return rows[:0], rows
    if table.labels[rows[0]] == UNLABELLED:
        return rows[: draw.test_size], rows[:0]
    divide = stratified_split if draw.stratified else _even_split
    test, rest = divide(rows, table.labels, draw.test_size)
    return test, stream(draw.seed, draw.repeat, "train", source).permutation(rest)


def toy(draw: Draw, purpose: str, source: str, n: int) -> toy_reviews.Reviews:
    return toy_reviews.draw(
        source,
        n,
        stream(draw.seed, draw.repeat, purpose, source),
        label_noise=draw.label_noise or 0,
        unseen_share=draw.unseen_share or 0,
    )


def _toy_counts(tables: Sequence[Labels]) -> Counts:
    """What `count` would make of the texts, without writing them."""
    tokens = np.concatenate([table.ravel() for table in tables])
    first = np.full(len(toy_reviews.WORDS), len(tokens))
    np.minimum.at(first, tokens, np.arange(len(tokens)))
    order = np.argsort(first, kind="stable")
    names = [toy_reviews.WORDS[word] for word in order if first[word] < len(tokens)]
    lengths = np.concatenate([np.full(len(table), table.shape[1]) for table in tables])
    return Counts(tally(np.argsort(order)[tokens], lengths, len(names)), names)


def _toy_training_set(draw: Draw, parts: Parts) -> TrainingSet:
    tables, labels, sample_weight = [], [], []
    for source, n in parts:
        reviews = toy(draw, "train", source, n)
        rows = np.column_stack([reviews.tokens, reviews.labels]).astype(np.uint8)
        as_one = rows.view(f"S{rows.shape[1]}").ravel()
        _, first, repeated = np.unique(as_one, return_index=True, return_counts=True)
        order = np.argsort(first)
        tables.append(reviews.tokens[first[order]])
        labels.append(reviews.labels[first[order]])
        sample_weight.append(repeated[order].astype(np.float32))
    return TrainingSet(_toy_counts(tables), np.concatenate(labels), np.concatenate(sample_weight))


def _training_rows(table: Texts, draw: Draw, parts: Parts) -> Labels:
    return np.concatenate([split(table, draw, source)[1][:n] for source, n in parts])


def training_texts(draw: Draw, parts: Parts, content: Content | None) -> tuple[list[str], Labels]:
    """The texts that `training_set` counts, written out, with their labels."""
    if content is None:
        drawn = [toy(draw, "train", source, n) for source, n in parts]
        texts = [reviews.text(row) for reviews in drawn for row in range(len(reviews.labels))]
        return texts, np.concatenate([reviews.labels for reviews in drawn])
    table = table_of(content)
    rows = _training_rows(table, draw, parts)
    return [table.texts[row] for row in rows], table.labels[rows]


# A plan lists the models of one training set together, so a short memory is enough.
@lru_cache(maxsize=2)
def training_set(draw: Draw, parts: Parts, content: Content | None) -> TrainingSet:
    if content is None:
        return _toy_training_set(draw, parts)
    table = table_of(content)
    rows = _training_rows(table, draw, parts)
    counts = count((words(table.texts[row]) for row in rows), most=MOST_WORDS)
    return TrainingSet(counts, table.labels[rows], np.ones(len(rows), np.float32))


@lru_cache(maxsize=4)
def held_out(draw: Draw, source: str, content: Content | None) -> HeldOut:
    if content is None:
        reviews = toy(draw, "test", source, draw.test_size)
        places, flipped = np.arange(draw.test_size), reviews.flipped.tolist()
        return HeldOut(places, _toy_counts([reviews.tokens]), reviews.labels, reviews.text, flipped)
    table = table_of(content)
    rows, _ = split(table, draw, source)
    texts = [table.texts[row] for row in rows]
    return HeldOut(rows, count(map(words, texts)), table.labels[rows], texts.__getitem__)
