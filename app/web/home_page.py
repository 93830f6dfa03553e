"""The home page."""

import asyncio
from collections.abc import Sequence
from functools import partial

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from ..i18n import _
from ..labs.registry import LABS
from ..teaching.lessons.images import MAX_ZIP_BYTES
from ..teaching.lessons.markdown import line_to_html
from ..teaching.lessons.reading.file import MAX_BYTES
from .classroom.list_routes import ListedClass, list_classes
from .courses.routes import list_courses
from .courses.schemas import ListedCourse
from .http.addresses import public_base
from .http.lecturer import is_lecturer, lecturer
from .http.rendering import chosen_language, render
from .lessons.page import edition
from .lessons.routes import lesson_store
from .runs.routes import cached_response

router = APIRouter(include_in_schema=False)


@router.get("/")
async def home(request: Request) -> Response:
    if is_lecturer(request):
        alone = [one for one in await list_classes(request) if not one.course]
        page = await asyncio.to_thread(_page, request, alone, await list_courses(request))
        response = HTMLResponse(page, headers={"cache-control": "no-store"})
        lecturer(request).sign_in(request, response)  # Each visit renews the cookie.
        return response
    key = "home", chosen_language(request), public_base(request)
    return await cached_response(request, key, partial(_page, request), "text/html")


def _page(
    request: Request, classes: list[ListedClass] | None = None, courses: Sequence[ListedCourse] = ()
) -> bytes:
    """`classes` is None for anyone but the lecturer."""
    cards = [
        {"id": lab.id, "title": _(lab.title), "question": _(lab.question), "blurb": _(lab.blurb)}
        for lab in LABS.values()
    ]
    return render(
        request,
        "home.html",
        lessons={id: lesson_store(request).get(id).lesson for id in lesson_store(request).offered},
        markdown=line_to_html,
        edition=edition,
        cards=cards,
        classes=classes,
        courses=courses,
        kilobytes=MAX_BYTES // 1024,
        megabytes=MAX_ZIP_BYTES // 2**20,
    ).encode()
