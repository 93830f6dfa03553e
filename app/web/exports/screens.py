"""All that a lab's page shows, as a request for a report or a notebook names it."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request

from ...engine.requests.wording import Choices
from ...engine.runs.snapshot import Snapshot
from ...kit.entries import Entry
from ..grids.answers import GridRuns
from ..grids.routes import Score, choices_of, finished_grid, found_grid
from ..http.lookups import FoundRun
from ..runs.routes import EntryId, Pin, drawn_entry, finished, pinned_run


@dataclass(frozen=True)
class Screen:
    """`title` and `question` are the link's own."""

    run: Snapshot
    pinned: Snapshot | None
    entry: Entry | None
    grid: GridRuns | None
    title: str
    question: str
    choices: Choices


async def _screen(
    request: Request,
    run: FoundRun,
    pin: Pin = "",
    entry: EntryId = "",
    setting: Annotated[str, Query(description="A sweep's name for `grid_settings`.")] = "",
    runs: Annotated[str, Query(description="A sweep's name for `grid_runs`.")] = "",
    grid_settings: Annotated[str, Query(description="The settings of a grid to draw too.")] = "",
    grid_runs: Annotated[str, Query(description="That grid's run ids, separated by commas.")] = "",
    score: Score = "",
    title: Annotated[str, Query(description="A heading in place of the lab's question.")] = "",
    question: Annotated[str, Query(description="A question to put under the heading.")] = "",
) -> Screen:
    snapshot = finished(run)
    pinned, own = await pinned_run(request, snapshot, pin), await drawn_entry(request, run, entry)
    names, ids = (grid_settings, grid_runs) if grid_runs else (setting, runs)
    grid = await finished_grid(await found_grid(request, names, ids, score)) if ids else None
    shown = [snapshot, pinned] if pinned else [snapshot]
    choices = await asyncio.to_thread(choices_of, shown, request.app.state.datasets)
    return Screen(snapshot, pinned, own, grid, title, question, choices)


FoundScreen = Annotated[Screen, Depends(_screen)]
