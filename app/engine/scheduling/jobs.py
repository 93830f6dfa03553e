"""The units of work that the scheduler deals in."""

from collections import defaultdict, deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from ...errors import Refusal
from ..paces import Paces
from ..workers.worker import Call

# The server works for itself under this client name. No visitor's name starts with a space.
BACKGROUND = " server"
# It works on the lecturer's preparations under this one.
LECTURER = " lecturer"
# It prepares the lessons of all classes under this one.
CLASSES = " classes"
# The name of a class's member starts with one of these.
_LIVE, _HOMEWORK = " live ", " homework "
# Others should not have to wait for a job with a higher estimate than this, and it is worth the
# cost of a new process to stop one.
LONG_SECONDS = 1.0
# A sum of estimates may be left with this much once all have been taken away again.
ROUNDING = 1e-9

OnWorker = Callable[[Call], Awaitable[Any]]
# A handler takes a batch of jobs' items, makes one call on a worker, and returns a value for each.
Handler = Callable[[Sequence[Any], OnWorker], Awaitable[Sequence[Any]]]


class Priority(IntEnum):
    PROBE = 0  # Probes go first, because someone is waiting with a finger on a slider.
    VISITOR = 1
    LECTURER = 2  # What the lecturer prepares for later still waits for whoever is there now.
    BACKGROUND = 3


def priority_of(client: str) -> Priority:
    own = {BACKGROUND: Priority.BACKGROUND, LECTURER: Priority.LECTURER, CLASSES: Priority.LECTURER}
    return own.get(client, Priority.VISITOR)


def class_client(code: str, member: str, *, is_live: bool) -> str:
    return f"{_LIVE if is_live else _HOMEWORK}{code}/{member}"


def is_live(client: str) -> bool:
    return client.startswith(_LIVE)


def party_of(client: str) -> str:
    """The members of a class have one share of the workers between them."""
    return client.partition("/")[0] if client.startswith((_LIVE, _HOMEWORK)) else client


@dataclass(frozen=True)
class Job:
    """Jobs with equal keys are the same work. Neighbours with equal handlers can form a batch.

    seconds: its lab's estimate, which `Paces` turns into real time by the job's `kind`.
    first_picture: someone has nothing to look at without it, as with a run's first repeat.
    """

    key: str
    handler: Handler
    item: Any
    seconds: float
    first_picture: bool = False
    kind: str = ""

    @property
    def is_long(self) -> bool:
        return self.seconds > LONG_SECONDS


def single_call(key: str, call: Call, save: Callable[[Any], Awaitable[None]] | None = None) -> Job:
    """Make a job that goes to a worker by itself. `save` stores its value before anyone gets it."""

    async def handler(items: Sequence[None], on_worker: OnWorker) -> list[Any]:
        value = await on_worker(call)
        if save:
            await save(value)
        return [value]

    return Job(key, handler, None, call.seconds, first_picture=True, kind=call.kind)


@dataclass(eq=False)
class Task:
    """A job in the queue, with the groups that need it. After a batch fails, each goes `alone`."""

    job: Job
    groups: set["JobGroup"] = field(default_factory=set)
    started: bool = False
    alone: bool = False


@dataclass(eq=False)
class JobGroup:
    """Jobs that are needed together, such as a run's trials. The first failure ends the group.

    work, first_picture_work: the estimates of the jobs that have not finished, by their kind.
    """

    on_value: Callable[[str, Any], None]
    on_failure: Callable[[Refusal], None]
    on_start: Callable[[], None] = lambda: None
    tasks: deque[Task] = field(default_factory=deque)
    work: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    first_picture_work: dict[str, float] = field(default_factory=lambda: defaultdict(float))

    def next_task(self) -> Task | None:
        """Return the first task that has yet to start. Another group may have started some."""
        while self.tasks and self.tasks[0].started:
            self.tasks.popleft()
        return self.tasks[0] if self.tasks else None

    def count(self, job: Job, sign: int) -> None:
        """Add a job to the estimates, or with a negative sign take it away."""
        self.work[job.kind] += sign * job.seconds
        self.first_picture_work[job.kind] += sign * job.seconds * job.first_picture

    @property
    def lacks_first_picture(self) -> bool:
        return sum(self.first_picture_work.values()) > ROUNDING

    def seconds_to_goal(self, paces: Paces) -> float:
        """One worker's time for its first picture, or once that is done for all the rest."""
        return paces.seconds(self.first_picture_work if self.lacks_first_picture else self.work)
