"""Downloading a run, a sweep or a grid as a report."""

from functools import partial

from fastapi import APIRouter, Request, Response

from ..labs.comparing import with_pinned
from ..runs.snapshot import Snapshot
from . import answers
from .grid_answers import FinishedGrid, findings_and_charts
from .grid_routes import FoundGrid
from .openapi import media, problems
from .report import SERVED_POLICY, report
from .run_routes import download, finished
from .screens import FoundScreen, Screen
from .sweep_routes import Swept, serials

router = APIRouter(responses=media("text/html") | problems(404, 409, 422))


def _sandboxed(response: Response) -> Response:
    response.headers["content-security-policy"] = SERVED_POLICY
    return response


@router.get("/runs/{run}/report.html", response_class=Response, tags=["Runs"])
async def get_report(request: Request, screen: FoundScreen) -> Response:
    """One page with the findings, charts and settings, which opens with no server or network."""
    run, pinned, entry, grid = screen.run, screen.pinned, screen.entry, screen.grid
    drawn = run.serial, pinned and pinned.serial, entry and entry.id, grid and grid.key
    key = drawn, screen.setting, serials(screen.swept), screen.title, screen.question
    name = f"{run.experiment.id}-{run.id[:8]}.html"
    read = [run, pinned, *screen.swept, *(grid.runs if grid else ())]
    return _sandboxed(await download(request, key, name, partial(_run_report, screen), read))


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


def _run_report(screen: Screen) -> bytes:
    charts, pinned = answers.charts(screen.run, screen.entry), screen.pinned
    if pinned:
        charts = with_pinned(charts, answers.charts(pinned))
    further, of_grid = findings_and_charts(screen.grid) if screen.grid else ([], [])
    swept = answers.sweep_charts(screen.setting, screen.swept)
    charts = [*charts[:1], *swept, *of_grid, *charts[1:]]
    heading, question = screen.title, screen.question
    return report(
        [screen.run], charts, further=further, pinned=pinned, heading=heading, question=question
    )


def _sweep_report(setting: str, runs: list[Snapshot]) -> bytes:
    return report(runs, answers.sweep_charts(setting, runs), [setting])


def _grid_report(grid: FinishedGrid) -> bytes:
    findings, charts = findings_and_charts(grid)
    return report(grid.runs, charts, grid.settings, further=findings)
