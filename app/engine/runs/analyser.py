"""Where the work of reading runs is done: in a thread, or for a large run in a process.

Python runs one thread at a time, so seconds of work on a table of 100,000 models would hold up
every other request, and the memory that it took would stay with the web process.
"""

import asyncio
import json
import operator
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from ...data.datasets import Datasets
from ...errors import Refusal
from ...i18n import language, use_language
from ...kit.analysis import analyse
from ...kit.lab import Lab
from ...kit.parts import Trained
from ...kit.trial import Json, Row
from ...processes.worker_process import Setup, WorkerLost, WorkerProcess
from ..requests.request import Request
from ..requests.schema import schema
from ..workers.pool import CallFailed
from .snapshot import LARGE_ROWS, Snapshot, compressed

IDLE_SECONDS = 10

T = TypeVar("T")
Done = Sequence[tuple[Row, str]]  # Each finished trial's labels, with its record as JSON.


class Analysed(NamedTuple):
    json: bytes
    rows: int


class Analyser:
    def __init__(self, datasets: Datasets, setup: Setup) -> None:
        self._datasets = datasets
        self._process = WorkerProcess(setup=setup)
        self._one_at_a_time = asyncio.Lock()
        self._idle: asyncio.TimerHandle | None = None

    async def analyse(self, request: Request, done: Done) -> Analysed:
        """Analyse a run's finished trials."""
        params, planned = request.params, len(request.trials)
        work = partial(_analysis, request.experiment, params, done, planned, self._datasets)
        offload = self.in_process if self._reads_large_upload(request) else asyncio.to_thread
        return await offload(work)

    def offload(self, *runs: Snapshot | None) -> Callable[[Callable[[], T]], Awaitable[T]]:
        """Return what should call a function that reads these runs. The function must pickle."""
        return self.in_process if any(run and run.is_large for run in runs) else asyncio.to_thread

    async def in_process(self, function: Callable[[], T]) -> T:
        """Call a function in the separate process, in the request's language."""
        # A call can be cancelled while it waits. After that it goes on, and keeps the lock.
        await self._one_at_a_time.acquire()
        call = asyncio.ensure_future(self._call(partial(_in_language, language(), function)))
        call.add_done_callback(lambda _: self._one_at_a_time.release())
        result: T | Refusal = await asyncio.shield(call)
        if isinstance(result, Refusal):
            raise result
        return result

    def stop(self) -> None:
        self._process.stop()

    async def _call(self, function: Callable[[], Any]) -> Any:
        if self._idle:
            self._idle.cancel()
        try:
            outcome, value = await self._process.call(operator.call, function)
        except WorkerLost:
            outcome, value = await self._process.call(operator.call, function)
        self._idle = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._process.retire)
        if outcome != "done":
            raise CallFailed(value)
        return value

    def _reads_large_upload(self, request: Request) -> bool:
        fields = schema(request.experiment.settings)["properties"]
        names = [request.params[name] for name in fields if fields[name].get("x-upload")]
        uploads = map(self._datasets.describe, names)
        return any(upload and upload.row_count > LARGE_ROWS for upload in uploads)


def _analysis(
    experiment: Lab[Any], params: Json, done: Done, planned: int, data: Datasets
) -> Analysed:
    records = [(labels, json.loads(record)) for labels, record in done]
    trained = [Trained({**labels, **one["scores"]}, one["details"]) for labels, one in records]
    analysis = analyse(
        experiment, experiment.settings.model_construct(**params), trained, data, planned
    )
    text = json.dumps(vars(analysis), allow_nan=False, separators=(",", ":"))
    return Analysed(compressed(text.encode()), len(analysis.rows))


def _in_language(code: str, function: Callable[[], T]) -> T | Refusal:
    try:
        with use_language(code):
            return function()
    except Refusal as refusal:
        return refusal
