"""What runs inside a worker, local or on a cluster. Imports neither FastAPI nor Plotly."""

import io
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.content import Content
from ..labkit.trial import Inputs, Json, Outcome, Weights
from .recent import Recent

_held: Recent[str, Content] = Recent(64_000_000)


class ContentNeeded(Exception):
    """This worker does not hold a call's content: `hold` it, then call again."""


@dataclass(frozen=True)
class Call:
    """``function(content, *args)``, where `content` is the data of that name, or None."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    content: str | None = None


@dataclass(frozen=True)
class Model:
    """A trial's outcome as it is cached: JSON and ``.npz``, never pickle."""

    record: str
    weights: bytes
    seconds: float


def hold(content: Content) -> None:
    _held.put(content.name, content, len(content.data))


def perform(call: Call) -> Any:
    content = _held.get(call.content) if call.content else None
    if call.content and content is None:
        raise ContentNeeded(call.content)
    # Overflow is a legal outcome of a high learning rate; trials report it as `diverged`.
    with np.errstate(all="ignore"):
        return call.function(content, *call.args)


def train_model(
    content: Content | None, train: Callable[[Any, Content | None], Outcome], inputs: Inputs
) -> Model:
    started = time.perf_counter()
    outcome = train(inputs, content)
    record = {
        "scores": {**outcome.scores, "diverged": outcome.diverged},
        "details": outcome.details,
    }
    weights = io.BytesIO()
    np.savez(weights, allow_pickle=False, **outcome.weights)
    return Model(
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
