"""A class's exercises: what Run needs, a student's code and hand-ins, and the solution.

Code is stored and shown as text. Only the arrays that it made in its author's browser are scored.
"""

import asyncio
import sys
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal, SettingsError
from ...i18n import _
from ...teaching.classroom.exercises import check_solution_is_due, code_files, zipped
from ...teaching.classroom.names import name_of
from ...teaching.classroom.records import Student, Unscored
from ...teaching.classroom.room import Arrival, Room
from ...teaching.lessons.checking import Verdict, check
from ...teaching.lessons.lesson import MAX_CODE, Exercise
from ...teaching.lessons.pictures import step_values
from ..http.lookups import client, runs
from ..http.openapi import media, problems
from ..http.readers import public
from ..lessons.routes import exercise_of, solution_of
from ..lessons.schemas import Code
from ..runs.entry_routes import (
    NPZ,
    SCORING_PROBLEMS,
    ZIP,
    EntryDocument,
    TaskDocument,
    materials_response,
)
from ..uploads.received_files import received
from .entry_routes import entered
from .members import NOT_STUDENT, FoundMember, Member, Staffed, classroom
from .schemas import OwnAnswer
from .student_routes import open_step
from .views import own_answer

# JSON writes a character of code in six bytes at most, or in twelve beyond the basic plane.
CODE_BYTES = 12 * MAX_CODE + 1000
HAND_IN_BODY = {
    "requestBody": {
        "required": True,
        "description": "The code in UTF-8, and then the `.npz` that `/runs/{run}/entries` takes.",
        "content": {NPZ: {"schema": {"type": "string", "format": "binary"}}},
    }
}

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429), strict_content_type=False)


class Typed(BaseModel):
    model_config = ConfigDict(extra="forbid")

    source: str = Field(description="The student's code. It is never run.")


class HandedIn(BaseModel):
    entry: EntryDocument
    verdict: Verdict = Field(description="On this hand-in, which need not be the best.")
    unmarked: str | None = Field(description="Why it earned no mark, if it came too late for one.")
    answer: OwnAnswer | None = Field(description="The student's best. Null if this is unmarked.")


class OwnDraft(BaseModel):
    source: str | None = Field(description="Null until the student has typed or handed in.")


class StudentCode(BaseModel):
    student: str
    student_id: int
    source: str = Field(description="That of their best hand-in, or else what they last typed.")
    credit: float | None = Field(description="From 0 to 1. Null if they have handed in nothing.")


def _exercise(member: Member, number: int) -> Exercise:
    return exercise_of(open_step(member, number))


def _student(member: Member) -> Student:
    if member.student is None:
        raise Refusal(403, NOT_STUDENT())
    return member.student


async def _run(request: Request, member: Member, number: int) -> Snapshot:
    room, step_runs = member.room, classroom(request).step_runs
    return public(
        request.app, await step_runs.finished(room, member.student, room.step(number), {})
    )


@router.get("/classes/{code}/steps/{step}/exercise", responses=problems(409, 503, 507))
async def get_class_exercise(request: Request, member: FoundMember, step: int) -> TaskDocument:
    """As `/runs/{run}/exercises/{kind}`, for the step's run and with no access key."""
    kind = _exercise(member, step).kind
    run = await _run(request, member, step)
    return TaskDocument.of(run, runs(request).entries.task(run, kind))


@router.get(
    "/classes/{code}/steps/{step}/exercise/materials.npz",
    response_class=Response,
    responses=media(NPZ) | problems(409, 503, 507),
)
async def get_class_materials(request: Request, member: FoundMember, step: int) -> Response:
    """The arrays that the step's function is run on."""
    kind = _exercise(member, step).kind
    return await materials_response(request, await _run(request, member, step), kind)


@router.get("/classes/{code}/steps/{step}/draft", responses=problems(409))
async def get_draft(member: FoundMember, step: int) -> OwnDraft:
    """This student's code, as they last typed it on any device."""
    _exercise(member, step)
    student = _student(member)
    return OwnDraft(source=student.drafts.get(step, student.code(step)))


