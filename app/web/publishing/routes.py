"""Preparing a lesson or a link for a class, and exporting it as a static site."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse

from ...engine.requests.validation import validated
from ...engine.scheduling.jobs import LECTURER
from ...errors import Refusal
from ...i18n import phrase
from ...teaching.publishing.coverage import Coverage
from ...teaching.publishing.preparing import Preparation
from ..http.addresses import root
from ..http.lecturer import is_lecturer
from ..http.lookups import client, json_object, runs
from ..http.openapi import PREPARATION_BODY, media, problems
from ..runs.routes import Wait
from .preparations import Preparations
from .schemas import PreparationDocument, PreparationRequest
from .static_site import Sites

UNKNOWN = phrase(
    "preparation.unknown",
    "This server is not preparing that, perhaps because it was restarted. Start it again: what "
    "was done is kept.",
)
NOT_YOURS = phrase(
    "preparation.not-yours", "Someone else has asked for this, so only the lecturer can stop it."
)

router = APIRouter(tags=["Preparing"])


def _preparations(request: Request) -> Preparations:
    preparations: Preparations = request.app.state.preparations
    return preparations


def _asker(request: Request) -> str:
    return LECTURER if is_lecturer(request) else client(request)


async def _found(request: Request, preparation: str) -> Preparation:
    if found := _preparations(request).preparer.find(preparation):
        return found
    raise Refusal(404, UNKNOWN())


async def _coverage(request: Request) -> Coverage:
    asked = validated(PreparationRequest, await json_object(request))
    return await _preparations(request).coverage(asked.target, asked.minutes)


AskedCoverage = Annotated[Coverage, Depends(_coverage)]
Found = Annotated[Preparation, Depends(_found)]


async def _document(
    request: Request, preparation: Preparation, wait: float = 0
) -> PreparationDocument:
    service = runs(request)
    end = asyncio.get_running_loop().time() + wait
    # The wait is taken a second at a time, so that it does not stall the server's shutdown.
    while preparation.status == "running" and not service.closing:
        if (left := end - asyncio.get_running_loop().time()) <= 0:
            break
        await preparation.wait(min(left, 1))
    ids, store = [point.run for point in preparation.coverage.points], service.storage.runs
    stored = await store.submit(store.finished, ids)
    return PreparationDocument.of(preparation, stored, service, _asker(request))


@router.post(
    "/preparations/estimate", responses=problems(404, 413, 422), openapi_extra=PREPARATION_BODY
)
async def estimate_preparation(request: Request, coverage: AskedCoverage) -> PreparationDocument:
    """What preparing would cover and cost, or how far it has come. Trains nothing."""
    started = _preparations(request).preparer.find(coverage.id)
    return await _document(request, started or Preparation(coverage))


@router.post(
    "/preparations",
    response_description="It ended within `wait`.",
    responses={202: {"model": PreparationDocument, "description": "It is under way."}}
    | problems(404, 413, 422, 429),
    openapi_extra=PREPARATION_BODY,
)
async def start_preparation(
    request: Request, response: Response, coverage: AskedCoverage, wait: Wait = 0
) -> PreparationDocument:
    """Compute the runs that a class can reach, behind all visitors' work. Post again to resume."""
    document = await _document(
        request, _preparations(request).preparer.start(coverage, _asker(request)), wait
    )
    if document.status == "running":
        response.status_code = 202
        response.headers["location"] = f"{root(request)}/api/v1/preparations/{document.id}"
    return document


@router.get("/preparations/{preparation}", responses=problems(404, 422))
async def get_preparation(request: Request, found: Found, wait: Wait = 0) -> PreparationDocument:
    """Its progress."""
    return await _document(request, found, wait)


@router.delete("/preparations/{preparation}", responses=problems(404))
async def stop_preparation(request: Request, found: Found) -> PreparationDocument:
    """Stop it, if you alone asked for it or are the lecturer. What is done is kept."""
    if found.status == "running" and not found.may_stop(_asker(request)):
        raise Refusal(403, NOT_YOURS())
    await found.stop()
    return await _document(request, found)


@router.get(
    "/preparations/{preparation}/site.zip",
    response_class=Response,
    responses=media("application/zip") | problems(404, 409, 429),
)
async def export_site(request: Request, found: Found) -> Response:
    """A static site of the prepared runs, which opens in the request's language and has both."""
    sites: Sites = request.app.state.sites
    site = await sites.site(found)
    headers = {
        "content-disposition": 'attachment; filename="shiftlab-site.zip"',
        "content-length": str(len(site.archive)),
    }
    return StreamingResponse(site.chunks(), headers=headers, media_type="application/zip")
