"""Sending queued jobs to workers in batches, and what happens when a worker fails."""

import asyncio
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ...errors import Refusal
from ...i18n import phrase
from ...processes.worker_process import WorkerLost
from ..paces import Paces
from ..runs.snapshot import uploads_of
from ..workers.pool import CallFailed, Fetch, Pool, extra_workers
from ..workers.worker import Call
from .fair_queue import Client, FairQueue
from .jobs import Job, JobGroup, Priority, Task
from .metrics import Metrics

# A batch's estimated time lies between these, unless one job is longer or too few are left.
MIN_BATCH_SECONDS, MAX_BATCH_SECONDS = 0.04, 0.25
# Each call through Dask costs both its scheduler and this process several milliseconds.
MIN_CLUSTER_BATCH_SECONDS = 0.15
ATTEMPTS = 3

LOST = phrase("trial.lost", "A worker died each time it tried one of the models. Please try again.")
LATE = phrase(
    "trial.late",
    "One of the models did not finish within {seconds:.0f} seconds, twice, and was stopped. "
    "Try again, or choose smaller settings.",
)
FAILED = phrase("trial.failed", "One of the models kept failing: {reason}")

log = logging.getLogger(__name__)


class _BatchFailed(Exception):
    """A call for several jobs failed, and any one of them may be the cause."""


@dataclass(eq=False)
class _Batch:
    tasks: list[Task]
    client: Client
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return sum(task.job.seconds for task in self.tasks)

    @property
    def groups(self) -> set[JobGroup]:
        return {group for task in self.tasks for group in task.groups}

    @property
    def is_long(self) -> bool:
        return self.tasks[0].job.is_long


