"""Runs that differ in one numeric setting, as one curve or one table."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from ..errors import SettingsError
from ..i18n import _
from ..labkit.reasons import Name, reason
from ..labs.comparing import check_sweep
from ..labs.schema import form_label, schema
from ..runs.run import Run
from ..runs.snapshot import Snapshot
from . import answers, lookups
from .lookups import found_run
from .openapi import media, problems
from .run_routes import cached_response, download, finished
from .schemas import Figure

router = APIRouter(prefix="/sweeps", tags=["Sweeps"], responses=problems(404, 422))


@dataclass(frozen=True)
class Sweep:
    setting: str
    runs: list[Run]

    def file_name(self, suffix: str) -> str:
        return f"{self.runs[0].experiment.id}-by-{self.setting}.{suffix}"


async def found_sweep(
    request: Request,
    setting: Annotated[str, Query(description="The numeric setting in which the runs differ.")],
    runs: Annotated[str, Query(description="The runs' ids, separated by commas.")],
) -> Sweep:
    ids = list(dict.fromkeys(runs.split(",")))
    experiment = (await found_run(request, ids[0])).experiment
    check_sweep(setting, len(ids), schema(experiment.settings))
    found = [await found_run(request, id) for id in ids]
    values = {run.params.get(setting) for run in found if run.experiment is experiment} - {None}
    if len(values) < len(found):
        message = _("The runs must be of one experiment, each with another value of {name}.")
        label = form_label(schema(experiment.settings)["properties"][setting])
        raise SettingsError({"runs": reason(message, name=Name(setting, label))})
    return Sweep(setting, found)


Swept = Annotated[Sweep, Depends(found_sweep)]


def serials(runs: list[Snapshot]) -> tuple[int | str, ...]:
    return tuple(run.serial for run in runs)


@router.get("/figures", response_model=list[Figure])
async def get_sweep_figures(request: Request, swept: Swept) -> Response:
    """The headline accuracies against the setting, partial while any run is running."""
    runs = [await lookups.runs(request).latest(run) for run in swept.runs]
    make = partial(answers.sweep_figures, swept.setting, runs)
    return await cached_response(request, ("sweep", swept.setting, serials(runs)), make, of=runs)


@router.get("/rows.csv", response_class=Response, responses=media("text/csv") | problems(409))
async def get_sweep_rows(request: Request, swept: Swept) -> Response:
    """The rows of all the runs, with the setting as the first column."""
    runs = [finished(run) for run in swept.runs]
    make = partial(answers.joined_table, [swept.setting], runs)
    return await download(request, serials(runs), swept.file_name("csv"), make, runs)
