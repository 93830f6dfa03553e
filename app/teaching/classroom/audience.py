"""Who is listening to a class, which is also who is present."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

HOST = 0  # Students' ids count from 1.


class Audience:
    def __init__(self) -> None:
        self._streams: defaultdict[int, set[asyncio.Event]] = defaultdict(set)
        # These students' streams were ended by the server, and each is expected back at once.
        self._returning: dict[int, asyncio.TimerHandle] = {}

    @property
    def present(self) -> set[int]:
        return (self._streams.keys() | self._returning.keys()) - {HOST}

    def count_streams(self, member: int) -> int:
        return len(self._streams.get(member, ()))

    @contextmanager
    def listening(self, member: int) -> Iterator[asyncio.Event]:
        """Yield an event that is set whenever this member may have something new to see."""
        changed = asyncio.Event()
        self._streams[member].add(changed)
        self._forget(member)
        try:
            yield changed
        finally:
            self._streams[member].remove(changed)
            if not self._streams[member]:
                del self._streams[member]
            self.tell(HOST)

    def expect_back(self, member: int, seconds: float) -> None:
        """Count the member as present for this long, so that the head count does not flicker."""
        self._forget(member)
        loop = asyncio.get_running_loop()
        self._returning[member] = loop.call_later(seconds, self._forget, member)

    def tell(self, *members: int) -> None:
        for member in members:
            for changed in self._streams.get(member, ()):
                changed.set()

    def tell_everyone(self) -> None:
        self.tell(*self._streams)

    def _forget(self, member: int) -> None:
        if timer := self._returning.pop(member, None):
            timer.cancel()
        self.tell(HOST)
