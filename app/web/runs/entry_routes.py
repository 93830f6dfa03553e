"""Testing a model or a method of one's own beside a run's."""

import sys
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from ...data.tables import MAX_BYTES
from ...engine.runs.entries import SetTask, checked_name, harness_words, own_models
from ...engine.runs.snapshot import Snapshot
from ...i18n import _
from ...kit import exercises
from ...kit.entries import LEAKED, MODEL, Entry
from ..http.addresses import public_base
from ..http.lookups import FoundRun, client, found_run, runs
from ..http.openapi import media, problems
from ..uploads.received_files import received
from .routes import attachment, drawn_entry, finished

ZIP = "application/zip"
NPZ = "application/octet-stream"
PREDICTIONS_BODY = {
    "requestBody": {
        "required": True,
        "description": "A CSV of `id` and `prediction`, or for a method an `.npz` of what it made, "
        f"of up to {MAX_BYTES // 2**20} MB.",
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}
SCORING_PROBLEMS = problems(408, 409, 413, 422, 429, 503, 507)

Name = Annotated[str, Query(description="What the chart calls the model.")]
Unseen = Annotated[
    bool,
    Query(description="You have checked that the model was trained on none of the test's texts."),
]

Kind = Literal["attack", "augmentation", "cleaner", "defence", "loss"]
TaskRow = Annotated[
    int | None, Query(description="The run's row that the exercise is set on, if not the usual.")
]

router = APIRouter(tags=["Entries"], responses=problems(404))


class EntryDocument(BaseModel):
    """A model or a method of your own, as a run scored it.

    Each score is a member, named after the lab's column. It is null where `warnings` says why.
    """

    model_config = {"title": "OwnModel", "extra": "allow"}

    id: str = Field(description="Whoever has it can see the entry. Entries are never listed.")
    name: str
    kind: Literal[Kind, "model"]
    row: int | None = Field(description="The run's row that a method's exercise was set on.")
    intervals: dict[str, tuple[float, float] | None] = Field(
        description="The 95% interval of each score that has one."
    )
    warnings: list[str] = Field(description="Why a number is null, in `?lang=`.")
    run: str
    url: str = Field(description="The run's page with this entry drawn in.")

    @classmethod
    def of(cls, entry: Entry, request: Request) -> Self:
        scores = entry.scores.items()
        return cls.model_validate(
            {
                **{name: getattr(entry, name) for name in ("id", "name", "kind", "row", "run")},
                **{column: entry.mean(column) for column in entry.scores},
                "intervals": {
                    column: (score.low, score.high) if score and score.low is not None else None
                    for column, score in scores
                },
                "warnings": _warnings(entry),
                "url": f"{public_base(request)}/r/{entry.run}?view.entry={entry.id}",
            }
        )


def _warnings(entry: Entry) -> list[str]:
    missing = [column for column, score in entry.scores.items() if score is None]
    reasons = {_(LEAKED): entry.leaked}
    if entry.kind != MODEL:
        reasons |= {
            _("Training diverged, so there is no accuracy."): any("accuracy" in c for c in missing),
            _("No image was dropped, so there is no precision."): "flag_precision" in missing,
            _("No label is wrong, so there is no recall."): "flag_recall" in missing,
        }
    elif "ood_accuracy" in missing:
        reasons[_("This run uses no OOD labels, so only ID accuracy can be measured.")] = True
    elif missing and not entry.leaked:
        reasons[_("This run has no line to measure the model against.")] = True
    return [reason for reason, holds in reasons.items() if holds]


class ScoreColumn(BaseModel):
    id: str
    label: str
    format: str


class TaskDocument(BaseModel):
    """A method to write for a run. Its texts are in `?lang=`."""

    model_config = {"title": "Exercise"}

    kind: str
    row: int = Field(description="The run's row whose data, training and test it has.")
    title: str
    description: str
    starter: str = Field(description="Python to begin with.")
    columns: list[ScoreColumn] = Field(description="An entry's scores, the chief one first.")
    lower_is_better: bool
    trains: bool = Field(description="Whether the method trains a model where it is run.")
    seconds: float = Field(description="About how long a published method takes in a browser.")
    too_slow: str | None = Field(description="What to do, if that is too long to wait.")
    words: dict[str, str] = Field(description="Translations, for the code that runs the method.")

    @classmethod
    def of(cls, run: Snapshot, set_task: SetTask) -> Self:
        kind, task, columns = set_task.kind, set_task.task, run.experiment.columns
        return cls(
            kind=kind,
            row=set_task.row,
            title=exercises.title(kind),
            description=task.description,
            starter=exercises.starter(kind),
            columns=[
                ScoreColumn(id=id, label=_(columns[id].label), format=columns[id].format)
                for id in set_task.exercise.columns
            ],
            lower_is_better=set_task.exercise.lower_is_better,
            trains=kind in exercises.TRAINS,
            seconds=round(task.seconds, 1),
            too_slow=exercises.too_slow(kind, task, run.experiment.settings),
            words=dict(harness_words()),
        )


async def materials_response(
    request: Request, run: Snapshot, kind: str, row: int | None = None
) -> Response:
    file = await runs(request).entries.materials(run, kind, client(request), row)
    return attachment(Response(file, media_type=NPZ), f"{kind}-{run.id[:8]}.npz")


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


@router.get("/runs/{run}/exercises/{kind}", responses=problems(409, 422))
async def get_exercise(
    request: Request, run: FoundRun, kind: Kind, row: TaskRow = None
) -> TaskDocument:
    """What a method of this kind has to do on a finished run, and code to begin with."""
    done = finished(run)
    return TaskDocument.of(done, runs(request).entries.task(done, kind, row))


@router.get(
    "/runs/{run}/exercises/{kind}/materials.npz",
    response_class=Response,
    responses=media(NPZ) | problems(409, 422, 429, 503),
)
async def get_materials(
    request: Request, run: FoundRun, kind: Kind, row: TaskRow = None
) -> Response:
    """The arrays that such a method runs on, for `numpy.load`."""
    return await materials_response(request, finished(run), kind, row)


@router.post(
    "/runs/{run}/entries",
    status_code=201,
    responses={200: {"model": EntryDocument, "description": "The same entry was already stored"}}
    | SCORING_PROBLEMS,
    openapi_extra=PREDICTIONS_BODY,
    max_body_size=sys.maxsize,  # `received` has the limit, and says what it is.
)
async def add_entry(
    request: Request,
    response: Response,
    run: FoundRun,
    name: Name = "",
    unseen: Unseen = False,
    kind: Annotated[Literal[Kind, "model"], Query(description="What is handed in.")] = "model",
    row: TaskRow = None,
) -> EntryDocument:
    """Score the predictions for `test.csv`, or what a method made. The run does not change."""
    if kind == MODEL:
        own_models(run.snapshot)
    done, name, entries = finished(run), checked_name(name, kind), runs(request).entries
    async with received(request) as data:
        if kind == MODEL:
            entry, is_new = await entries.add(done, name, data, client(request), unseen=unseen)
        else:
            entry, is_new = await entries.hand_in(done, kind, name, data, client(request), row)
    response.status_code = 201 if is_new else 200
    return EntryDocument.of(entry, request)


@router.get("/entries/{entry}", responses=problems(422))
async def get_entry(
    request: Request,
    entry: str,
    run: Annotated[str, Query(description="Another run with the same test, to score it on.")] = "",
) -> EntryDocument:
    """An entry's scores and its link."""
    if run:
        found = await drawn_entry(request, await found_run(request, run), entry)
    else:
        found = await runs(request).entries.get(entry)
    return EntryDocument.of(found, request)
