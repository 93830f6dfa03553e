"""Listing, reading and uploading lessons, and what a step makes of a run."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from pydantic import TypeAdapter

from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kit.entries import Entry
from ...labs.registry import LABS
from ...teaching.lessons.checking import Verdict, check, is_run_of
from ...teaching.lessons.entries import check_entry
from ...teaching.lessons.images import MAX_ZIP_BYTES, MEDIA_TYPES, zipped
from ...teaching.lessons.lesson import Exercise, Step
from ...teaching.lessons.link_lesson import step_source
from ...teaching.lessons.pictures import Picture, step_picture, step_values
from ...teaching.lessons.reading.file import MAX_BYTES
from ...teaching.lessons.sealing import without_solutions
from ...teaching.lessons.shared_link import SharedLink
from ...teaching.lessons.store import DRAFT, LessonFile, LessonStore
from ..http.addresses import public_base
from ..http.lecturer import is_lecturer
from ..http.lookups import found_run, runs
from ..http.openapi import problems
from ..http.readers import is_owner, make_owner
from ..runs.routes import cached_response, finished
from .schemas import Answer, Code, LabLink, LessonDocument, LessonTitle, StepSource

NO_STEP = phrase("lesson.no-step", "This lesson has the steps 1 to {last}.")
NO_QUESTION = phrase("lesson.no-question", "This step asks no question.")
NO_EXERCISE = phrase("lesson.no-exercise", "This step has no exercise.")
NO_SOLUTION = phrase("lesson.no-solution", "This step has no solution.")
UNSOLVED = phrase(
    "lesson.unsolved",
    "A class has the solutions only if the lesson's author or the signed-in lecturer started it.",
)
NOT_AUTHOR = phrase(
    "lesson.not-author",
    "Outside a class, only the lesson's author and the lecturer get a solution.",
)

EntryId = Annotated[str, Query(max_length=64, description="For an exercise, what was handed in.")]

router = APIRouter(tags=["Lessons"], strict_content_type=False)
_PICTURE, _VERDICT = TypeAdapter(Picture), TypeAdapter(Verdict)


def lesson_store(request: Request) -> LessonStore:
    lessons: LessonStore = request.app.state.lessons
    return lessons


def _lesson(request: Request, id: str) -> LessonFile:
    return lesson_store(request).get(id)


FoundLesson = Annotated[LessonFile, Depends(_lesson)]


async def _step(file: FoundLesson, step: Annotated[int, Path(description="From 1.")]) -> Step:
    if not 1 <= step <= len(file.lesson.steps):
        raise Refusal(404, NO_STEP(last=len(file.lesson.steps)))
    return file.lesson.steps[step - 1]


FoundStep = Annotated[Step, Depends(_step)]


def gets_solutions(request: Request, id: str) -> bool:
    """Anyone else may be a student of a class on this lesson. Only its author has a draft's id."""
    if id in lesson_store(request).offered:
        return is_lecturer(request)
    return id.startswith(DRAFT) or is_owner(request, id)


def source_for(request: Request, id: str, file: LessonFile) -> str:
    """The lesson's file, as the sender may read it."""
    is_whole = gets_solutions(request, id)
    return file.source if is_whole else without_solutions(file.source, file.lesson)


def exercise_of(step: Step) -> Exercise:
    if step.exercise is None:
        raise Refusal(404, NO_EXERCISE())
    return step.exercise


def solution_of(step: Step) -> Code:
    if (exercise := exercise_of(step)).solution is None:
        raise Refusal(404, UNSOLVED() if exercise.solution_lines else NO_SOLUTION())
    return Code(source=exercise.solution)


async def handed_in(request: Request, step: Step, run: Snapshot, id: str) -> Entry | None:
    """The entry with this id, if one is given. It must answer the step's exercise on this run."""
    if not (id and step.exercise):
        return None
    entry = await runs(request).entries.get(id)
    check_entry(step, run, entry, runs(request).entries)
    return entry


@router.get("/lessons")
def list_lessons(request: Request) -> list[LessonTitle]:
    """The built-in lessons. Uploaded ones are never listed: only the id leads to one."""
    return [
        LessonTitle(id=id, title=lesson_store(request).get(id).lesson.title)
        for id in lesson_store(request).offered
    ]


@router.post(
    "/lessons",
    status_code=201,
    responses={200: {"model": LessonDocument, "description": "The same lesson was already stored"}}
    | problems(413, 422, 507),
    openapi_extra={
        "requestBody": {
            "required": True,
            "description": f"A Markdown file of at most {MAX_BYTES:,} bytes, or a zip of one and "
            f"its PNG or JPEG images, of at most {MAX_ZIP_BYTES:,}.",
            "content": {
                "text/markdown": {"schema": {"type": "string"}},
                "application/zip": {"schema": {"type": "string", "format": "binary"}},
            },
        }
    },
    max_body_size=MAX_ZIP_BYTES,
)
async def upload_lesson(request: Request, response: Response) -> LessonDocument:
    """Store a lesson. A 422 lists its mistakes, each with `line N` as its `setting`."""
    data, state = await request.body(), request.app.state
    # Reading a lesson plans each of its runs. One at a time leaves the other threads to the class.
    async with state.reading_lesson:
        id, new = await asyncio.to_thread(lesson_store(request).add, data, state.check_quota)
    response.status_code = 201 if new else 200
    file = await asyncio.to_thread(lesson_store(request).get, id)
    if file.lesson.has_exercises:
        await asyncio.to_thread(make_owner, request, response, id)
    return get_lesson(request, id, file)


