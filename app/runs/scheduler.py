"""The queue: which job a free worker gets, and what happens when a worker fails.

A free worker goes to the client with the fewest jobs running. Among equals it goes to the one that
has had the least work, counted in whole time slices of `QUANTUM_SECONDS`, and then to the one that
came first. So a crowd is served in order of arrival, everyone soon sees a first chart, and a large
run cannot hold up a small one.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ..errors import Refusal
from ..i18n import phrase
from .metrics import Metrics
from .pool import CallFailed, Fetch, Pool, WorkerLost
from .worker import Call

QUANTUM_SECONDS = 3.0
ATTEMPTS = 3

LOST = phrase("trial.lost", "A worker died each time it tried one of the models. Please try again.")
LATE = phrase(
    "trial.late",
    "One of the models did not finish within {seconds:.0f} seconds, twice, and was stopped. "
    "Try again, or choose smaller settings.",
)
FAILED = phrase("trial.failed", "One of the models kept failing: {reason}")

log = logging.getLogger(__name__)


class Priority(IntEnum):
    PROBE = 0  # Probes go first, because someone is waiting with a finger on a slider.
    VISITOR = 1
    BACKGROUND = 2


@dataclass(frozen=True)
class Job:
    """Jobs with equal keys are the same work. `save` stores the value before it is announced."""

    key: str
    call: Call
    time_limit: float
    save: Callable[[Any], Awaitable[None]] | None = None


@dataclass(eq=False)
class JobGroup:
    """Jobs that are needed together, such as a run's trials. The first failure ends the group."""

    on_value: Callable[[str, Any], None]
    on_failure: Callable[[Refusal], None]
    on_start: Callable[[], None] = lambda: None
    tasks: deque["_Task"] = field(default_factory=deque)
    clients: set["_Client"] = field(default_factory=set)

    def has_waiting(self) -> bool:
        """Say whether a job has yet to start. If so, that job is ``tasks[0]`` afterwards."""
        while self.tasks and self.tasks[0].started:
            self.tasks.popleft()
        return bool(self.tasks)


@dataclass(eq=False)
class _Task:
    job: Job
    groups: set[JobGroup] = field(default_factory=set)
    started: bool = False


@dataclass(eq=False)
class _Client:
    name: str
    priority: Priority
    groups: list[JobGroup] = field(default_factory=list)
    running: int = 0
    served: float = 0


class Scheduler:
    def __init__(self, pool: Pool, fetch: Fetch, metrics: Metrics) -> None:
        self._pool = pool
        self._fetch = fetch
        self._metrics = metrics
        self._tasks: dict[str, _Task] = {}
        # The clients are kept in order of arrival, which breaks ties between them.
        self._clients: dict[tuple[Priority, str], _Client] = {}
        self._running: set[asyncio.Task[None]] = set()
        self._busy = 0
        self._stopped = False
        metrics.queue_depth.set_function(lambda: sum(not t.started for t in self._tasks.values()))

    def __contains__(self, key: str) -> bool:
        return key in self._tasks

    def add(self, group: JobGroup, jobs: Iterable[Job]) -> None:
        """Queue `jobs` in order, sharing those that are queued or running already."""
        for job in jobs:
            task = self._tasks.setdefault(job.key, _Task(job))
            task.groups.add(group)
            group.tasks.append(task)
        self.dispatch()

    def join(self, group: JobGroup, name: str, priority: Priority) -> None:
        """Let the group's jobs use this client's share of the workers."""
        client = self._clients.setdefault((priority, name), _Client(name, priority))
        if client not in group.clients:
            group.clients.add(client)
            client.groups.append(group)
            self.dispatch()

    def leave(self, group: JobGroup, name: str) -> None:
        for client in [client for client in group.clients if client.name == name]:
            group.clients.remove(client)
            client.groups.remove(group)
            self._forget_if_idle(client)

    def withdraw(self, group: JobGroup) -> None:
        """Drop the queued jobs that no other group needs. Running jobs finish and are saved."""
        for name in {client.name for client in group.clients}:
            self.leave(group, name)
        for task in group.tasks:
            task.groups.discard(group)
            if not task.groups and not task.started:
                self._tasks.pop(task.job.key, None)
        group.tasks.clear()

    def count(self, name: str, priority: Priority) -> int:
        client = self._clients.get((priority, name))
        return len(client.groups) if client else 0

    def queue_order(self) -> list[JobGroup]:
        """List the groups that wait for a worker, in about the order in which they will get one."""
        places = [
            (client.priority, turn, client.served // QUANTUM_SECONDS, arrival, group)
            for arrival, client in enumerate(self._clients.values())
            for turn, group in enumerate(filter(JobGroup.has_waiting, client.groups))
        ]
        return list(dict.fromkeys(place[-1] for place in sorted(places, key=lambda p: p[:-1])))

    def dispatch(self) -> None:
        while self._busy < self._pool.size and not self._stopped:
            waiting = (c for c in self._clients.values() if any(g.has_waiting() for g in c.groups))
            client = min(
                waiting,
                key=lambda c: (c.priority, c.running, c.served // QUANTUM_SECONDS),
                default=None,
            )
            if client is None:
                return
            task = next(filter(JobGroup.has_waiting, client.groups)).tasks.popleft()
            task.started = True
            self._busy += 1
            client.running += 1
            for group in task.groups:
                group.on_start()
            running = asyncio.create_task(self._execute(task, client))
            self._running.add(running)
            running.add_done_callback(self._running.discard)

    async def stop(self) -> None:
        self._stopped = True
        for running in self._running:
            running.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def _execute(self, task: _Task, client: _Client) -> None:
        job = task.job
        try:
            value = await self._occupy_worker(job, client)
            if job.save:
                await job.save(value)
        except Exception as error:
            if not isinstance(error, Refusal):
                log.exception("Job %s failed in the server.", job.key)
                error = Refusal(500, FAILED(reason=type(error).__name__))
            del self._tasks[job.key]
            for group in list(task.groups):
                self.withdraw(group)
                group.on_failure(error)
        else:
            del self._tasks[job.key]
            for group in list(task.groups):
                group.on_value(job.key, value)

    async def _occupy_worker(self, job: Job, client: _Client) -> Any:
        started = time.monotonic()
        try:
            return await self._attempts(job)
        finally:
            self._busy -= 1
            client.running -= 1
            client.served += time.monotonic() - started
            self._forget_if_idle(client)
            # Dispatching is put off to the next turn of the event loop, so that a group whose job
            # has just failed is withdrawn before another of its jobs can start.
            asyncio.get_running_loop().call_soon(self.dispatch)

    async def _attempts(self, job: Job) -> Any:
        timed_out = False
        for attempt in range(ATTEMPTS):
            if attempt:
                self._metrics.retries.inc()
            try:
                return await self._pool.run(job.call, self._fetch, job.time_limit)
            except WorkerLost:
                reason = LOST()
            except CallFailed as error:
                reason = FAILED(reason=str(error))
            except TimeoutError:
                reason = LATE(seconds=job.time_limit)
                if timed_out:
                    break
                timed_out = True
        raise Refusal(500, reason)

    def _forget_if_idle(self, client: _Client) -> None:
        if not client.groups and not client.running:
            self._clients.pop((client.priority, client.name), None)
