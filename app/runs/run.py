"""A run that people can want and follow."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from ..labkit.experiment import Experiment
from ..labkit.trial import Json
from .documents import Status
from .snapshot import Snapshot

# Seconds for which a client still wants a run after it was last heard of. A script may post and
# come back much later; a closed stream is a page that was left.
AFTER_REQUEST = 600
AFTER_STREAM = 30


class Run:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._changed = asyncio.Event()
        self._wanted_until: dict[str, float] = {}
        self._listening: Counter[str] = Counter()

    @property
    def id(self) -> str:
        return self.snapshot.id

    @property
    def experiment(self) -> Experiment[Any]:
        return self.snapshot.experiment

    @property
    def params(self) -> Json:
        return self.snapshot.params

    @property
    def status(self) -> Status:
        return self.snapshot.status

    def publish(self, **changes: Any) -> None:
        self.snapshot = replace(self.snapshot, **changes)
        self.wake()

    def wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    async def change(self) -> None:
        await self._changed.wait()

    @property
    def clients(self) -> list[str]:
        return list(self._wanted_until)

    def add_client(self, client: str) -> None:
        self._wanted_until[client] = time.monotonic() + AFTER_REQUEST

    def remove_client(self, client: str) -> None:
        self._wanted_until.pop(client, None)

    @contextmanager
    def listening(self, client: str, linger: float) -> Iterator[None]:
        """The client wants the run throughout, and for `linger` seconds afterwards."""
        self._listening[client] += 1
        try:
            yield
        finally:
            self._listening -= Counter([client])
            if client in self._wanted_until:
                self._wanted_until[client] = time.monotonic() + linger

    def absent_clients(self) -> list[str]:
        now = time.monotonic()
        return [c for c, end in self._wanted_until.items() if end < now and not self._listening[c]]
