"""Downloading a model's weights, a run's fit, and a view as a notebook."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from ..data.datasets import Datasets
from ..errors import Refusal
from ..i18n import _, phrase
from ..labkit.trial import Json
from ..labs.request import overrides
from ..runs.snapshot import Snapshot
from . import answers
from .addresses import public_base
from .grid_answers import FinishedGrid
from .grid_routes import Score, found_grid
from .lookups import FoundRun, client, runs
from .notebook import Screen, notebook
from .openapi import media, problems
from .run_routes import EntryId, Pin, attachment, download, drawn_entry, finished, pinned_run
from .sweep_routes import found_sweep

NPZ, NOTEBOOK = "application/octet-stream", "application/x-ipynb+json"

NO_FIT = phrase("fit.none", "This run has no fitted line.")

router = APIRouter(tags=["Runs"], responses=problems(404, 409))


@router.get(
    "/runs/{run}/weights.npz",
    response_class=Response,
    responses=media(NPZ) | problems(422, 429, 503),
)
async def get_weights(
    request: Request,
    run: FoundRun,
    row: Annotated[int, Query(description="The index of a row of the run.")] = 0,
) -> Response:
    """One row's network and its tests, for NumPy. It is trained again if it was evicted."""
    file = await runs(request).models.npz(finished(run), row, client(request))
    name = f"{run.experiment.id}-{run.id[:8]}-row-{row}.npz"
    return attachment(Response(file, media_type=NPZ), name)


def _fit_table(run: Snapshot) -> bytes:
    fit, result = run.experiment.fit, run.result
    if not (fit and result and (rows := fit(result))):
        raise Refusal(409, NO_FIT())
    return answers.spreadsheet(rows)


@router.get("/runs/{run}/fit.csv", response_class=Response, responses=media("text/csv"))
async def get_fit(request: Request, run: FoundRun) -> Response:
    """The line that was fitted: its tests, scale, slope, intercept, R² and number of points."""
    snapshot, name = finished(run), f"{run.experiment.id}-{run.id[:8]}-fit.csv"
    return await download(request, snapshot.serial, name, partial(_fit_table, snapshot), [snapshot])


def _chosen(run: Snapshot, datasets: Datasets) -> Json:
    return overrides(run.experiment, run.params, datasets)


def _varied(grid: FinishedGrid) -> Json:
    """Each setting's values, once each. A value may be a list, which no set can hold."""
    return {
        name: [*{repr(run.params[name]): run.params[name] for run in grid.runs}.values()]
        for name in grid.settings
    }


@router.get(
    "/runs/{run}/notebook.ipynb",
    response_class=Response,
    responses={200: {"content": {NOTEBOOK: {"schema": {"type": "object"}}}}} | problems(422),
)
async def get_notebook(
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
    """A Jupyter notebook that runs these settings again and draws their charts."""
    snapshot, datasets = finished(run), request.app.state.datasets
    pinned, own = await pinned_run(request, snapshot, pin), await drawn_entry(request, run, entry)
    swept = (await found_sweep(request, setting, runs)).runs if runs else []
    grid = await found_grid(request, grid_settings, grid_runs, score) if grid_runs else None
    screen = Screen(
        run.experiment.id,
        title or _(run.experiment.question),
        question,
        await asyncio.to_thread(_chosen, snapshot, datasets),
        await asyncio.to_thread(_chosen, pinned, datasets) if pinned else None,
        (setting, [one.params[setting] for one in swept]) if swept else None,
        (_varied(grid), grid.score) if grid else None,
        own.id if own else None,
    )
    response = Response(notebook(screen, public_base(request)), media_type=NOTEBOOK)
    return attachment(response, f"{run.experiment.id}-{run.id[:8]}.ipynb")
