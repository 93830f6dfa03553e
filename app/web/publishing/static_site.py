"""A prepared lesson or link as a static site, in a zip archive.

The site is the lesson's own page. In place of a server, the page is given a table of the requests
that it can make, each with the file that answers it.
"""

import asyncio
import hashlib
import io
import json
import posixpath
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from fastapi import FastAPI

from ...engine.requests.request import resolved
from ...engine.runs.replays import ending_at
from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...engine.runs.snapshot import uploads_of
from ...errors import Refusal
from ...i18n import LANGUAGES, language, phrase, use_language
from ...kit.trial import Json
from ...labs.registry import LABS
from ...settings import MEGABYTE
from ...teaching.lessons.lesson import Step
from ...teaching.publishing.coverage import Coverage, Point
from ...teaching.publishing.exporting import Answers, address, step_answers, without_exercise
from ...teaching.publishing.preparing import Preparation, recordings
from ...teaching.publishing.site_folder import SITE_MARKER
from ..http.assets import asset_url, assets
from ..http.libraries import libraries, whole_plotly
from ..http.readers import owners, public
from ..lessons.page import lesson_html
from ..runs.replay_routes import list_replays
from .preparations import offload, own_request

# Once an archive is this large, it takes no further run except those that the steps open with.
FULL_BYTES = 25 * MEGABYTE
# An archive stays in memory while it is the latest, or while somebody is downloading it.
MAX_IN_MEMORY = 3
CHUNK_BYTES = 2**16
# A site of more runs than this is drawn in a separate process.
MAX_DRAWN_HERE = 8

NOT_PREPARED = phrase("site.not-prepared", "Prepare this first, and export it when that is done.")
BUSY = phrase("site.busy", "The server is busy with another export. Try again in a moment.")


@dataclass(frozen=True)
class Site:
    archive: bytes

    async def chunks(self) -> AsyncIterator[bytes]:
        """Sent whole, the archive would be copied into the buffer of every slow connection."""
        for start in range(0, len(self.archive), CHUNK_BYTES):
            yield self.archive[start : start + CHUNK_BYTES]


class Sites:
    """Builds one site at a time, and once for all who ask for it meanwhile."""

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._in_memory = WeakValueDictionary[Any, Site]()
        self._latest: tuple[Any, asyncio.Task[Site]] | None = None

    async def site(self, preparation: Preparation) -> Site:
        """The site opens in the current language."""
        coverage, store = preparation.coverage, self._app.state.runs.storage.runs
        ids = {point.run for point in coverage.points} - {*preparation.failed}
        stored = await store.submit(store.finished, ids)
        starts = {point.run for point in coverage.points if point.is_start}
        if preparation.kept_until is None or not starts <= stored:
            raise Refusal(409, NOT_PREPARED())
        uploads = set(uploads_of(json.dumps([point.params for point in coverage.points])))
        shared = frozenset(filter(owners(self._app).is_shared, uploads))
        key = coverage.id, language(), len(stored), shared
        if found := self._in_memory.get(key):
            return found
        is_building = self._latest is not None and not self._latest[1].done()
        if not (self._latest and is_building and self._latest[0] == key):
            if is_building or len(self._in_memory) >= MAX_IN_MEMORY:
                raise Refusal(429, BUSY(), retry_after=3)
            points = [point for point in coverage.points if point.run in stored]
            self._latest = key, asyncio.create_task(_Builder(self._app, coverage).build(points))
        site = self._in_memory[key] = await asyncio.shield(self._latest[1])
        return site


