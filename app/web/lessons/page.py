"""A lesson's page."""

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from markupsafe import Markup

from ...engine.requests import links
from ...engine.requests.request import digest
from ...engine.requests.schema import schema
from ...engine.requests.wording import setting_text
from ...kit.trial import Json
from ...labs.registry import LABS
from ...teaching.lessons.lesson import Choice, Control, Lesson, Step
from ...teaching.lessons.markdown import line_to_html, to_html
from ...teaching.lessons.store import DRAFT
from ..http.addresses import loopback_only, public_base, root
from ..http.lecturer import is_lecturer
from ..http.rendering import render
from ..runs.routes import cached_response
from .routes import FoundLesson, gets_solutions, lesson_store
from .schemas import QuestionDocument, StepDocument

router = APIRouter(include_in_schema=False)


@router.get("/lesson/{id}")
async def lesson_page(request: Request, id: str, file: FoundLesson, step: str = "1") -> Response:
    """A step that the lesson does not have opens its first."""
    numbers = {str(number): number for number in range(1, len(file.lesson.steps) + 1)}
    solves = file.lesson.has_exercises and gets_solutions(request, id)
    make = partial(_page, request, id, file.lesson, numbers.get(step, 1), solves)
    asked = tuple(request.query_params.multi_items())
    key = "lesson", id, asked, public_base(request), is_lecturer(request), solves
    return await cached_response(request, key, make, "text/html")


def _page(request: Request, id: str, lesson: Lesson, number: int, solves: bool) -> bytes:
    store = lesson_store(request)
    later = store.offered[store.offered.index(id) + 1 :] if id in store.offered else []
    following = {"id": later[0], "title": store.get(later[0]).lesson.title} if later else None
    data: Json = {"following": following, "is_lecturer": is_lecturer(request)}
    data["has_solutions"] = solves
    return lesson_html(request, id, lesson, number, is_draft=id.startswith(DRAFT), **data)


def edition(lesson: Lesson) -> str:
    """Tells whether the answers kept in a browser still fit the lesson. Its words do not count."""
    questions = (QuestionDocument.of(step) for step in lesson.steps)
    asked = [one and (one.kind, one.low, one.high, len(one.options or ())) for one in questions]
    return digest([step.reachable_settings() for step in lesson.steps], asked)[:12]


def lesson_html(
    request: Request,
    id: str,
    lesson: Lesson,
    number: int,
    template: str = "lesson.html",
    sheet: str = "css/lesson-page.css",
    **data: Any,
) -> bytes:
    """Render the page at step `number`. `data` adds to what its scripts get, or replaces it."""
    return render(
        request,
        template,
        sheet=sheet,
        id=id,
        lesson=lesson,
        number=number,
        opens_with_chart=lesson.steps[number - 1].view.kind == "chart",
        markdown=lambda text, markup: Markup(to_html(text, markup=markup)),
        lab_query=links.write(lesson.steps[number - 1].settings),
        present=request.query_params.get("view.present", "0").lower() not in ("0", "false"),
        data={
            "id": id,
            "title": lesson.title,
            "edition": edition(lesson),
            "images": f"{root(request)}/api/v1/lessons/{id}/images",
            "steps": [step_data(step) for step in lesson.steps],
            "base": public_base(request),
            "loopback": loopback_only(request),
            "key": request.app.state.settings.access_key,
            **data,
        },
    ).encode()


def _stops(step: Step, control: Control) -> list[Json]:
    """A list is worded here. The page words a number or a choice as its control does."""
    lab, name, stops = LABS.get(step.experiment or ""), control.setting, []
    for stop in control.stops:
        label = stop.label
        if lab and not label and isinstance(stop.value, list):
            label = setting_text(lab, step.settings | {name: stop.value}, name, {})
        stops.append({"value": stop.value, "label": label})
    return stops


def step_data(step: Step) -> Json:
    """The step as the API gives it, with what its controls are called and its words as HTML."""
    # A plug-in's lab, or one of its settings, may be gone. The step's picture then says so.
    lab = LABS.get(step.experiment or "")
    fields = schema(lab.settings)["properties"] if lab else {}
    options = step.question.options if isinstance(step.question, Choice) else []
    line = partial(line_to_html, markup=step.markup)
    return {
        **StepDocument.of(step).model_dump(mode="json"),
        "shows": step.view.kind,
        "stops": {control.setting: _stops(step, control) for control in step.controls},
        "fields": {
            control.setting: fields.get(control.setting, {"title": control.setting})
            | ({"title": control.label} if control.label else {})
            for control in step.controls
        },
        "html": {
            "caption": step.caption and line(step.caption),
            "prompt": step.prompt and line(step.prompt),
            "options": [line(option.text) for option in options],
            "levels": [line(level.text) for level in step.levels],
        },
    }