class Scheduler:
    def __init__(
        self, pool: Pool, fetch: Fetch, metrics: Metrics, paces: Paces, base_time_limit: float
    ) -> None:
        """A call may take `base_time_limit` seconds plus a multiple of its estimated time."""
        self.queue = FairQueue()
        self._paces = paces
        self._pool = pool
        self._fetch = fetch
        self._metrics = metrics
        self._base_time_limit = base_time_limit
        self._tasks: dict[str, Task] = {}
        self._unfinished: dict[_Batch, asyncio.Task[None]] = {}
        # An unfinished batch leaves its worker before its values are saved.
        self._on_workers: set[_Batch] = set()
        self._stopped = False
        metrics.queue_depth.set_function(lambda: sum(not t.started for t in self._tasks.values()))

    def __contains__(self, key: str) -> bool:
        return key in self._tasks

    def add(self, group: JobGroup, jobs: Iterable[Job]) -> None:
        """Queue `jobs` in order, sharing those that are queued or running already."""
        for job in jobs:
            task = self._tasks.setdefault(job.key, Task(job))
            task.groups.add(group)
            group.tasks.append(task)
            group.count(task.job, +1)
        self.dispatch()

    def join(self, group: JobGroup, name: str, priority: Priority) -> None:
        """Let the group's jobs use this client's share of the workers."""
        if self.queue.join(group, name, priority):
            self.dispatch()

    def withdraw(self, group: JobGroup) -> None:
        """Drop the jobs that no other group needs. A short one that has started is still saved."""
        self.queue.leave(group)
        for task in [*group.tasks, *(task for batch in self._unfinished for task in batch.tasks)]:
            task.groups.discard(group)
            if not task.groups and not task.started:
                self._tasks.pop(task.job.key, None)
        group.tasks.clear()
        for batch in list(self._on_workers) if self._pool.is_local else []:
            if batch.is_long and not batch.groups:
                self._unfinished[batch].cancel()
                self._tasks.pop(batch.tasks[0].job.key)
                self._leave_worker(batch)

    def dispatch(self) -> None:
        while not self._stopped and (turn := self.queue.next_turn(self._may_start)):
            client, group = turn
            batch = _Batch(self._take(group), client)
            self._on_workers.add(batch)
            self.queue.begin_turn(client)
            for served in batch.groups:
                served.on_start()
            self._unfinished[batch] = running = asyncio.create_task(self._execute(batch))
            running.add_done_callback(partial(self._forget, batch))

    async def stop(self) -> None:
        self._stopped = True
        for running in self._unfinished.values():
            running.cancel()
        await asyncio.gather(*self._unfinished.values(), return_exceptions=True)

    def _may_start(self, client: Client, job: Job) -> bool:
        """Say whether a worker is free, or whether this job may share a core with a slower one."""
        running, size = self._on_workers, self._pool.size
        if len(running) < size:
            return True
        if not self._pool.is_local:
            return False
        if client.priority == Priority.PROBE:
            return all(batch.client.priority != Priority.PROBE for batch in running)
        if len(running) >= size + extra_workers(size):
            return False
        long = [batch.client for batch in running if batch.is_long]
        quick_visitor = client.priority == Priority.VISITOR and not job.is_long
        return quick_visitor and client not in long and len(running) - len(long) < size

    def _take(self, group: JobGroup) -> list[Task]:
        """Start the group's next jobs. Batches shrink towards the end, so workers end together."""
        running = sum(batch.seconds for batch in self._unfinished if group in batch.groups)
        share = (sum(group.work.values()) - running) / (2 * self._pool.size) * self.queue.groups
        least = MIN_BATCH_SECONDS if self._pool.is_local else MIN_CLUSTER_BATCH_SECONDS
        room = min(max(share, least), MAX_BATCH_SECONDS)
        tasks: list[Task] = []
        while task := group.next_task():
            room -= task.job.seconds
            if tasks and (room < 0 or not _go_together(tasks[0], task)):
                break
            task.started = True
            tasks.append(task)
        return tasks

    async def _execute(self, batch: _Batch) -> None:
        jobs = [task.job for task in batch.tasks]
        try:
            values = await jobs[0].handler([job.item for job in jobs], partial(self._call, batch))
        except _BatchFailed:
            self._queue_singly(batch.tasks)
        except Refusal as refusal:
            self._fail(batch, refusal)
        except Exception as error:
            log.exception("Job %s failed in the server.", jobs[0].key)
            self._fail(batch, Refusal(500, FAILED(reason=type(error).__name__)))
        else:
            for task, value in zip(batch.tasks, values, strict=True):
                del self._tasks[task.job.key]
                for group in list(task.groups):
                    group.count(task.job, -1)
                    group.on_value(task.job.key, value)

    async def _call(self, batch: _Batch, call: Call) -> Any:
        slowest = call.seconds * max(self._paces.of(call.kind), 1)
        time_limit, timed_out = self._base_time_limit + call.patience * slowest, False
        for attempt in range(1, ATTEMPTS + 1):
            try:
                value = await self._pool.run(call, self._fetch, time_limit)
            except WorkerLost:
                reason = LOST()
            except CallFailed as error:
                # An exception's text may quote an upload's rows. The log has all of it.
                said = str(error).partition(":")[0] if uploads_of(call.content) else str(error)
                reason = FAILED(reason=said)
            except TimeoutError:
                reason = LATE(seconds=time_limit)
                if timed_out:
                    break
                timed_out = True
            else:
                if call.kind and attempt == 1:
                    self._paces.learn(call.kind, call.seconds, time.monotonic() - batch.started)
                self._leave_worker(batch)
                self.dispatch()
                return value
            if attempt < ATTEMPTS:
                self._metrics.retries.inc()
            if len(batch.tasks) > 1:
                raise _BatchFailed
        raise Refusal(500, reason)

    def _queue_singly(self, tasks: list[Task]) -> None:
        for task in reversed(tasks):
            task.started, task.alone = False, True
            for group in task.groups:
                group.tasks.appendleft(task)
            if not task.groups:
                del self._tasks[task.job.key]

    def _fail(self, batch: _Batch, refusal: Refusal) -> None:
        self._leave_worker(batch)
        for task in batch.tasks:
            del self._tasks[task.job.key]
        for group in batch.groups:
            self.withdraw(group)
            group.on_failure(refusal)

    def _leave_worker(self, batch: _Batch) -> None:
        if batch in self._on_workers:
            self._on_workers.remove(batch)
            self.queue.end_turn(batch.client, time.monotonic() - batch.started)

    def _forget(self, batch: _Batch, running: asyncio.Task[None]) -> None:
        del self._unfinished[batch]
        self._leave_worker(batch)
        self.dispatch()


def _go_together(first: Task, other: Task) -> bool:
    """A first picture's batch holds nothing else, so that the picture comes soon."""
    alike = first.job.first_picture == other.job.first_picture
    return alike and first.job.handler == other.job.handler and not (first.alone or other.alone)
