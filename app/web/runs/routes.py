"""Reading, following, exporting, probing and dropping a run."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.sse import EventSourceResponse

from ...engine.requests.validation import validated
from ...engine.runs.documents import RunDocument
from ...engine.runs.run import Run
from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kit.entries import Entry
from ..http.addresses import public_base
from ..http.bodies import Body, BodyCache, accepts_gzip, stream
from ..http.libraries import libraries
from ..http.lookups import FoundRun, client, found_run, json_object, runs
from ..http.openapi import PROBE_BODY, media, problems
from ..http.schemas import Figure, ProbeAnswer, ProbeQuestion, View
from . import answers

KEEP_ALIVE = Body.of(b": still working\n\n")
# Proxies close a stream that has been silent for a minute.
KEEP_ALIVE_SECONDS = 15
MOST_ENTRIES = 100
MEDIA_TYPES = {"html": "text/html", "csv": "text/csv", "md": "text/markdown", "tex": "text/x-tex"}

NOT_DONE = phrase("run.not-done", "This needs a finished run, and this run's status is “{status}”.")

Wait = Annotated[
    float, Query(ge=0, le=60, description="Seconds to wait for the run to end before answering.")
]
Pin = Annotated[str, Query(description="Another run to draw into the same charts.")]
EntryIds = Annotated[str, Query(description="Entries to include, separated by commas.")]

router = APIRouter(tags=["Runs"], responses=problems(404))


async def cached_response(
    request: Request,
    key: Hashable,
    make: Callable[[], bytes],
    media_type: str = "application/json",
    *,
    of: Iterable[Snapshot | None] = (),
) -> Response:
    """Name the runs that the body is made `of`. They may be large, so `make` must then pickle."""
    bodies: BodyCache = request.app.state.bodies
    read = [run for run in of if run]
    # A serial also says what its reader may see, so a body never reaches one who may see less.
    key = key, *(run.serial for run in read)
    if media_type == "text/html":  # A page names Plotly, whose small bundle may have come since.
        key = key, libraries(request).plotly().digest
    body = await bodies.body(key, make, runs(request).analyser.offload(*read))
    return body.response(request, media_type)


async def run_response(request: Request, run: Snapshot) -> Response:
    base = public_base(request)
    make = partial(answers.document, run, base)
    return await cached_response(request, ("run", run.serial, base), make, of=[run])


async def download(
    request: Request,
    key: Hashable,
    name: str,
    make: Callable[[], bytes],
    of: Iterable[Snapshot | None],
) -> Response:
    """Answer with a page or a table to save."""
    media_type = MEDIA_TYPES[name.rpartition(".")[2]]
    return attachment(await cached_response(request, (name, key), make, media_type, of=of), name)


def attachment(response: Response, name: str) -> Response:
    """`name` goes into a header, so it must hold no user's text."""
    response.headers["content-disposition"] = f'attachment; filename="shiftlab-{name}"'
    return response


async def pinned_run(request: Request, run: Snapshot, pin: str) -> Snapshot | None:
    """Return the run whose id is `pin`, if one is given, to be drawn together with `run`."""
    pinned = await runs(request).latest(await found_run(request, pin)) if pin else None
    if pinned and pinned.experiment is not run.experiment:
        raise SettingsError({"pin": _("pin must be a run of the same experiment.")})
    return pinned


async def drawn_entry(request: Request, run: Run, id: str) -> Entry:
    """Return the entry with this id as `run` scores it. Any run with the same test will do."""
    service = runs(request)
    if (entry := await service.entries.get(id)).run == run.id:
        return entry
    source = await service.find(entry.run)
    if source and source.status == run.status == "done":
        carry = partial(service.entries.carried, entry, source.snapshot, run.snapshot)
        if carried := await asyncio.to_thread(carry):
            return carried
    raise SettingsError({"entry": _("That entry was scored on another run, with another test.")})


async def drawn_entries(request: Request, run: Run, ids: str) -> list[Entry]:
    """The same for ids that are separated by commas. The line has room for one model."""
    asked, most = dict.fromkeys(ids.split(",")), MOST_ENTRIES if run.experiment.exercises else 1
    if len(asked) > most:
        problem = _("This run's charts can show at most {limit} of your entries at once.")
        raise SettingsError({"entry": problem.format(limit=most)})
    return [await drawn_entry(request, run, id) for id in asked if id]


def finished(run: Run) -> Snapshot:
    if run.status != "done":
        raise Refusal(409, NOT_DONE(status=run.status))
    return run.snapshot


