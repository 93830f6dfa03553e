"""What a class's step shows of a run, made once for everyone who sees the same."""

import json
from functools import partial

from fastapi import Request

from ..classroom.room import Room
from ..lessons.checking import check
from ..lessons.lesson import Goal, ReplayView, Step
from ..lessons.numbers import values_of
from ..lessons.pictures import picture
from ..lessons.sealing import sealed
from ..lessons.shared_link import with_link_words
from ..runs.on_demand import uploads_of
from ..runs.snapshot import Snapshot
from .bodies import Body, BodyCache
from .class_schemas import StepPicture
from .lookups import runs


async def picture_body(
    request: Request, room: Room, number: int, run: Snapshot, *, covered: bool, form: bytes = b"%s"
) -> Body:
    """`form` is the body, with a place for the picture's JSON."""
    is_link = room.course.lesson_id is None
    make = partial(_picture, number, room.step(number), run, covered, is_link, form)
    bodies: BodyCache = request.app.state.bodies
    key = "class picture", room.code, number, run.serial, covered, form
    return await bodies.body(key, make, runs(request).analyser.offload(run))


def _picture(
    number: int, step: Step, run: Snapshot, covered: bool, is_link: bool, form: bytes
) -> bytes:
    result = run.result
    assert result
    drawn, goal = picture(step, run.experiment, result, answered=not covered), None
    if is_link:
        drawn = with_link_words(drawn, run, answered=not covered)
    if isinstance(step.question, Goal):
        values = values_of(step.numbers, run.experiment, result)
        goal = check(step.question, step.numbers, values, None)
    if covered:
        drawn = sealed(step, drawn)
    # Without an access key, a run's id opens its upload. Only a replay cannot do without that id.
    is_private = uploads_of(json.dumps(run.params)) and not isinstance(step.view, ReplayView)
    id = None if covered or is_private else run.id
    reply = StepPicture.model_construct(
        step=number, picture=drawn, covered=covered, run=id, goal=goal
    )
    return form % reply.model_dump_json().encode()
