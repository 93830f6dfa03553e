"""Whose turn it is, and how long each will wait.

Every client gets a run's first repeat before anyone gets a second. Apart from that, a free worker
goes to the client with the fewest batches running. Among equals it goes to the one that has had the
least work, counted in whole time slices, and then to the one that came first. So a crowd is served
in order of arrival, and a large run cannot hold up a small one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .jobs import Job, JobGroup, Priority

TIME_SLICE_SECONDS = 3.0
# A client's first repeats go ahead of others' work only until it has had this much worker time.
FIRST_PICTURE_SECONDS = 10.0


@dataclass(eq=False)
class Client:
    """`running` counts its batches on workers, and `served` the seconds that it has had of them."""

    name: str
    priority: Priority
    groups: list[JobGroup] = field(default_factory=list)
    running: int = 0
    served: float = 0

    def waiting(self) -> list[tuple[JobGroup, Job]]:
        """List the groups that need a worker with their next jobs, first pictures first."""
        found = [(group, task.job) for group in self.groups if (task := group.next_task())]
        return sorted(found, key=lambda pair: not pair[1].first_picture)

    def goes_ahead(self, group: JobGroup, job: Job) -> bool:
        """Say whether this job is part of a first picture that may jump the queue."""
        cost = max(self.served, group.first_picture_seconds)
        return job.first_picture and cost < FIRST_PICTURE_SECONDS

    @property
    def time_slices(self) -> float:
        return self.served // TIME_SLICE_SECONDS


class Wait(NamedTuple):
    """A group's place in the queue from 1, and the estimated work that is done by its next goal.

    The goal is its first picture if it has none, and otherwise its end.
    """

    place: int
    seconds: float


class FairQueue:
    def __init__(self) -> None:
        # The clients are kept in order of arrival, which breaks ties between them.
        self._clients: dict[tuple[Priority, str], Client] = {}
        self._members: dict[JobGroup, list[Client]] = {}

    def join(self, group: JobGroup, name: str, priority: Priority) -> None:
        client = self._clients.setdefault((priority, name), Client(name, priority))
        if group not in client.groups:
            client.groups.append(group)
            self._members.setdefault(group, []).append(client)

    def leave(self, group: JobGroup, name: str | None = None) -> None:
        """Take the group from the client of this name, or with no name from every client."""
        members = self._members.pop(group, [])
        if staying := [client for client in members if name not in (None, client.name)]:
            self._members[group] = staying
        for client in set(members) - set(staying):
            client.groups.remove(group)
            self.forget_if_idle(client)

    def forget_if_idle(self, client: Client) -> None:
        if not client.groups and not client.running:
            self._clients.pop((client.priority, client.name), None)

    def count(self, name: str, priority: Priority) -> int:
        client = self._clients.get((priority, name))
        return len(client.groups) if client else 0

    @property
    def groups(self) -> int:
        return len(self._members)

    def next_turn(self, may_start: Callable[[Client, Job], bool]) -> tuple[Client, JobGroup] | None:
        """Choose among the clients whose next job `may_start`."""
        turns = [
            ((c.priority, not c.goes_ahead(group, job), c.running, c.time_slices), c, group)
            for c in self._clients.values()
            for group, job in c.waiting()[:1]
            if may_start(c, job)
        ]
        return min(turns, key=lambda turn: turn[0])[1:] if turns else None

    def waits(self) -> dict[JobGroup, Wait]:
        """Forecast each group's wait by going through the queue in order, if nobody else comes."""
        waits: dict[JobGroup, Wait] = {}
        counted: dict[JobGroup, float] = {}
        work = 0.0
        for group, goal in self._order():
            work += max(goal - counted.get(group, 0), 0)
            counted[group] = max(goal, counted.get(group, 0))
            waits.setdefault(group, Wait(len(waits) + 1, work))
        return waits

    def _order(self) -> Iterator[tuple[JobGroup, float]]:
        """Yield each group with the seconds of its own work that are done by that point."""
        steps = []
        for arrival, client in enumerate(self._clients.values()):
            for turn, (group, job) in enumerate(client.waiting()):
                first, later = group.first_picture_seconds, not client.goes_ahead(group, job)
                if job.first_picture:
                    rank = client.priority, later, turn, client.time_slices, arrival
                    steps.append((rank, group, first))
                # A group that needs many time slices ends after those that need few.
                slices = (client.served + group.seconds) // TIME_SLICE_SECONDS
                steps.append(((client.priority, True, turn, slices, arrival), group, group.seconds))
        for _, group, goal in sorted(steps, key=lambda step: step[0]):
            yield group, goal