@router.get("/runs/{run}", response_model=RunDocument, responses=problems(422))
async def get_run(request: Request, run: FoundRun, wait: Wait = 0) -> Response:
    """The run, with the rows that are ready."""
    service, name = runs(request), client(request)
    service.subscribe(run, name)
    await service.wait(run, name, wait)
    return await run_response(request, await service.latest(run))


@router.delete("/runs/{run}", status_code=204)
async def drop_run(request: Request, run: FoundRun) -> None:
    """This client no longer wants the run. Work stops when nobody does; a finished run stays."""
    runs(request).unsubscribe(run, client(request))


@router.get("/runs/{run}/events", response_class=Response, responses=media("text/event-stream"))
async def follow_run(request: Request, run: FoundRun) -> Response:
    """Server-sent `progress` events, a few a second at most, then one `end`. Each holds the run."""
    return event_stream(request, _events(request, run))


def event_stream(request: Request, events: AsyncGenerator[Body]) -> Response:
    gzip = accepts_gzip(request)
    headers = {"x-accel-buffering": "no", **({"content-encoding": "gzip"} if gzip else {})}
    return EventSourceResponse(stream(events, gzip=gzip), headers=headers)


async def _events(request: Request, run: Run) -> AsyncGenerator[Body]:
    """Yield an event for each state of the run. A slow viewer skips to the latest state."""
    service, name, base = runs(request), client(request), public_base(request)
    bodies: BodyCache = request.app.state.bodies
    service.subscribe(run, name)
    with run.streaming(name):
        await service.latest(run)
        while not service.closing:
            sent = run.snapshot
            key, make = ("event", sent.serial, base), partial(answers.event, sent, base)
            yield await bodies.body(key, make, service.analyser.offload(sent))
            if sent.ended:
                return
            while run.snapshot.serial == sent.serial and not service.closing:
                with suppress(TimeoutError):
                    async with asyncio.timeout(KEEP_ALIVE_SECONDS):
                        await run.next_change()
                        continue
                yield KEEP_ALIVE


@router.get("/runs/{run}/figures", response_model=list[Figure], responses=problems(422))
async def get_figures(
    request: Request, run: FoundRun, pin: Pin = "", entry: EntryIds = ""
) -> Response:
    """The run's charts as Plotly JSON, partial while it is running."""
    snapshot = await runs(request).latest(run)
    pinned = await pinned_run(request, snapshot, pin)
    key = "figures", snapshot.serial, pinned and pinned.serial, entry
    make = partial(answers.run_figures, snapshot, pinned, await drawn_entries(request, run, entry))
    return await cached_response(request, key, make, of=[snapshot, pinned])


@router.get("/runs/{run}/view", response_model=View, responses=problems(422))
async def get_view(request: Request, run: FoundRun, entry: EntryIds = "") -> Response:
    """Examples of the run's data, its headline accuracies, and what can be probed."""
    snapshot = await runs(request).latest(run)
    make = partial(answers.view, snapshot, await drawn_entries(request, run, entry))
    return await cached_response(request, ("view", snapshot.serial, entry), make, of=[snapshot])


@router.get(
    "/runs/{run}/rows.csv",
    response_class=Response,
    responses=media("text/csv") | problems(409, 422),
)
async def get_rows(request: Request, run: FoundRun, entry: EntryIds = "") -> Response:
    """The rows of a finished run. Your own models come last, marked in the column `own`."""
    snapshot = finished(run)
    name = f"{run.experiment.id}-{run.id[:8]}.csv"
    make = partial(answers.run_table, snapshot, await drawn_entries(request, run, entry))
    return await download(request, (snapshot.serial, entry), name, make, [snapshot])


@router.post(
    "/runs/{run}/probe", responses=problems(409, 413, 422, 429, 503), openapi_extra=PROBE_BODY
)
async def probe_model(request: Request, run: FoundRun) -> ProbeAnswer:
    """Ask one row's model about one input. It is trained again if its weights were evicted."""
    question = validated(ProbeQuestion, await json_object(request))
    snapshot = finished(run)
    probes, name = runs(request).probes, client(request)
    output = await probes.ask(snapshot, question.row, question.input, name)
    warning = await probes.warning(snapshot, question.row, name)
    probe = snapshot.experiment.probe
    assert probe
    return ProbeAnswer(
        row=question.row, output=output, galleries=probe.show(output), warning=warning
    )