@router.put(
    "/classes/{code}/steps/{step}/draft",
    status_code=204,
    responses=problems(409, 413, 507),
    max_body_size=CODE_BYTES,
)
async def put_draft(request: Request, member: FoundMember, step: int, asked: Typed) -> None:
    """Save this student's code, until the reveal or the deadline."""
    exercise_of(member.room.step(step))
    student, arrival = _student(member), member.room.arrival(step)
    classroom(request).pace.count_draft(student)
    await member.room.save_draft(student, arrival, _as_code(asked.source.encode(errors="replace")))


def _as_code(typed: bytes) -> str:
    if len(code := typed.decode(errors="replace")) > MAX_CODE:
        problem = _("Code may have at most {limit:,} characters.")
        raise SettingsError({"source": problem.format(limit=MAX_CODE)})
    return code


def _why_unmarked(room: Room, student: Student | None, arrival: Arrival) -> str | None:
    if student is None:
        return str(Refusal(403, NOT_STUDENT()))
    try:
        room.check_open(student, arrival)
    except Refusal as refusal:
        return str(refusal)
    return None


@router.post(
    "/classes/{code}/steps/{step}/hand-ins",
    responses=SCORING_PROBLEMS,
    openapi_extra=HAND_IN_BODY,
    max_body_size=sys.maxsize,  # `received` has the limit, and says what it is.
)
async def hand_in(
    request: Request,
    member: FoundMember,
    step: int,
    source_bytes: Annotated[int, Query(ge=0, description="How much of the body is code.")] = 0,
    round: Annotated[int | None, Query(description="In another round it earns no mark.")] = None,
) -> HandedIn:
    """Score what a student's function made, and mark it by the goal's levels. The best stands.

    After the reveal or the deadline, and for the lecturer, it is scored and earns no mark.
    """
    room, student, service = member.room, member.student, classroom(request)
    kind, answer = _exercise(member, step).kind, None
    if student:
        service.pace.count_hand_in(student)
    async with received(request) as body:
        arrival, data = room.arrival(step, round), body[source_bytes:]
        source, unmarked = _as_code(body[:source_bytes]), _why_unmarked(room, student, arrival)
        if student and not unmarked:
            sent = Unscored(student.id, arrival.place, arrival.time, data, source)
            async with service.scoring(room, sent, is_new=True):
                entry, _mark = await entered(request.app, room, student, sent, client(request))
            answer = own_answer(room, student, arrival.place)
        else:
            score = partial(runs(request).entries.hand_in, await _run(request, member, step), kind)
            entry, _is_new = await score("", data, client(request))
    run = await _run(request, member, step)
    work = partial(step_values, room.step(step), run, entry)
    verdict = check(room.step(step), await runs(request).analyser.offload(run)(work), None)
    document = EntryDocument.of(entry, request)
    return HandedIn(entry=document, verdict=verdict, unmarked=unmarked, answer=answer)


@router.get("/classes/{code}/steps/{step}/solution", responses=problems(409))
async def get_class_solution(member: FoundMember, step: int) -> Code:
    """A student gets the solution only after the reveal, or after everyone's deadline."""
    solution = solution_of(open_step(member, step))
    if member.student:
        check_solution_is_due(member.room, step)
    return solution


@router.get("/classes/{code}/steps/{step}/code")
async def list_code(room: Staffed, step: int) -> list[StudentCode]:
    """Every student's code for this exercise, as text."""
    exercise_of(room.step(step))
    return [
        StudentCode(
            student=name_of(one), student_id=id, source=code, credit=best.credit if best else None
        )
        for id, one in room.students.items()
        for best in [one.latest(step)]
        if (code := one.code(step)) is not None
    ]


@router.get("/classes/{code}/code.zip", response_class=Response, responses=media(ZIP))
async def get_code(room: Staffed) -> Response:
    """All the students' code, in a folder for each exercise."""
    headers = {"content-disposition": f'attachment; filename="shiftlab-code-{room.code}.zip"'}
    archive = await asyncio.to_thread(zipped, code_files(room))
    return Response(archive, headers=headers, media_type=ZIP)
