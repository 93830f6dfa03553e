"""The tasks, and the data that one repeat draws for each."""

from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from ...data.content import Content
from ...i18n import N_
from ...kit.trial import Json, rounded
from ...ml.arrays import Array, Labels
from ...ml.debiasing.bias_only import favours, fit_table, fit_weak, misread, smoothed
from ...ml.losses import softmax
from . import shortcuts
from .shortcuts import Examples
from .texts import MOST_WORDS, TOYS, Draw, Reader, Worded, reader

Rows = Examples | Worded
BiasModel = Literal["known", "learned"]
TEST_SIZE = 4000  # The tasks in words have smaller tests.
TESTS = ("id", "ood", "balanced")
ENTAILMENT = ("indicator", "excluder", "dependent")
WORDED = (*TOYS, "texts")
LEAST_SMOOTHING = 1e-6  # A weak model's probability could otherwise round to 0, or to 1.


@dataclass(frozen=True)
class Task:
    """A task's defaults.

    inputs: how many a model gets, at most.
    noisy_weight: the entropy weight for a table that misreads keys.
    """

    name: str
    inputs: int
    bias_strength: float
    signal_noise: float = 0.35
    bias_model_noise: float = 0.0
    noisy_weight: float = 0.1
    answers: int = 3
    training: Json = field(default_factory=dict)


# Words make many inputs, so these models are smaller and train for less long.
_SMALL = {"train_size": 2000, "steps": 400, "hidden": 16, "weight_decay": 0.003}
# Few rows defy these shortcuts, so scores vary too much for three repeats to be sure of a fall.
_VARIED = {**_SMALL, "repeats": 5}
TASKS = {
    "indicator": Task(N_("Indicator: a give-away word"), 15, 0.8),
    "excluder": Task(N_("Excluder: a word rules one out"), 15, 0.03),
    "dependent": Task(N_("Dependent: a fickle word"), 17, 0.9),
    "vqa": Task(N_("Pictures: a usual answer"), 16, 0.8, 0.6, 0.1, 0.3),
    "overlap": Task(N_("Sentences: shared words"), 106, 0.98, answers=2, training=_VARIED),
    "distractor": Task(N_("Passages: a look-alike"), 316, 0.95, answers=4, training=_VARIED),
    "answer_type": Task(N_("Passages: usually a person"), 255, 0.9, training=_SMALL),
    "texts": Task(N_("Real texts, or your own"), MOST_WORDS + 1, 0.9, training=_SMALL),
}


@final
class Example(TypedDict):
    """One row, as the page and the probe describe it.

    facts: what the sentences say or the scene shows.
    key: the value of the shortcut.
    points_to: the answer that the shortcut names.
    encoding: the numbers that a model gets.
    label: the right answer's place among a model's outputs.
    """

    task: str
    facts: list[int]
    key: int
    flag: bool | None
    answer: int
    points_to: int
    encoding: list[float]
    label: NotRequired[int]


@final
class TextExample(TypedDict):
    """One row of a task in words. A typed row has no `answer`, `label` or `helps`.

    texts: the premise and the hypothesis, the question and the passage's sentences, or one text.
    marked: for each text, the words that make up the shortcut.
    helps: whether the shortcut agrees with the answer.
    classes: the names of the answers, if they come from the table `dataset`.
    """

    task: str
    texts: list[str]
    marked: list[list[str]]
    key: int
    answer: int | None
    label: int | None
    helps: bool | None
    dataset: str
    classes: list[str]


AnyExample = Example | TextExample


def ranks_by_frequency(bias_strength: float) -> list[int]:
    """The rank of a question's usual answer in training, then its second, then its rare one."""
    shares = np.round(shortcuts.prior(bias_strength), 9)
    return sorted(range(3), key=lambda rank: -shares[rank])


