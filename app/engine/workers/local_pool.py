"""A pool of worker processes on this machine."""

import asyncio
from collections.abc import Iterable
from typing import Any

from ...errors import ShiftlabError
from ...kernels import backend, modules_to_load
from ...processes.worker_process import Setup, WorkerLost, WorkerProcess
from .pool import CallFailed, Fetch
from .worker import Call, cache_content, execute

SLOW_SECONDS = 0.5


class LocalPool:
    is_local = True

    def __init__(self, size: int, modules: Iterable[str] = (), setup: Setup = None) -> None:
        """Workers import `modules` as they start, so that no visitor waits for that."""
        self.size = self.ready = size
        self.setup = setup
        self._modules = [execute.__module__, *modules_to_load(backend()), *modules]
        self._workers: list[WorkerProcess] = []
        # The last worker in this list is used next.
        self._free = [self._new_worker() for _ in range(size)]

    def _new_worker(self) -> WorkerProcess:
        self._workers.append(WorkerProcess(self._modules, self.setup))
        return self._workers[-1]

    async def start(self) -> None:
        try:
            await asyncio.gather(*(worker.start() for worker in self._workers))
        except WorkerLost:
            raise ShiftlabError("A worker process could not be started.") from None

    async def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    async def run(self, call: Call, fetch: Fetch, time_limit: float) -> Any:
        worker = self._free.pop() if self._free else self._new_worker()
        if not self._free and call.seconds > SLOW_SECONDS and len(self._workers) <= 2 * self.size:
            # Someone who comes meanwhile should not wait for a process to start.
            self._free.append(self._new_worker())
            self._free[0].start_soon()
        try:
            async with asyncio.timeout(time_limit):
                outcome, value = await worker.call(execute, call)
                if outcome == "content needed" and call.content:
                    await worker.call(cache_content, await fetch(call.content))
                    outcome, value = await worker.call(execute, call)
        except (TimeoutError, asyncio.CancelledError):
            worker.kill()
            worker.start_soon()
            self._free.insert(0, worker)
            raise
        finally:
            if worker not in self._free:
                self._free.append(worker)
        if outcome != "done":
            raise CallFailed(value)
        return value
