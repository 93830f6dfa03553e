"""A course's pages. Anyone with its link can fetch them, so they hold no name."""

from base64 import b64encode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from ...teaching.classroom.limits import MAX_NAME, MAX_TITLE
from ..http.addresses import loopback_only
from ..http.lecturer import is_lecturer
from ..http.rendering import render
from ..labs.share import qr_code
from ..lessons.routes import lesson_store
from .members import FoundCourse, join_url

router = APIRouter(include_in_schema=False)


@router.get("/course/{course}")
@router.get("/course/{course}/")
async def course_page(request: Request, found: FoundCourse) -> Response:
    about = found.about
    data = {"course": about.id, "join_url": join_url(request, about.id)}
    page = render(
        request,
        "course_student.html",
        title=about.title,
        links_only=about.links_only,
        id_column=about.roster.id_column if about.roster else None,
        longest=MAX_NAME,
        is_lecturer=is_lecturer(request),
        data=data,
    )
    return HTMLResponse(page)


@router.get("/course/{course}/staff")
def staff_page(request: Request, found: FoundCourse) -> Response:
    url, store = join_url(request, found.id), lesson_store(request)
    offered = store.offered if is_lecturer(request) else ()
    page = render(
        request,
        "course_staff.html",
        title=found.about.title,
        lessons={id: store.get(id).lesson.title for id in offered},
        qr=f"data:image/svg+xml;base64,{b64encode(qr_code(url)).decode()}",
        longest=MAX_TITLE,
        join_url=url,
        data={
            "course": found.id,
            "is_lecturer": is_lecturer(request),
            "loopback": loopback_only(request),
            "key": None,
        },
    )
    return HTMLResponse(page)
