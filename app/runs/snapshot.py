"""A run at one moment."""

import json
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from typing import Any

from ..errors import Refusal
from ..i18n import Message
from ..labkit.analysis import result
from ..labkit.experiment import Analysis, Experiment, Result
from ..labkit.trial import Json
from .documents import Status

# A run or an upload with more rows than this takes long enough to read to hold up other requests.
LARGE_ROWS = 5000

_serials = count()


def compressed(text: bytes) -> bytes:
    return zlib.compress(text, level=1)


def _parse(analysis_json: bytes) -> Analysis:
    return Analysis(**json.loads(zlib.decompress(analysis_json)))


_parse_recent = lru_cache(maxsize=16)(_parse)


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
    analysis_json: the analysis as `compressed` JSON, which takes far less memory than its objects.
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
    expected_seconds: int | None = None
    failure: Failure | None = None
    analysis_json: bytes | None = None
    trial_specs: list[TrialSpec] = field(default_factory=list)
    _number: int = field(init=False, default_factory=lambda: next(_serials))

    @property
    def serial(self) -> int | str:
        """The cache key of whatever is made from this state. A finished run's lasts for good."""
        return self.id if self.status == "done" else self._number

    @property
    def ended(self) -> bool:
        return self.status not in ("queued", "running")

    @property
    def is_large(self) -> bool:
        return self.done > LARGE_ROWS

    @property
    def analysis(self) -> Analysis | None:
        """A large run is parsed at every use, so take this once, and not in the web process."""
        if self.analysis_json is None:
            return None
        return (_parse if self.is_large else _parse_recent)(self.analysis_json)

    @property
    def result(self) -> Result[Any] | None:
        if not (analysis := self.analysis):
            return None
        return result(self.experiment, self.params, analysis, finished=self.status == "done")
