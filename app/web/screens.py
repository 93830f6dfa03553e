"""All that a lab's page shows, as a request for a report or a notebook names it."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request

from ..labkit.entries import Entry
from ..runs.snapshot import Snapshot
from .grid_answers import FinishedGrid
from .grid_routes import Score, found_grid
from .lookups import FoundRun
from .run_routes import EntryId, Pin, drawn_entry, finished, pinned_run
from .sweep_routes import found_sweep


@dataclass(frozen=True)
class Screen:
    """`swept` are the runs of a sweep of `setting`. `title` and `question` are the link's own."""

    run: Snapshot
    pinned: Snapshot | None
    entry: Entry | None
    setting: str
    swept: list[Snapshot]
    grid: FinishedGrid | None
    title: str
    question: str


async def _screen(
    request: Request,
    run: FoundRun,
    pin: Pin = "",
    entry: EntryId = "",
    setting: Annotated[str, Query(description="The setting of a sweep to draw too.")] = "",
    runs: Annotated[str, Query(description="That sweep's run ids, separated by commas.")] = "",
    grid_settings: Annotated[str, Query(description="The settings of a grid to draw too.")] = "",
    grid_runs: Annotated[str, Query(description="That grid's run ids, separated by commas.")] = "",
    score: Score = "",
    title: Annotated[str, Query(description="A heading in place of the lab's question.")] = "",
    question: Annotated[str, Query(description="A question to put under the heading.")] = "",
) -> Screen:
    snapshot = finished(run)
    pinned, own = await pinned_run(request, snapshot, pin), await drawn_entry(request, run, entry)
    swept = [*map(finished, (await found_sweep(request, setting, runs)).runs)] if runs else []
    grid = await found_grid(request, grid_settings, grid_runs, score) if grid_runs else None
    return Screen(snapshot, pinned, own, setting, swept, grid, title, question)


FoundScreen = Annotated[Screen, Depends(_screen)]
