"""A run at one moment."""

import copy
import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import count
from typing import Any, Self

from ...data.tables import UPLOAD_ID
from ...errors import Refusal
from ...i18n import Message, phrase
from ...kernels import Backend
from ...kit.analysis import result
from ...kit.lab import Lab
from ...kit.parts import Analysis, Result
from ...kit.trial import Json
from ...kit.withholding import strings_in, withheld
from .documents import Status

# A run or an upload with more rows than this takes long enough to read to hold up other requests.
LARGE_ROWS = 5000

WITHHELD = phrase(
    "upload.withheld",
    "This uses an uploaded table whose rows are private. You get the charts and numbers, but no "
    "examples, replays, probes or files that could give the rows away, and words from the rows "
    "appear as •••. Whoever uploaded the table, or the lecturer, can share its rows under Share.",
)

_serials = count()


def compressed(text: bytes) -> bytes:
    return zlib.compress(text, level=1)


def uploads_of(content: str | None) -> list[str]:
    """The ids of the uploads that a trial's data or some settings name."""
    return re.findall(UPLOAD_ID, content or "")


def _parse(
    analysis_json: bytes, public_keys: tuple[str, ...], known: frozenset[str] | None
) -> Analysis:
    analysis = Analysis(**json.loads(zlib.decompress(analysis_json)))
    return analysis if known is None else withheld(analysis, public_keys, known)


_parse_recent = lru_cache(maxsize=16)(_parse)


@dataclass(frozen=True)
class TrialSpec:
    """What is needed to train one row's model again, and the `revision` that first trained it.

    A row that was stored without its `backend` was trained in NumPy.
    """

    inputs: Json
    content: str | None
    seconds: float
    revision: int
    backend: Backend = field(default="numpy", compare=False)


@dataclass(frozen=True)
class Failure:
    status: int
    message: Message

    def refusal(self) -> Refusal:
        return Refusal(self.status, self.message)


@dataclass(frozen=True)
class Snapshot:
    """The state of a run, which never changes once it is made.

    A run on an upload withholds the words of its rows, and its models, until `whole` is called.

    analysis_revision: the `Lab.revision` under which the run was, or will be, analysed.
    analysis_json: the analysis as `compressed` JSON, which takes far less memory than its objects.
    """

    id: str
    experiment: Lab[Any]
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
    _known: frozenset[str] | None = field(init=False, default=frozenset())

    @cached_property
    def uploads(self) -> list[str]:
        return uploads_of(json.dumps(self.params))

    @property
    def is_withheld(self) -> bool:
        return self._known is not None and bool(self.uploads)

    def whole(self) -> Self:
        """The same state for someone who may read its uploads' rows."""
        return self._with_known(None) if self.is_withheld else self

    def knowing(self, names: Iterable[str]) -> Self:
        """The same state for someone who has these strings already, so that they stay in it."""
        if self._known is None or not self.uploads:
            return self
        return self._with_known(self._known.union(names))

    def _with_known(self, known: frozenset[str] | None) -> Self:
        same = copy.copy(self)  # `replace` would make it a new state, with a new number.
        object.__setattr__(same, "_known", known)
        return same

    @property
    def serial(self) -> int | str:
        """The cache key of whatever is made from this state. A finished run's lasts for good."""
        state = self.id if self.status == "done" else self._number
        return f"{state} knowing {hash(self._known)}" if self.is_withheld else state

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
        known = None
        if self._known is not None and self.uploads:
            known = self._known.union(strings_in([*self.params.values()]))
        parse = _parse if self.is_large else _parse_recent
        return parse(self.analysis_json, tuple(self.experiment.public_keys), known)

    @property
    def has_models(self) -> bool:
        """A run that only judged an upload's labels has nothing to replay or to export."""
        return not (self.uploads and (found := self.analysis) and "suspects" in found.summary)

    @property
    def result(self) -> Result[Any] | None:
        if not (analysis := self.analysis):
            return None
        return result(self.experiment, self.params, analysis, finished=self.status == "done")
