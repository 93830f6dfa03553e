"""What routes take from a request: the experiment, the run, the client and a JSON body."""

import json
from typing import Annotated, Any

from fastapi import Depends, Request

from ...engine.runs.run import Run
from ...engine.runs.service import Runs
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kit.lab import Lab
from ...kit.trial import Json
from ...labs.registry import LABS
from .readers import view_for

# Once a request is known to come from a class, its scope has the member's client name here.
CLIENT = "shiftlab.client"

NO_RUN = phrase(
    "run.unknown",
    "This server has no run with that id. A run's link works only on the server that made it.",
)


def runs(request: Request) -> Runs:
    service: Runs = request.app.state.runs
    return service


def client(request: Request) -> str:
    if CLIENT in request.scope:
        return str(request.scope[CLIENT])
    if name := request.headers.get("shiftlab-client"):
        return f"named {name[:64]}"
    return f"at {request.client.host if request.client else ''}"


async def _experiment(experiment: str) -> Lab[Any]:
    return LABS[experiment]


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
