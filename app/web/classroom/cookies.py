"""How a browser remembers a student's token or a class's key: in a cookie for that class, or its
course.

A page trades the cookie for the secret once, and sends that as a script would. So a tab stays the
same member, whoever joins or signs in beside it.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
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
    deadline: datetime | None = None
    late: bool = False


@dataclass(frozen=True)
class Jar:
    """One cookie. A course's goes to each of its classes too."""

    request: Request
    response: Response
    name: str
    path: str = "/api/v1"

    def read(self) -> str:
        return read_cookie(self.request, self.name)

    def keep(self, secret: str) -> None:
        set_cookie(self.request, self.response, self.name, secret, self.path)

    async def recall(
        self, offer: Offer, opens: Callable[[str], Awaitable[object]]
    ) -> tuple[str | None, str | None]:
        """Return the tab's secret, and another if the browser goes on remembering that one.

        A secret that opens nothing now is left in the browser, and displaces none.
        """
        in_browser = [one for one in (self.read(), offer.stored) if one and await opens(one)]
        remembered = next(iter(in_browser), None)
        secret = offer.own if offer.own and await opens(offer.own) else remembered
        if remembered and not await opens(remembered):  # A personal link has just replaced it.
            remembered = None
        if secret is None and offer.joining:
            # The cookie comes first, so that a join whose reply is lost makes no second student.
            secret = new_secret()
        if kept := (secret if offer.replace else remembered or secret):
            self.keep(kept)
        return secret, None if kept == secret else kept

    def forget(self, offer: Offer) -> None:
        if self.read() == offer.own:
            self.keep("")


def _jar(request: Request, response: Response, room: Room, role: Role) -> Jar:
    if role == "student" and room.setup.course_id:
        return Jar(request, response, f"student_{room.setup.course_id}")
    return Jar(request, response, f"{role}_{room.code}", f"/api/v1/classes/{room.code}/cookies")


@router.post("/classes/{code}/cookies/{role}")
async def recall_member(
    request: Request, response: Response, room: FoundRoom, role: Role, offer: Offer
) -> Recalled:
    async def opens(secret: str) -> object:
        return await room.admit(secret) if role == "student" else room.is_host(secret)

    offer.joining &= role == "student"
    secret, kept = await _jar(request, response, room, role).recall(offer, opens)
    student, other = room.student(secret or ""), room.student(kept or "")
    return Recalled(
        secret=secret,
        other=name_of(other) if other else None,
        deadline=deadline_of(room, student),
        late=room.is_late_for(student),
    )


@router.delete("/classes/{code}/cookies/student", status_code=204)
async def forget_student(
    request: Request, response: Response, room: FoundRoom, offer: Offer
) -> None:
    _jar(request, response, room, "student").forget(offer)
