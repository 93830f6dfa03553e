"""A worker process, as the server sees it.

loky starts it, because it can do so from a notebook or a script with no ``__main__`` guard. Each
worker has its own pipe instead of sharing the queues of loky's executor. A worker that dies, even
half way through an answer, is therefore noticed at once, and no other worker's trial is lost.
"""

import asyncio
import operator
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import psutil
from loky.backend import get_context

from .loop import work

Setup = Callable[[], None] | None  # It loads the plug-ins, if there are any.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class WorkerLost(Exception):
    """The worker went away before it answered."""


class WorkerProcess:
    """A worker process, with a thread in the server that blocks on its pipe."""

    def __init__(self, modules: Iterable[str] = (), setup: Setup = None) -> None:
        """The process starts when it is first needed. It imports `modules`, and calls `setup`."""
        self._modules, self._setup = sorted(modules), setup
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
        if self._setup:
            self._pipe.send((operator.call, self._setup))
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

    def call_and_wait(
        self, function: Callable[[Any], Any], argument: Any, seconds: float
    ) -> tuple[str, Any]:
        """`call` for a thread. After `seconds`, it ends the process and raises `TimeoutError`."""
        try:
            self._thread.submit(self._launch).result()
            return self._thread.submit(self._exchange, function, argument).result(seconds)
        except TimeoutError:
            self.kill()
            self.retire()
            raise
        except (EOFError, OSError) as error:
            self.kill()
            raise WorkerLost from error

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
