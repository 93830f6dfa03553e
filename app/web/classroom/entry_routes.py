"""Answering a class's goal with a model of one's own, which needs no access key."""

import sys
from contextlib import suppress

from fastapi import APIRouter, FastAPI, Request, Response
from pydantic import BaseModel, Field

from ...errors import Refusal, ShiftlabError
from ...kit.entries import Entry
from ...labs.registry import LABS
from ...teaching.classroom.marking import NO_ENTRIES
from ...teaching.classroom.records import Mark, State, Student, Unscored
from ...teaching.classroom.room import Arrival, Room
from ...teaching.classroom.service import Classroom
from ...teaching.classroom.step_runs import client_of
from ...teaching.lessons.entries import takes_entries
from ...teaching.lessons.lesson import Step
from ..http.lookups import client
from ..http.openapi import media, problems
from ..http.readers import public
from ..runs.entry_routes import (
    PREDICTIONS_BODY,
    SCORING_PROBLEMS,
    ZIP,
    EntryDocument,
    data_response,
)
from ..uploads.received_files import received
from .members import NOT_STUDENT, FoundMember, Member, classroom
from .schemas import OwnAnswer
from .student_routes import open_step
from .views import own_answer

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429))


class Entered(BaseModel):
    """The goal's reason is left out, since it speaks of the step's controls."""

    entry: EntryDocument
    reached: bool = Field(description="Whether this entry reaches the goal.")
    answer: OwnAnswer


def _goal_step(member: Member, number: int) -> Step:
    step = open_step(member, number)
    if not (step.experiment and takes_entries(step, LABS[step.experiment])):
        raise Refusal(409, NO_ENTRIES())
    return step


@router.get(
    "/classes/{code}/steps/{step}/data.zip",
    response_class=Response,
    responses=media(ZIP) | problems(409, 503, 507),
)
async def get_class_data(request: Request, member: FoundMember, step: int) -> Response:
    """As `/runs/{run}/data.zip`, for this member's run of a goal with its controls at the start."""
    found = _goal_step(member, step)
    run = await classroom(request).step_runs.finished(member.room, member.student, found, {})
    return await data_response(request, public(request.app, run))


@router.post(
    "/classes/{code}/steps/{step}/entries",
    responses=SCORING_PROBLEMS,
    openapi_extra=PREDICTIONS_BODY,
    max_body_size=sys.maxsize,  # `received` has the limit, and says what it is.
)
async def add_class_entry(request: Request, member: FoundMember, step: int) -> Entered:
    """Score predictions for that `test.csv`, and give the entry as this student's answer."""
    room, student = member.room, member.student
    _goal_step(member, step)
    if student is None:
        raise Refusal(403, NOT_STUDENT())
    room.check_open(student, room.arrival(step))
    async with received(request) as predictions:
        arrival = room.arrival(step)
        room.check_open(student, arrival)
        sent = Unscored(student.id, arrival.place, arrival.time, predictions)
        async with classroom(request).scoring(room, sent, is_new=True):
            entry, mark = await entered(request.app, room, student, sent, client(request))
    document, answer = EntryDocument.of(entry, request), own_answer(room, student, arrival.place)
    return Entered(entry=document, reached=mark.correct, answer=answer)


async def resume_scoring(app: FastAPI) -> None:
    """Score the predictions that the last server received, and stopped before it had scored."""
    service: Classroom = app.state.classroom
    for code, sent in await service.unscored():
        if (room := await service.find(code)) and (student := room.students.get(sent.student)):
            with suppress(ShiftlabError):  # They would have been refused then, too.
                async with service.scoring(room, sent, is_new=False):
                    await entered(app, room, student, sent, client_of(room, student))


async def entered(
    app: FastAPI, room: Room, student: Student, sent: Unscored, client: str
) -> tuple[Entry, Mark]:
    service: Classroom = app.state.classroom
    number, round = sent.place
    step, entries = room.step(number), app.state.runs.entries
    run = public(app, await service.step_runs.finished(room, student, step, {}))
    # An entry outlives its class, so this one holds no name.
    if step.exercise:
        entry, _is_new = await entries.hand_in(
            run, step.exercise.kind, "", sent.predictions, client
        )
    else:
        # A class hands out no labels of the test, so a student's model has not learnt from them.
        entry, _is_new = await entries.add(run, "", sent.predictions, client, unseen=True)
    in_time = Arrival(sent.place, sent.sent, State(rounds={number: round}))
    _answer, mark = await service.marker.enter(room, student, in_time, entry, sent.source)
    return entry, mark
