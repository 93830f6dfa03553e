"""What passes between the server and a worker, and what every lab's trial needs."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, ConfigDict
from typing_extensions import TypeVar

Row = dict[str, Any]  # A row is flat: numbers, text, booleans and None.
Json = dict[str, Any]
Weights = Mapping[str, NDArray[Any]]

# Each lab declares what its trials keep for charts and examples as a TypedDict.
TrialDetails = TypeVar("TrialDetails", default=Any)

EXPLODED = 100  # A loss this high comes only from exploding weights.
FOLDS = 20

# Where every repeat tests on rows of one table, a trial keeps each accuracy's `by_fold` under
# "folds" in its details. Intervals then allow for the luck of which rows that table holds.
Folds = dict[str, list[float]]


class Inputs(BaseModel):
    """Everything that one trial depends on and nothing else: its hash is the trial's cache key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    def for_training(self) -> Self:
        """These inputs with whatever only the test sees set to one fixed value.

        Trials that agree in this share a model, if their `Training` can `score` one.
        """
        return self


@dataclass(frozen=True)
class Outcome(Generic[TrialDetails]):
    """One trained model. Where it `diverged`, the scores that mean nothing are None."""

    scores: Row
    details: TrialDetails
    weights: Weights = field(default_factory=dict)
    diverged: bool = False


def diverged(losses: Sequence[float], guessing: float) -> bool:
    """Whether the loss overflowed, or exploded and never came back to clearly below `guessing`.

    Adam's steps are bounded, so a loss seldom overflows. More often it shoots up, the units die,
    and it settles at the loss of a model that guesses.
    """
    if not np.isfinite(losses).all():
        return True
    return bool(max(losses) > EXPLODED and losses[-1] > 0.9 * guessing)


def image_keys(images: Iterable[NDArray[Any]]) -> list[int]:
    """A number for each image that is the same in every repeat, for `by_fold`."""
    return [zlib.crc32(image.tobytes()) for image in images]


def by_fold(correct: NDArray[np.bool_], keys: ArrayLike) -> list[float]:
    """An accuracy as each of the table's folds sees it. A row's key decides its fold.

    These are jackknife pseudo-values: their mean is the accuracy, and an empty fold does no harm.
    """
    accuracy = correct.mean()
    surplus = np.bincount(np.mod(keys, FOLDS), correct - accuracy, FOLDS)
    values: list[float] = rounded(accuracy + FOLDS * surplus / len(correct))
    return values


def rounded(values: ArrayLike, digits: int = 4) -> Any:
    """An array as lists of short numbers, ready for JSON. Adding zero turns −0.0 into 0.0."""
    return (np.asarray(values, float).round(digits) + 0.0).tolist()
