"""Joining a class, following it and answering. The projector follows it by the same routes.

A class's page asks for nothing else. It never learns a run's id, let alone its rows, while the
step's result is covered.
"""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse

from ...engine.runs.documents import Progress
from ...engine.runs.run import Run
from ...errors import Refusal
from ...i18n import phrase
from ...kit.replay import Recording
from ...teaching.classroom.codes import new_secret
from ...teaching.classroom.limits import MAX_STREAMS
from ...teaching.classroom.marking import COVERED
from ...teaching.classroom.names import name_of
from ...teaching.classroom.step_runs import controls_at
from ...teaching.courses.room import CourseRoom
from ...teaching.lessons.checking import Verdict, is_run_of
from ...teaching.lessons.lesson import ReplayView, Step
from ...teaching.lessons.pictures import Picture
from ...teaching.lessons.store import NO_IMAGE
from ..http.lookups import NO_RUN, client, found_run
from ..http.openapi import media, problems
from ..lessons.routes import IMAGE, NO_QUESTION, EntryId, get_lesson_image, handed_in
from ..runs.replay_routes import ReplayOffer, get_replay, list_replays
from ..runs.routes import Wait, event_stream
from .events import events
from .members import NOT_STUDENT, FoundMember, FoundRoom, Member, address, classroom
from .pictures import picture_body
from .schemas import (
    Answering,
    HostView,
    Joined,
    Joining,
    OwnAnswer,
    StepPicture,
    StudentView,
    Waiting,
)
from .views import own_answer, view

AHEAD = phrase("class.ahead", "The class has not come to this step yet.")
TOO_MANY_TABS = phrase("class.too-many-tabs", "You have this class open in too many tabs.")

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429), strict_content_type=False)


@router.post(
    "/classes/{code}/students",
    status_code=201,
    responses={200: {"model": Joined, "description": "This student had joined already"}}
    | problems(409, 413, 507),
)
async def join_class(
    request: Request, room: FoundRoom, response: Response, asked: Joining | None = None
) -> Joined:
    """Join a class. This needs no access key.

    In a course, `name` must be on the list. With a `token` of your own you join the whole course,
    and without one only this class.
    """
    token = (asked and asked.token) or new_secret()
    name, is_own = asked.name if asked else None, bool(asked and asked.token)
    if isinstance(room, CourseRoom):
        student, is_new = await room.enrol(token, name or "", address(request), for_the_term=is_own)
    else:
        student, is_new = await room.join(token, name)
    response.status_code = 201 if is_new else 200
    return Joined(token=token, student=name_of(student), seed=room.setup.seed_of(student))


@router.get("/classes/{code}")
async def get_class(member: FoundMember) -> HostView | StudentView:
    """Where the class stands, as its lecturer or as this student sees it."""
    return view(member)


@router.get("/classes/{code}/events", response_class=Response, responses=media("text/event-stream"))
async def follow_class(request: Request, member: FoundMember) -> Response:
    """A `state` event for each change, and after half a minute `again`, which asks to reconnect.

    A student counts as present while they listen. When the lecturer turns or reveals the step,
    its `picture` comes just before the `state`, if its run is ready.
    """
    if member.student and member.room.audience.count_streams(member.student.id) >= MAX_STREAMS:
        raise Refusal(429, TOO_MANY_TABS(), retry_after=5)
    return event_stream(request, events(request, member))


@router.put("/classes/{code}/answers/{step}", responses=problems(409, 413, 503, 507))
async def put_answer(
    request: Request, member: FoundMember, step: int, asked: Answering
) -> OwnAnswer:
    """Answer a step, in place of any earlier answer. The reply comes once it is on the disk.

    Of the tries at a goal, the best stands. One whose run is not done yet is marked afterwards.
    """
    room, student = member.room, member.student
    if student is None:
        raise Refusal(403, NOT_STUDENT())
    arrival = room.arrival(step, asked.round)
    await classroom(request).marker.answer(room, student, arrival, asked.value, final=asked.final)
    return own_answer(room, student, arrival.place)


