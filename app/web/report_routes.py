"""Downloading a run, a sweep or a grid as a report."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ..labkit.entries import Entry
from ..labs.comparing import with_pinned
from ..runs.snapshot import Snapshot
from . import answers
from .grid_answers import FinishedGrid, findings_and_charts
from .grid_routes import FoundGrid, Score, found_grid
from .lookups import FoundRun
from .openapi import media, problems
from .report import SERVED_POLICY, report
from .run_routes import EntryId, Pin, download, drawn_entry, finished, pinned_run
from .sweep_routes import Swept, found_sweep, serials

router = APIRouter(responses=media("text/html") | problems(404, 409, 422))


def _sandboxed(response: Response) -> Response:
    response.headers["content-security-policy"] = SERVED_POLICY
    return response


@router.get("/runs/{run}/report.html", response_class=Response, tags=["Runs"])
async def get_report(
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
) -> Response:
    """One page with the findings, charts and settings, which opens with no server or network."""
    snapshot = finished(run)
    pinned = await pinned_run(request, snapshot, pin)
    swept = [*map(finished, (await found_sweep(request, setting, runs)).runs)] if runs else []
    grid = await found_grid(request, grid_settings, grid_runs, score) if grid_runs else None
    own = await drawn_entry(request, run, entry)
    make = partial(_run_report, snapshot, pinned, own, setting, swept, grid, title, question)
    key = snapshot.serial, pinned and pinned.serial, entry, setting, serials(swept), title, question
    name = f"{run.experiment.id}-{run.id[:8]}.html"
    read = [snapshot, pinned, *swept, *(grid.runs if grid else ())]
    return _sandboxed(await download(request, (key, grid and grid.key), name, make, read))


@router.get("/sweeps/report.html", response_class=Response, tags=["Sweeps"])
async def get_sweep_report(request: Request, swept: Swept) -> Response:
    """One page with the curve and each run's headline, which opens with no server or network."""
    runs = [finished(run) for run in swept.runs]
    make = partial(_sweep_report, swept.setting, runs)
    return _sandboxed(await download(request, serials(runs), swept.file_name("html"), make, runs))


@router.get("/grids/report.html", response_class=Response, tags=["Grids"])
async def get_grid_report(request: Request, grid: FoundGrid) -> Response:
    """One page with the grid's findings and charts, which opens with no server or network."""
    make = partial(_grid_report, grid)
    return _sandboxed(await download(request, grid.key, grid.file_name(".html"), make, grid.runs))


def _run_report(
    run: Snapshot,
    pinned: Snapshot | None,
    entry: Entry | None,
    setting: str,
    swept: list[Snapshot],
    grid: FinishedGrid | None,
    title: str,
    question: str,
) -> bytes:
    charts = answers.charts(run, entry)
    if pinned:
        charts = with_pinned(charts, answers.charts(pinned))
    further, of_grid = findings_and_charts(grid) if grid else ([], [])
    charts = [*charts[:1], *answers.sweep_charts(setting, swept), *of_grid, *charts[1:]]
    return report([run], charts, further=further, pinned=pinned, heading=title, question=question)


def _sweep_report(setting: str, runs: list[Snapshot]) -> bytes:
    return report(runs, answers.sweep_charts(setting, runs), [setting])


def _grid_report(grid: FinishedGrid) -> bytes:
    findings, charts = findings_and_charts(grid)
    return report(grid.runs, charts, grid.settings, further=findings)
