"""Whose turn it is, and how long each will wait.

The workers are shared between parties. A party is a class with all its members, or any other client
alone. A live class goes first, though live classes that never pause leave others about a quarter.
Then every party gets a run's first repeat before any gets a second. Apart from that, a free worker
goes to the party with the fewest batches running. Among equals it goes to the one that has had the
least work, counted in whole time slices, and then to the one that came first. So a crowd is served
in order of arrival, and a large run cannot hold up a small one. A class divides its share between
its members by the same rules.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from ..paces import Paces
from .jobs import Job, JobGroup, Priority, is_live, party_of

TIME_SLICE_SECONDS = 3.0
# First repeats go ahead of others' work only for whoever has had less worker time than this.
FIRST_PICTURE_SECONDS = 10.0
# However long a party has been at work, a newcomer passes it for this long at most.
HEAD_START_SECONDS = 12.0
# Live classes get this far ahead of other visitors, and then this many seconds for each of theirs.
LIVE_LEAD_SECONDS, LIVE_WEIGHT = 30.0, 3


@dataclass(eq=False)
class Share:
    """`running` counts its batches on workers, and `served` the seconds that it has had of them."""

    running: int = field(default=0, kw_only=True)
    served: float = field(default=0, kw_only=True)

    def goes_ahead(self, group: JobGroup) -> bool:
        """Say whether the group's first picture may jump the queue."""
        return max(self.served, sum(group.first_picture_work.values())) < FIRST_PICTURE_SECONDS

    def rank(self, group: JobGroup, job: Job) -> tuple[bool, int, float]:
        is_ahead = job.first_picture and self.goes_ahead(group)
        return not is_ahead, self.running, self.served // TIME_SLICE_SECONDS


@dataclass(eq=False)
class Party(Share):
    name: str
    priority: Priority
    # These are kept in order of arrival, which breaks ties between them.
    clients: dict[str, "Client"] = field(default_factory=dict)

    def tier(self, *, live_first: bool = True) -> tuple[Priority, bool]:
        """A party waits for as long as one of a lower tier has work."""
        return self.priority, is_live(self.name) != live_first

    def waiting(self) -> list[JobGroup]:
        """List what its clients wait for, in the order in which it would start."""
        found = [
            ((turn, client.rank(group, job)), group)
            for client in self.clients.values()
            for turn, (group, job) in enumerate(client.waiting())
        ]
        return [group for _rank, group in sorted(found, key=lambda entry: entry[0])]


@dataclass(eq=False)
class Client(Share):
    name: str
    party: Party
    groups: list[JobGroup] = field(default_factory=list)

    @property
    def priority(self) -> Priority:
        return self.party.priority

    def waiting(self) -> list[tuple[JobGroup, Job]]:
        """List the groups that need a worker with their next jobs, first pictures first."""
        found = [(group, task.job) for group in self.groups if (task := group.next_task())]
        return sorted(found, key=lambda pair: not pair[1].first_picture)


class Wait(NamedTuple):
    """A group's place in the queue from 1, and the seconds of work that are done by its next goal.

    The goal is its first picture if it has none, and otherwise its end.
    """

    place: int
    seconds: float


class _Turn(NamedTuple):
    """By the end of this turn, `reached` seconds of the group's work are done."""

    rank: tuple[tuple[Priority, bool], bool, float]
    group: JobGroup
    reached: float