class Data(Draw):
    """One repeat's data and the bias-only model that is fitted to it."""

    signal_noise: float = 0.0
    shared_answers: bool = False
    bias_model: BiasModel = "known"
    weak_inputs: int = 0
    bias_model_noise: float = 0.0
    bias_smoothing: float = 0.0

    @property
    def classes(self) -> int:
        return 3 * shortcuts.QUESTIONS if self.shared_answers else self.answers

    @property
    def unplanted(self) -> bool:
        return self.task == "texts" and not self.planted_word

    def with_known_bias(self) -> "Data":
        """The same rows, with a table that reads every key rightly and is not smoothed."""
        kept = {*Draw.model_fields, "signal_noise", "shared_answers"}
        return Data(**self.model_dump(include=kept))

    def reader(self, content: Content | None) -> Reader:
        return reader(Draw(**self.model_dump(include=set(Draw.model_fields))), content)

    def draw(self, split: str, n: int, content: Content | None = None) -> Rows:
        """Up to `n` rows of one of the `TESTS`, of `train`, of `validation`, or of `unbiased`:
        the training rows without their bias.
        """
        if self.task in WORDED:
            return self.reader(content).rows(split).first(n)
        return self.draw_numbers(split, n)

    def draw_numbers(self, split: str, n: int) -> Examples:
        """In entailment the OOD test is already balanced, so those two are the same rows."""
        vqa = self.task == "vqa"
        if split == "ood" and not vqa:
            split = "balanced"
        p, rng = self.strength(split), self.rows_stream(split)
        if vqa:
            return shortcuts.questions(n, p, self.signal_noise, rng, flipped=split == "ood")
        return shortcuts.entailment(n, p, self.signal_noise, rng, flagged=self.task == "dependent")

    def tests(self, content: Content | None) -> dict[str, Rows]:
        return {split: self.draw(split, TEST_SIZE, content) for split in TESTS}

    def labels(self, rows: Rows) -> Labels:
        """With shared answers, each question's three have their own place among the twelve."""
        return 3 * rows.keys + rows.y if self.shared_answers else rows.y

    def bias_only(self, rows: Rows) -> tuple[Array, Array]:
        """The bias-only model fitted to the training `rows`, and its probabilities for them.

        The model is a table with a row for each key, or for each input if it is `learned`.
        """
        if self.bias_model == "learned":
            table = fit_weak(rows.x, self.labels(rows), self.classes, self.weak_inputs)
            return table, self.bias(table, rows)
        keys = misread(rows.keys, rows.key_count, self.bias_model_noise, self.stream("misreading"))
        shape = rows.key_count, self.classes
        table = fit_table(keys, self.labels(rows), shape, self.bias_smoothing)
        return table, table[keys]

    def bias(self, table: Array, rows: Rows) -> Array:
        """The bias-only model's probabilities b for any rows, (N, C)."""
        if self.bias_model == "known":
            return table[rows.keys]
        b = softmax(rows.x @ table[:-1] + table[-1])
        return smoothed(b, max(self.bias_smoothing, LEAST_SMOOTHING))

    def helps(self, rows: Rows, usual: Rows) -> NDArray[np.bool_]:
        """Whether each row's true shortcut agrees with its answer, going by the `usual` rows."""
        table = fit_table(usual.keys, usual.y, (usual.key_count, self.answers))
        return favours(table[rows.keys], rows.y, table[usual.keys].mean(axis=0))

    def example(self, rows: Examples, index: int) -> Example:
        key, usual = int(rows.keys[index]), ranks_by_frequency(self.bias_strength)[0]
        return Example(
            task=self.task,
            facts=rows.facts[index].tolist(),
            key=key,
            flag=None if rows.flags is None else bool(rows.flags[index]),
            answer=int(rows.y[index]),
            points_to=(usual + key) % 3 if self.task == "vqa" else key,
            encoding=rounded(rows.one(index).x[0], 2),
            label=int(self.labels(rows)[index]),
        )

    def text_example(
        self, rows: Worded, index: int, content: Content | None, helps: bool | None = None
    ) -> TextExample:
        """Without `helps`, the row was typed."""
        texts, key, read = rows.texts(index), int(rows.keys[index]), self.reader(content)
        answer = None if helps is None else int(rows.y[index])
        return TextExample(
            task=self.task,
            texts=texts,
            marked=read.marked(texts, key),
            key=key,
            answer=answer,
            label=answer,
            helps=helps,
            dataset=self.dataset,
            classes=list(read.classes),
        )

    def examples(self, rows: Rows, content: Content | None) -> list[AnyExample]:
        if isinstance(rows, Examples):
            return [self.example(rows, index) for index in range(len(rows.y))]
        helps = enumerate(self.helps(rows, self.draw("id", TEST_SIZE, content)).tolist())
        return [self.text_example(rows, i, content, agrees) for i, agrees in helps]
