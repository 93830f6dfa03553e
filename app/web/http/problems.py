"""Every error as an RFC 9457 problem document, or as a page if a browser asked for one."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY
from starlette.requests import ClientDisconnect

from ...engine.runs.documents import Problem, SettingProblem
from ...errors import Reason, Refusal, SettingsError, quoted
from ...i18n import N_, _
from .addresses import root
from .rendering import render

MEDIA_TYPE = "application/problem+json"
DETAILS = {
    404: N_("There is nothing at this address."),
    405: N_("This address does not take that HTTP method."),
    500: N_("Something went wrong in the server. Its log says what."),
}


def problem(status: int, detail: str, reasons: Mapping[str, Reason] | None = None) -> Problem:
    refused = [SettingProblem(setting=name, **vars(why)) for name, why in (reasons or {}).items()]
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=refused)


def _unprocessable(error: SettingsError) -> Problem:
    return problem(422, str(error), error.reasons)


def too_large(limit: int) -> Problem:
    return problem(413, _("The body is over the limit of {limit:,} bytes.").format(limit=limit))


def respond(
    request: Request,
    document: Problem,
    headers: Mapping[str, str] | None = None,
    members: Mapping[str, Any] | None = None,
) -> Response:
    is_api = request.scope["path"].startswith(f"{root(request)}/api/")
    response: Response
    if not is_api and "text/html" in request.headers.get("accept", ""):
        response = HTMLResponse(render(request, "error.html", problem=document), document.status)
    else:
        content = {**document.model_dump(), **(members or {})}
        response = JSONResponse(content, document.status, media_type=MEDIA_TYPE)
    response.headers.update(headers or {})
    return response


async def handle(request: Request, error: Exception) -> Response:
    headers: Mapping[str, str] | None = None
    match error:
        case SettingsError():
            document = _unprocessable(error)
        case Refusal():
            document = problem(error.status, str(error))
            headers = {"retry-after": str(error.retry_after)} if error.retry_after else None
        case RequestValidationError():
            # FastAPI's own handler repeats the input, and fails on NaN.
            names = {quoted(e["loc"][-1]): e["msg"] for e in error.errors()}
            errors = {name: f"{name}: {message}." for name, message in names.items()}
            document = _unprocessable(SettingsError(errors))
        case HTTPException(status_code=413) if MAX_BODY_SIZE_SCOPE_KEY in request.scope:
            document = too_large(request.scope[MAX_BODY_SIZE_SCOPE_KEY])
        case HTTPException(status_code=400):
            # FastAPI raises this for a body that is not UTF-8.
            reason = _("The body is not valid JSON: {reason}.").format(reason=error.__cause__)
            document = _unprocessable(SettingsError({"body": reason}))
        case HTTPException():
            document = problem(error.status_code, _(DETAILS.get(error.status_code, error.detail)))
            headers = error.headers
        case ClientDisconnect():
            return Response(status_code=400)
        case _:
            document = problem(500, _(DETAILS[500]))
    return respond(request, document, headers, getattr(error, "members", None))


def install(app: FastAPI) -> None:
    kinds = SettingsError, Refusal, RequestValidationError, HTTPException, ClientDisconnect
    for kind in (*kinds, Exception):
        app.add_exception_handler(kind, handle)
