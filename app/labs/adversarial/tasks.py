"""Each data set with the network, the norm and the defaults that go with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Self

import numpy as np

from ...data import toy_reviews
from ...data.handwritten import handwritten
from ...data.moons import moons
from ...data.streams import stream
from ...labkit.trial import Inputs
from ...ml.adversarial.inputs import Rows
from ...ml.adversarial.network_models import NetworkModel, TextModel, VectorModel
from ...ml.adversarial.norms import L2, L_INF, Norm
from ...ml.arrays import Labels
from ...ml.network import Network

Examples = tuple[Rows, Labels]
MAX_TRAIN_SIZE = 1297  # These are all the handwritten digits that the test leaves.
TEST_DIGITS, TEST_SIZE = 500, 1000


class AdversarialInputs(Inputs):
    """A setting that has no effect on this model holds the value given here."""

    dataset: str
    seed: int
    repeat: int
    method: str
    options: tuple[tuple[str, bool | int | float], ...]
    epsilon: float
    updates: int
    hidden: int
    learning_rate: float
    train_size: int
    labelled: int
    dropout: float
    shared_dropout_mask: bool = True
    warm_up: float = 0.0
    label_noise: float = 0.0
    normalize_embeddings: bool = True
    perturb_table: bool = False

    def for_training(self) -> Self:
        """Standard training perturbs nothing, so there only the attack sees ε."""
        return self.model_copy(update={"epsilon": 0.0}) if self.method == "standard" else self

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, "adversarial", purpose)


@dataclass(frozen=True)
class Task:
    """draw: the most training rows that there can be, and the test rows.
    l2_scale: the L2 radius that stands in for an ε of 1, for methods that only know L2.
    widest: the largest ε worth offering.
    pass_seconds: the part of a pass's time that does not depend on the network's width.
    unlabelled_defaults: the defaults that change when some training rows have no label.
    """

    draw: Callable[[int, int, float], tuple[Examples, Examples]]
    model: Callable[[AdversarialInputs, Network, Rows], NetworkModel]
    sizes: Callable[[int], tuple[int, ...]]
    norm: Norm
    batch_size: int
    defaults: Mapping[str, float]
    widest: float
    pass_seconds: float
    l2_scale: float = 1
    focuses: tuple[str, ...] = ()
    unlabelled_defaults: Mapping[str, float] = field(default_factory=dict)


def _digits(seed: int, repeat: int, label_noise: float) -> tuple[Examples, Examples]:
    images, labels = handwritten()
    order = stream(seed, repeat, "adversarial", "split").permutation(len(labels))
    test, train = order[:TEST_DIGITS], order[TEST_DIGITS:]
    return (images[train], labels[train]), (images[test], labels[test])


def reviews(
    source: str, count: int, seed: int, repeat: int, purpose: str, label_noise: float
) -> toy_reviews.Reviews:
    rng = stream(seed, repeat, "adversarial", purpose)
    return toy_reviews.draw(source, count, rng, label_noise=label_noise)


def _reviews(seed: int, repeat: int, label_noise: float) -> tuple[Examples, Examples]:
    train = reviews("A", MAX_TRAIN_SIZE, seed, repeat, "train", label_noise)
    test = reviews("A", TEST_SIZE, seed, repeat, "test", label_noise)
    return (train.tokens, train.labels), (test.tokens, test.labels)


def _moons(seed: int, repeat: int, label_noise: float) -> tuple[Examples, Examples]:
    train, test = (stream(seed, repeat, "adversarial", purpose) for purpose in ("train", "test"))
    return moons(MAX_TRAIN_SIZE, train), moons(TEST_SIZE, test)


def _text_model(inputs: AdversarialInputs, net: Network, rows: Rows) -> NetworkModel:
    frequency = np.bincount(rows.ravel(), minlength=len(toy_reviews.WORDS)) / rows.size
    return TextModel.random(
        net,
        frequency.astype(np.float32),
        inputs.stream("embeddings"),
        normalised=inputs.normalize_embeddings,
    )


TASKS = {
    "handwritten": Task(
        _digits,
        lambda inputs, net, rows: VectorModel(net, bounds=(0, 1)),
        lambda hidden: (64, hidden, 10),
        L_INF,
        batch_size=64,
        defaults={"train_size": MAX_TRAIN_SIZE},
        widest=0.5,
        pass_seconds=50e-6,
        l2_scale=0.8 / 0.15,
    ),
    "toy_reviews": Task(
        _reviews,
        _text_model,
        lambda hidden: (16, hidden, 2),
        L2,
        batch_size=32,
        defaults={
            "epsilon": 0.8, "train_size": 512, "updates": 600,
            "hidden": 32, "learning_rate": 0.01, "warm_up": 0.5,
        },
        widest=1.5,
        pass_seconds=140e-6,
        focuses=("swaps", "shift", "rescale"),
    ),
    "moons": Task(
        _moons,
        lambda inputs, net, rows: VectorModel(net),
        lambda hidden: (2, hidden, hidden, 2),
        L2,
        batch_size=64,
        defaults={
            "epsilon": 0.35, "train_size": 200, "updates": 800, "hidden": 32, "learning_rate": 0.01,
        },
        widest=1,
        pass_seconds=68e-6,
        focuses=("boundary",),
        # The boundary has to creep along each moon, from the few labels to the gap.
        unlabelled_defaults={"updates": 1500, "learning_rate": 0.03},
    ),
}  # fmt: skip


@lru_cache(maxsize=8)
def _drawn(dataset: str, seed: int, repeat: int, label_noise: float) -> tuple[Examples, Examples]:
    return TASKS[dataset].draw(seed, repeat, label_noise)


def split(inputs: AdversarialInputs) -> tuple[Examples, Examples]:
    """The training rows, of which the first `labelled` have a label, and the test rows."""
    (rows, labels), test = _drawn(inputs.dataset, inputs.seed, inputs.repeat, inputs.label_noise)
    return (rows[: inputs.train_size], labels[: inputs.labelled]), test


def untrained(inputs: AdversarialInputs) -> NetworkModel:
    task = TASKS[inputs.dataset]
    net = Network.random(task.sizes(inputs.hidden), inputs.stream("weights"))
    return task.model(inputs, net, split(inputs)[0][0])
