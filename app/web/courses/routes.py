"""Starting, reading, copying and deleting a course, its assistants, and its grades."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from fastapi import APIRouter, Depends, Request, Response

from ...teaching.classroom.records import State
from ...teaching.courses.course import Course
from ...teaching.courses.gradebook import Table, grades
from ..classroom.members import address, classroom
from ..classroom.routes import Wait
from ..http.lecturer import is_lecturer, lecturer_only
from ..http.openapi import media, problems
from .members import Key, Owned, Staffed, join_url
from .schemas import (
    CourseChange,
    InvitedAssistant,
    ListedCourse,
    NewAssistant,
    NewCourse,
    NextTerm,
    Overview,
    StartedCourse,
)
from .views import overview

Format = Literal["csv", "xlsx"]
MEDIA = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
LECTURER = [Depends(lecturer_only)]

router = APIRouter(tags=["Courses"], responses=problems(404, 422, 429), strict_content_type=False)


def _started(request: Request, course: Course) -> StartedCourse:
    classroom(request).gate.remember(address(request), course.id)
    return StartedCourse(id=course.id, join_url=join_url(request, course.id))


@router.post("/courses", status_code=201, dependencies=LECTURER, responses=problems(413, 507))
async def start_course(request: Request, asked: NewCourse) -> StartedCourse:
    """Start a course. This, and whatever changes a course, needs the lecturer's key."""
    return _started(request, await classroom(request).courses.start(asked.title))


@router.get("/courses", dependencies=LECTURER)
async def list_courses(request: Request) -> list[ListedCourse]:
    """Every course on this server, the newest first."""
    return [
        ListedCourse(
            id=id, join_url=join_url(request, id), title=title, students=students, classes=classes
        )
        for id, title, students, classes in await classroom(request).courses.listed()
    ]


@router.get("/courses/{course}")
async def get_course(request: Request, found: Staffed, shiftlab_host: Key = "") -> Overview:
    """The course at a glance: each class and question, and each student's scores."""
    assistant = None if is_lecturer(request) else found.assistant(shiftlab_host)
    return await overview(found, join_url(request, found.id), assistant)


@router.patch("/courses/{course}", status_code=204, responses=problems(413, 507))
async def change_course(found: Owned, asked: CourseChange) -> None:
    """Rename the course, or choose whether a number is enough to join it."""
    await found.change(**asked.model_dump(exclude_none=True))


@router.delete("/courses/{course}", status_code=204, responses=problems(507))
async def delete_course(request: Request, found: Owned) -> None:
    """Remove the course with its list, its classes and all that its students sent."""
    await classroom(request).courses.delete(found)


@router.post("/courses/{course}/again", status_code=201, responses=problems(413, 507))
async def teach_course_again(
    request: Request, found: Owned, asked: NextTerm | None = None
) -> StartedCourse:
    """Copy the course's classes and points, with their dates moved and nobody in them."""
    service, term = classroom(request), asked or NextTerm.model_validate({})

    def moved(time: float | None) -> float | None:
        local = datetime.fromtimestamp(time, term.timezone or UTC) if time else None
        return (local + timedelta(days=term.days)).timestamp() if local else None

    title, links_only = term.title or found.about.title, found.about.links_only
    copy = await service.courses.start(title, links_only=links_only)
    try:
        for room in list(found.rooms.values()):
            was = room.state
            state = State(
                opens=moved(was.opens),
                deadline=moved(was.deadline),
                title=was.title,
                points=was.points,
            )
            await service.start(replace(room.setup, course_id=copy.id), state)
    except Exception:
        await service.courses.delete(copy)
        raise
    return _started(request, copy)


@router.post("/courses/{course}/assistants", status_code=201, responses=problems(409, 413, 507))
async def add_assistant(request: Request, found: Owned, asked: NewAssistant) -> InvitedAssistant:
    """Issue a link that can read the course and mark, and can change nothing else."""
    one, key = await found.add_assistant(asked.name)
    url = f"{join_url(request, found.id)}/staff#{key}"
    return InvitedAssistant(id=one.id, name=one.name, key=key, url=url)


@router.delete("/courses/{course}/assistants/{assistant}", status_code=204, responses=problems(507))
async def withdraw_assistant(found: Owned, assistant: int) -> None:
    """End an assistant's link at once. The marks that they gave stay."""
    await found.withdraw(assistant)


@router.get(
    "/courses/{course}/grades.{format}",
    response_class=Response,
    responses=media(*MEDIA.values()) | problems(409),
)
async def get_course_grades(
    request: Request, found: Staffed, format: Format, wait: Wait = 60
) -> Response:
    """The class list without the grades that it came with, and with a column for each class."""
    marker = classroom(request).marker
    await asyncio.gather(*(marker.catch_up(room, wait) for room in found.rooms.values()))
    return await as_file(grades(found), f"shiftlab-grades-{found.id}", format)


async def as_file(table: Table, name: str, format: Format) -> Response:
    content = await asyncio.to_thread(table.as_csv if format == "csv" else table.as_xlsx)
    headers = {
        "content-disposition": f'attachment; filename="{name}.{format}"',
        "cache-control": "no-store",
    }
    return Response(content, headers=headers, media_type=MEDIA[format])
