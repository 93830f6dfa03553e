"""A pool of worker processes on this machine."""

import asyncio
from collections.abc import Iterable
from typing import Any

from ...data.content import WITH_MODEL
from ...errors import ShiftlabError
from ...kernels import backend, modules_to_load
from ...processes.worker_process import Setup, WorkerLost, WorkerProcess
from .pool import CallFailed, Fetch, extra_workers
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
        self._with_model: set[WorkerProcess] = set()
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

    def _take(self, call: Call) -> WorkerProcess:
        """The pretrained model costs a worker 100 MB, so its calls go to those that have it."""
        embeds = (call.content or "").endswith(WITH_MODEL)
        suited = [one for one in self._free if (one in self._with_model) == embeds] or self._free
        worker = suited[-1] if suited else self._new_worker()
        if suited:
            self._free.remove(worker)
        if embeds:
            self._with_model.add(worker)
        return worker

    async def run(self, call: Call, fetch: Fetch, time_limit: float) -> Any:
        worker = self._take(call)
        may_grow = len(self._workers) < self.size + extra_workers(self.size)
        if not self._free and call.seconds > SLOW_SECONDS and may_grow:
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
            self._with_model.discard(worker)
            worker.start_soon()
            self._free.insert(0, worker)
            raise
        finally:
            if worker not in self._free:
                self._free.append(worker)
        if outcome != "done":
            raise CallFailed(value)
        return value
