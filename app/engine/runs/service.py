"""Starting, finding, sharing and dropping runs."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import anyio.to_thread
from cachetools import LRUCache

from ...data.content import Content
from ...errors import Refusal, SettingsError
from ...i18n import phrase
from ...kit.lab import Lab
from ..paces import Paces
from ..requests.request import missing_downloads, request, resolved, run_id
from ..scheduling.jobs import BACKGROUND, Priority, is_live, priority_of
from ..scheduling.metrics import Metrics
from ..scheduling.scheduler import Scheduler
from ..storage.run_store import stored_body
from ..storage.storage import Storage
from ..workers.pool import Pool
from .analyser import Analyser
from .entries import Entries
from .execution import Execution
from .models import Models
from .on_demand import DATA_GONE, OnDemandJobs
from .probes import Probes
from .replays import Replays
from .run import AFTER_REQUEST, Run
from .snapshot import Failure, Snapshot
from .trials import Trials

MAX_UNFINISHED, MAX_UNFINISHED_PER_CLIENT = 400, 40
RETRY_AFTER = 5
STORE_PACES_SECONDS = 60
# Runs that have ended stay in memory up to this total size.
ENDED_BYTES = 64_000_000
# A waiting run's place and wait are published again when they have changed by this share. In a
# hall, telling everyone of every change would cost more than the training.
NOTICEABLE_CHANGE = 0.2
NOT_WAITING = {"position": None, "expected_seconds": None}

BUSY = phrase("queue.full", "The queue is full. Try again in {seconds} seconds.")
OUTDATED = phrase(
    "run.outdated",
    "This run was interrupted, and cannot be resumed with this version or this data. Post its "
    "settings again.",
)
BROKEN = phrase("run.broken", "The results could not be analysed ({reason}). This is a bug.")

log = logging.getLogger(__name__)


@dataclass
class _Unfinished:
    """`told`: when its wait was last published."""

    run: Run
    execution: Execution
    task: asyncio.Task[None]
    told: float = 0


def _memory(run: Run) -> int:
    """Estimate an ended run's bytes. An oversized one counts as filling the cache, so it stays."""
    size = 5000 + len(run.snapshot.analysis_json or b"") + 1000 * len(run.snapshot.trial_specs)
    return min(size, ENDED_BYTES)


def _noticeably_differs(told: int | None, now: int | None, slack: int) -> bool:
    if told is None or now is None or told == now:
        return told != now
    return abs(now - told) > slack + NOTICEABLE_CHANGE * told


