"""The code that runs inside any worker. It imports neither FastAPI nor Plotly."""

import io
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from ..data.content import Content
from ..labkit.trial import Inputs, Json, Outcome, Weights

CONTENT_BYTES = 64_000_000

# An oversized data set counts as filling the cache, because LRUCache would refuse it.
_contents = LRUCache[str, Content](CONTENT_BYTES, lambda c: min(len(c.data), CONTENT_BYTES))


class ContentNeeded(Exception):
    """This worker lacks the data that a call needs. Send it to `cache_content` and call again."""


@dataclass(frozen=True)
class Call:
    """A request to compute ``function(data, *args)``, where `content` names the data, if any."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    content: str | None = None


@dataclass(frozen=True)
class TrialResult:
    """A trial's outcome as it is cached: `record` is JSON and `weights` is an ``.npz`` file."""

    record: str
    weights: bytes
    seconds: float


def cache_content(content: Content) -> None:
    _contents[content.name] = content


def execute(call: Call) -> Any:
    content = _contents.get(call.content) if call.content else None
    if call.content and content is None:
        raise ContentNeeded(call.content)
    # Overflow is a legal outcome of a high learning rate; trials report it as `diverged`.
    with np.errstate(all="ignore"):
        return call.function(content, *call.args)


def train_model(
    content: Content | None, train: Callable[[Any, Content | None], Outcome], inputs: Inputs
) -> TrialResult:
    started = time.perf_counter()
    outcome = train(inputs, content)
    record = {
        "scores": {**outcome.scores, "diverged": outcome.diverged},
        "details": outcome.details,
    }
    weights = io.BytesIO()
    np.savez(weights, allow_pickle=False, **outcome.weights)
    return TrialResult(
        json.dumps(record, allow_nan=False), weights.getvalue(), time.perf_counter() - started
    )


def ask_model(
    content: Content | None,
    ask: Callable[[Any, Content | None, Weights, Any], Json],
    inputs: Inputs,
    weights: bytes,
    question: Any,
) -> str:
    with np.load(io.BytesIO(weights), allow_pickle=False) as arrays:
        return json.dumps(ask(inputs, content, dict(arrays), question), allow_nan=False)
