"""What passes between the server and a worker, and what every lab's trial needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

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


class Inputs(BaseModel):
    """Everything that one trial depends on and nothing else: its hash is the trial's cache key."""

    model_config = ConfigDict(frozen=True, extra="forbid")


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


def rounded(values: ArrayLike, digits: int = 4) -> Any:
    """An array as lists of short numbers, ready for JSON. Adding zero turns −0.0 into 0.0."""
    return (np.asarray(values, float).round(digits) + 0.0).tolist()
