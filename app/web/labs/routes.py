"""Listing experiments, resolving settings and starting runs."""

from fastapi import APIRouter, Request, Response
from pydantic import TypeAdapter

from ...engine.requests.request import missing_downloads, resolved
from ...engine.runs.documents import RunDocument
from ...engine.runs.snapshot import uploads_of
from ...labs.registry import LABS
from ..http.addresses import public_base, root
from ..http.lookups import FoundLab, as_read_by, client, json_object, runs
from ..http.openapi import SETTINGS_BODY, problems
from ..http.readers import may_read
from ..http.schemas import ExperimentInfo, Resolution
from ..runs.routes import Wait, cached_response, run_response
from .descriptions import describe, resolution

_INFOS = TypeAdapter(list[ExperimentInfo])

router = APIRouter(tags=["Experiments"])


@router.get("/experiments", response_model=list[ExperimentInfo])
async def list_experiments(request: Request) -> Response:
    """Every experiment, with the schema of its settings, its defaults and its presets."""

    def make() -> bytes:
        infos = [describe(e, request.app.state.datasets) for e in LABS.values()]
        return _INFOS.dump_json(infos, by_alias=True)

    return await cached_response(request, "experiments", make)


@router.get("/experiments/{experiment}", responses=problems(404))
def get_experiment(request: Request, experiment: FoundLab) -> ExperimentInfo:
    """One entry of the list."""
    return describe(experiment, request.app.state.datasets)


@router.post(
    "/experiments/{experiment}/resolve",
    response_model=Resolution,
    responses=problems(404, 413, 422),
    openapi_extra=SETTINGS_BODY,
)
async def resolve_settings(request: Request, experiment: FoundLab) -> Response:
    """Fill in the defaults, check the settings and estimate the cost. Trains nothing."""
    given, datasets = await json_object(request), request.app.state.datasets
    params = resolved(experiment, given, datasets).params
    missing = missing_downloads(experiment, params, datasets)
    settings = params.model_dump_json()
    whole = may_read(request, uploads_of(settings))

    def make() -> bytes:
        return resolution(request, experiment, given, whole=whole).model_dump_json().encode()

    pace = request.app.state.runs.paces.roughly(experiment.id)
    key = "resolve", experiment.id, settings, whole, pace, public_base(request), *missing
    return await cached_response(request, key, make)


@router.post(
    "/experiments/{experiment}/runs",
    response_model=RunDocument,
    response_description="The run ended within `wait`.",
    responses={
        202: {"model": RunDocument, "description": "The run so far; `Location` says where."},
        **problems(404, 413, 422, 429, 507),
    },
    openapi_extra=SETTINGS_BODY,
)
async def start_run(request: Request, experiment: FoundLab, wait: Wait = 0) -> Response:
    """Start a run, or join it if it exists. A failed or cancelled run is started again."""
    service, name = runs(request), client(request)
    run = await service.start(experiment, await json_object(request), name)
    await service.wait(run, name, wait)
    snapshot = await service.latest(as_read_by(request, run))
    response = await run_response(request, snapshot)
    if not snapshot.ended:
        response.status_code = 202
        response.headers["location"] = f"{root(request)}/api/v1/runs/{run.id}"
    return response
