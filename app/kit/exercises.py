"""An exercise: somebody writes one method for a finished run, and hands in only what it made.

See docs/explore/own-method.md. The method itself runs in `shiftlab.harness`, where its author is.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..data.content import Content
from ..data.datasets import Datasets
from ..harness.files import HandIn, Materials
from ..harness.kinds import KINDS
from ..i18n import _
from .entries import Scores
from .intervals import Estimate, proportion
from .parts import Result, S, T, Trial
from .starters import starter, title
from .trial import Row, Weights

__all__ = ["KINDS", "Exercise", "Rivals", "Task", "share_of", "starter", "title"]

TRAINS = ("defence", "loss")  # These kinds train where they are written, and hand in weights.
# A visitor is warned of an exercise that would take a browser longer than this.
PATIENCE_SECONDS, TRAINING_PATIENCE_SECONDS = 5, 20


@dataclass(frozen=True)
class Task(Generic[T]):
    """An exercise on one row of a run.

    trial: what the materials are made from. Its `seconds` are those of scoring a hand-in.
    description: what there is to do, with this run's numbers, translated.
    seconds: about how long a published method of this kind takes in a browser.
    setting: the one to lower if that is too long.
    """

    trial: Trial[T]
    description: str
    seconds: float = 0.1
    setting: str = ""


class Rivals(NamedTuple):
    """The published methods that had the same data, training and test as an entry.

    columns: those to draw. The entries are ranked by the first.
    rows: each method's values of them, by its translated name.
    """

    columns: Sequence[str]
    rows: Mapping[str, Row]
    caption: str


@dataclass(frozen=True)
class Exercise(Generic[S, T]):
    """How a lab sets and scores one kind of method.

    columns: the keys of what `judge` returns, the chief one first.
    task: from a row's index and trial. It raises a `Refusal` where the settings allow none.
    materials, judge: run in a worker, on the task's inputs. `judge` raises a `Slip` to refuse.
    row: the row that it is set on, unless somebody asks for another.
    on_model: `materials` and `judge` get that row's weights, and otherwise none.
    """

    columns: Sequence[str]
    task: Callable[[Result[S], int, Trial[T], Datasets], Task[T]]
    materials: Callable[[T, Content | None, Weights], Materials]
    judge: Callable[[T, Content | None, Weights, HandIn], Scores]
    rivals: Callable[[Result[S], int], Rivals]
    row: Callable[[Result[S]], int] = lambda result: 0
    on_model: bool = False
    lower_is_better: bool = False


def share_of(hits: NDArray[np.bool_]) -> Estimate | None:
    return proportion(int(hits.sum()), len(hits)) if len(hits) else None


def too_slow(kind: str, task: Task[Any], settings: type[S]) -> str | None:
    if task.seconds <= (TRAINING_PATIENCE_SECONDS if kind in TRAINS else PATIENCE_SECONDS):
        return None
    label = str(settings.model_fields[task.setting].title)
    return _(
        "With these settings, a method takes about {seconds:.0f} seconds in a browser. Lower "
        "“{setting}”, or run it from Python, which is about ten times faster."
    ).format(seconds=task.seconds, setting=_(label))
