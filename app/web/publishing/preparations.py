"""The server's preparations: finding what is to be prepared, and drawing it ahead."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from cachetools import LRUCache
from fastapi import FastAPI, Request

from ...data.public.files import PYODIDE
from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...errors import Refusal, ShiftlabError
from ...i18n import phrase, use_language
from ...labs.registry import LABS
from ...settings import MEGABYTE
from ...teaching.lessons.shared_link import SharedLink
from ...teaching.publishing.checking import Checker
from ...teaching.publishing.coverage import (
    DEFAULT_MINUTES,
    Coverage,
    Point,
    lesson_coverage,
    link_coverage,
)
from ...teaching.publishing.preparing import Preparer
from ..http.lookups import as_read_by
from ..http.readers import public
from ..http.traffic import Traffic
from ..lessons.routes import picture_response
from ..runs.routes import get_figures, get_view
from .targets import in_each_language, read_target

# Drawing more runs than this ahead would push the nearest ones out of the cache of responses.
MAX_DRAWN = 64
MAX_WAITING = 4
# A coverage of more runs than this is planned in a separate process.
MAX_PLANNED_HERE = 50

BUSY = phrase(
    "preparation.costing", "The server is working out other costs. Try again in a moment."
)

T = TypeVar("T")

log = logging.getLogger(__name__)


def own_request(app: FastAPI, root_path: str = "") -> Request:
    """A request from the server itself, for the code that makes responses."""
    scope: dict[str, Any] = {"type": "http", "app": app, "root_path": root_path, "path": "/"}
    return Request(scope | {"headers": [], "query_string": b"", "server": ("localhost", 80)})


async def offload(runs: Runs, work: Callable[[], T], *, is_long: bool) -> T:
    """Long work in a thread would slow every request down. In a process, `work` must pickle."""
    return await (runs.analyser.in_process(work) if is_long else asyncio.to_thread(work))


class Preparations:
    def __init__(self, app: FastAPI, traffic: Traffic) -> None:
        self._request, self._state = own_request(app), app.state
        quota = app.state.settings.quota_mb * MEGABYTE
        self.checker = Checker(app.state.runs, LABS, partial(public, app))
        self.preparer = Preparer(
            app.state.runs,
            LABS,
            quota,
            checker=self.checker,
            give_way=traffic.give_way,
            draw=self._draw,
            fetch_python=lambda: asyncio.wrap_future(app.state.libraries.fetch(PYODIDE)),
        )
        self._coverages = LRUCache[Any, Coverage](16)
        # Planning takes up to a few seconds. One at a time leaves the other cores to the class.
        self._planning = asyncio.Lock()
        self._waiting = 0

    async def coverage(self, target: str, minutes: float) -> Coverage:
        """`target` is a lesson's id or address, or a lab's link. Its host is ignored."""
        name, link = await read_target(self._request, target)
        key = link or name, minutes, self._state.datasets.cache_key(link or "")
        if key not in self._coverages:
            self._coverages[key] = await self._plan_in_turn(key, name, link, minutes)
        return self._coverages[key]

    async def _plan_in_turn(
        self, key: Any, name: str, link: str | None, minutes: float
    ) -> Coverage:
        if self._waiting >= MAX_WAITING:
            raise Refusal(429, BUSY(), retry_after=2)
        self._waiting += 1
        try:
            async with self._planning:
                planned = self._coverages.get(key)
                return planned or await self._plan(name, link, minutes)
        finally:
            self._waiting -= 1

    async def _plan(self, name: str, link: str | None, minutes: float) -> Coverage:
        datasets = self._state.datasets
        if link:
            shared = await asyncio.to_thread(SharedLink.read, link, LABS, datasets)
            work, size = partial(link_coverage, shared, minutes), shared.count_combinations()
        else:
            lessons = await in_each_language(lambda: self._state.lessons.get(name).lesson)
            work = partial(lesson_coverage, name, lessons, minutes, LABS, datasets)
            size = sum(len(step.reachable_settings()) for step in lessons["en"].steps)
        return await offload(self._state.runs, work, is_long=size > MAX_PLANNED_HERE)

    async def warm_lessons(self) -> None:
        for id in self._state.lessons.offered:
            try:
                coverage = await self.coverage(id, DEFAULT_MINUTES)
                await self.preparer.start(coverage, may_download=False).wait()
            except ShiftlabError as error:
                log.warning("Warming up the lesson %s stopped: %s", id, error)

    async def _draw(self, coverage: Coverage, point: Point, run: Run) -> None:
        if not any(point is near for near in coverage.points[:MAX_DRAWN]):
            return
        run = as_read_by(self._request, run)
        for code, lesson in coverage.lessons.items():
            with use_language(code):
                if coverage.lesson_id is None:
                    await get_figures(self._request, run)
                    await get_view(self._request, run)
                    continue
                for index in point.steps:
                    step, place = lesson.steps[index], (coverage.lesson_id, index + 1)
                    is_asked = point.is_start and step.is_asked
                    for answered in (False, True) if is_asked else (True,):
                        await picture_response(
                            self._request, place, step, run.snapshot, answered=answered
                        )
