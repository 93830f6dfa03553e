"""Computing a lesson's runs, with their pictures and replays, before a class asks for them.

Nothing is stored about a preparation itself. Its runs are stored and its replays are cached, so to
resume one is to start it again.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from cachetools import LRUCache

from ...engine.requests.request import missing_downloads
from ...engine.runs import background
from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...engine.runs.snapshot import Failure, Snapshot
from ...engine.scheduling.jobs import BACKGROUND, LECTURER
from ...errors import Refusal
from ...i18n import phrase, use_language
from ...kit.lab import Lab
from ..lessons.lesson import ReplayView, Step
from ..lessons.mistakes import Mistake
from ..lessons.pictures import picture
from .checking import Checker
from .coverage import Coverage, Point

MAX_AT_ONCE, MAX_HOURS, KEPT_DAYS = 3, 2, 14
DAY = 24 * 3600
# The rest of the quota is left to visitors' own runs and uploads.
QUOTA_SHARE = 0.75
# One preparation has a run under way for each worker, up to this many.
MAX_LANES = 8
# A preparation that waits for the lecturer's looks this often whether the lecturer has joined it.
PAUSE_SECONDS = 1

BUSY = phrase(
    "preparation.busy",
    "The server is already preparing {count} lessons or links. Try again when one has ended.",
)
NO_ROOM = phrase(
    "preparation.no-room",
    "Preparing stopped, because stored runs and uploads take {share:.0%} of the server's quota and "
    "the rest is kept for visitors. Whoever runs it can make room with “shiftlab prune "
    "--older-than DAYS”, or raise --quota-mb.",
)
LATE = phrase(
    "preparation.late", "Preparing stopped after {hours} hours. Start it again to carry on."
)
NOT_FETCHED = phrase(
    "preparation.not-fetched",
    "They need a download, which the server does not make unasked. Prepare again to fetch it.",
)
MISTAKEN = phrase("preparation.mistaken", "The lesson is not ready for a class.")
BROKEN = phrase("preparation.broken", "Preparing failed ({reason}). This is a bug.")

log = logging.getLogger(__name__)

PreparationStatus = Literal["planned", "running", "done", "stopped", "failed"]


@dataclass(eq=False)
class Preparation:
    """done, failed: the ids of the runs that the latest attempt has prepared, or given up and why.
    mistakes: what the runs have shown to be wrong with the lesson, in each language.
    failure: why the preparation failed, or else why the last of `failed` did.
    kept_until: the Unix time until which its replays are protected. None until it has been done.
    no_download: why runs that need a download are passed over without a try, if they are.
    no_python: why the server lacks the runtime that the lesson's exercises need, if it does.
    askers: the clients that want it. Nobody but the lecturer stops what another client wants.
    """

    coverage: Coverage
    status: PreparationStatus = "planned"
    done: set[str] = field(default_factory=set)
    failed: dict[str, Refusal] = field(default_factory=dict)
    mistakes: dict[str, list[Mistake]] = field(default_factory=dict)
    failure: Failure | None = None
    kept_until: float | None = None
    no_download: Refusal | None = None
    no_python: Refusal | None = None
    task: asyncio.Task[None] | None = None
    askers: set[str] = field(default_factory=set)

    @property
    def is_lecturers(self) -> bool:
        return LECTURER in self.askers

    def may_stop(self, asker: str) -> bool:
        return asker == LECTURER or self.askers == {asker}

    async def wait(self, seconds: float | None = None) -> None:
        if self.task and seconds != 0:
            await asyncio.wait([self.task], timeout=seconds)

    async def stop(self) -> None:
        if self.task and self.status == "running":
            self.status = "stopped"
            self.task.cancel()
            await self.wait()


class Preparer:
    def __init__(
        self,
        runs: Runs,
        experiments: Mapping[str, Lab[Any]],
        quota_bytes: float,
        *,
        checker: Checker,
        give_way: Callable[[], Awaitable[None]],
        draw: Callable[[Coverage, Point, Run], Awaitable[None]],
        fetch_python: Callable[[], Awaitable[object]],
    ) -> None:
        """`give_way` is awaited before each run. `draw` then makes what a page will ask for."""
        self._runs, self._experiments, self._checker = runs, experiments, checker
        self._room, self._give_way, self._draw = QUOTA_SHARE * quota_bytes, give_way, draw
        self._fetch_python = fetch_python
        self._started = LRUCache[str, Preparation](32)
        self._running: dict[str, Preparation] = {}

    def find(self, id: str) -> Preparation | None:
        return self._running.get(id) or self._started.get(id)

    def start(
        self, coverage: Coverage, asker: str = BACKGROUND, *, may_download: bool = True
    ) -> Preparation:
        """Start the preparation, or join it. One that has ended goes over its runs again."""
        if running := self._running.get(coverage.id):
            running.askers.add(asker)
            return running
        # The lecturer has places that nobody else can fill.
        alike = [one for one in self._running.values() if one.is_lecturers == (asker == LECTURER)]
        if len(alike) >= MAX_AT_ONCE:
            raise Refusal(429, BUSY(count=MAX_AT_ONCE), retry_after=10)
        earlier = self._started.get(coverage.id)
        kept_until = earlier.kept_until if earlier else None
        preparation = Preparation(coverage, "running", kept_until=kept_until, askers={asker})
        preparation.no_download = None if may_download else Refusal(503, NOT_FETCHED())
        self._started[coverage.id] = self._running[coverage.id] = preparation
        preparation.task = self._runs.spawn(self._prepare(preparation))
        preparation.task.add_done_callback(lambda _task: self._running.pop(coverage.id))
        return preparation

    async def _prepare(self, preparation: Preparation) -> None:
        until = time.time() + KEPT_DAYS * DAY
        points = iter(preparation.coverage.points)
        try:
            async with asyncio.timeout(MAX_HOURS * 3600), asyncio.TaskGroup() as whole:
                lanes = [
                    whole.create_task(self._prepare_each(preparation, points, until))
                    for _lane in range(min(self._runs.pool.size, MAX_LANES))
                ]
                whole.create_task(self._check(preparation, lanes))
                if not preparation.no_download:
                    preparation.no_python = await self._get_python(preparation.coverage.steps)
        except TimeoutError:
            preparation.status, preparation.failure = "failed", Failure(503, LATE(hours=MAX_HOURS))
        except ExceptionGroup as errors:
            error = errors.exceptions[0]
            if not isinstance(error, Refusal):
                log.exception("Preparation %s failed.", preparation.coverage.id)
                error = Refusal(500, BROKEN(reason=type(error).__name__))
            preparation.status, preparation.failure = "failed", Failure(error.status, error.message)
        else:
            if self._runs.closing:  # The shutdown cancels the lanes, which the group ignores.
                preparation.status = "stopped"
            elif preparation.mistakes:
                preparation.status, preparation.failure = "failed", Failure(422, MISTAKEN())
                preparation.kept_until = None
            else:
                preparation.status, preparation.kept_until = "done", until

    async def _get_python(self, steps: Sequence[Step]) -> Refusal | None:
        """Fetch the runtime if a step is an exercise, or say why not. An export does without it."""
        try:
            if any(step.exercise for step in steps):
                await self._fetch_python()
        except Refusal as refusal:
            return refusal
        return None

    async def _check(self, preparation: Preparation, lanes: list[asyncio.Task[None]]) -> None:
        await asyncio.gather(*lanes)
        coverage, found = preparation.coverage, {}
        for code, lesson in coverage.lessons.items() if coverage.lesson_id else ():
            with use_language(code):
                found[code] = [
                    mistake.in_step(number)
                    for number, step in enumerate(lesson.steps, 1)
                    for mistake in (await self._checker.check(step, preparation.failed)).mistakes
                ]
            # The other languages differ only in their words.
            if not found[code]:
                return
        preparation.mistakes = found

    async def _prepare_each(
        self, preparation: Preparation, points: Iterator[Point], until: float
    ) -> None:
        for point in points:
            while not preparation.is_lecturers and (first := self._lecturers_tasks()):
                await asyncio.wait(first, timeout=PAUSE_SECONDS)
            await self._give_way()
            try:
                if preparation.no_download and self.lacks_download(point):
                    raise preparation.no_download
                await self._prepare_one(preparation, point, until)
            except Refusal as refusal:
                if refusal.status == 503 and self.lacks_download(point):
                    preparation.no_download = refusal
                # One setting that fails should not cost the class all those behind it. In a lesson,
                # the check then names its step.
                is_needed = point.is_start and preparation.coverage.lesson_id is None
                if is_needed or refusal.status == 507:
                    raise
                preparation.failed[point.run] = refusal
                preparation.failure = Failure(refusal.status, refusal.message)
            else:
                preparation.done.add(point.run)

    def _lecturers_tasks(self) -> list[asyncio.Task[None]]:
        return [one.task for one in self._running.values() if one.is_lecturers and one.task]

    def lacks_download(self, point: Point) -> bool:
        experiment, datasets = self._experiments[point.experiment], self._runs.storage.datasets
        params = experiment.settings.model_construct(**point.params)
        return bool(missing_downloads(experiment, params, datasets))

    async def _prepare_one(self, preparation: Preparation, point: Point, until: float) -> None:
        coverage, client = (
            preparation.coverage,
            LECTURER if preparation.is_lecturers else BACKGROUND,
        )
        await self._draw(coverage, point, await self.compute(point, coverage.steps, client, until))

    async def compute(self, point: Point, steps: Sequence[Step], client: str, until: float) -> Run:
        """Make a run with the replays that its steps play, and keep those until a Unix time."""
        runs, storage = self._runs, self._runs.storage
        is_new = not await storage.runs.submit(storage.runs.finished, [point.run])
        if is_new and await storage.runs.submit(storage.used) >= self._room:
            raise Refusal(507, NO_ROOM(share=QUOTA_SHARE))
        run = await background.compute(
            runs, self._experiments[point.experiment], point.params, client
        )
        whole = run.snapshot.whole()  # The recordings go only into the cache.
        for index in point.steps:
            await recordings(runs, steps[index], whole, client)
            if exercise := steps[index].exercise:
                with suppress(Refusal):  # The lesson's check says why it cannot be set.
                    await runs.entries.materials(whole, exercise.kind, client)
        await runs.replays.pin(whole, until)
        return run


async def recordings(
    runs: Runs, step: Step, run: Snapshot, client: str = BACKGROUND
) -> dict[int, str | Refusal]:
    """The recording of each row that a step plays, or the reason why that model has none."""
    if run.is_withheld or not isinstance(step.view, ReplayView):
        return {}
    result = run.result
    assert result
    shown = await asyncio.to_thread(picture, step, run.experiment, result, answered=True)
    found: dict[int, str | Refusal] = {}
    for row in shown.replay.rows if shown.replay else []:
        try:
            record = partial(runs.replays.recording, run, row, client)
            found[row] = await background.retry_when_busy(record)
        except Refusal as refusal:
            if refusal.status != 409:
                raise
            found[row] = refusal
    return found
