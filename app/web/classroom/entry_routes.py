"""Answering a class's goal with a model of one's own, which needs no access key."""

import sys

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from ...errors import Refusal
from ...labs.registry import LABS
from ...teaching.classroom.marking import NO_ENTRIES
from ...teaching.lessons.entries import takes_entries
from ...teaching.lessons.lesson import Step
from ..http.lookups import client, runs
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
    if not takes_entries(step, LABS[step.experiment]):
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
    room, student, found = member.room, member.student, _goal_step(member, step)
    if student is None:
        raise Refusal(403, NOT_STUDENT())
    room.check_open(student, room.arrival(step))
    async with received(request) as predictions:
        arrival = room.arrival(step)
        run = await classroom(request).step_runs.finished(room, student, found, {})
        run = public(request.app, run)
        # An entry outlives its class, so this one holds no name.
        # A class hands out no labels of the test, so a student's model has not learnt from them.
        entries = runs(request).entries
        entry, _is_new = await entries.add(run, "", predictions, client(request), unseen=True)
    _answer, mark = await classroom(request).marker.enter(room, student, arrival, entry)
    document, answer = EntryDocument.of(entry, request), own_answer(room, student, arrival.place)
    return Entered(entry=document, reached=mark.correct, answer=answer)
