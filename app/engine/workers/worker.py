"""The code that runs inside any worker. It imports neither FastAPI nor Plotly."""

import json
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import safetensors.numpy
from cachetools import LRUCache

from ...data.content import Content
from ...kernels import Backend, backend, using
from ...kit.entries import Exam
from ...kit.export import Exported, npz
from ...kit.trial import Inputs, Json, Outcome, Weights
from ...processes.loop import ContentNeeded

CONTENT_BYTES = 64_000_000

# An oversized data set counts as filling the cache, because LRUCache would refuse it.
_contents = LRUCache[str, Content](CONTENT_BYTES, lambda c: min(c.size, CONTENT_BYTES))


@dataclass(frozen=True)
class Call:
    """A request to compute ``function(data, *args)``, where `content` names the data, if any.

    seconds: its lab's estimate of the work.
    patience: how many times that estimate the call may take, on top of the base time limit.
    kind: calls of one kind teach the server their pace. One without a kind teaches nothing.
    backend: that of the process that asks, since the key of the result names it.
    """

    function: Callable[..., Any]
    args: tuple[Any, ...]
    content: str | None = None
    seconds: float = 0.01
    patience: float = 6
    kind: str = ""
    backend: Backend = field(default_factory=backend)


@dataclass(frozen=True)
class TrialResult:
    """A trial's outcome as it is cached: `record` is JSON, and `weights` is a safetensors file."""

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
    with np.errstate(all="ignore"), using(call.backend):
        return call.function(content, *call.args)


def run_trials(
    content: Content | None,
    train: Callable[[Any, Content | None], Outcome],
    score: Callable[[Any, Content | None, Weights], Outcome] | None,
    trials: Sequence[tuple[Inputs, str]],
    models: Mapping[str, bytes],
) -> list[TrialResult]:
    """Each trial comes with its model's key. Only a model that was trained now is sent back."""
    models, results = dict(models), []
    for inputs, model in trials:
        started, weights = time.perf_counter(), b""
        if score and model in models:
            outcome = score(inputs, content, safetensors.numpy.load(models[model]))
        else:
            outcome = train(inputs, content)
            arrays = {name: np.asarray(array, order="C") for name, array in outcome.weights.items()}
            models[model] = weights = safetensors.numpy.save(arrays)
        scores = {**outcome.scores, "diverged": outcome.diverged}
        record = json.dumps({"scores": scores, "details": outcome.details}, allow_nan=False)
        results.append(TrialResult(record, weights, time.perf_counter() - started))
    return results


def ask_model(
    content: Content | None,
    ask: Callable[[Any, Content | None, Weights, Any], Json],
    inputs: Inputs,
    weights: bytes,
    question: Any,
) -> str:
    answer = ask(inputs, content, safetensors.numpy.load(weights), question)
    return json.dumps(answer, allow_nan=False)


def export_model(
    content: Content | None,
    export: Callable[[Any, Content | None, Weights], Exported] | None,
    inputs: Inputs,
    weights: bytes,
    columns: Collection[str],
) -> bytes:
    """`columns` are the row's. One that an earlier version stored may lack some of the tests."""
    arrays = safetensors.numpy.load(weights)
    return npz(export(inputs, content, arrays).arrays(columns) if export else arrays)


def make_exam(
    content: Content | None, exam: Callable[[Any, Content | None], Exam], inputs: Inputs
) -> Exam:
    return exam(inputs, content)