class Runs:
    def __init__(self, storage: Storage, pool: Pool, *, base_time_limit: float = 30) -> None:
        self.storage, self.pool = storage, pool
        self.metrics = Metrics()
        self.closing = False
        self.analyser = Analyser(storage.datasets, pool.setup)
        self.paces = Paces.at_start(storage.datasets.folder)
        self._scheduler = Scheduler(pool, self._content, self.metrics, self.paces, base_time_limit)
        self._trials = Trials(storage.trials, self.metrics)
        on_demand = OnDemandJobs(self._scheduler)
        self.models = Models(on_demand, self._trials, storage.datasets)
        self.probes = Probes(on_demand, self.models)
        self.entries = Entries(on_demand, storage, self.analyser, self.models)
        self.replays = Replays(on_demand, self._trials)
        self._unfinished: dict[str, _Unfinished] = {}
        self._ended = LRUCache[str, Run](ENDED_BYTES, _memory)
        self._downloads: dict[str, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        # A run's lock is held while it is loaded or accepted, so that neither happens twice.
        self._locks = WeakValueDictionary[str, asyncio.Lock]()
        # New runs are planned one at a time, which leaves the interpreter to requests.
        self._planning = asyncio.Lock()
        self.metrics.unfinished_runs.set_function(lambda: len(self._unfinished))
        self.metrics.workers.set_function(lambda: pool.ready)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        """Run the workers during the block. Unfinished runs stay in the store, to be resumed."""
        try:
            await self.pool.start()
            self.spawn(self._maintain())
            self.spawn(self._keep_paces())
            yield
        finally:
            self.close()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            await self._scheduler.stop()
            await self.pool.stop()
            self.analyser.stop()
            self.paces.store(self.storage.datasets.folder)

    def close(self) -> None:
        """Wake every request that waits for a run, since open requests would stall the shutdown."""
        self.closing = True
        for unfinished in self._unfinished.values():
            unfinished.run.wake()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def start(
        self, experiment: Lab[Any], given: Mapping[str, Any], client: str, id: str = ""
    ) -> Run:
        """Return the run with these settings, and start it unless it is finished or under way.

        A caller that knows the run's `id` saves resolving the settings.
        """
        id = id or run_id(experiment, resolved(experiment, given, self.storage.datasets).params)
        async with self._lock(id):
            run = await self._done_or_under_way(id)
        if run is None:
            async with nullcontext() if is_live(client) else self._planning, self._lock(id):
                if (run := await self._done_or_under_way(id)) is None:
                    execution = await asyncio.to_thread(self._plan, experiment, given)
                    self._check_queue(client)
                    await self.storage.runs.submit(self.storage.check_quota)
                    run = await self._accept(id, execution)
        self.subscribe(run, client)
        return run

    async def find(self, id: str) -> Run | None:
        """Return the run with this id, if any. A stored run that was interrupted is resumed."""
        if run := self._in_memory(id):
            return run
        async with self._lock(id):
            run = self._in_memory(id) or await self._stored(id)
            if run and not run.snapshot.ended and id not in self._unfinished:
                run = await self._resume(run)
        return run

    def subscribe(self, run: Run, client: str) -> None:
        """Note that this client waits for the run, which then uses its share of the workers."""
        if unfinished := self._unfinished.get(run.id):
            unfinished.run.add_client(client)
            self._scheduler.join(unfinished.execution.group, client, priority_of(client))
            if unfinished.run.status == "queued" and unfinished.run.snapshot.position is None:
                self._publish_waits()

    def unsubscribe(self, run: Run, client: str) -> None:
        """Note that this client has stopped waiting. A run with no client left is cancelled."""
        unfinished = self._unfinished.get(run.id)
        if unfinished and client in unfinished.run.clients:
            unfinished.run.remove_client(client)
            self._scheduler.queue.leave(unfinished.execution.group, client)
            if not unfinished.run.clients:
                unfinished.task.cancel()
                self._end_early(unfinished.run, "cancelled")

    async def wait(self, run: Run, client: str, seconds: float | None) -> None:
        """Wait until the run has ended, `seconds` have passed, or the server is closing."""
        if run.snapshot.ended or seconds == 0:
            return
        with run.listening(client, AFTER_REQUEST), suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not run.snapshot.ended and not self.closing:
                    await run.next_change()

    async def latest(self, run: Run) -> Snapshot:
        """Return the run's state for sending. Partial results are analysed only when asked for."""
        if unfinished := self._unfinished.get(run.id):
            with suppress(Refusal):  # The final analysis meets the same refusal, and ends the run.
                await unfinished.execution.update()
        return run.snapshot

    def _lock(self, id: str) -> asyncio.Lock:
        return self._locks.setdefault(id, asyncio.Lock())

    async def _done_or_under_way(self, id: str) -> Run | None:
        """The caller holds the run's lock."""
        run = self._in_memory(id) or await self._stored(id)
        return run if run and (run.status == "done" or id in self._unfinished) else None

    def _in_memory(self, id: str) -> Run | None:
        unfinished = self._unfinished.get(id)
        return unfinished.run if unfinished else self._ended.get(id)

    async def _stored(self, id: str) -> Run | None:
        snapshot = await self.storage.runs.submit(self.storage.runs.get, id)
        if snapshot is None:
            return None
        run = Run(snapshot)
        if run.snapshot.ended:
            self._ended[id] = run
        return run

    def _plan(self, experiment: Lab[Any], given: Mapping[str, Any]) -> Execution:
        planned = request(experiment, given, self.storage.datasets)
        downloads = missing_downloads(experiment, planned.resolved.params, self.storage.datasets)
        return Execution(planned, downloads, self.analyser)

    def _check_queue(self, client: str) -> None:
        pending = self._scheduler.queue.count(client, Priority.VISITOR)
        # Live classes have places that nobody else can fill.
        most = MAX_UNFINISHED + MAX_UNFINISHED_PER_CLIENT * is_live(client)
        if len(self._unfinished) >= most or pending >= MAX_UNFINISHED_PER_CLIENT:
            raise Refusal(429, BUSY(seconds=RETRY_AFTER), retry_after=RETRY_AFTER)

    async def _accept(self, id: str, execution: Execution) -> Run:
        planned = execution.request
        experiment, total = planned.experiment, len(execution.keys)
        run = Run(Snapshot(id, experiment, experiment.revision, planned.params, "queued", total))
        execution.run = run
        await self.storage.runs.submit(self.storage.runs.put, run.snapshot)
        if not execution.downloads:
            await self._queue(run, execution)
        self._ended.pop(id, None)
        self._unfinished[id] = _Unfinished(
            run, execution, self.spawn(self._execute(run, execution))
        )
        return run

    async def _queue(self, run: Run, execution: Execution) -> None:
        cache = self.storage.trials
        models = await cache.submit(cache.records, execution.model_keys)
        records = await self._trials.cached(set(execution.keys))
        pairs = zip(execution.keys, execution.model_keys, strict=True)
        known = [k in records or k in self._scheduler or model in models for k, model in pairs]
        run.publish(cached=sum(known))
        self._scheduler.add(execution.group, execution.jobs(self._trials, records, models))

    async def _resume(self, stored: Run) -> Run:
        with suppress(SettingsError):
            execution = await asyncio.to_thread(self._plan, stored.experiment, stored.params)
            if run_id(stored.experiment, execution.request.resolved.params) == stored.id:
                run = await self._accept(stored.id, execution)
                self.subscribe(run, BACKGROUND)
                return run
        self._end_early(stored, "failed", Failure(409, OUTDATED()))
        return stored

    async def _execute(self, run: Run, execution: Execution) -> None:
        try:
            if execution.downloads:
                for name in execution.downloads:
                    await self._download(name)
                await self._queue(run, execution)
            analysis, rows = await execution.finish(self._crowding)
            changes: dict[str, Any] = {
                "status": "done",
                "done": rows,
                "total": rows,
                "cached": run.snapshot.cached if execution.keys else rows,
                "analysis_json": analysis,
                "trial_specs": execution.trial_specs,
                **NOT_WAITING,
            }
            finished = replace(run.snapshot, **changes)
            body = await self.analyser.offload(finished)(partial(stored_body, finished))
            await self.storage.runs.submit(self.storage.runs.put, finished, body)
        except Refusal as refusal:
            self._end_early(run, "failed", Failure(refusal.status, refusal.message))
        except Exception as error:
            log.exception("Run %s could not be analysed.", run.id)
            self._end_early(run, "failed", Failure(500, BROKEN(reason=type(error).__name__)))
        else:
            run.publish(**changes)
            self._mark_ended(run)

    def _end_early(self, run: Run, status: str, failure: Failure | None = None) -> None:
        run.publish(status=status, failure=failure, analysis_json=None, **NOT_WAITING)
        self._mark_ended(run)
        written = self.storage.runs.submit(self.storage.runs.put, run.snapshot)
        # If even this cannot be stored, the run stays unfinished there and is resumed later.
        written.add_done_callback(lambda future: future.cancelled() or future.exception())

    def _mark_ended(self, run: Run) -> None:
        if unfinished := self._unfinished.pop(run.id, None):
            self._scheduler.withdraw(unfinished.execution.group)
        self._ended[run.id] = run

    async def _download(self, name: str) -> None:
        """Download a public data set. Runs that need it at the same time share one attempt."""
        if name not in self._downloads:
            task = self._downloads[name] = self.spawn(_in_thread(self.storage.datasets.fetch, name))
            task.add_done_callback(lambda _: self._downloads.pop(name))
        await asyncio.shield(self._downloads[name])

    async def _content(self, name: str) -> Content:
        try:
            content: Content = await _in_thread(self.storage.datasets.content, name)
        except Refusal as refusal:
            raise Refusal(409, DATA_GONE()) if refusal.status == 404 else refusal from None
        return content

    def _crowding(self) -> float:
        return max(self._scheduler.queue.groups / self.pool.size, 1)

    def _publish_waits(self) -> None:
        waits, now = self._scheduler.queue.waits(self.paces), time.monotonic()
        for unfinished in self._unfinished.values():
            run, group = unfinished.run, unfinished.execution.group
            place, work = waits.get(group) or (1, group.seconds_to_goal(self.paces))
            # A run that waits for a download or for its analysis has no trials to go by.
            seconds = math.ceil(round(work, 6) / self.pool.size) or None
            position = place if run.status == "queued" else None
            told = run.snapshot.expected_seconds
            # A page counts down from what it was told, also while others pass its run.
            shown = told and max(told - round(now - unfinished.told), 1)
            moved = _noticeably_differs(run.snapshot.position, position, slack=-1)
            if moved or any(_noticeably_differs(one, seconds, slack=1) for one in (told, shown)):
                unfinished.told = now
                run.publish(position=position, expected_seconds=seconds)

    async def _keep_paces(self) -> None:
        while True:
            await asyncio.sleep(STORE_PACES_SECONDS)
            await asyncio.to_thread(self.paces.copy().store, self.storage.datasets.folder)

    async def _maintain(self) -> None:
        """Every second, drop clients that have left and catch up with changes made elsewhere."""
        while True:
            await asyncio.sleep(1)
            for unfinished in list(self._unfinished.values()):
                for client in unfinished.run.expired_clients():
                    self.unsubscribe(unfinished.run, client)
            self._publish_waits()
            self._scheduler.dispatch()  # A cluster may have gained workers.
            if await self.storage.runs.submit(self.storage.runs.changed_elsewhere):
                self._ended.clear()


async def _in_thread(function: Callable[[str], Any], name: str) -> Any:
    """Call `function` in a thread that the server does not wait for when it shuts down."""
    return await anyio.to_thread.run_sync(function, name, abandon_on_cancel=True)
