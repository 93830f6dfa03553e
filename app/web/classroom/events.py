"""The stream that keeps a member's screen in line with the class."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from fastapi import Request

from ...errors import ShiftlabError
from ...teaching.classroom.audience import HOST
from ..http.bodies import Body
from ..http.lookups import runs
from .members import Member, classroom
from .pictures import picture_body
from .views import view

# A phone that drops off the network does not close its stream. So the server ends each one after
# about this long, and whoever does not come back within `RETURN_SECONDS` has left.
STREAM_SECONDS, RETURN_SECONDS = 25, 5
# The projector is told of a hall's answers together, this often at most.
HOST_GAP_SECONDS = 0.2
AGAIN = Body.of(b"event: again\ndata: {}\n\n")


async def events(request: Request, member: Member) -> AsyncGenerator[Body]:
    """Yield the member's view whenever it has changed. A slow reader skips to the latest."""
    room, id = member.room, member.student.id if member.student else HOST
    # A hall that joined together should not come back together.
    end, sent = time.time() + STREAM_SECONDS * random.uniform(0.8, 1.2), ""
    pictured = _led_to(member)
    with room.audience.listening(id) as changed:
        while member.is_admitted and not runs(request).closing:
            changed.clear()
            if (led_to := _led_to(member)) != pictured:
                pictured = led_to
                body = await _ready_picture(request, member, *led_to) if led_to else None
                if body and led_to == _led_to(member):
                    yield body
            if (now := view(member).model_dump_json()) != sent:
                sent = now
                yield Body.of(f"event: state\ndata: {now}\n\n".encode())
                await asyncio.sleep(0 if member.student else HOST_GAP_SECONDS)
            if time.time() >= end:
                room.audience.expect_back(id, RETURN_SECONDS)
                yield AGAIN
                return
            deadline = None if room.is_late_for(member.student) else room.state.deadline_of(id)
            with suppress(TimeoutError):
                async with asyncio.timeout(min(end, deadline or end) - time.time()):
                    await changed.wait()


def _led_to(member: Member) -> tuple[int, bool] | None:
    """The step that the lecturer holds this member at, and whether it is covered."""
    state = member.room.state
    if not state.step or (state.roam and member.student):
        return None
    return state.step, member.room.is_covered(state.step, member.student)


async def _ready_picture(request: Request, member: Member, step: int, covered: bool) -> Body | None:
    """Sending this saves a request from every phone at the same instant, which is most of the wait
    in a large hall. A page that does not get it asks, and is told of any failure then.
    """
    with suppress(ShiftlabError):
        if run := await classroom(request).step_runs.ready(member.room, step):
            form = b"event: picture\ndata: %s\n\n"
            return await picture_body(request, member.room, step, run, covered=covered, form=form)
    return None