class _Builder:
    def __init__(self, app: FastAPI, coverage: Coverage) -> None:
        self._coverage = coverage
        self._runs: Runs = app.state.runs
        # Under this root, every address in the page is relative to the page's own folder.
        self._request = own_request(app, root_path=".")
        self._buffer = io.BytesIO()
        self._zip = ZipFile(self._buffer, "w")
        self._files: dict[str, dict[str, str | Json]] = {code: {} for code in LANGUAGES}
        self._written: set[str] = set()
        self._taken: set[str] = set()

    async def build(self, points: list[Point]) -> Site:
        for point in points:
            is_wanted = point.steps and (point.is_start or self._buffer.tell() < FULL_BYTES)
            if is_wanted and (run := await self._runs.find(point.run)):
                # A site is made to be published, so it is the same whoever asks for it.
                run = run.viewed(partial(public, self._request.app))
                await asyncio.to_thread(self._add, await self._answers(point, run))
                self._taken.add(point.run)
        return Site(await asyncio.to_thread(self._finish))

    async def _answers(self, point: Point, run: Run) -> dict[str, Answers]:
        coverage, snapshot = self._coverage, run.snapshot
        is_link = coverage.lesson_id is None
        make = partial(
            step_answers, coverage.id, coverage.lessons, point.steps, snapshot, is_link=is_link
        )
        is_long = snapshot.is_large or len(coverage.points) > MAX_DRAWN_HERE
        answers = await offload(self._runs, make, is_long=is_long)
        replays: Answers = {}
        for index in point.steps:
            recorded = await recordings(self._runs, coverage.steps[index], snapshot)
            for row, recording in recorded.items():
                body = await asyncio.to_thread(_replay, recording, run, row)
                replays[address(f"runs/{run.id}/replay", row=row)] = body
        for code in answers if replays else ():
            with use_language(code):
                offer = bytes((await list_replays(self._request, run)).body)
            answers[code] |= replays | {address(f"runs/{run.id}/replays"): offer}
        return answers

    def _add(self, answers: dict[str, Answers]) -> None:
        for code, each in answers.items():
            for asked, body in each.items():
                if isinstance(body, Refusal):
                    with use_language(code):
                        self._files[code][asked] = {"status": body.status, "detail": str(body)}
                    continue
                # Named by its content, an answer is stored once, and no cache can serve an old one.
                name = f"data/{hashlib.sha256(body).hexdigest()[:20]}.json"
                self._write(name, body)
                self._files[code][asked] = name

    def _write(self, name: str, body: bytes) -> None:
        if name not in self._written:
            self._written.add(name)
            entry = ZipInfo(name, time.localtime()[:6])
            # A web server runs as another user, and must be able to read the unpacked files.
            entry.external_attr = 0o100644 << 16
            self._zip.writestr(entry, body, ZIP_DEFLATED)

    def _finish(self) -> bytes:
        coverage, pages = self._coverage, {}
        words = [index for index, step in enumerate(coverage.steps) if step.experiment is None]
        self._add(step_answers(coverage.id, coverage.lessons, words, None, is_link=False))
        if coverage.lesson_id:
            for kept in self._request.app.state.lessons.images(coverage.lesson_id).values():
                self._write(f"images/{kept.image.file}", kept.data)
        # A plug-in's lab may draw any type of trace.
        has_plugin = any(LABS[point.experiment].is_plugin for point in coverage.points)
        plotly = whole_plotly() if has_plugin else libraries(self._request).plotly()
        self._write(posixpath.normpath(plotly.url(self._request)), plotly.plain)
        for code in LANGUAGES:
            with use_language(code):
                pages[f"{code}.html"] = self._page(code, plotly.url(self._request))
        for name, page in {"index.html": pages[f"{language()}.html"], **pages}.items():
            self._write(name, page)
        for name, body in assets().items():
            self._write(posixpath.normpath(asset_url(self._request, name)), body.plain)
        about = {"runs": len(self._taken), "combinations": self._coverage.combinations}
        self._write(SITE_MARKER, json.dumps(about | {"files": sorted(self._written)}).encode())
        self._zip.close()
        return self._buffer.getvalue()

    def _page(self, code: str, plotly: str) -> bytes:
        lesson = self._coverage.lessons[code]
        held = [[at for at in each if at.run in self._taken] for each in self._coverage.positions]
        steps = [
            _offering(without_exercise(step), [at.values for at in positions])
            for step, positions in zip(lesson.steps, held, strict=True)
        ]
        exported = {
            "files": self._files[code],
            "positions": [[vars(at) for at in positions] for positions in held],
            "labels": [self._labels(step) for step in steps],
        }
        # The site is public, so it holds neither the server's address nor its key.
        data: Json = {"base": "", "key": None, "loopback": False, "exported": exported}
        data |= {"images": "images", "plotly": plotly, "whole_plotly": None}
        data["is_link"], lesson = self._coverage.lesson_id is None, replace(lesson, steps=steps)
        return lesson_html(self._request, self._coverage.id, lesson, 1, "exported.html", **data)

    def _labels(self, step: Step) -> dict[str, dict[str, str]]:
        """The names of values that depend on the data, which a server gives with each run."""
        labels: dict[str, dict[str, str]] = {control.setting: {} for control in step.controls}
        for point in self._coverage.points:
            if point.run in self._taken and point.experiment == step.experiment:
                found = resolved(LABS[point.experiment], point.params, self._runs.storage.datasets)
                for name in labels:
                    labels[name] = {**found.choices.get(name, {}), **labels[name]}
        return labels


def _replay(recording: str | Refusal, run: Run, row: int) -> bytes | Refusal:
    if isinstance(recording, Refusal):
        return recording
    analysis = run.snapshot.analysis
    assert analysis
    try:
        return ending_at(recording, analysis.rows[row])
    except Refusal as refusal:
        return refusal


def _offering(step: Step, positions: list[Json]) -> Step:
    """The step with only those stops that lead to a run of the site."""
    controls = []
    for control in step.controls:
        reached = [values[control.setting] for values in positions]
        if len(stops := [stop for stop in control.stops if stop.value in reached]) > 1:
            controls.append(replace(control, stops=stops))
    return replace(step, controls=controls)
