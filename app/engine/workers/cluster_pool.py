"""Workers on a Dask cluster.

The server chooses the worker for each call, so it knows which one to send data to and which one
to end at a time limit. A worker has one call at a time, however many threads it offers: trials are
mostly Python, and ending a late one must not take others with it.
"""

import asyncio
import logging
import pickle
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from ...errors import Refusal, ShiftlabError
from ...kernels import backend
from ...processes.worker_process import Setup, WorkerLost
from .cluster_connection import ClusterConnection
from .cluster_worker import answer, load_backend, prepare, receive
from .pool import DIFFERENT, EMPTY, GONE, CallFailed, Fetch
from .source import code_version
from .worker import Call

POLL_SECONDS = 0.5
# Calls wait this long for a worker that may be starting or restarting.
STARTUP_SECONDS = 20.0

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Worker:
    address: str
    state: Literal["new", "usable", "mismatched", "ending"] = "new"
    joined: float = field(default_factory=time.monotonic)
    busy: bool = False
    requests: set[asyncio.Task[Any]] = field(default_factory=set)

    async def reply(self, request: Coroutine[Any, Any, Any]) -> Any:
        """Await a request to this worker, or raise `WorkerLost` if the worker leaves first.

        Dask itself would wait for ever, so the pool cancels the `requests` of a worker that left.
        """
        task = asyncio.create_task(request)
        self.requests.add(task)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
            self.requests.discard(task)
        if task.cancelled():
            raise WorkerLost
        return task.result()


class ClusterPool:
    is_local = False

    def __init__(self, address: str, setup: Setup = None) -> None:
        self._address, self.setup = address, setup
        self._code_version = code_version()
        self._connection = ClusterConnection(address)
        self._workers: dict[str, _Worker] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._changed = asyncio.Event()
        self._expected_until = 0.0

    @property
    def size(self) -> int:
        return max(1, self.ready)

    @property
    def ready(self) -> int:
        return len(self._workers_in_state("usable"))

    async def start(self) -> None:
        try:
            await self._refresh_workers()
        except Exception as error:
            reason = "" if isinstance(error, OSError) else f" ({error})"
            raise ShiftlabError(
                f"No Dask scheduler answers at {self._address}{reason}. "
                "Start it, or check --scheduler."
            ) from None
        self._spawn(self._watch())
        while self._any_joining():
            await self._wait_for_change()
        if not self._workers:
            log.warning("The Dask cluster at %s has no workers yet.", self._address)

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._disconnect()

    async def run(self, call: Call, fetch: Fetch, time_limit: float) -> Any:
        worker = await self._free_worker()
        worker.busy = True
        try:
            async with asyncio.timeout(time_limit):
                outcome, value = await worker.reply(self._execute(worker, call, fetch, time_limit))
        except TimeoutError:
            if worker.state == "usable":
                self._retire(worker)
                self._spawn(self._end(worker))
            raise
        finally:
            worker.busy = False
            self._changed.set()
        if outcome != "done":
            raise CallFailed(value)
        return value

    async def _free_worker(self) -> _Worker:
        while True:
            if not self._connection.is_open:
                raise Refusal(503, GONE())
            usable = self._workers_in_state("usable")
            if free := [worker for worker in usable if not worker.busy]:
                return free[0]
            if not (usable or self._any_joining() or time.monotonic() < self._expected_until):
                mismatched = self._workers_in_state("mismatched")
                raise Refusal(503, DIFFERENT(edition=self._code_version) if mismatched else EMPTY())
            await self._wait_for_change()

    async def _execute(self, worker: _Worker, call: Call, fetch: Fetch, time_limit: float) -> Any:
        args = self._code_version, pickle.dumps(self.setup), pickle.dumps(call), time_limit
        while True:
            task = self._connection.submit(worker.address, answer, *args)
            outcome, value = await self._forget_on_error(worker, task)
            if outcome != "content needed":
                return outcome, value
            content = await fetch(call.content or "")
            await self._forget_on_error(
                worker, self._connection.call_directly(worker.address, receive, content)
            )

    async def _forget_on_error(self, worker: _Worker, request: Coroutine[Any, Any, Any]) -> Any:
        """Treat an exception as a broken worker, since a failed call returns a normal answer."""
        try:
            return await request
        except Exception as error:
            self._forget(worker)
            raise WorkerLost from error

    async def _check(self, worker: _Worker) -> None:
        ask = partial(self._connection.submit, worker.address)
        try:
            worker_version = await worker.reply(ask(prepare))
            if worker_version == self._code_version and (
                reason := await worker.reply(ask(load_backend, backend()))
            ):
                worker_version += f" without the server's compiled kernels, because {reason}"
        except ImportError as error:
            absent = error.name == "shiftlab"
            found = "no Shiftlab" if absent else f"a Shiftlab that fails to load ({error})"
        except WorkerLost:
            self._forget(worker)
            return
        except Exception as error:
            found = f"a Shiftlab that fails to load ({error!r})"
        else:
            found = f"Shiftlab {worker_version}"
        worker.state = "usable" if found == f"Shiftlab {self._code_version}" else "mismatched"
        if worker.state == "mismatched":
            log.warning(
                "The Dask worker at %s is not used: it has %s, and this server has Shiftlab %s. "
                "Install the same there and restart the worker.",
                *(worker.address, found, self._code_version),
            )
        self._changed.set()

    async def _end(self, worker: _Worker) -> None:
        log.warning("The Dask worker at %s missed a deadline and is being ended.", worker.address)
        # The worker or the scheduler may already be gone, and `_watch` deals with both cases.
        with suppress(Exception):
            await self._connection.end(worker.address)
        self._forget(worker)

    async def _watch(self) -> None:
        reachable = True
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                await self._refresh_workers()
            except Exception:
                if reachable:
                    log.warning("The Dask scheduler at %s is gone. Waiting for it.", self._address)
                reachable = False
                await self._disconnect()
            else:
                if not reachable:
                    log.warning("The Dask scheduler at %s is back.", self._address)
                reachable = True

    async def _refresh_workers(self) -> None:
        """Note which workers have joined and left."""
        threads = await self._connection.workers()
        for address in self._workers.keys() - threads.keys():
            self._forget(self._workers[address])
        for address in threads.keys() - self._workers.keys():
            worker = self._workers[address] = _Worker(address)
            self._spawn(self._check(worker))
            if threads[address] > 1:
                log.warning(
                    "The Dask worker at %s has %d threads, and Shiftlab uses one. To use every "
                    "core, start it with --nworkers %d --nthreads 1.",
                    *(address, threads[address], threads[address]),
                )

    async def _disconnect(self) -> None:
        for worker in list(self._workers.values()):
            self._forget(worker)
        await self._connection.close()

    def _retire(self, worker: _Worker) -> None:
        if worker.state == "usable":
            self._expected_until = time.monotonic() + STARTUP_SECONDS
        worker.state = "ending"
        self._changed.set()

    def _forget(self, worker: _Worker) -> None:
        """Stop using a worker. If it is still in the cluster, the next refresh checks it again."""
        self._retire(worker)
        if self._workers.get(worker.address) is worker:
            del self._workers[worker.address]
        for request in worker.requests:
            request.cancel()

    def _workers_in_state(self, state: str) -> list[_Worker]:
        return [worker for worker in self._workers.values() if worker.state == state]

    def _any_joining(self) -> bool:
        return any(
            time.monotonic() < w.joined + STARTUP_SECONDS for w in self._workers_in_state("new")
        )

    async def _wait_for_change(self) -> None:
        self._changed.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS):
                await self._changed.wait()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
