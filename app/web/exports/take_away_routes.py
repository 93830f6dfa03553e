"""Downloading a model's weights, a run's fit or suspects, and a view as a notebook."""

import asyncio
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from ...engine.runs.snapshot import WITHHELD, Snapshot
from ...errors import Refusal
from ...i18n import phrase
from ..http.addresses import public_base
from ..http.lookups import FoundRun, client, runs
from ..http.openapi import media, problems
from ..http.readers import for_anyone
from ..runs import answers
from ..runs.routes import attachment, download, finished
from .notebook import notebook
from .screens import FoundScreen

NPZ, NOTEBOOK = "application/octet-stream", "application/x-ipynb+json"

NO_FIT = phrase("fit.none", "This run has no fitted line.")
NO_SUSPECTS = phrase("suspects.none", "Only a run of label-noise on an upload lists suspects.")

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


def _suspects_table(run: Snapshot) -> bytes:
    if not (result := run.result) or (rows := run.experiment.suspects(result)) is None:
        raise Refusal(409, NO_SUSPECTS())
    return answers.spreadsheet(rows) if rows else b"row,label,suggested,score\r\n"


@router.get("/runs/{run}/suspects.csv", response_class=Response, responses=media("text/csv"))
async def get_suspects(request: Request, run: FoundRun) -> Response:
    """The rows of an upload whose labels look wrong, the most doubtful first.

    The columns are `row` (among the file's data rows, from 1), `label`, `suggested` and `score`,
    which is the estimated chance that the label is wrong. Only those who may read the rows get it.
    """
    snapshot, name = finished(run), f"{run.experiment.id}-{run.id[:8]}-suspects.csv"
    if snapshot.is_withheld:
        raise Refusal(403, WITHHELD())
    make = partial(_suspects_table, snapshot)
    return await download(request, snapshot.serial, name, make, [snapshot])


@router.get(
    "/runs/{run}/notebook.ipynb",
    dependencies=[Depends(for_anyone)],
    response_class=Response,
    responses={200: {"content": {NOTEBOOK: {"schema": {"type": "object"}}}}} | problems(422),
)
async def get_notebook(request: Request, screen: FoundScreen) -> Response:
    """A Jupyter notebook that draws the run's charts by itself, and can run it again."""
    base, run = public_base(request), screen.run
    file = await asyncio.to_thread(notebook, screen, base, request.app.state.datasets)
    name = f"{run.experiment.id}-{run.id[:8]}.ipynb"
    return attachment(Response(file, media_type=NOTEBOOK), name)
