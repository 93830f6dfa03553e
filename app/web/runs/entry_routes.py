"""Testing a model of one's own beside a run's."""

import sys
from typing import Annotated, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from ...data.tables import MAX_BYTES
from ...engine.runs.entries import checked_name, own_models
from ...engine.runs.snapshot import Snapshot
from ...i18n import _
from ...kit.entries import LEAKED, Entry
from ..http.addresses import public_base
from ..http.lookups import FoundRun, client, runs
from ..http.openapi import media, problems
from ..uploads.received_files import received
from .routes import attachment, finished

ZIP = "application/zip"
PREDICTIONS_BODY = {
    "requestBody": {
        "required": True,
        "description": f"A CSV of `id` and `prediction`, of up to {MAX_BYTES // 2**20} MB.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
SCORING_PROBLEMS = problems(408, 409, 413, 422, 429, 503, 507)

Name = Annotated[str, Query(description="What the chart calls the model.")]
Unseen = Annotated[
    bool,
    Query(description="You have checked that the model was trained on none of the test's texts."),
]

router = APIRouter(tags=["Entries"], responses=problems(404))


class EntryDocument(BaseModel):
    """A model of your own, as a run scored it."""

    model_config = {"title": "OwnModel"}

    id: str = Field(description="Whoever has it can see the entry. Entries are never listed.")
    name: str
    id_accuracy: float | None
    ood_accuracy: float | None = Field(description="Null if the run has or shows no OOD labels.")
    effective_robustness: float | None = Field(
        description="Null if the run has no line, or if the model seems to know the test's texts."
    )
    intervals: dict[str, tuple[float, float] | None] = Field(
        description="The 95% interval of each of those three."
    )
    warnings: list[str] = Field(description="Why a number is null, in `?lang=`.")
    run: str
    url: str = Field(description="The run's page with this entry drawn in.")

    @classmethod
    def of(cls, entry: Entry, request: Request) -> Self:
        scores = entry.scores.items()
        means = {column: entry.mean(column) for column in entry.scores}
        warnings = [_(LEAKED)] if entry.leaked else []
        if means["ood_accuracy"] is None:
            warnings.append(_("This run uses no OOD labels, so only ID accuracy can be measured."))
        elif means["effective_robustness"] is None and not entry.leaked:
            warnings.append(_("This run has no line to measure the model against."))
        return cls.model_validate(
            {
                **vars(entry),
                **means,
                "intervals": {
                    column: score and (score.low, score.high) for column, score in scores
                },
                "warnings": warnings,
                "url": f"{public_base(request)}/r/{entry.run}?view.entry={entry.id}",
            }
        )


async def data_response(request: Request, run: Snapshot) -> Response:
    exam = await runs(request).entries.exam(run, client(request))
    return attachment(
        Response(exam.archive, media_type=ZIP), f"{run.experiment.id}-{run.id[:8]}.zip"
    )


@router.get(
    "/runs/{run}/data.zip", response_class=Response, responses=media(ZIP) | problems(409, 429, 503)
)
async def get_data(request: Request, run: FoundRun) -> Response:
    """The first repeat as `train.csv` (`text`, `label`) and `test.csv` (`id`, `text`)."""
    own_models(run.snapshot)
    return await data_response(request, finished(run))


@router.post(
    "/runs/{run}/entries",
    status_code=201,
    responses={200: {"model": EntryDocument, "description": "The same entry was already stored"}}
    | SCORING_PROBLEMS,
    openapi_extra=PREDICTIONS_BODY,
    max_body_size=sys.maxsize,  # `received` has the limit, and says what it is.
)
async def add_entry(
    request: Request, response: Response, run: FoundRun, name: Name = "", unseen: Unseen = False
) -> EntryDocument:
    """Score a prediction for each text of `test.csv`. The run itself does not change."""
    own_models(run.snapshot)
    done, name, entries = finished(run), checked_name(name), runs(request).entries
    async with received(request) as data:
        entry, is_new = await entries.add(done, name, data, client(request), unseen=unseen)
    response.status_code = 201 if is_new else 200
    return EntryDocument.of(entry, request)


@router.get("/entries/{entry}")
async def get_entry(request: Request, entry: str) -> EntryDocument:
    """An entry's scores and its link."""
    return EntryDocument.of(await runs(request).entries.get(entry), request)
