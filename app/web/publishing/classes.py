"""Preparing the lesson of every class that is open, without anyone having to ask."""

import asyncio
import logging
import time
from collections.abc import Iterator
from functools import partial

from cachetools import TTLCache
from fastapi import FastAPI

from ...data.public.files import PYODIDE
from ...engine.runs.service import Runs
from ...engine.scheduling.jobs import CLASSES
from ...errors import ShiftlabError
from ...i18n import use_language
from ...labs.registry import LABS
from ...teaching.classroom.room import Room
from ...teaching.classroom.service import Classroom
from ...teaching.publishing.coverage import DEFAULT_MINUTES, Point, lesson_coverage
from ...teaching.publishing.preparing import DAY, KEPT_DAYS, MAX_LANES, Preparer
from ..classroom.pictures import picture_body
from ..http.libraries import libraries
from .preparations import MAX_PLANNED_HERE, offload, own_request

log = logging.getLogger(__name__)


class ClassPreparations:
    """These take none of the preparer's places and are never refused. Instead the classes take
    turns, run by run, and together have one client's share of the workers.
    """

    def __init__(self, app: FastAPI) -> None:
        self._request = own_request(app)
        self._runs: Runs = app.state.runs
        self._classroom: Classroom = app.state.classroom
        self._preparer: Preparer = app.state.preparations.preparer
        self._lanes = min(max(self._runs.pool.size, 1), MAX_LANES)
        self._turns = asyncio.Semaphore(self._lanes)
        self._planning = asyncio.Lock()
        # A class that is still in use a day later is gone over again, which keeps its replays.
        self._begun: TTLCache[str, asyncio.Task[None]] = TTLCache(10_000, DAY)

    def begin(self, room: Room) -> None:
        if room.code not in self._begun and not room.is_over:
            self._begun[room.code] = self._runs.spawn(self._prepare(room))

    async def resume(self) -> None:
        """Any other class is prepared when one of its members comes back."""
        for code in await self._classroom.awaiting_students(time.time() - DAY):
            if room := await self._classroom.find(code):
                self.begin(room)

    async def _prepare(self, room: Room) -> None:
        if any(step.exercise for step in room.setup.lesson.steps):
            libraries(self._request).fetch(PYODIDE)
        lessons, datasets = room.setup.lessons, self._runs.storage.datasets
        plan = partial(lesson_coverage, room.code, lessons, DEFAULT_MINUTES, LABS, datasets)
        size = sum(len(step.reachable_settings()) for step in room.setup.lesson.steps)
        try:
            async with self._planning:
                coverage = await offload(self._runs, plan, is_long=size > MAX_PLANNED_HERE)
        except ShiftlabError as error:
            log.warning("A class was not prepared: %s", error)
            return
        # Students come to the steps in order. Within a step, the nearest runs stay first.
        points = iter(sorted(coverage.points, key=lambda point: point.steps[0]))
        offline = asyncio.Event()
        lanes = (self._prepare_each(room, points, offline) for _lane in range(self._lanes))
        await asyncio.gather(*lanes)

    async def _prepare_each(
        self, room: Room, points: Iterator[Point], offline: asyncio.Event
    ) -> None:
        """A download that has failed is not tried for every run, while other classes wait."""
        for point in points:
            async with self._turns:
                if room.deleted:
                    return
                if offline.is_set() and self._preparer.lacks_download(point):
                    continue
                try:
                    await self._prepare_one(room, point)
                except ShiftlabError:  # The student who comes to this run is told why.
                    if self._preparer.lacks_download(point):
                        offline.set()

    async def _prepare_one(self, room: Room, point: Point) -> None:
        steps, until = room.setup.lesson.steps, time.time() + KEPT_DAYS * DAY
        run = await self._preparer.compute(point, steps, CLASSES, until)
        for code in room.setup.lessons if point.is_start else ():
            with use_language(code):
                for index in point.steps:
                    covered = steps[index].is_asked
                    await picture_body(
                        self._request, room, index + 1, run.snapshot, covered=covered
                    )
