"""A sweep is a grid of one setting. These routes are its shorter names."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from ..exports.report_routes import get_grid_report
from ..http.openapi import media, problems
from ..http.readers import for_anyone
from ..http.schemas import Figure
from ..runs.routes import cached_response
from . import answers as grid_answers
from .answers import GridRuns
from .routes import RunIds, finished_grid, found_grid, get_grid_rows

router = APIRouter(prefix="/sweeps", tags=["Grids"], responses=problems(404, 422))


async def _found(
    request: Request,
    setting: Annotated[str, Query(description="The setting in which the runs differ.")],
    runs: RunIds,
) -> GridRuns:
    return await found_grid(request, setting, runs)


Swept = Annotated[GridRuns, Depends(_found)]


@router.get("/figures", response_model=list[Figure])
async def get_sweep_figures(request: Request, grid: Swept) -> Response:
    """The main chart of the grid of this one setting."""
    make = partial(grid_answers.sweep_figures, grid)
    return await cached_response(request, ("sweep", grid.key), make, of=grid.runs)


@router.get("/rows.csv", response_class=Response, responses=media("text/csv") | problems(409))
async def get_sweep_rows(request: Request, grid: Swept) -> Response:
    """The rows of the grid of this one setting."""
    return await get_grid_rows(request, await finished_grid(grid))


@router.get(
    "/report.html",
    response_class=Response,
    responses=media("text/html") | problems(409),
    dependencies=[Depends(for_anyone)],
)
async def get_sweep_report(request: Request, grid: Swept) -> Response:
    """The report of the grid of this one setting."""
    return await get_grid_report(request, await finished_grid(grid))
