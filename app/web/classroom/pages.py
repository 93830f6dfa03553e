"""A class's pages: typing its code, a student's, and the lecturer's.

Anyone who has the code can fetch either of the last two, so they hold no secret and no result.
"""

from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from markupsafe import Markup

from ...engine.requests.request import resolved
from ...errors import Refusal, ShiftlabError
from ...kit.trial import Json
from ...labs.registry import LABS
from ...teaching.classroom.grading import points_of
from ...teaching.classroom.limits import MAX_COMMENT, MAX_NAME, MAX_POINTS, MAX_ROUNDS, MAX_WRITTEN
from ...teaching.classroom.records import Setup
from ...teaching.lessons.entries import takes_entries
from ...teaching.lessons.lesson import Goal, Step
from ...teaching.lessons.markdown import line_to_html
from ..http.addresses import public_base, root
from ..http.lecturer import is_lecturer
from ..http.readers import withholds
from ..http.rendering import chosen_language, page_link, render
from ..labs.share import qr_code
from ..lessons.page import lesson_html, step_data
from ..runs.routes import cached_response
from .members import FoundRoom, by_code

SHEET = "css/class-page.css"

router = APIRouter(include_in_schema=False)


@router.get("/join")
@router.get("/join/")
async def code_page(request: Request, code: str | None = None) -> Response:
    if code is None:
        return HTMLResponse(render(request, "join.html", typed="", refusal=None))
    try:
        room = await by_code(request, code)
    except Refusal as refusal:
        return _refused(request, code, refusal)
    link = page_link(root(request), f"/join/{room.code}", chosen_language(request))
    return RedirectResponse(link, 303)


def _refused(request: Request, typed: str, refusal: Refusal) -> Response:
    page = render(request, "join.html", typed=typed[:20], refusal=str(refusal))
    return HTMLResponse(page, refusal.status)


@router.get("/join/{code}")
@router.get("/join/{code}/")
async def student_page(request: Request, code: str) -> Response:
    try:
        setup = (await by_code(request, code)).setup
    except Refusal as refusal:
        return _refused(request, code, refusal)
    confined = request.app.state.settings.access_key is not None
    make = partial(_page, request, setup, "class_student.html", confined=confined)
    return await _once(request, setup, make)


@router.get("/host/{code}")
@router.get("/host/{code}/")
async def host_page(request: Request, room: FoundRoom) -> Response:
    template = "class_projector.html" if room.is_live else "class_homework.html"

    def make() -> bytes:
        join_url = f"{public_base(request)}/join/{room.code}"
        qr = f"data:image/svg+xml;base64,{b64encode(qr_code(join_url)).decode()}"
        return _page(request, room.setup, template, join_url=join_url, qr=qr, heading=room.title)

    return await _once(request, room.setup, make, room.title)


@router.get("/host/{code}/marking")
async def marking_page(request: Request, room: FoundRoom) -> Response:
    steps = {n: room.step(n) for n in points_of(room)}
    data = {
        "code": room.code,
        "course": room.setup.course_id,
        "is_lecturer": is_lecturer(request),
        "exercises": [number for number, step in steps.items() if step.exercise],
    }
    page = render(
        request,
        "class_marking.html",
        title=room.title,
        steps=steps,
        line=lambda text, markup: Markup(line_to_html(text, markup=markup)),
        limits={"comment": MAX_COMMENT, "points": MAX_POINTS},
        data=data,
    )
    return HTMLResponse(page)


async def _once(
    request: Request, setup: Setup, make: Callable[[], bytes], title: str = ""
) -> Response:
    place = request.scope["path"], chosen_language(request), public_base(request)
    private = tuple(withholds(request.app, step.settings) for step in setup.lesson.steps)
    return await cached_response(
        request, ("class page", setup.code, title, place, private), make, "text/html"
    )


def _page(request: Request, setup: Setup, template: str, **more: Any) -> bytes:
    data = {
        "key": None,
        "keyless": request.app.state.settings.access_key is None,
        "code": setup.code,
        "course": setup.course_id,
        "mode": setup.mode,
        "ask": setup.ask,
        "is_link": setup.lesson_id is None,
        "runs": f"classes/{setup.code}/runs",
        "images": f"{root(request)}/api/v1/classes/{setup.code}/images",
        "is_lecturer": template != "class_student.html",
        "limits": {"name": MAX_NAME, "written": MAX_WRITTEN, "rounds": MAX_ROUNDS},
        "steps": [_step(request, step) for step in setup.lesson.steps],
        "labels": [_labels(request, step) for step in setup.lesson.steps],
    }
    # The lesson's own id would lead to its source, which holds the reasons.
    return lesson_html(request, setup.code, setup.lesson, 1, template, SHEET, **data, **more)


def _step(request: Request, step: Step) -> Json:
    """Of the settings, the page needs only where the controls start."""
    starts = {control.setting: step.settings[control.setting] for control in step.controls}
    is_open = not withholds(request.app, step.settings)
    lab = LABS.get(step.experiment or "")
    offers = is_open and lab is not None and takes_entries(step, lab)
    goal = step.question if isinstance(step.question, Goal) else None
    unit = step.numbers[goal.conditions[0].number].unit if goal else None
    return step_data(step) | {"settings": starts, "entries": offers, "score_unit": unit}


def _labels(request: Request, step: Step) -> dict[str, dict[str, str]]:
    """The names of values that depend on the data, such as an upload's sources."""
    if not step.controls:
        return {}
    with suppress(ShiftlabError):
        found = resolved(LABS[step.experiment or ""], step.settings, request.app.state.datasets)
        return {one.setting: dict(found.choices.get(one.setting, {})) for one in step.controls}
    return {}
