"""Downloading a run or a grid as a report."""

from functools import partial

from fastapi import APIRouter, Depends, Request, Response

from ...engine.runs.own_rows import own_entries
from ..grids.answers import GridRuns, findings_and_charts
from ..grids.routes import FinishedGrid
from ..http.libraries import Libraries, libraries
from ..http.openapi import media, problems
from ..http.readers import for_anyone
from ..runs.routes import download
from .report import SERVED_POLICY, report
from .screens import FoundScreen, Screen

router = APIRouter(
    dependencies=[Depends(for_anyone)], responses=media("text/html") | problems(404, 409, 422)
)


def _sandboxed(response: Response) -> Response:
    response.headers["content-security-policy"] = SERVED_POLICY
    return response


@router.get("/runs/{run}/report.html", response_class=Response, tags=["Runs"])
async def get_report(request: Request, screen: FoundScreen) -> Response:
    """One page with the findings, charts and settings, which opens with no server or network."""
    name = f"{screen.run.experiment.id}-{screen.run.id[:8]}.html"
    make = partial(_run_report, libraries(request), screen)
    return _sandboxed(await download(request, screen.key, name, make, screen.runs))


@router.get("/grids/report.html", response_class=Response, tags=["Grids"])
async def get_grid_report(request: Request, grid: FinishedGrid) -> Response:
    """One page with the grid's findings and charts, which opens with no server or network."""
    make = partial(_grid_report, libraries(request), grid)
    return _sandboxed(await download(request, grid.key, grid.file_name(".html"), make, grid.runs))


def _run_report(libraries: Libraries, screen: Screen) -> bytes:
    further, charts = screen.findings_and_charts()
    return report(
        libraries,
        [screen.run],
        charts,
        screen.choices,
        further=further,
        pinned=screen.pinned,
        own=own_entries(screen.run.experiment, screen.run.result, screen.entries),
        heading=screen.title,
        question=screen.question,
    )


def _grid_report(libraries: Libraries, grid: GridRuns) -> bytes:
    findings, charts = findings_and_charts(grid)
    return report(libraries, grid.runs, charts, grid.choices, grid.settings, further=findings)
