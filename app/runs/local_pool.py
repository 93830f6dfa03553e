"""Worker processes on this machine.

loky starts them, because it can do so from a notebook or a script with no ``__main__`` guard. Each
worker has its own pipe instead of sharing the queues of loky's executor. A worker that dies, even
half way through an answer, is therefore noticed at once, and no other worker's trial is lost.
"""

import asyncio
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil
from loky.backend import get_context

from ..errors import ShiftlabError
from .pool import CallFailed, Fetch, WorkerLost
from .process import work
from .worker import Call, cache_content, execute

SLOW_SECONDS = 0.5
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerProcess:
    """A worker process, with a thread in the server that blocks on its pipe."""

    def __init__(self, modules: Iterable[str] = ()) -> None:
        """The process starts when it is first needed, and imports `modules` then."""
        self._modules = sorted(modules)
        self._thread = ThreadPoolExecutor(1, "shiftlab-worker")
        self._process: Any = None
        self._handle: psutil.Process | None = None
        self._pipe: Any = None

    async def _in_thread(self, function: Callable[..., Any], *args: Any) -> Any:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, function, *args)
        except (EOFError, OSError) as error:
            self.kill()
            raise WorkerLost from error

    def _launch(self) -> None:
        if self._process is not None and self._process.is_alive():
            return
        self._reap()
        context = get_context("loky")
        self._pipe, worker_end = context.Pipe()
        with worker_end:
            args = worker_end, os.getpid(), self._modules
            process = context.Process(target=work, args=args, env=ONE_THREAD, daemon=True)
            process.start()
        self._process, self._handle = process, psutil.Process(process.pid)
        self._pipe.recv()

    def _reap(self) -> None:
        if self._process is not None:
            self.kill()
            self._process.join()
            self._pipe.close()
            self._process = None

    def _exchange(self, function: Callable[[Any], Any], argument: Any) -> tuple[str, Any]:
        self._launch()
        try:
            self._pipe.send((function, argument))
            answer: tuple[str, Any] = self._pipe.recv()
        except (EOFError, OSError):
            self._reap()
            raise
        return answer

    async def start(self) -> None:
        await self._in_thread(self._launch)

    async def call(self, function: Callable[[Any], Any], argument: Any) -> tuple[str, Any]:
        answer: tuple[str, Any] = await self._in_thread(self._exchange, function, argument)
        return answer

    def kill(self) -> None:
        # A stopped or hung process ends only on SIGKILL, which loky's own handle cannot send.
        if self._handle is not None:
            with suppress(psutil.NoSuchProcess):
                self._handle.kill()

    def start_soon(self) -> None:
        """Start the process in the background. If that fails, the next call tries again."""
        self._thread.submit(self._launch)

    def retire(self) -> None:
        """End the process once it is idle, which frees its memory. The next call starts another."""
        self._thread.submit(self._reap)

    def stop(self) -> None:
        """End the process without using the thread, which accepts no work once Python exits."""
        self.kill()
        self._thread.shutdown(cancel_futures=True)
        self._reap()


class LocalPool:
    is_local = True

    def __init__(self, size: int, modules: Iterable[str] = ()) -> None:
        """Workers import `modules` as they start, so that no visitor waits for that."""
        self.size = self.ready = size
        self._modules = list(modules)
        self._workers: list[WorkerProcess] = []
        # The last worker in this list is used next.
        self._free = [self._new_worker() for _ in range(size)]

    def _new_worker(self) -> WorkerProcess:
        self._workers.append(WorkerProcess(self._modules))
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
