"""Each data set with the network, the norm and the defaults that go with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Self

import numpy as np

from ...data.content import Content
from ...data.public.handwritten import handwritten
from ...data.streams import stream
from ...data.synthetic import toy_reviews
from ...i18n import N_
from ...kit.methods import PinnedAttack, PinnedDefence
from ...kit.trial import Inputs, image_keys
from ...ml.adversarial.attacks import PGD_STEPS
from ...ml.adversarial.inputs import PADDING
from ...ml.adversarial.network_models import NetworkModel, TextModel, VectorModel
from ...ml.adversarial.norms import L2, L_INF, Norm
from ...ml.augmentation import varied
from ...ml.network import Network
from . import methods, texts  # noqa: F401  (Inputs are checked against the methods that it adds.)
from .data import Data, Draw, Examples
from .moons import moons

MAX_TRAIN_SIZE = 1297  # These are all the handwritten digits that the test leaves.
MAX_TEXTS = 10_000  # An uploaded table may give this many.
TEST_DIGITS, TEST_SIZE = 500, 1000
MOONS_CENTRE = np.array([0.5, 0.25])
# A turn one way happens to suit a robust boundary, and a turn the other way a standard one.
MOONS_TURNS = (30, -30)
NORMS = {norm.name: norm for norm in (L_INF, L2)}


class Judge(Inputs):
    """The attack on a trained model.

    epsilon, norm: None stands for the training radius, and for the usual norm.
    checks: also measure what the checks for masked gradients need.
    """

    attack: PinnedAttack = "pgd"
    epsilon: float | None = None
    norm: str | None = None
    steps: int = PGD_STEPS
    restarts: int = 1
    checks: bool = False

    @property
    def quick(self) -> Self:
        """A plain gradient attack of at most the usual effort, for watching a model learn."""
        if self.attack == "fgsm":
            return self
        quick = {"attack": "pgd", "steps": min(self.steps, PGD_STEPS), "restarts": 1}
        return self.model_copy(update=quick)


# Within a radius of 0 every attack finds the same, so the quickest stands for them all.
NO_ATTACK = Judge(attack="fgsm", epsilon=0, steps=1)


class AdversarialInputs(Inputs):
    """A setting that has no effect on this model holds the value given here.

    turns: the angles, in degrees, of which each point of the moons' shifted test is turned by one.
    stratified: whether a table's tests have their sources' class shares, and are not balanced.
    spared: how many of its usual rows a table's test leaves to training.
    """

    dataset: str
    seed: int
    repeat: int
    method: PinnedDefence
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
    train_source: str = ""
    test_source: str = ""
    turns: tuple[int, ...] = MOONS_TURNS
    stratified: bool = True
    spared: int = 0
    judge: Judge = Judge()

    def for_training(self) -> Self:
        """Standard training perturbs nothing, so there only the attack sees ε."""
        epsilon = 0.0 if self.method == "standard" else self.epsilon
        untested = {"judge": Judge(), "test_source": self.train_source}
        return self.model_copy(update={"epsilon": epsilon, **untested})

    @property
    def attack_radius(self) -> float:
        return self.epsilon if self.judge.epsilon is None else self.judge.epsilon

    @property
    def attack_norm(self) -> Norm:
        return NORMS[self.judge.norm] if self.judge.norm else task_of(self.dataset).norm

    def stream(self, purpose: str) -> np.random.Generator:
        return stream(self.seed, self.repeat, "adversarial", purpose)


@dataclass(frozen=True)
class Task:
    """draw: one repeat's data.
    shift: what the shifted test is called. A table's is called after its source.
    sizes: the width of each layer. The last is the usual number of classes.
    l2_scale: the L2 radius that stands in for an ε of 1, for methods that only know L2.
    widest: the largest ε worth offering.
    pass_seconds: the part of a pass's time that does not depend on the network's width.
    table_seconds: what a large embedding table adds to each update.
    unlabelled_defaults: the defaults that change when some training rows have no label.
    """

    draw: Callable[[Draw], Data]
    model: Callable[[AdversarialInputs, Network, Data], NetworkModel]
    sizes: Callable[[int], tuple[int, ...]]
    norm: Norm
    batch_size: int
    defaults: Mapping[str, float]
    widest: float
    pass_seconds: float
    table_seconds: float = 0
    shift: str = ""
    l2_scale: float = 1
    focuses: tuple[str, ...] = ()
    unlabelled_defaults: Mapping[str, float] = field(default_factory=dict)


def _digits(draw: Draw) -> Data:
    """In the shifted test, each test image has moved by up to a pixel each way."""
    images, labels = handwritten()
    order = draw.stream("split").permutation(len(labels))
    test, train = order[:TEST_DIGITS], order[TEST_DIGITS:]
    moved, keys = (
        varied(images[test], 1, 0, draw.stream("shifted")),
        image_keys(images[test]),
    )
    return Data(
        (images[train], labels[train]),
        (images[test], labels[test]),
        (moved, labels[test]),
        keys=(keys, keys),
    )


def _reviews(draw: Draw) -> Data:
    def drawn(source: str, count: int, purpose: str) -> toy_reviews.Reviews:
        return toy_reviews.draw(source, count, draw.stream(purpose), label_noise=draw.label_noise)

    train, test = drawn("A", MAX_TRAIN_SIZE, "train"), drawn("A", TEST_SIZE, "test")
    shifted = drawn("B", TEST_SIZE, "shifted")
    return Data(
        (train.tokens, train.labels),
        (test.tokens, test.labels),
        (shifted.tokens, shifted.labels),
        vocabulary=toy_reviews.WORDS,
        text=test.text,
    )


def _moons(draw: Draw) -> Data:
    """In the shifted test, each point has turned about the middle of the picture."""
    points, labels = test = moons(TEST_SIZE, draw.stream("test"))
    angles = np.radians(draw.stream("shifted").choice(draw.turns, TEST_SIZE))
    cos, sin, (x, y) = np.cos(angles), np.sin(angles), (points - MOONS_CENTRE).T
    turned = np.column_stack([x * cos - y * sin, x * sin + y * cos]) + MOONS_CENTRE
    train = moons(MAX_TRAIN_SIZE, draw.stream("train"))
    return Data(train, test, (turned.astype(np.float32), labels))


def _text_model(inputs: AdversarialInputs, net: Network, data: Data) -> NetworkModel:
    rows = data.train[0][: inputs.train_size]
    tokens = rows[rows != PADDING]
    frequency = np.bincount(tokens, minlength=len(data.vocabulary)) / max(tokens.size, 1)
    return TextModel.random(
        net,
        frequency.astype(np.float32),
        inputs.stream("embeddings"),
        normalised=inputs.normalize_embeddings,
    )


TASKS = {
    "handwritten": Task(
        _digits,
        lambda inputs, net, data: VectorModel(net, bounds=(0, 1)),
        lambda hidden: (64, hidden, 10),
        L_INF,
        batch_size=64,
        defaults={"train_size": MAX_TRAIN_SIZE},
        widest=0.5,
        pass_seconds=50e-6,
        shift=N_("Shifted digits"),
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
        shift=N_("Foodie reviews"),
        focuses=("swaps", "rescale"),
    ),
    "moons": Task(
        _moons,
        lambda inputs, net, data: VectorModel(net),
        lambda hidden: (2, hidden, hidden, 2),
        L2,
        batch_size=64,
        defaults={
            "epsilon": 0.35, "train_size": 200, "updates": 800, "hidden": 32, "learning_rate": 0.01,
        },
        widest=1,
        pass_seconds=68e-6,
        shift=N_("Turned moons"),
        focuses=("boundary",),
        # The boundary has to creep along each moon, from the few labels to the gap.
        unlabelled_defaults={"updates": 1500, "learning_rate": 0.03},
    ),
}  # fmt: skip
# The real reviews and every upload.
TABLE = Task(
    partial(texts.draw, most=MAX_TEXTS),
    _text_model,
    lambda hidden: (16, hidden, 2),
    L2,
    batch_size=32,
    defaults={"epsilon": 0.6, "hidden": 32, "learning_rate": 0.05, "warm_up": 0.5},
    widest=1.5,
    pass_seconds=650e-6,
    table_seconds=500e-6,
)


def task_of(dataset: str) -> Task:
    return TASKS.get(dataset, TABLE)


@lru_cache(maxsize=4)
def _drawn(dataset: str, draw: Draw) -> Data:
    return task_of(dataset).draw(draw)


def data_of(inputs: AdversarialInputs, content: Content | None = None) -> Data:
    tests = inputs.train_source, inputs.test_source, inputs.turns, inputs.stratified, inputs.spared
    draw = Draw(inputs.seed, inputs.repeat, inputs.label_noise, *tests, content)
    return _drawn(inputs.dataset, draw)


def split(inputs: AdversarialInputs, content: Content | None = None) -> tuple[Examples, Examples]:
    """The training rows, of which the first `labelled` have a label, and the test rows."""
    data = data_of(inputs, content)
    rows, labels = data.train
    return (rows[: inputs.train_size], labels[: inputs.labelled]), data.test


def untrained(inputs: AdversarialInputs, content: Content | None = None) -> NetworkModel:
    task, data = task_of(inputs.dataset), data_of(inputs, content)
    *widths, usual = task.sizes(inputs.hidden)
    net = Network.random((*widths, len(data.classes) or usual), inputs.stream("weights"))
    return task.model(inputs, net, data)
