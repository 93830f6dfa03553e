"""The lesson editor's page, and the texts that it starts from."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from ...i18n import _
from ...labs.registry import LABS
from ...teaching.lessons.link_lesson import step_source
from ...teaching.lessons.shared_link import SharedLink
from ..http.rendering import render
from .routes import lesson_store, source_for

router = APIRouter(include_in_schema=False)


@router.get("/write")
def editor_page(request: Request, lesson: str = "", link: str = "") -> Response:
    """Starts from a `lesson`, from a lab's `link`, or from a small example."""
    store = lesson_store(request)
    if lesson:
        source = source_for(request, lesson, store.get(lesson))
    elif link:
        shared = SharedLink.read(link, LABS, request.app.state.datasets, "link")
        source = f"# {_('My lesson')}\n\n{step_source(shared)}"
    else:
        source = _example()
    starts = {id: store.get(id).lesson.title for id in store.offered}
    data = {"source": source, "lesson": lesson, "key": request.app.state.settings.access_key}
    return HTMLResponse(render(request, "editor.html", starts=starts, data=data))


def _example() -> str:
    block = [
        "```step",
        "link: /lab/sample-size?sizes=20",
        "number: seen = train_accuracy",
        "number: fresh = test_accuracy",
        f"bar: seen | {_('Training images')}",
        f"reveal: fresh | {_('Test images')}",
        "```",
    ]
    paragraphs = [
        f"# {_('My lesson')}",
        f"## {_('A step of words')}",
        _("A model gets $k$ of $n$ images right, so its **accuracy** is $k/n$."),
        f"### {_('It gets 15 of 20 right. What is its accuracy?')} `answer 75% within 1`",
        f"## {_('A step with a lab')}",
        _("This network gets {seen} of its 20 training images right."),
        "\n".join(block),
        f"### {_('How many new images does it get right?')} `guess fresh`",
        _("It is {score}. Say here why.").replace("score", "fresh"),
        f"## {_('What you learnt')} `ending`",
        f"- {_('Test a model on images that it has not seen.')}",
    ]
    return "\n\n".join(paragraphs) + "\n"
