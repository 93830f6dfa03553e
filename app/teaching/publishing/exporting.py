"""What a lesson's page would ask a server about one run, answered beforehand for a static site."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from urllib.parse import urlencode

from pydantic_core import to_json

from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal
from ...i18n import use_language
from ..lessons.checking import check, right_answers
from ..lessons.lesson import Choice, Goal, Guess, Lesson
from ..lessons.link_lesson import with_link_words
from ..lessons.numbers import values_of
from ..lessons.pictures import result_for, step_picture

# Each request, as its path under /api/v1 with its query, has a body or is refused.
Answers = dict[str, bytes | Refusal]


def address(path: str, **query: object) -> str:
    """This is how static/js/core/api.js looks a request up."""
    return f"{path}?{urlencode(query)}"


def step_answers(
    id: str, lessons: Mapping[str, Lesson], steps: Sequence[int], run: Snapshot, *, is_link: bool
) -> dict[str, Answers]:
    """In each language, the pictures and verdicts that these steps make of the run."""
    answers = {}
    for code, lesson in lessons.items():
        with use_language(code):
            answers[code] = dict(_in_one_language(id, lesson, steps, run, is_link))
    return answers


def _in_one_language(
    id: str, lesson: Lesson, steps: Sequence[int], run: Snapshot, is_link: bool
) -> Iterator[tuple[str, bytes | Refusal]]:
    for index in steps:
        step, path = lesson.steps[index], f"lessons/{id}/steps/{index + 1}"
        # A guess or a choice is about the step's own settings, and locks the controls meanwhile.
        is_own = all(run.params[name] == value for name, value in step.settings.items())
        is_asked = is_own and isinstance(step.question, Guess | Choice)
        for answered in (False, True) if is_asked else (True,):
            drawn = step_picture(step, run, answered=answered)
            if is_link:
                drawn = with_link_words(drawn, run, answered=answered)
            query = {"run": run.id, "answered": str(answered).lower()}
            yield address(f"{path}/picture", **query), to_json(drawn)
        if step.question and (is_asked or isinstance(step.question, Goal)):
            values = values_of(step.numbers, run.experiment, result_for(step, run))
            try:
                verdict = check(step.question, step.numbers, values, None)
            except Refusal as refusal:
                yield address(f"{path}/check", run=run.id), refusal
            else:
                right = verdict.answer
                accepted = None if right is None else right_answers(step.question, right)
                body = to_json(asdict(verdict) | {"accepted": accepted})
                yield address(f"{path}/check", run=run.id), body
