"""Starting, finding, sharing and dropping runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

import anyio.to_thread

from ..data.content import Content
from ..errors import Refusal, SettingsError
from ..i18n import phrase
from ..labkit.experiment import Experiment
from ..labs.request import request, resolved, run_id
from .metrics import Metrics
from .pool import Pool
from .probes import Probes
from .progress import Progress
from .recent import Recent
from .run import AFTER_REQUEST, Run
from .scheduler import Priority, Scheduler
from .snapshot import Failure, Snapshot
from .storage import Storage
from .trials import Trials

MAX_UNFINISHED, MAX_UNFINISHED_PER_CLIENT = 400, 40
RETRY_AFTER = 5
# The client for which the server warms up and resumes. No visitor's name starts with a space.
BACKGROUND = " server"

BUSY = phrase("queue.full", "The queue is full. Try again in {seconds} seconds.")
OUTDATED = phrase(
    "run.outdated",
    "This run was interrupted, and cannot be resumed with this version or this data. Post its "
    "settings again.",
)
BROKEN = phrase("run.broken", "The results could not be analysed ({reason}). This is a bug.")
DATA_GONE = phrase("run.data-gone", "The data that this model needs is no longer on the server.")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Unfinished:
    run: Run
    progress: Progress
    task: asyncio.Task[None]


class Runs:
    def __init__(self, storage: Storage, pool: Pool, *, patience: float = 30) -> None:
        self.storage, self.pool = storage, pool
        self.metrics = Metrics()
        self.closing = False
        self._scheduler = Scheduler(pool, self._content, self.metrics)
        self._trials = Trials(storage.trials, self.metrics, patience)
        self.probes = Probes(self._scheduler, self._trials)
        self._unfinished: dict[str, _Unfinished] = {}
        self._ended: Recent[str, Run] = Recent(12_000_000)
        self._downloads: dict[str, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # Held while a run is read from the store or accepted, so that each happens once.
        self._door = asyncio.Lock()
        self.metrics.unfinished_runs.set_function(lambda: len(self._unfinished))
        self.metrics.workers.set_function(lambda: pool.ready)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Runs that are unfinished at the end stay so in the store, to be resumed."""
        try:
            await self.pool.start()
            self.spawn(self._keep_house())
            yield
        finally:
            self.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._scheduler.stop()
            await self.pool.stop()

    def close(self) -> None:
        """Let everyone who waits for a run go, since open requests would stall the shutdown."""
        self.closing = True
        for unfinished in self._unfinished.values():
            unfinished.run.wake()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def start(
        self, experiment: Experiment[Any], given: Mapping[str, Any], client: str
    ) -> Run:
        """The run with these settings, started unless it is finished or under way."""
        id = run_id(experiment, resolved(experiment, given, self.storage.datasets).params)
        run = self._in_memory(id)
        if run is None or run.status in ("failed", "cancelled"):
            async with self._door:
                run = self._in_memory(id) or await self._stored(id)
                if run is None or (run.status != "done" and id not in self._unfinished):
                    progress = await asyncio.to_thread(self._planned, experiment, given)
                    self._check_queue(client)
                    await self.storage.runs.soon(self.storage.check_room)
                    run = await self._accept(id, progress)
        self.want(run, client)
        return run

    async def find(self, id: str) -> Run | None:
        """A stored run that was interrupted is resumed."""
        if run := self._in_memory(id):
            return run
        async with self._door:
            run = self._in_memory(id) or await self._stored(id)
            if run and not run.snapshot.ended and id not in self._unfinished:
                run = await self._resume(run)
        return run

    def want(self, run: Run, client: str) -> None:
        if unfinished := self._unfinished.get(run.id):
            unfinished.run.add_client(client)
            priority = Priority.BACKGROUND if client == BACKGROUND else Priority.VISITOR
            self._scheduler.join(unfinished.progress.demand, client, priority)
            if unfinished.run.status == "queued" and unfinished.run.snapshot.position is None:
                self._tell_places()

    def release(self, run: Run, client: str) -> None:
        """This client no longer wants the run. Work stops when nobody does."""
        unfinished = self._unfinished.get(run.id)
        if unfinished and client in unfinished.run.clients:
            unfinished.run.remove_client(client)
            self._scheduler.leave(unfinished.progress.demand, client)
            if not unfinished.run.clients:
                unfinished.task.cancel()
                self._abandon(unfinished.run, "cancelled")

    async def wait(self, run: Run, client: str, seconds: float | None) -> None:
        """Until the run has ended, `seconds` have passed, or the server is closing."""
        if run.snapshot.ended or seconds == 0:
            return
        with run.listening(client, AFTER_REQUEST), suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not run.snapshot.ended and not self.closing:
                    await run.change()

    def _in_memory(self, id: str) -> Run | None:
        unfinished = self._unfinished.get(id)
        return unfinished.run if unfinished else self._ended.get(id)

    async def _stored(self, id: str) -> Run | None:
        found = await self.storage.runs.soon(self.storage.runs.get, id)
        if found is None:
            return None
        run = Run(found[0])
        if run.snapshot.ended:
            self._ended.put(id, run, found[1])
        return run

    def _planned(self, experiment: Experiment[Any], given: Mapping[str, Any]) -> Progress:
        return Progress(request(experiment, given, self.storage.datasets), self.storage.datasets)

    def _check_queue(self, client: str) -> None:
        mine = self._scheduler.count(client, Priority.VISITOR)
        if len(self._unfinished) >= MAX_UNFINISHED or mine >= MAX_UNFINISHED_PER_CLIENT:
            raise Refusal(429, BUSY(seconds=RETRY_AFTER), retry_after=RETRY_AFTER)

    async def _accept(self, id: str, progress: Progress) -> Run:
        planned = progress.request
        run = Run(Snapshot(id, planned.experiment, planned.params, "queued", len(progress.keys)))
        await self.storage.runs.soon(self.storage.runs.put, run.snapshot)
        if not progress.downloads:
            await self._queue(run, progress)
        self._ended.discard(id)
        self._unfinished[id] = _Unfinished(run, progress, self.spawn(self._drive(run, progress)))
        return run

    async def _queue(self, run: Run, progress: Progress) -> None:
        progress.records = await self._trials.cached(set(progress.keys))
        cached = sum(key in progress.records or key in self._scheduler for key in progress.keys)
        run.publish(cached=cached)
        self._scheduler.add(progress.demand, progress.jobs(self._trials))

    async def _resume(self, stored: Run) -> Run:
        with suppress(SettingsError):
            progress = await asyncio.to_thread(self._planned, stored.experiment, stored.params)
            if run_id(stored.experiment, progress.request.resolved.params) == stored.id:
                run = await self._accept(stored.id, progress)
                self.want(run, BACKGROUND)
                return run
        self._abandon(stored, "failed", Failure(409, OUTDATED()))
        return stored

    async def _drive(self, run: Run, progress: Progress) -> None:
        try:
            if progress.downloads:
                for name in progress.downloads:
                    await self._download(name)
                await self._queue(run, progress)
            analysis = await progress.finish(run)
            changes: dict[str, Any] = {
                "status": "done",
                "done": len(analysis.rows),
                "total": len(analysis.rows),
                "cached": run.snapshot.cached if progress.keys else len(analysis.rows),
                "position": None,
                "analysis": analysis,
                "recipes": progress.recipes,
            }
            store = self.storage.runs
            size = await store.soon(store.put, replace(run.snapshot, **changes))
        except Refusal as refusal:
            self._abandon(run, "failed", Failure(refusal.status, refusal.message))
        except Exception as error:
            log.exception("Run %s could not be analysed.", run.id)
            self._abandon(run, "failed", Failure(500, BROKEN(reason=type(error).__name__)))
        else:
            run.publish(**changes)
            self._retire(run, size)

    def _abandon(self, run: Run, status: str, failure: Failure | None = None) -> None:
        run.publish(status=status, failure=failure, position=None, analysis=None)
        self._retire(run, 10_000)
        written = self.storage.runs.soon(self.storage.runs.put, run.snapshot)
        # If even this cannot be stored, the run stays unfinished there and is resumed later.
        written.add_done_callback(lambda future: future.cancelled() or future.exception())

    def _retire(self, run: Run, size: int) -> None:
        if unfinished := self._unfinished.pop(run.id, None):
            self._scheduler.withdraw(unfinished.progress.demand)
        self._ended.put(run.id, run, size)

    async def _download(self, name: str) -> None:
        """One try serves everyone who waits for it, whether it succeeds or not."""
        if name not in self._downloads:
            task = self._downloads[name] = self.spawn(_apart(self.storage.datasets.fetch, name))
            task.add_done_callback(lambda _: self._downloads.pop(name))
        await asyncio.shield(self._downloads[name])

    async def _content(self, name: str) -> Content:
        try:
            content: Content = await _apart(self.storage.datasets.content, name)
        except Refusal as refusal:
            raise Refusal(409, DATA_GONE()) if refusal.status == 404 else refusal from None
        return content

    def _tell_places(self) -> None:
        places = {demand: place for place, demand in enumerate(self._scheduler.line(), 1)}
        for unfinished in self._unfinished.values():
            run, place = unfinished.run, places.get(unfinished.progress.demand, 1)
            if run.status == "queued" and run.snapshot.position != place:
                run.publish(position=place)

    async def _keep_house(self) -> None:
        while True:
            await asyncio.sleep(1)
            for unfinished in list(self._unfinished.values()):
                for client in unfinished.run.absent_clients():
                    self.release(unfinished.run, client)
            self._tell_places()
            self._scheduler.dispatch()  # a cluster may have grown
            if await self.storage.runs.soon(self.storage.runs.changed_elsewhere):
                self._ended.clear()


async def _apart(function: Callable[[str], Any], name: str) -> Any:
    """In a thread that does not hold up the shutdown."""
    return await anyio.to_thread.run_sync(function, name, abandon_on_cancel=True)
