"""A course's students: joining, their marks, and what the lecturer can settle for one."""

from fastapi import APIRouter, Request, Response

from ...teaching.classroom.codes import new_secret
from ...teaching.courses.gradebook import personal_links, roster_of
from ..classroom.members import address
from ..classroom.schemas import Joining, Readmitted
from ..http.lecturer import lecturer
from ..http.openapi import media, problems
from .members import FoundCourse, Owned, OwnSeat, Staffed, join_url
from .routes import as_file
from .schemas import CourseReport, Enrolled, SeatChange
from .views import report

router = APIRouter(tags=["Courses"], responses=problems(404, 422, 429), strict_content_type=False)


@router.post("/courses/{course}/students", status_code=201, responses=problems(409, 413, 507))
async def join_course(request: Request, found: FoundCourse, asked: Joining) -> Enrolled:
    """Join for the term, with a number on the list as `name`. This needs no access key."""
    token = asked.token or new_secret()
    seat = await found.admit(token) or await found.claim(token, asked.name or "", address(request))
    return Enrolled(token=token, student=seat.number)


@router.get("/courses/{course}/me")
async def get_own_report(found: FoundCourse, seat: OwnSeat) -> CourseReport:
    """What is open and due for this student, and their marks."""
    return report(found, seat, for_staff=False)


@router.get("/courses/{course}/students/{student}")
async def get_student_report(found: Staffed, student: int) -> CourseReport:
    """One student's marks, including those that they cannot see yet."""
    return report(found, found.seat(student), for_staff=True)


@router.patch(
    "/courses/{course}/students/{student}", status_code=204, responses=problems(409, 413, 507)
)
async def settle_student(found: Owned, student: int, asked: SeatChange) -> None:
    """Correct a mistyped number, or dismiss a second claim."""
    if asked.number is not None:
        await found.renumber(student, asked.number)
    if asked.dismiss_claim:
        await found.dismiss_claim(student)


@router.delete("/courses/{course}/students/{student}", status_code=204, responses=problems(507))
async def clear_student(found: Owned, student: int) -> None:
    """Remove a student's answers and marks, and free their number. One who was dropped goes."""
    await found.clear(student)


@router.post("/courses/{course}/students/{student}/readmit", responses=problems(507))
async def readmit_to_course(request: Request, found: Owned, student: int) -> Readmitted:
    """Give a student a new link, with their answers. Their old link and browsers then fail.

    Unless the course takes only links, they can instead give their number again, once, for a day.
    """
    token = await found.readmit(student, lecturer(request).key)
    return Readmitted(token=token, url=f"{join_url(request, found.id)}#{token}")


@router.post(
    "/courses/{course}/links.csv",
    response_class=Response,
    responses=media("text/csv") | problems(409, 507),
)
async def issue_personal_links(request: Request, found: Owned) -> Response:
    """The list with each student's own link, for a mail merge. Numbers then let nobody in."""
    roster_of(found)
    tokens, base = await found.personal_links(lecturer(request).key), join_url(request, found.id)
    table = personal_links(found, {id: f"{base}#{token}" for id, token in tokens.items()})
    return await as_file(table, f"shiftlab-links-{found.id}", "csv")
