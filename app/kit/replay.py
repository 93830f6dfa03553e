"""Replays: one model's training, observed at some of its steps.

A trial is pure, so a worker can train its model again and watch. What it records holds only
numbers. The words that go with them are in a `Layout`, so one recording serves every language.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

from pydantic_core import to_json

from ..data.content import Content
from ..ml.arrays import Array, Labels
from ..ml.losses import softmax
from ..ml.train import M, TrainingState
from .fields import Settings
from .trial import Inputs, Row, rounded

S = TypeVar("S", bound=Settings)
T = TypeVar("T", bound=Inputs)

INTERVALS = 40


@dataclass(frozen=True)
class Image:
    """An 8x8 image, row by row: 0 to 1, or -1 to 1 if it is a perturbation.

    `truth` is the digit that it shows, and `given` the label that training was given instead.
    `answer` is the model's most likely digit, and `confidence` the probability of that digit.
    """

    pixels: list[float]
    truth: int | None = None
    given: int | None = None
    answer: int | None = None
    confidence: float | None = None


@dataclass(frozen=True)
class ImageSet:
    images: list[Image]
    kind: Literal["images"] = "images"


@dataclass(frozen=True)
class Dots:
    """Groups of examples along one axis. An example has the same place in every frame's lists."""

    groups: list[list[float]]
    kind: Literal["dots"] = "dots"


@dataclass(frozen=True)
class DecisionBoundary:
    """A two-class model on a plane, with its training points.

    `margins` holds the second class's logit less the first's, on an even grid that spans `x` and
    `y`, lowest row first. A point's label is None if training was not given it. `fooled` lists the
    labelled points that the model gets wrong, as they are or after a move of at most `radius`.
    """

    x: tuple[float, float]
    y: tuple[float, float]
    margins: list[list[float]]
    points: list[tuple[float, float]]
    labels: list[int | None]
    fooled: list[int]
    radius: float
    kind: Literal["plane"] = "plane"


Frame = Mapping[str, ImageSet | Dots | DecisionBoundary]


@dataclass(frozen=True)
class Observation:
    """A model after `step` steps. A score named after a column is measured as that column is."""

    step: int
    scores: Mapping[str, float]
    frame: Frame


@dataclass(frozen=True)
class Recording:
    """`curves` maps a name to a value for each of the `steps`, and `frames` has one for each."""

    steps: list[int]
    curves: dict[str, list[float | None]]
    frames: list[Frame]


@dataclass(frozen=True)
class CurveChart:
    """`curves` maps up to three curves to their labels. The first is the one that matters most."""

    title: str
    curves: Mapping[str, str]
    format: Literal["percent", "number"] = "percent"
    caption: str = ""


@dataclass(frozen=True)
class Panel:
    """The words for one part of a frame.

    names: the groups of `Dots`.
    format: `percent` is for `Dots` that are probabilities.
    absent: what to say of a model whose frames lack this part.
    """

    title: str
    caption: str = ""
    names: list[str] = field(default_factory=list)
    format: Literal["percent", "number"] = "percent"
    absent: str = ""


@dataclass(frozen=True)
class Layout:
    """How the player shows a run's replays, translated. `panels` has the keys of a frame.

    `rows` are shown first, side by side. By default they are those that the probe asks first.
    """

    charts: list[CurveChart]
    panels: Mapping[str, Panel]
    rows: Sequence[int] = ()


@dataclass(frozen=True)
class Replay(Generic[S, T]):
    """How an experiment's training is watched.

    observe: runs in a worker, and trains exactly as the lab's trial does. All the rows of a run
        are observed at the same steps.
    start: rows that agree in these columns start from the same weights.
    """

    observe: Callable[[T, Content | None], Iterable[Observation]]
    layout: Callable[[S, Sequence[Row]], Layout]
    start: tuple[str, ...] = ("repeat",)


def sampled(states: Iterable[TrainingState[M]], steps: int) -> Iterator[TrainingState[M]]:
    """The states worth a frame. They lie closer together early on, when most is changing."""
    wanted = {round(steps * (i / INTERVALS) ** 2) for i in range(INTERVALS + 1)}
    return (state for state in states if state.step in wanted)


def classified(x: Array, truth: Labels, logits: Array, given: Labels | None = None) -> ImageSet:
    """Digits (N, 64), each with the answer that its logits (N, 10) amount to."""
    answers, confidences = logits.argmax(axis=1).tolist(), rounded(softmax(logits).max(axis=1), 2)
    labels = [None] * len(x) if given is None else given.tolist()
    return ImageSet(list(map(Image, rounded(x, 2), truth.tolist(), labels, answers, confidences)))


def right_answers(logits: Array, truth: Labels) -> list[float]:
    """The probability that each example's logits (N, C) give its right answer, for `Dots`."""
    probabilities: list[float] = rounded(softmax(logits)[range(len(truth)), truth], 2)
    return probabilities


def record(
    content: Content | None,
    observe: Callable[[T, Content | None], Iterable[Observation]],
    inputs: T,
) -> str:
    """Watch one trial, and return its `Recording` as JSON. A value that overflowed is null."""
    seen = list(observe(inputs, content))
    recording = Recording(
        steps=[one.step for one in seen],
        curves={name: [one.scores[name] for one in seen] for name in seen[0].scores},
        frames=[one.frame for one in seen],
    )
    return to_json(recording, inf_nan_mode="null").decode()
