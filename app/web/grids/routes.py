"""Planning a grid, and reading its runs together."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from ...data.datasets import Datasets
from ...engine.grids.arms import Labels
from ...engine.grids.cells import check_score
from ...engine.grids.plan import MAX_RUNS, check_settings, check_size, plan_grid
from ...engine.paces import Paces
from ...engine.requests import links
from ...engine.requests.request import digest
from ...engine.requests.schema import schema
from ...engine.requests.wording import known_choices
from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError
from ...i18n import _, listed
from ...kit.lab import Lab
from ...kit.trial import Json
from ..http import lookups
from ..http.lookups import FoundLab, found_run, json_object
from ..http.openapi import GRID_BODY, media, problems
from ..http.schemas import Cost
from ..runs import answers
from ..runs.routes import NOT_DONE, cached_response, download
from . import answers as grid_answers
from .answers import GridRuns
from .schemas import GridDocument, GridRequest, GridResolution, PlannedRun

router = APIRouter(tags=["Grids"], responses=problems(404, 422))

Score = Annotated[str, Query(description="The column to compare. By default, the lab's chief one.")]
RunIds = Annotated[str, Query(description="The runs' ids, separated by commas.")]


def _resolution(
    experiment: Lab[Any], body: Json, datasets: Datasets, paces: Paces
) -> GridResolution:
    vary, given = body.get("vary"), body.get("settings", {})
    is_shaped = isinstance(vary, dict) and all(isinstance(v, list | str) for v in vary.values())
    if not (
        is_shaped and isinstance(given, dict) and body.keys() <= GridRequest.model_fields.keys()
    ):
        example = '{"vary": {"seed": [1, 2]}, "settings": {"repeats": 5}}'
        problem = _(
            "A grid takes a list of values for each setting that it varies, as in {example}."
        )
        raise SettingsError({"vary": problem.format(example=example)})
    plan = plan_grid(experiment, body["vary"], given, datasets)
    fields = schema(experiment.settings)["properties"]
    return GridResolution(
        vary=dict(plan.vary),
        texts={name: links.values_to_text(some, fields[name]) for name, some in plan.vary.items()},
        runs=[
            PlannedRun(run=id, settings=settings, rows=len(planned.trials))
            for id, (settings, planned) in plan.runs.items()
        ],
        cost=Cost.of(plan.trials, plan.work, paces),
    )


@router.post(
    "/experiments/{experiment}/grid",
    response_model=GridResolution,
    responses=problems(413),
    openapi_extra=GRID_BODY,
)
async def resolve_grid(request: Request, experiment: FoundLab) -> Response:
    """Check a grid, and list the runs to start for it. Trains nothing."""
    body, datasets = await json_object(request), request.app.state.datasets
    paces = lookups.runs(request).paces
    asked = ascii(body)  # The order of the settings matters, and JSON's digest would sort them.
    return await cached_response(
        request,
        (
            "resolve grid",
            experiment.id,
            digest(asked),
            datasets.cache_key(asked),
            paces.roughly(experiment.id),
        ),
        lambda: _resolution(experiment, body, datasets, paces).model_dump_json().encode(),
    )


def choices_of(runs: Sequence[Snapshot], datasets: Datasets) -> Labels:
    """What the values of these runs' settings are called."""
    found: dict[str, dict[str, str]] = {}
    for run in runs:
        for name, labels in known_choices(run.experiment, run.params, datasets).items():
            found[name] = {**found.get(name, {}), **labels}
    return found


async def found_grid(
    request: Request,
    settings: Annotated[
        str, Query(description="The one or two settings in which the runs differ.")
    ],
    runs: RunIds,
    score: Score = "",
    planned: Annotated[
        int,
        Query(ge=0, le=MAX_RUNS, description="The number of runs, if more will follow."),
    ] = 0,
) -> GridRuns:
    ids, names = list(dict.fromkeys(runs.split(","))), settings.split(",")
    check_size(len(ids), "runs")
    found = [await found_run(request, id) for id in ids]
    experiment = found[0].experiment
    check_settings(experiment, names, "settings")
    check_score(experiment, score)
    places = {
        tuple(links.to_text(run.params[name]) for name in names)
        for run in found
        if run.experiment is experiment and run.params.keys() >= set(names)
    }
    if len(places) < len(found):
        problem = _("The runs must be of one experiment, each with another value of {name}.")
        raise SettingsError({"runs": problem.format(name=listed(names))})
    latest = [await lookups.runs(request).latest(run) for run in found]
    choices = await asyncio.to_thread(choices_of, latest, request.app.state.datasets)
    return GridRuns(names, latest, score, choices, planned)


FoundGrid = Annotated[GridRuns, Depends(found_grid)]


async def finished_grid(grid: FoundGrid) -> GridRuns:
    """A file outlives the wait, so it is made of finished runs only."""
    if unfinished := [run for run in grid.runs if run.status != "done"]:
        raise Refusal(409, NOT_DONE(status=unfinished[0].status))
    return grid


FinishedGrid = Annotated[GridRuns, Depends(finished_grid)]


@router.get("/grids", response_model=GridDocument)
async def get_grid(request: Request, grid: FoundGrid) -> Response:
    """The findings, means, paired contrasts and charts. It concludes once all runs are done."""
    make = partial(grid_answers.document, grid)
    return await cached_response(request, grid.key, make, of=grid.runs)


@router.get(
    "/grids/table.{format}",
    response_class=Response,
    responses=media("text/csv", "text/markdown", "text/x-tex") | problems(409),
)
async def get_grid_table(
    request: Request, grid: FinishedGrid, format: Literal["csv", "md", "tex"]
) -> Response:
    """The table of means with intervals, as CSV, Markdown or LaTeX."""
    make = partial(grid_answers.means_table, grid, format)
    return await download(request, grid.key, grid.file_name(f".{format}"), make, grid.runs)


@router.get("/grids/rows.csv", response_class=Response, responses=media("text/csv") | problems(409))
async def get_grid_rows(request: Request, grid: FinishedGrid) -> Response:
    """The rows of all the runs, with the settings as the first columns."""
    make = partial(answers.joined_table, grid.settings, grid.runs)
    return await download(request, grid.key, grid.file_name("-rows.csv"), make, grid.runs)
