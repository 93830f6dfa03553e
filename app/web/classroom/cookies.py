"""How a browser remembers a student's token or a class's key: in a cookie for that class.

A page trades the cookie for the secret once, and sends that as a script would. So a tab stays the
same member, whoever joins or signs in beside it.
"""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from ...teaching.classroom.codes import new_secret
from ...teaching.classroom.names import name_of
from ...teaching.classroom.room import Room
from ..http.cookies import read_cookie, set_cookie
from .members import FoundRoom
from .views import deadline_of

Role = Literal["student", "host"]

router = APIRouter(include_in_schema=False, strict_content_type=False)


class Offer(BaseModel):
    """own: the secret of this tab, or of the link that opened it.
    stored: one that an earlier Shiftlab left in localStorage.
    replace: whether to remember `own` in place of another student.
    joining: whether a browser without a student is about to join, and needs a token for that.
    """

    own: str | None = None
    stored: str | None = None
    replace: bool = False
    joining: bool = False


class Recalled(BaseModel):
    """other: the name of another student, whom the browser goes on remembering."""

    secret: str | None
    other: str | None
    deadline: datetime | None
    late: bool


def _keep(request: Request, response: Response, room: Room, role: Role, secret: str) -> None:
    path = f"/api/v1/classes/{room.code}/cookies"
    set_cookie(request, response, f"{role}_{room.code}", secret, path)


@router.post("/classes/{code}/cookies/{role}")
async def recall_member(
    request: Request, response: Response, room: FoundRoom, role: Role, offer: Offer
) -> Recalled:
    """A secret that the class does not know now is left in the browser, and displaces none."""
    opens = room.student if role == "student" else room.is_host
    in_browser = read_cookie(request, f"{role}_{room.code}"), offer.stored
    remembered = next((one for one in in_browser if one and opens(one)), None)
    secret = offer.own if offer.own and opens(offer.own) else remembered
    if secret is None and offer.joining and role == "student":
        # The cookie comes first, so that a join whose reply is lost makes no second student.
        secret = new_secret()
    kept = secret if offer.replace else remembered or secret
    if kept:
        _keep(request, response, room, role, kept)
    other = room.student(kept) if kept and kept != secret else None
    return Recalled(
        secret=secret,
        other=name_of(other) if other else None,
        deadline=deadline_of(room),
        late=room.is_late,
    )


@router.delete("/classes/{code}/cookies/student", status_code=204)
async def forget_student(
    request: Request, response: Response, room: FoundRoom, offer: Offer
) -> None:
    if read_cookie(request, f"student_{room.code}") == offer.own:
        _keep(request, response, room, "student", "")
