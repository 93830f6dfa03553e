"""The parts of the OpenAPI document that FastAPI cannot see in the routes' signatures."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from ...engine.requests.schema import schema
from ...i18n import LANGUAGES, use_language
from ...kit.trial import Json
from ...labs.registry import LABS
from ..grids.schemas import GridRequest
from ..publishing.schemas import PreparationRequest
from .problems import MEDIA_TYPE
from .schemas import ProbeQuestion

Responses = dict[int | str, dict[str, Any]]

MEANINGS = {
    401: "The server has an access key, and it was not given.",
    403: "It came from another site's page or a refused host name, or lacks the right secret.",
    404: "There is no such thing on this server.",
    408: "The body did not arrive in time.",
    409: "The work is unfinished, a model cannot be reproduced, or a class does not allow it now.",
    413: "The body is too large.",
    422: "The input was refused; `errors` says what is allowed.",
    429: "The queue is full, or requests come too fast; `Retry-After` says when to try again.",
    503: "Public data or the cluster cannot be reached.",
    507: "The quota is used up, or the disk is full.",
}
COMMON_PARAMETERS = [
    {
        "name": "lang",
        "in": "query",
        "description": "The language of texts. By default, Accept-Language decides.",
        "schema": {"type": "string", "enum": list(LANGUAGES)},
    },
    {
        "name": "Shiftlab-Client",
        "in": "header",
        "description": "Any name for you, for fair turns. By default, your address.",
        "schema": {"type": "string"},
    },
    {
        "name": "Shiftlab-Owner",
        "in": "header",
        "description": "The `owner_key` that came with an upload of yours, which opens its rows.",
        "schema": {"type": "string"},
    },
]


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


def settings_name(experiment: str) -> str:
    return experiment.title().replace("-", "") + "Settings"


def _body(shape: Json) -> Json:
    return {"requestBody": {"content": {"application/json": {"schema": shape}}}}


SETTINGS_BODY = _body(_reference("Settings"))
PROBE_BODY = _body(_reference("ProbeQuestion"))
GRID_BODY = _body(_reference("GridRequest"))
PREPARATION_BODY = _body(_reference("PreparationRequest"))


def problems(*statuses: int) -> Responses:
    content = {MEDIA_TYPE: {"schema": _reference("Problem")}}
    return {status: {"description": MEANINGS[status], "content": content} for status in statuses}


def media(*media_types: str) -> Responses:
    return {200: {"content": {media_type: {} for media_type in media_types}}}


def document(app: FastAPI) -> Json:
    whole = get_openapi(
        title=app.title, version=app.version, description=app.description, routes=app.routes
    )
    shapes = whole["components"]["schemas"]
    # FastAPI assumes its own form of 422, and application/json for every documented model.
    for unused in ("HTTPValidationError", "ValidationError"):
        shapes.pop(unused, None)
    with use_language("en"):
        shapes["ProbeQuestion"] = schema(ProbeQuestion)
        shapes["GridRequest"] = schema(GridRequest)
        shapes["PreparationRequest"] = schema(PreparationRequest)
        for id, experiment in LABS.items():
            shapes[settings_name(id)] = {**schema(experiment.settings), "title": settings_name(id)}
    shapes["Settings"] = {"anyOf": [_reference(settings_name(id)) for id in LABS]}
    whole["components"]["securitySchemes"] = {"accessKey": {"type": "http", "scheme": "bearer"}}
    for path, operations in whole["paths"].items():
        for operation in operations.values() if path.startswith("/api/") else ():
            _add_common_parts(operation)
    return whole


def _add_common_parts(operation: Json) -> None:
    """Add the refusals, parameters and access key that apply to every route of the API."""
    responses = operation["responses"]
    statuses = {int(status) for status in responses} & set(MEANINGS) | {401, 403}
    for status, response in problems(*statuses).items():
        responses[str(status)] = response
    operation["responses"] = dict(sorted(responses.items()))
    for parameter in operation.get("parameters", []):
        if parameter["name"] == "experiment":
            parameter["schema"]["enum"] = [*LABS]
    operation["parameters"] = [*operation.get("parameters", []), *COMMON_PARAMETERS]
    operation["security"] = [{}, {"accessKey": []}]
