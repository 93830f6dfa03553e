"""A run as the server holds it in memory: its latest snapshot and its subscribers."""

import asyncio
import copy
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ...kit.lab import Lab
from ...kit.trial import Json
from .documents import Status
from .snapshot import Snapshot

# A client stays subscribed to a run for this many seconds after its last contact. A script may post
# a run and come back much later, whereas a closed event stream means that someone left the page.
AFTER_REQUEST = 600
AFTER_STREAM = 30


@dataclass
class _State:
    snapshot: Snapshot
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    streams: int = 0


class Run:
    def __init__(self, snapshot: Snapshot) -> None:
        self._state = _State(snapshot)
        self._view: Callable[[Snapshot], Snapshot] = lambda state: state
        self._subscribed_until: dict[str, float] = {}
        self._listening: Counter[str] = Counter()

    def viewed(self, view: Callable[[Snapshot], Snapshot]) -> Self:
        """The same run for one reader, who gets each of its snapshots through `view`."""
        same = copy.copy(self)
        same._view = view
        return same

    @property
    def snapshot(self) -> Snapshot:
        return self._view(self._state.snapshot)

    @property
    def id(self) -> str:
        return self._state.snapshot.id

    @property
    def experiment(self) -> Lab[Any]:
        return self._state.snapshot.experiment

    @property
    def params(self) -> Json:
        return self._state.snapshot.params

    @property
    def status(self) -> Status:
        return self._state.snapshot.status

    def publish(self, **changes: Any) -> None:
        self._state.snapshot = replace(self._state.snapshot, **changes)
        self.wake()

    def wake(self) -> None:
        self._state.changed.set()
        self._state.changed = asyncio.Event()

    async def next_change(self) -> None:
        await self._state.changed.wait()

    @property
    def clients(self) -> list[str]:
        return list(self._subscribed_until)

    def add_client(self, client: str) -> None:
        self._subscribed_until[client] = time.monotonic() + AFTER_REQUEST

    def remove_client(self, client: str) -> None:
        self._subscribed_until.pop(client, None)

    @contextmanager
    def listening(self, client: str, linger: float) -> Iterator[None]:
        """Keep the client subscribed during the block, and for `linger` seconds afterwards."""
        self._listening[client] += 1
        try:
            yield
        finally:
            self._listening -= Counter([client])
            if client in self._subscribed_until:
                self._subscribed_until[client] = time.monotonic() + linger

    @contextmanager
    def streaming(self, client: str) -> Iterator[None]:
        """Like `listening`, for a client that is sent every state of the run."""
        self._state.streams += 1
        try:
            with self.listening(client, AFTER_STREAM):
                yield
        finally:
            self._state.streams -= 1

    @property
    def is_streamed(self) -> bool:
        return self._state.streams > 0

    def expired_clients(self) -> list[str]:
        now = time.monotonic()
        return [
            c for c, end in self._subscribed_until.items() if end < now and not self._listening[c]
        ]
