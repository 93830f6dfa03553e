"""Starting, finding and deleting classes."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from cachetools import LRUCache

from ...engine.runs.service import Runs
from ...errors import Refusal
from ...i18n import phrase
from ...kit.lab import Lab
from ..courses.service import Courses
from .codes import Gate, hashed, new_code, new_secret
from .exercises import Pace
from .marking import Marker
from .records import Setup, State, Unscored
from .room import Room
from .step_runs import StepRuns
from .store import ClassStore, Listed

ROOMS_IN_MEMORY = 32

UNKNOWN = phrase(
    "class.unknown", "No class has this code. Check it, or ask whether the class has been deleted."
)


class Classroom:
    def __init__(self, store: ClassStore, runs: Runs, experiments: Mapping[str, Lab[Any]]) -> None:
        self._store, self._runs = store, runs
        self.step_runs = StepRuns(runs, experiments)
        self.marker = Marker(runs, self.step_runs, experiments)
        self.gate, self.pace = Gate(), Pace()
        self.courses = Courses(store)
        # A class must never have two rooms. So one is found for as long as anything uses it.
        self._rooms = WeakValueDictionary[str, Room]()
        self._recent = LRUCache[str, Room](ROOMS_IN_MEMORY)
        self._loading = asyncio.Lock()

    async def start(self, setup: Setup, state: State) -> tuple[Room, str]:
        """Start a class like `setup` under a new code. Returns it with its lecturer's key."""
        storage, key = self._runs.storage, new_secret()
        size = await self._store.submit(self._store.size)
        await storage.runs.submit(storage.check_quota, size)
        setup = replace(setup, code=new_code(), host_hash=hashed(key))
        await self._store.add_class(setup, state)
        room = await self.find(setup.code)
        if room is None:
            raise Refusal(404, UNKNOWN())
        return room, key

    async def find(self, code: str) -> Room | None:
        room = self._rooms.get(code)
        if room is None:
            async with self._loading:
                room = self._rooms.get(code)
                if room is None and (stored := await self._store.submit(self._store.get, code)):
                    is_alone = stored[0].course_id is None
                    room = (
                        Room(self._store, *stored) if is_alone else await self.courses.room(*stored)
                    )
                    if room:
                        self._rooms[code] = room
        if room is None or room.deleted:
            return None
        self._recent[code] = room
        return room

    async def listed(self, language: str) -> list[Listed]:
        return await self._store.submit(self._store.listed, language)

    async def delete(self, room: Room) -> None:
        await self._store.remove_class(room.code)
        self._end(room)

    async def awaiting_students(self, since: float) -> list[str]:
        return await self._store.submit(self._store.awaiting_students, since)

    async def resume_marking(self) -> None:
        """Mark the answers that the last server stored and left unmarked."""
        for code in await self._store.submit(self._store.unmarked):
            if room := await self.find(code):
                await self.marker.catch_up(room, 0)

    @asynccontextmanager
    async def scoring(self, room: Room, sent: Unscored, *, is_new: bool) -> AsyncIterator[None]:
        """Keep predictions on the disk until the block has scored or refused them."""
        if is_new:
            await self._store.add_unscored(room.code, sent)
        try:
            yield
        except Exception:
            if not self._runs.closing:  # Otherwise the next server scores them.
                await self._store.remove_unscored(room.code, sent)
            raise
        await self._store.remove_unscored(room.code, sent)

    async def unscored(self) -> list[tuple[str, Unscored]]:
        return await self._store.submit(self._store.unscored)

    async def maintain(self) -> None:
        """End the rooms of classes that ``shiftlab prune`` has removed."""
        version = None
        while True:
            await asyncio.sleep(1)
            if not (rooms := list(self._rooms.values())):
                continue
            before, version = version, await self._store.submit(self._store.pragma, "data_version")
            if version != before:
                stored = await self._store.submit(self._store.codes)
                for room in rooms:
                    if room.code not in stored:
                        self._end(room)

    async def let_go(self) -> None:
        """Stop marking and forget every room, since another process may change the classes next."""
        await self.marker.stop()
        self._recent.clear()
        self._rooms.clear()
        self.courses.let_go()

    def close(self) -> None:
        """Wake every stream, since open ones would stall the shutdown."""
        for room in self._rooms.values():
            room.audience.tell_everyone()

    def _end(self, room: Room) -> None:
        self._recent.pop(room.code, None)
        room.end()
