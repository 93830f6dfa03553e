"""The four tasks, and the data that one repeat draws for each."""

from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

import numpy as np

from ...data import shortcuts
from ...data.shortcuts import CHANCE, Examples
from ...data.streams import stream
from ...i18n import N_
from ...labkit.trial import Inputs, rounded
from ...ml.arrays import Array, Labels
from ...ml.debiasing.bias_only import fit_table, misread

TaskId = Literal["indicator", "excluder", "dependent", "vqa"]
TEST_SIZE = 4000
TESTS = ("id", "ood", "balanced")


@dataclass(frozen=True)
class Task:
    """A task's defaults. `noisy_weight` is the entropy weight for a table that misreads keys."""

    name: str
    bias_strength: float
    signal_noise: float = 0.35
    bias_model_noise: float = 0.0
    noisy_weight: float = 0.1


TASKS = {
    "indicator": Task(N_("Indicator: a give-away word"), 0.8),
    "excluder": Task(N_("Excluder: a word rules one out"), 0.03),
    "dependent": Task(N_("Dependent: a fickle word"), 0.9),
    "vqa": Task(N_("Pictures: a usual answer"), 0.8, 0.6, 0.1, 0.3),
}


class Example(TypedDict):
    """One row, as the page and the probe describe it.

    facts: what the sentences say or the scene shows.
    key: the value of the shortcut.
    points_to: the answer that the shortcut names.
    encoding: the numbers that a model gets.
    label: the right answer's place among a model's outputs.
    """

    task: TaskId
    facts: list[int]
    key: int
    flag: bool | None
    answer: int
    points_to: int
    encoding: list[float]
    label: NotRequired[int]


class Data(Inputs):
    """One repeat's data and the bias-only model that is fitted to it."""

    task: TaskId
    seed: int
    repeat: int
    bias_strength: float
    signal_noise: float
    train_size: int
    shared_answers: bool
    bias_model_noise: float = 0.0
    bias_smoothing: float = 0.0

    @property
    def classes(self) -> int:
        return 3 * shortcuts.QUESTIONS if self.shared_answers else 3

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, "debias", purpose)

    def draw(self, split: str, n: int) -> Examples:
        """`split` is one of `TESTS`, `train`, or `unbiased`: the training rows without their bias.

        In entailment the OOD test is already balanced, so those two are the same rows.
        """
        vqa = self.task == "vqa"
        if split == "ood" and not vqa:
            split = "balanced"
        p = CHANCE if split in ("balanced", "unbiased") else self.bias_strength
        rng = self.stream("train" if split == "unbiased" else split)
        if vqa:
            return shortcuts.questions(n, p, self.signal_noise, rng, flipped=split == "ood")
        return shortcuts.entailment(n, p, self.signal_noise, rng, flagged=self.task == "dependent")

    def labels(self, rows: Examples) -> Labels:
        """With shared answers, each question's three have their own place among the twelve."""
        return 3 * rows.keys + rows.y if self.shared_answers else rows.y

    def bias_only(self, rows: Examples) -> tuple[Array, Labels]:
        """The table fitted to the training `rows`, and the key that it reads in each of them."""
        keys = misread(rows.keys, rows.key_count, self.bias_model_noise, self.stream("misreading"))
        shape = rows.key_count, self.classes
        return fit_table(keys, self.labels(rows), shape, self.bias_smoothing), keys

    def ranks_by_frequency(self) -> list[int]:
        """The rank of a question's usual answer in training, then its second, then its rare one."""
        shares = np.round(shortcuts.prior(self.bias_strength), 9)
        return sorted(range(3), key=lambda rank: -shares[rank])

    def example(self, rows: Examples, index: int) -> Example:
        key = int(rows.keys[index])
        return Example(
            task=self.task,
            facts=rows.facts[index].tolist(),
            key=key,
            flag=None if rows.flags is None else bool(rows.flags[index]),
            answer=int(rows.y[index]),
            points_to=(self.ranks_by_frequency()[0] + key) % 3 if self.task == "vqa" else key,
            encoding=rounded(rows.one(index).x[0], 2),
        )
