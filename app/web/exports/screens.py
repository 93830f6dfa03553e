"""All that a lab's page shows, as a request for a report or a notebook names it."""

import asyncio
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request

from ...engine.requests.wording import Choices
from ...engine.runs.snapshot import Snapshot
from ...kit.charts import Chart
from ...kit.entries import Entry
from ..grids.answers import GridRuns, findings_and_charts
from ..grids.routes import Score, choices_of, finished_grid, found_grid
from ..http.lookups import FoundRun
from ..runs import answers
from ..runs.routes import EntryIds, Pin, drawn_entries, finished, pinned_run


@dataclass(frozen=True)
class Screen:
    """`title` and `question` are the link's own."""

    run: Snapshot
    pinned: Snapshot | None
    entries: list[Entry]
    grid: GridRuns | None
    title: str
    question: str
    choices: Choices

    def findings_and_charts(self) -> tuple[list[str], list[Chart]]:
        """The grid's findings, and every chart in the page's order. This blocks."""
        charts = answers.charts_with(self.run, self.pinned, *self.entries)
        further, of_grid = findings_and_charts(self.grid) if self.grid else ([], [])
        return further, [*charts[:1], *of_grid, *charts[1:]]

    @property
    def runs(self) -> list[Snapshot | None]:
        return [self.run, self.pinned, *(self.grid.runs if self.grid else ())]

    @property
    def key(self) -> Hashable:
        """With its `runs`, this is all that a file of the screen depends on."""
        ids, grid = tuple(entry.id for entry in self.entries), self.grid and self.grid.key
        return self.pinned is None, ids, grid, self.title, self.question


async def _screen(
    request: Request,
    run: FoundRun,
    pin: Pin = "",
    entry: EntryIds = "",
    setting: Annotated[str, Query(description="A sweep's name for `grid_settings`.")] = "",
    runs: Annotated[str, Query(description="A sweep's name for `grid_runs`.")] = "",
    grid_settings: Annotated[str, Query(description="The settings of a grid to draw too.")] = "",
    grid_runs: Annotated[str, Query(description="That grid's run ids, separated by commas.")] = "",
    score: Score = "",
    title: Annotated[str, Query(description="A heading in place of the lab's question.")] = "",
    question: Annotated[str, Query(description="A question to put under the heading.")] = "",
) -> Screen:
    snapshot = finished(run)
    pinned, own = await pinned_run(request, snapshot, pin), await drawn_entries(request, run, entry)
    names, ids = (grid_settings, grid_runs) if grid_runs else (setting, runs)
    grid = await finished_grid(await found_grid(request, names, ids, score)) if ids else None
    shown = [snapshot, pinned] if pinned else [snapshot]
    choices = await asyncio.to_thread(choices_of, shown, request.app.state.datasets)
    return Screen(snapshot, pinned, own, grid, title, question, choices)


FoundScreen = Annotated[Screen, Depends(_screen)]
