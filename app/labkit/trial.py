"""What passes between the server and a worker. Light to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

Row = dict[str, Any]  # flat: numbers, text, booleans and None
Json = dict[str, Any]
Weights = Mapping[str, NDArray[Any]]


class Inputs(BaseModel):
    """Everything that one trial depends on and nothing else: its hash is the trial's cache key."""

    model_config = ConfigDict(frozen=True, extra="forbid")


@dataclass(frozen=True)
class Outcome:
    """One trained model. Where it `diverged`, the scores that mean nothing are None."""

    scores: Row
    details: Json = field(default_factory=dict)
    weights: Weights = field(default_factory=dict)
    diverged: bool = False