@router.get("/lessons/{id}", responses=problems(404))
def get_lesson(request: Request, id: str, file: FoundLesson) -> LessonDocument:
    """A lesson's steps. They hold no results and no answers."""
    return LessonDocument.of(id, file.lesson, public_base(request))


@router.get(
    "/lessons/{id}/source",
    response_class=Response,
    responses={200: {"content": {"text/markdown": {}, "application/zip": {}}}} | problems(404),
)
def get_lesson_source(request: Request, id: str, file: FoundLesson) -> Response:
    """The lesson's file, to be edited and uploaded again. With images, it is a zip.

    Only its author and the lecturer get the solutions of its exercises.
    """
    # Only a plain name or a hexadecimal id finds a lesson, so the id is safe in a header.
    name = f"shiftlab-lesson-{id[:12]}.{'zip' if file.images else 'md'}"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    source = source_for(request, id, file)
    if file.images:
        archive = zipped(source, lesson_store(request).images(id))
        return Response(archive, headers=headers, media_type="application/zip")
    return Response(source, headers=headers, media_type="text/markdown")


@router.get("/lessons/{id}/steps/{step}/solution", responses=problems(403, 404))
def get_solution(request: Request, id: str, found: FoundStep) -> Code:
    """The solution of a step's exercise, for the lesson's author and the lecturer."""
    if not gets_solutions(request, id):
        raise Refusal(403, NOT_AUTHOR())
    return solution_of(found)


IMAGE: dict[int | str, dict[str, Any]] = {200: {"content": {t: {} for t in MEDIA_TYPES.values()}}}


@router.get("/lessons/{id}/images/{file}", response_class=Response, responses=IMAGE | problems(404))
def get_lesson_image(request: Request, id: str, file: str) -> Response:
    """One of the lesson's images, by the name that its page gives it."""
    data = lesson_store(request).image(id, file)
    # The name is a hash of the content.
    headers = {"cache-control": "private, max-age=31536000, immutable"}
    return Response(data, headers=headers, media_type=MEDIA_TYPES[file.rpartition(".")[2]])


async def _run_of(request: Request, step: Step, id: str, *, partly: bool = False) -> Snapshot:
    """With `partly`, a run that is still going will do, once it has rows."""
    run = await found_run(request, id)
    snapshot = await runs(request).latest(run)
    if not (partly and snapshot.analysis_json and not snapshot.ended):
        snapshot = finished(run)
    if not is_run_of(step, snapshot.experiment, snapshot.params, request.app.state.datasets):
        problem = _("run must have this step's settings, changed only by its controls and seed.")
        raise SettingsError({"run": problem})
    return snapshot


def _picture(step: Step, run: Snapshot, answered: bool, entry: Entry | None) -> bytes:
    drawn = step_picture(step, run, answered=answered, entry=entry)
    # What a run that is still going lacks is no mistake of the lesson's.
    return _PICTURE.dump_json(drawn if run.ended else replace(drawn, mistakes=[]))


async def picture_response(
    request: Request,
    place: tuple[str, int],
    step: Step,
    run: Snapshot,
    *,
    answered: bool,
    entry: Entry | None = None,
) -> Response:
    """`place` is the lesson's id and the step's number."""
    key = "lesson picture", place, run.serial, answered, entry and entry.id
    make = partial(_picture, step, run, answered, entry)
    return await cached_response(request, key, make, of=[run])


@router.get(
    "/lessons/{id}/steps/{step}/picture", response_model=Picture, responses=problems(404, 409, 422)
)
async def get_step_picture(
    request: Request,
    id: str,
    step: int,
    found: FoundStep,
    run: Annotated[str, Query(description="A run of this step that has rows.")],
    answered: Annotated[bool, Query(description="Also show what gives the answer away.")] = False,
    entry: EntryId = "",
) -> Response:
    """What the step shows of a run, and the numbers in its texts; provisional until it is done."""
    snapshot = await _run_of(request, found, run, partly=True)
    own = await handed_in(request, found, snapshot, entry)
    return await picture_response(
        request, (id, step), found, snapshot, answered=answered, entry=own
    )


def _verdict(
    step: Step, run: Snapshot | None, answer: float | None, entry: Entry | None = None
) -> bytes:
    return _VERDICT.dump_json(check(step, step_values(step, run, entry), answer))


@router.post(
    "/lessons/{id}/steps/{step}/check",
    response_model=Verdict,
    responses=problems(404, 409, 413, 422),
)
async def check_answer(
    request: Request, id: str, step: int, found: FoundStep, answer: Answer
) -> Response:
    """Check an answer against a run, and give the reason. Nothing is stored."""
    if found.question is None:
        raise Refusal(404, NO_QUESTION())
    if found.experiment is None:
        return Response(_verdict(found, None, answer.value), media_type="application/json")
    if not answer.run:
        raise SettingsError({"run": _("This step has a lab, so its answer needs a run.")})
    snapshot = await _run_of(request, found, answer.run)
    key = "lesson verdict", id, step, snapshot.serial, answer.value, answer.entry
    entry = await handed_in(request, found, snapshot, answer.entry)
    make = partial(_verdict, found, snapshot, answer.value, entry)
    return await cached_response(request, key, make, of=[snapshot])


@router.post("/lesson-step", responses=problems(413, 422))
def write_step(request: Request, link: LabLink) -> StepSource:
    """Write a lab's link as a step to paste into a lesson's file."""
    shared = SharedLink.read(link.url, LABS, request.app.state.datasets, "url")
    return StepSource(source=step_source(shared))
