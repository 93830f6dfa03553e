"""What routes take from a request: the experiment, the run, the client and a JSON body."""

import json
from typing import Annotated, Any

from fastapi import Depends, Path, Request

from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...errors import Refusal, SettingsError, quoted
from ...i18n import _, phrase
from ...kit.lab import Lab
from ...kit.trial import Json
from ...labs.registry import LABS
from .readers import view_for

NO_EXPERIMENT = phrase(
    "experiment.unknown", "There is no experiment called {name}. The experiments are {names}."
)
NO_RUN = phrase(
    "run.unknown",
    "This server has no run with that id. A run's link works only on the server that made it.",
)


def runs(request: Request) -> Runs:
    service: Runs = request.app.state.runs
    return service


def client(request: Request) -> str:
    if name := request.headers.get("shiftlab-client"):
        return f"named {name[:64]}"
    return f"at {request.client.host if request.client else ''}"


def experiment_called(name: str) -> Lab[Any]:
    if name not in LABS:
        raise Refusal(404, NO_EXPERIMENT(name=quoted(name), names=", ".join(LABS)))
    return LABS[name]


async def _experiment(
    experiment: Annotated[str, Path(json_schema_extra={"enum": [*LABS]})],
) -> Lab[Any]:
    return experiment_called(experiment)


async def found_run(request: Request, run: str) -> Run:
    found = await runs(request).find(run)
    if found is None:
        raise Refusal(404, NO_RUN())
    return as_read_by(request, found)


def as_read_by(request: Request, run: Run) -> Run:
    return run.viewed(view_for(request, run.snapshot)) if run.snapshot.uploads else run


async def json_object(request: Request) -> Json:
    """Read the body as JSON whatever its Content-Type, since ``curl -d`` labels it as a form."""
    try:
        given = json.loads(await request.body() or b"{}")
    except (ValueError, RecursionError) as error:
        reason = _("The body is not valid JSON: {reason}.").format(reason=error)
        raise SettingsError({"body": reason}) from None
    if not isinstance(given, dict):
        raise SettingsError({"body": _('The body must be a JSON object, such as {"seed": 1}.')})
    return given


FoundLab = Annotated[Lab[Any], Depends(_experiment)]
FoundRun = Annotated[Run, Depends(found_run)]
