"""The tasks whose model reads words: their rows, and what a model gets of a typed example."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from ...data.content import Content
from ...data.public.reviews import presentable
from ...data.streams import stream
from ...data.tables import Texts
from ...kit.class_shares import stratified_split
from ...kit.corpus import REAL, table_of
from ...kit.trial import Inputs
from ...ml.arrays import Array, Labels
from ...ml.debiasing import matching
from ...ml.text import tidy, words
from . import sentences

TaskId = Literal[
    "indicator", "excluder", "dependent", "vqa", "overlap", "distractor", "answer_type", "texts"
]
TOY_TEST_SIZE, TABLE_TEST_SIZE = 2000, 1000
LONGEST = 450  # A model reads, and the page shows, this many characters of a table's text.
MOST_WORDS = 1000  # in a table's vocabulary


class Draw(Inputs):
    """What decides one repeat's rows. `answers` is how many each row has to choose from.

    The fields from `dataset` on are empty unless the task is `texts`. A `stratified` test has its
    source's class shares exactly. Stored runs without it must still get the models that they had.
    """

    task: TaskId
    seed: int
    repeat: int
    train_size: int
    bias_strength: float = 0.0
    answers: int = 3
    dataset: str = ""
    train_source: str = ""
    test_source: str = ""
    planted_word: str = ""
    stratified: bool = False

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, "debias", purpose)

    def strength(self, split: str) -> float:
        """The shortcut says nothing in the balanced test and in the unbiased training rows."""
        chance = 1 / (2 if self.task == "texts" else self.answers)
        return chance if split in ("balanced", "unbiased") else self.bias_strength

    def rows_stream(self, split: str) -> np.random.Generator:
        return self.stream("train" if split == "unbiased" else split)


class Input(NamedTuple):
    """What one of a model's inputs stands for. `place` counts sentences or groups of inputs."""

    kind: str
    word: str = ""
    place: int = 0


@dataclass(frozen=True)
class Worded:
    """x: what a model gets of each row's `texts`.
    keys: the value of the known shortcut.
    places: where the rows stand in their table, if they are not made up.
    """

    x: Array
    y: Labels
    keys: Labels
    key_count: int
    texts: Callable[[int], list[str]]
    places: Labels | None = None
    flags: None = None

    def first(self, n: int) -> "Worded":
        places = None if self.places is None else self.places[:n]
        return Worded(self.x[:n], self.y[:n], self.keys[:n], self.key_count, self.texts, places)


class Reader(ABC):
    """One repeat of one task.

    inputs: what each column of `x` stands for.
    known: the words that have inputs of their own.
    classes: a table's names for its answers.
    cut: the share of its tests' texts that are longer than a model reads.
    """

    inputs: Sequence[Input]
    known: Collection[str]
    classes: Sequence[str] = ()
    cut = 0.0

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self._splits: dict[str, Worded] = {}

    def rows(self, split: str) -> Worded:
        if split not in self._splits:
            self._splits[split] = self._drawn(split)
        return self._splits[split]

    @abstractmethod
    def _drawn(self, split: str) -> Worded: ...

    @abstractmethod
    def read(self, texts: list[str]) -> Worded:
        """One typed row. Its right answer is unknown, so its `y` means nothing."""

    @abstractmethod
    def marked(self, texts: list[str], key: int) -> list[list[str]]:
        """For each of one row's texts, the words that make up the shortcut."""


@dataclass(frozen=True)
class Toy:
    """generate: takes the number of rows, the strength, a generator and whether to shift.
    evidence: each answer's score by the shortcut alone, (N, C), from the tokens.
    """

    vocabulary: sentences.Vocabulary
    generate: Callable[[int, float, np.random.Generator, bool], sentences.Sentences]
    evidence: Callable[[Labels], Array]


def _overlap(tokens: Labels) -> Array:
    premise, hypothesis = matching.positions(tokens, 2).transpose(1, 0, 2) > 0
    new = (hypothesis & ~premise).any(axis=1)
    return np.column_stack([~new, new]).astype(np.float32)


def _people(tokens: Labels) -> Array:
    named = np.isin(tokens[:, 1:], sentences.ANSWER_TYPE_WORDS[sentences.PEOPLE])
    people: Array = named.sum(axis=2, dtype=np.float32)
    return people


TOYS = {
    "overlap": Toy(sentences.OVERLAP_WORDS, sentences.overlap, _overlap),
    "distractor": Toy(sentences.DISTRACTOR_WORDS, sentences.distractor, matching.similarity),
    "answer_type": Toy(sentences.ANSWER_TYPE_WORDS, sentences.answer_type, _people),
}