def open_step(member: Member, number: int) -> Step:
    step = member.room.step(number)
    if member.student and member.room.is_ahead(number):
        raise Refusal(409, AHEAD())
    return step


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


@router.get(
    "/classes/{code}/steps/{step}/picture",
    response_model=StepPicture,
    responses={202: {"model": Waiting, "description": "The run is still going; ask again."}}
    | problems(409, 503, 507),
)
async def get_class_picture(
    request: Request,
    member: FoundMember,
    step: int,
    controls: Annotated[str, Query(description="Their values as a JSON object.")] = "{}",
    wait: Wait = 0,
    entry: EntryId = "",
) -> Response:
    """Run the step for this member, and give what it shows. Covered, it ignores `controls`."""
    room, student, found = member.room, member.student, open_step(member, step)
    chosen = controls_at(found, _parsed(controls), "controls")
    was_covered = room.is_covered(step, student)
    if found.experiment is None:
        words = StepPicture(
            step=step, picture=Picture({}), covered=was_covered, run=None, goal=None
        )
        return Response(words.model_dump_json(), media_type="application/json")
    step_runs, page = classroom(request).step_runs, client(request)
    run = await step_runs.watch(room, student, found, {} if was_covered else chosen, page, wait)
    if run.status != "done":
        going = Waiting(
            status=run.status,
            progress=Progress(done=run.done, total=run.total, cached=run.cached),
            queue_position=run.position,
            expected_seconds=run.expected_seconds,
        )
        return JSONResponse(going.model_dump(), 202)
    # The step may have been asked again during the wait.
    covered = was_covered or room.is_covered(step, student)
    own = await handed_in(request, found, run, entry)
    body = await picture_body(request, room, step, run, covered=covered, entry=own)
    return body.response(request, "application/json")


@router.post("/classes/{code}/steps/{step}/check", responses=problems(409, 503, 507))
async def check_own_answer(request: Request, member: FoundMember, step: int) -> Verdict:
    """The result of a guess or a choice: live, once it is revealed; in homework, once it has been
    answered, and the answer is then final.
    """
    room = member.room
    if not open_step(member, step).is_asked:
        raise Refusal(404, NO_QUESTION())
    if room.is_live and room.is_covered(step, member.student):
        raise Refusal(409, COVERED())
    return await classroom(request).marker.verdict(room, member.student, step)


@router.get("/classes/{code}/images/{file}", response_class=Response, responses=IMAGE)
def get_class_image(request: Request, room: FoundRoom, file: str) -> Response:
    """An image of the class's lesson. Only a page that shows it knows its name."""
    if room.setup.lesson_id is None:
        raise Refusal(404, NO_IMAGE())
    return get_lesson_image(request, room.setup.lesson_id, file)


async def _played(request: Request, member: Member, id: str) -> Run:
    """The run, if a step that this member can see plays it."""
    run, room = await found_run(request, id), member.room
    for number, step in enumerate(room.setup.lesson.steps, 1):
        is_hidden = step.hides_result and room.is_covered(number, member.student)
        is_played = isinstance(step.view, ReplayView) and not is_hidden
        if is_played and is_run_of(step, run.experiment, run.params, request.app.state.datasets):
            return run
    raise Refusal(404, NO_RUN())


@router.get(
    "/classes/{code}/runs/{run}/replays", response_model=ReplayOffer, responses=problems(409)
)
async def list_class_replays(request: Request, member: FoundMember, run: str) -> Response:
    """As `/runs/{run}/replays`, for a step's run and with no access key."""
    return await list_replays(request, await _played(request, member, run))


@router.get(
    "/classes/{code}/runs/{run}/replay", response_model=Recording, responses=problems(409, 503)
)
async def get_class_replay(
    request: Request, member: FoundMember, run: str, row: int = 0
) -> Response:
    """As `/runs/{run}/replay`, for a step's run and with no access key."""
    return await get_replay(request, await _played(request, member, run), row)
