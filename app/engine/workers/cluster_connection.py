"""The connection to a Dask scheduler.

Dask is handed ``pickle.loads`` and bytes, so its scheduler needs no Shiftlab and no code travels.
"""

import asyncio
import concurrent.futures
import logging
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...errors import ShiftlabError
from ...processes.worker_process import WorkerLost

try:
    import distributed
except ModuleNotFoundError:
    raise ShiftlabError(
        '--scheduler needs Dask. In Shiftlab\'s folder, run: pip install ".[cluster]"'
    ) from None

ADDRESS = re.compile(r"(tcp://|tls://)?[^\s/]+:\d{1,5}")
# A scheduler that does not answer for this many seconds counts as gone.
REPLY_SECONDS = 5.0


@dataclass(frozen=True)
class _Invocation:
    function: Callable[..., Any]
    args: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """Make pickle call the function when this object is unpickled."""
        return self.function, self.args


class ClusterConnection:
    def __init__(self, address: str) -> None:
        if not ADDRESS.fullmatch(address):
            raise ShiftlabError(f"--scheduler: give tcp://HOST:PORT, not {address!r}.")
        self._address = address
        self._client: Any = None
        # Dask logs a traceback for each broken connection. The pool logs one clear line instead.
        for name in ("distributed", "distributed.client", "tornado.application"):
            logging.getLogger(name).setLevel(logging.CRITICAL)

    @property
    def is_open(self) -> bool:
        return self._client is not None and self._client.status == "running"

    async def workers(self) -> dict[str, int]:
        """Return each worker's number of threads by its address, connecting first if necessary.

        If this fails, call `close` before trying again.
        """
        async with asyncio.timeout(REPLY_SECONDS):
            if self._client is None:
                self._client = distributed.Client(  # type: ignore[no-untyped-call]
                    self._address, timeout=REPLY_SECONDS, asynchronous=True, set_as_default=False
                )
                await self._client
            if not self.is_open:
                raise ConnectionError
            return dict(await self._client.nthreads())

    async def submit(self, worker: str, function: Callable[..., Any], *args: Any) -> Any:
        """Call `function` as a task on this worker. If the worker has left, this never returns."""
        if not self.is_open:
            raise WorkerLost
        request = pickle.dumps(_Invocation(function, args))
        future = self._client.submit(pickle.loads, request, workers=[worker], pure=False)
        try:
            return await future
        except (distributed.KilledWorker, concurrent.futures.CancelledError, OSError) as error:
            raise WorkerLost from error
        finally:
            future.release()

    async def call_directly(self, worker: str, function: Callable[..., None], *args: Any) -> None:
        """Call `function` on this worker outside any task, as Dask keeps a task's arguments."""
        request = pickle.dumps(_Invocation(function, args))
        await self._client.run(pickle.loads, request, workers=[worker])

    async def end(self, worker: str) -> None:
        """End the worker's process, which is the only way to stop a task that is running."""
        try:
            await self._client.restart_workers([worker], raise_for_error=False)
        except ValueError:  # The worker has no nanny process that could restart it.
            await self._client.retire_workers([worker])

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            with suppress(Exception):  # Closing fails if the scheduler has already gone.
                await client.close(timeout=1)
