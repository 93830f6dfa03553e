"""A run at one moment."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ..errors import Refusal
from ..i18n import Message
from ..labkit.analysis import result
from ..labkit.experiment import Analysis, Experiment, Result
from ..labkit.trial import Json
from .documents import Status

_serials = count()


@dataclass(frozen=True)
class Recipe:
    """How to train one row's model again, as long as the training `revision` is the same."""

    inputs: Json
    content: str | None
    seconds: float
    revision: int


@dataclass(frozen=True)
class Failure:
    status: int
    message: Message

    def refusal(self) -> Refusal:
        return Refusal(self.status, self.message)


@dataclass(frozen=True)
class Snapshot:
    """`serial` differs for every snapshot, so what is drawn from one can be kept under it."""

    id: str
    experiment: Experiment[Any]
    params: Json
    status: Status
    total: int
    done: int = 0
    cached: int = 0
    position: int | None = None
    failure: Failure | None = None
    analysis: Analysis | None = None
    recipes: list[Recipe] = field(default_factory=list)
    serial: int = field(init=False, default_factory=lambda: next(_serials))

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def result(self) -> Result[Any] | None:
        return result(self.experiment, self.params, self.analysis) if self.analysis else None
