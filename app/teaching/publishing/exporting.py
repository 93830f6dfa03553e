"""What a lesson's page would ask a server about one run, answered beforehand for a static site."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import urlencode

from pydantic import TypeAdapter
from pydantic_core import to_json

from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal
from ...i18n import use_language
from ..lessons.checking import Verdict, check, right_answers
from ..lessons.lesson import BarsView, Choice, Exercise, Goal, Lesson, Step
from ..lessons.link_lesson import with_link_words
from ..lessons.pictures import step_picture, step_values

# Each request, as its path under /api/v1 with its query, has a body or is refused.
Answers = dict[str, bytes | Refusal]
_VERDICT = TypeAdapter(Verdict)


def address(path: str, **query: object) -> str:
    """This is how static/js/core/api.js looks a request up."""
    return f"{path}?{urlencode(query)}"


def without_exercise(step: Step) -> Step:
    """A site keeps the step's words and the published methods, and says what it leaves out."""
    if step.exercise is None:
        return step
    view = step.view
    if isinstance(view, BarsView):
        view = BarsView([bar for bar in view.bars if bar.number not in step.own_numbers])
    return replace(step, view=view, question=None, exercise=Exercise(step.exercise.kind, ""))


def step_answers(
    id: str,
    lessons: Mapping[str, Lesson],
    steps: Sequence[int],
    run: Snapshot | None,
    *,
    is_link: bool,
) -> dict[str, Answers]:
    """In each language, the pictures and verdicts that these steps make of the run. Steps of words
    alone have no run.
    """
    answers: dict[str, Answers] = {code: {} for code in lessons}
    for code, lesson in lessons.items():
        with use_language(code):
            for index in steps:
                path = f"lessons/{id}/steps/{index + 1}"
                answers[code].update(
                    _of_step(path, without_exercise(lesson.steps[index]), run, is_link)
                )
    return answers


def _of_step(
    path: str, step: Step, run: Snapshot | None, is_link: bool
) -> Iterator[tuple[str, bytes | Refusal]]:
    # What is asked is about the step's own settings, and locks the controls meanwhile.
    is_own = not run or all(run.params[name] == value for name, value in step.settings.items())
    is_asked = is_own and step.is_asked
    for answered in (False, True) if is_asked else (True,):
        if run:
            drawn = step_picture(step, run, answered=answered)
            if is_link:
                drawn = with_link_words(drawn, run, answered=answered)
            query = {"run": run.id, "answered": str(answered).lower()}
            yield address(f"{path}/picture", **query), to_json(drawn)
    if is_asked or isinstance(step.question, Goal):
        yield address(f"{path}/check", run=run.id if run else ""), _verdict(step, run)


def _verdict(step: Step, run: Snapshot | None) -> bytes | Refusal:
    """With the answers that count as right, and for a choice the reason that each option gets."""
    assert step.question
    values = step_values(step, run)
    try:
        verdict = check(step, values, None)
    except Refusal as refusal:
        return refusal
    right = verdict.answer
    accepted = None if right is None else right_answers(step.question, right)
    options = step.question.options if isinstance(step.question, Choice) else []
    reasons = [check(step, values, index).reason for index in range(len(options))]
    return to_json(_VERDICT.dump_python(verdict) | {"accepted": accepted, "reasons": reasons})