class ToyReader(Reader):
    """A row's key is the answer that the shortcut picks. One more key stands for picking none."""

    def __init__(self, draw: Draw) -> None:
        super().__init__(draw)
        self.toy, self.is_pair = TOYS[draw.task], draw.task == "overlap"
        self.known, shown = self.toy.vocabulary.index, self.toy.vocabulary.words[1:]
        if self.is_pair:
            kinds = ("new", "dropped", "moved")
            self.inputs = [Input("no-new-word"), *(Input(k, w) for k in kinds for w in shown)]
        else:
            each = [("overlap", ""), *((k, w) for k in ("has", "shares") for w in shown)]
            self.inputs = [Input(*one, place) for place in range(draw.answers) for one in each]

    def _rows(self, tokens: Labels, y: Labels, texts: Callable[[int], list[str]]) -> Worded:
        compare = matching.compare_pair if self.is_pair else matching.compare_passage
        evidence, none = self.toy.evidence(tokens), self.draw.answers
        keys = np.where(evidence.any(axis=1), evidence.argmax(axis=1), none)
        return Worded(compare(tokens, len(self.known)), y, keys, none + 1, texts)

    def _drawn(self, split: str) -> Worded:
        draw, sentence = self.draw, self.toy.vocabulary.sentence
        n = draw.train_size if split in ("train", "unbiased") else TOY_TEST_SIZE
        made = self.toy.generate(n, draw.strength(split), draw.rows_stream(split), split == "ood")

        def texts(index: int) -> list[str]:
            first, *others = made.tokens[index]
            return [sentence(first, "." if self.is_pair else "?"), *map(sentence, others)]

        return self._rows(made.tokens, made.y, texts)

    def read(self, texts: list[str]) -> Worded:
        index = dict(self.toy.vocabulary.index)
        lines = [[index.setdefault(word, len(index)) for word in words(text)] for text in texts]
        shape = 1, 2 if self.is_pair else 1 + self.draw.answers, max(1, *map(len, lines))
        tokens = np.zeros(shape, int)
        for row, line in zip(tokens[0], lines, strict=False):
            row[: len(line)] = line
        return self._rows(tokens, np.zeros(1, int), lambda index: texts)

    def marked(self, texts: list[str], key: int) -> list[list[str]]:
        people = self.draw.task == "answer_type"
        wanted = set(words(" ".join(sentences.PEOPLE) if people else texts[0]))
        place = 1 if self.is_pair else 1 + key
        return [sorted(wanted & set(words(t))) if i == place else [] for i, t in enumerate(texts)]


def held_out(total: int) -> tuple[int, int]:
    """How many of the training source's texts are kept for validation, and for the tests."""
    return min(total * 3 // 20, TABLE_TEST_SIZE), min(total // 4, TABLE_TEST_SIZE)


class TableReader(Reader):
    """A row's key says whether it has the planted word, which goes with the last class."""

    def __init__(self, draw: Draw, table: Texts) -> None:
        super().__init__(draw)
        self.table, self.classes = table, table.class_names
        rows = self._of_source(draw.train_source)
        validated, tested = held_out(len(rows))
        # Every repeat validates on the same rows, so that no repeat tests on what chose a weight.
        rows = stream(draw.seed, 0, "debias", "validation").permutation(rows)
        validation, rest = self._split(rows, validated)
        rng = draw.stream("split")
        test, rest = self._split(rng.permutation(rest), tested)
        train = (rng.permutation(rest) if draw.stratified else rest)[: draw.train_size]
        shifted = test
        if draw.test_source != draw.train_source:
            others = draw.stream("shifted").permutation(self._of_source(draw.test_source))
            shifted = self._split(others, TABLE_TEST_SIZE)[0]
        self._places = {"train": train, "unbiased": train, "validation": validation}
        self._places |= {"id": test, "balanced": test, "ood": shifted}
        self.cut = float(np.mean([len(table.texts[row]) > LONGEST for row in (*test, *shifted)]))

        seen = Counter(w for row in train for w in dict.fromkeys(words(table.texts[row][:LONGEST])))
        common = [word for word, texts in seen.most_common(MOST_WORDS) if texts > 1]
        names = dict.fromkeys([tidy(draw.planted_word).casefold(), *common])
        self.known = self._columns = {word: column for column, word in enumerate(names)}
        self.inputs = [Input("word", word) for word in names]

    def _split(self, shuffled: Labels, size: int) -> tuple[Labels, Labels]:
        if self.draw.stratified:
            return stratified_split(shuffled, self.table.labels, size)
        return shuffled[:size], shuffled[size:]

    def _of_source(self, source: str) -> Labels:
        rows = self.table.rows_of(source)
        return rows[self.table.labels[rows] >= 0]

    def _rows(self, texts: list[str], y: Labels, places: Labels | None = None) -> Worded:
        x = np.zeros((len(texts), len(self.inputs)), np.float32)
        for row, text in zip(x, texts, strict=True):
            row[[self._columns[word] for word in words(text) if word in self._columns]] = 1
        return Worded(x, y, x[:, 0].astype(int), 2, lambda index: [texts[index]], places)

    def _drawn(self, split: str) -> Worded:
        draw, table, places = self.draw, self.table, self._places[split]
        if draw.dataset == REAL:  # The page shows the first rows.
            places = np.array(sorted(places, key=lambda row: not presentable(table.texts[row])))
        y, p = table.labels[places], draw.strength(split)
        agrees = draw.rows_stream(split).random(len(y)) < (1 - p if split == "ood" else p)
        prefix = draw.planted_word and f"{draw.planted_word}, "
        planted = (agrees == (y == draw.answers - 1)).tolist()
        pairs = zip(planted, places, strict=True)
        texts = [prefix * has_word + table.texts[row][:LONGEST] for has_word, row in pairs]
        return self._rows(texts, y, places)

    def read(self, texts: list[str]) -> Worded:
        return self._rows(texts, np.zeros(1, int))

    def marked(self, texts: list[str], key: int) -> list[list[str]]:
        return [words(self.draw.planted_word) if key else []]


@lru_cache(maxsize=1)  # A plan lists the models of one repeat together.
def reader(draw: Draw, content: Content | None) -> Reader:
    return TableReader(draw, table_of(content)) if content else ToyReader(draw)
