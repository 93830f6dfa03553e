"""What a class's step shows of a run, made once for everyone who sees the same."""

from functools import partial

from fastapi import Request

from ...engine.runs.snapshot import Snapshot
from ...kit.entries import Entry
from ...teaching.classroom.room import Room
from ...teaching.lessons.checking import check
from ...teaching.lessons.lesson import Goal, Step
from ...teaching.lessons.link_lesson import with_link_words
from ...teaching.lessons.pictures import step_picture, step_values
from ...teaching.lessons.sealing import sealed
from ..http.bodies import Body, BodyCache
from ..http.lookups import runs
from ..http.readers import public
from .schemas import StepPicture


async def picture_body(
    request: Request,
    room: Room,
    number: int,
    run: Snapshot,
    *,
    covered: bool,
    form: bytes = b"%s",
    entry: Entry | None = None,
) -> Body:
    """`form` is the body, with a place for the picture's JSON."""
    # The projector shows its picture to the hall, so the lecturer's is the same as everyone's.
    run = public(request.app, run)
    is_link = room.setup.lesson_id is None
    make = partial(_picture, number, room.step(number), run, covered, is_link, form, entry)
    bodies: BodyCache = request.app.state.bodies
    key = "class picture", room.code, number, run.serial, covered, form, entry and entry.id
    return await bodies.body(key, make, runs(request).analyser.offload(run))


def _picture(
    number: int,
    step: Step,
    run: Snapshot,
    covered: bool,
    is_link: bool,
    form: bytes,
    entry: Entry | None,
) -> bytes:
    drawn, goal = step_picture(step, run, answered=not covered, entry=entry), None
    if is_link:
        drawn = with_link_words(drawn, run, answered=not covered)
    if isinstance(step.question, Goal):
        goal = check(step, step_values(step, run, entry), None)
    if is_hidden := covered and step.hides_result:
        drawn = sealed(step, drawn)
    id = None if is_hidden or run.is_withheld else run.id
    reply = StepPicture.model_construct(
        step=number, picture=drawn, covered=covered, run=id, goal=goal
    )
    return form % reply.model_dump_json().encode()
