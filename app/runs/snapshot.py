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
class TrialSpec:
    """What is needed to train one row's model again, and the `revision` that first trained it."""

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
    """The state of a run, which never changes once it is made.

    analysis_revision: the `Experiment.revision` under which the run was, or will be, analysed.
    serial: differs for every snapshot, so it is the cache key of whatever is made from one.
    """

    id: str
    experiment: Experiment[Any]
    analysis_revision: int
    params: Json
    status: Status
    total: int
    done: int = 0
    cached: int = 0
    position: int | None = None
    failure: Failure | None = None
    analysis: Analysis | None = None
    trial_specs: list[TrialSpec] = field(default_factory=list)
    serial: int = field(init=False, default_factory=lambda: next(_serials))

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def result(self) -> Result[Any] | None:
        return result(self.experiment, self.params, self.analysis) if self.analysis else None
