"""Who is asking a class: its lecturer, a student, or someone who has only its code."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Path, Request

from ...errors import Refusal
from ...i18n import phrase
from ...teaching.classroom.codes import as_code
from ...teaching.classroom.records import Student
from ...teaching.classroom.room import Room
from ...teaching.classroom.service import UNKNOWN, Classroom
from ...teaching.classroom.step_runs import client_of
from ..http.lecturer import is_lecturer
from ..http.lookups import CLIENT, client

STRANGER = phrase(
    "class.stranger",
    "This needs a student's token or the lecturer's key for this class. A student who was removed "
    "has to join again.",
)
NOT_HOST = phrase("class.not-host", "Only the lecturer can do this, with the class's secret link.")
ONLY_MARKS = phrase(
    "class.only-marks", "An assistant can read and mark. Ask the lecturer for this."
)
NOT_STUDENT = phrase("class.not-student", "Only a student can answer. Join the class first.")

Code = Annotated[str, Path(description="The class's code. Case and a hyphen do not matter.")]


@dataclass(frozen=True)
class Member:
    """student: None for the lecturer and the assistants.
    secret: their token or key. It is empty for the server's own lecturer.
    assistant: the name of an assistant, who sees what the lecturer does, and can only mark.
    """

    room: Room
    student: Student | None
    secret: str = ""
    assistant: str | None = None

    @property
    def is_admitted(self) -> bool:
        """Whether the class still has this member, and has not replaced their secret."""
        room, student = self.room, self.student
        if student:
            return room.has(student) and room.student(self.secret) is student
        if self.assistant:
            return room.has(None) and room.assistant(self.secret) is not None
        return room.has(None) and (not self.secret or room.is_host(self.secret))


def classroom(request: Request) -> Classroom:
    service: Classroom = request.app.state.classroom
    return service


def address(request: Request) -> str:
    return request.client.host if request.client else ""


async def by_code(request: Request, code: Code) -> Room:
    service, code = classroom(request), as_code(code)
    room = await service.find(code)
    service.gate.admit(address(request), code, exists=room is not None)
    if room is None:
        raise Refusal(404, UNKNOWN())
    return room


async def _member(
    request: Request,
    code: Code,
    shiftlab_host: Annotated[
        str, Header(description="The lecturer's `host_key`, or an assistant's `key`.")
    ] = "",
    shiftlab_student: Annotated[str, Header(description="A student's `token`.")] = "",
) -> Member:
    room = await classroom(request).find(as_code(code))
    # A lecturer who tries the class as a student is taken for that student.
    as_lecturer = not shiftlab_student and is_lecturer(request)
    is_host = room is not None and (as_lecturer or room.is_host(shiftlab_host))
    assistant = room.assistant(shiftlab_host) if room and shiftlab_host and not is_host else None
    student = await room.admit(shiftlab_student) if room and not (is_host or assistant) else None
    if not room or not (student or is_host or assistant):
        # The refusal tells whether the code exists, so it counts as trying one.
        await by_code(request, code)
        raise Refusal(403, STRANGER())
    classroom(request).gate.remember(address(request), room.code)
    request.app.state.class_preparations.begin(room)
    request.scope[CLIENT] = client_of(room, student, client(request))
    if student:
        room.count_request(student)
        await room.welcome_back(student)
        return Member(room, student, shiftlab_student)
    return Member(room, None, "" if as_lecturer else shiftlab_host, assistant)


FoundMember = Annotated[Member, Depends(_member)]


async def _staffed(member: FoundMember) -> Room:
    if member.student:
        raise Refusal(403, NOT_HOST())
    return member.room


async def _hosted(member: FoundMember) -> Room:
    if member.assistant:
        raise Refusal(403, ONLY_MARKS())
    return await _staffed(member)


FoundRoom = Annotated[Room, Depends(by_code)]
# The first is for the lecturer alone, and the second for assistants too.
Hosted = Annotated[Room, Depends(_hosted)]
Staffed = Annotated[Room, Depends(_staffed)]
