"""Who is asking a course: the lecturer, an assistant, a student, or someone with only its link."""

from typing import Annotated

from fastapi import Depends, Header, Path, Request

from ...errors import Refusal
from ...i18n import phrase
from ...teaching.classroom.codes import as_code
from ...teaching.courses.course import Course
from ...teaching.courses.records import Seat
from ...teaching.courses.service import UNKNOWN
from ..classroom.members import ONLY_MARKS, address, classroom
from ..http.addresses import public_base
from ..http.lecturer import is_lecturer, lecturer_only

NOT_STAFF = phrase(
    "course.not-staff",
    "This is for the lecturer and the assistants. Sign in as the lecturer, or open an assistant's "
    "link that has not been withdrawn.",
)
STRANGER = phrase("course.stranger", "This needs the token of a student on the course's list.")

Id = Annotated[str, Path(description="The course's id.")]
Key = Annotated[str, Header(description="An assistant's `key`. The lecturer needs none.")]


def join_url(request: Request, id: str) -> str:
    return f"{public_base(request)}/course/{id}"


async def by_id(request: Request, course: Id) -> Course:
    """An id is guarded against trying as a class's code is."""
    service, id = classroom(request), as_code(course)
    found = await service.courses.find(id)
    if not (found and is_lecturer(request)):
        service.gate.admit(address(request), id, exists=found is not None)
    if found is None:
        raise Refusal(404, UNKNOWN())
    return found


FoundCourse = Annotated[Course, Depends(by_id)]


async def _staffed(request: Request, found: FoundCourse, shiftlab_host: Key = "") -> Course:
    if not (is_lecturer(request) or found.assistant(shiftlab_host)):
        raise Refusal(403, NOT_STAFF())
    return found


async def _owned(request: Request, found: FoundCourse) -> Course:
    if not is_lecturer(request) and found.assistant(request.headers.get("shiftlab-host", "")):
        raise Refusal(403, ONLY_MARKS())
    await lecturer_only(request)
    return found


async def _own_seat(
    found: FoundCourse,
    shiftlab_student: Annotated[str, Header(description="A student's `token`.")] = "",
) -> Seat:
    if (seat := await found.admit(shiftlab_student)) is None:
        raise Refusal(403, STRANGER())
    return seat


Staffed = Annotated[Course, Depends(_staffed)]
Owned = Annotated[Course, Depends(_owned)]
OwnSeat = Annotated[Seat, Depends(_own_seat)]
