"""Training with a script's own functions, in the script's own thread.

There they see the notebook's variables as they are now, `print` and the debugger work, Ctrl-C stops
them, and an exception reaches their author whole. All other work goes to the workers.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import cache
from threading import Condition
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from ...errors import Refusal
from ...kit.methods import OWN
from ...kit.trial import Inputs
from ..scheduling.scheduler import FAILED
from .pool import Fetch, Pool
from .worker import Call, cache_content, execute

T = TypeVar("T")

_thread_pools = cache(ThreadpoolController)


def _inputs_in(value: Any) -> Iterator[Inputs]:
    if isinstance(value, Inputs):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _inputs_in(item)


class Caller:
    """The thread that waits for an answer from the application, and meanwhile does its calls."""

    def __init__(self) -> None:
        self._calls: deque[tuple[Call, Future[Any]]] = deque()
        self._changed = Condition()
        self._failed: set[str] = set()

    def submit(self, call: Call) -> Future[Any]:
        future: Future[Any] = Future()
        self._calls.append((call, future))
        self._wake()
        return future

    def _wake(self) -> None:
        with self._changed:
            self._changed.notify_all()

    def wait(self, answer: Future[T]) -> T:
        answer.add_done_callback(lambda _: self._wake())
        while True:
            with self._changed:
                self._changed.wait_for(lambda: answer.done() or self._calls)
                if answer.done():
                    return answer.result()
                call, future = self._calls.popleft()
            if future.set_running_or_notify_cancel():
                self._do(call, future)

    def _do(self, call: Call, future: Future[Any]) -> None:
        """A function that has failed is not called again, so one slip is raised only once."""
        versions = _own_versions(call)
        if versions & self._failed:
            future.set_exception(Refusal(500, FAILED(reason="An earlier call failed")))
            return
        try:
            with _thread_pools().limit(limits=1):  # As in a worker, for the same numbers.
                future.set_result(execute(call))
        except BaseException as error:
            self._failed |= versions
            future.set_exception(Refusal(500, FAILED(reason=f"{type(error).__name__}: {error}")))
            raise


def _own_versions(call: Call) -> set[str]:
    texts = (inputs.model_dump_json() for inputs in _inputs_in(call.args))
    return {part[:16] for text in texts for part in text.split(f"@{OWN}")[1:]}


class OwnPool:
    """A pool that leaves some calls to the `Caller`. Those have no time limit."""

    def __init__(self, workers: Pool, caller: Caller) -> None:
        self._workers, self._caller = workers, caller
        self.is_local = workers.is_local
        self.setup: Callable[[], None] | None = workers.setup

    @property
    def size(self) -> int:
        return self._workers.size

    @property
    def ready(self) -> int:
        return self._workers.ready

    async def start(self) -> None:
        await self._workers.start()

    async def stop(self) -> None:
        await self._workers.stop()

    async def run(self, call: Call, fetch: Fetch, time_limit: float) -> Any:
        if not _own_versions(call):
            return await self._workers.run(call, fetch, time_limit)
        if call.content:
            cache_content(await fetch(call.content))
        return await asyncio.wrap_future(self._caller.submit(call))