class FairQueue:
    def __init__(self) -> None:
        # The parties are kept in order of arrival, which breaks ties between them.
        self._parties: dict[tuple[Priority, str], Party] = {}
        self._members: dict[JobGroup, list[Client]] = {}
        self._live_lead = 0.0

    def join(self, group: JobGroup, name: str, priority: Priority) -> bool:
        """Say whether the group is new to the client. A page that waits joins every second."""
        if (key := (priority, party_of(name))) not in self._parties:
            for other in self._parties.values():
                other.served = min(other.served, HEAD_START_SECONDS)
            self._parties[key] = Party(party_of(name), priority)
        party = self._parties[key]
        client = party.clients.setdefault(name, Client(name, party))
        if is_new := group not in client.groups:
            client.groups.append(group)
            self._members.setdefault(group, []).append(client)
        return is_new

    def leave(self, group: JobGroup, name: str | None = None) -> None:
        """Take the group from the client of this name, or with no name from every client."""
        members = self._members.pop(group, [])
        if staying := [client for client in members if name not in (None, client.name)]:
            self._members[group] = staying
        for client in set(members) - set(staying):
            client.groups.remove(group)
            self._forget_if_idle(client)

    def begin_turn(self, client: Client) -> None:
        for share in (client, client.party):
            share.running += 1

    def end_turn(self, client: Client, seconds: float) -> None:
        for share in (client, client.party):
            share.running -= 1
            share.served += seconds
        if client.priority == Priority.VISITOR:
            gained = seconds if is_live(client.name) else -LIVE_WEIGHT * seconds
            self._live_lead = min(max(self._live_lead + gained, 0), LIVE_LEAD_SECONDS)
        self._forget_if_idle(client)

    def _forget_if_idle(self, client: Client) -> None:
        if not client.groups and not client.running:
            party = client.party
            del party.clients[client.name]
            if not party.clients:
                del self._parties[party.priority, party.name]

    def count(self, name: str, priority: Priority) -> int:
        party = self._parties.get((priority, party_of(name)))
        return len(party.clients[name].groups) if party and name in party.clients else 0

    @property
    def groups(self) -> int:
        return len(self._members)

    def next_turn(self, may_start: Callable[[Client, Job], bool]) -> tuple[Client, JobGroup] | None:
        """Choose among the clients whose next job `may_start`."""
        turns, live_first = [], self._live_lead < LIVE_LEAD_SECONDS
        for party in self._parties.values():
            own = [
                (client.rank(group, job), client, group, job)
                for client in party.clients.values()
                for group, job in client.waiting()[:1]
                if may_start(client, job)
            ]
            if own:
                _rank, client, group, job = min(own, key=lambda turn: turn[0])
                rank = party.tier(live_first=live_first), party.rank(group, job)
                turns.append((rank, client, group))
        return min(turns, key=lambda turn: turn[0])[1:] if turns else None

    def waits(self, paces: Paces) -> dict[JobGroup, Wait]:
        """Forecast each group's wait by playing the turns through, if nobody else comes."""
        turns = [turn for party in self._parties.values() for turn in _turns(party, paces)]
        goals = {group: group.seconds_to_goal(paces) for group in {turn.group for turn in turns}}
        places: dict[JobGroup, int] = {}
        done = dict.fromkeys(goals, 0.0)
        waits: dict[JobGroup, Wait] = {}
        clock = 0.0
        for _rank, group, reached in sorted(turns, key=lambda turn: turn.rank):
            # A group that several parties want is done once, in the turns that come first.
            clock += max(reached - done[group], 0)
            done[group] = max(reached, done[group])
            place = places.setdefault(group, len(places) + 1)
            if reached >= goals[group]:
                waits.setdefault(group, Wait(place, clock))
        return waits


def _turns(party: Party, paces: Paces) -> Iterator[_Turn]:
    """Cut a party's work into time slices: its first pictures, and then the rest."""
    groups = dict.fromkeys(party.waiting())
    firsts = [(group, True) for group in groups if group.lacks_first_picture]
    served, reached = party.served, dict.fromkeys(groups, 0.0)
    for group, is_first in [*firsts, *((group, False) for group in groups)]:
        goal = paces.seconds(group.first_picture_work if is_first else group.work)
        may_jump = is_first and party.goes_ahead(group)
        began, origin = served, served - reached[group]
        served, reached[group] = origin + goal, goal
        first, last = (int(at // TIME_SLICE_SECONDS) for at in (began, max(began, served)))
        for slices in range(first, last + 1):
            is_ahead = may_jump and max(began, slices * TIME_SLICE_SECONDS) < FIRST_PICTURE_SECONDS
            end = goal if slices == last else min((slices + 1) * TIME_SLICE_SECONDS - origin, goal)
            yield _Turn((party.tier(), not is_ahead, slices), group, end)
