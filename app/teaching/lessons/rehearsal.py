"""The mistakes of a step that only its runs can show.

This is the one check behind the editor, the upload, ``prepare`` and ``export``. It trains nothing:
it judges the runs that it is given.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isclose, log
from typing import Any

from ...engine.requests.links import write
from ...engine.runs.snapshot import Snapshot
from ...errors import Refusal
from ...i18n import _
from ...kit.charts import Chart
from ...kit.trial import Json
from .checking import check
from .lesson import BarsView, Goal, Guess, Headline, Numeric, Step, deciding
from .markdown import placeholders
from .mistakes import Mistake
from .numbers import Values, exact_value, values_of, written
from .pictures import absent, picture, picture_and_mistakes, result_for, showable, step_placeholders


@dataclass(frozen=True)
class Rehearsed:
    """What one position of a step's controls gave."""

    mistakes: list[Mistake]
    reaches_goal: bool = False


def rehearse(step: Step, settings: Json, run: Snapshot) -> Rehearsed:
    """`settings` are among the step's reachable ones, and `run` is theirs."""
    result, lab = result_for(step, run), run.experiment
    values = values_of(step.numbers, lab, result)
    mistakes = picture_and_mistakes(showable(step, run), lab, result, answered=True)[1]
    if settings != step.settings:
        mistakes = [_at(step, settings, one) for one in (*mistakes, *_gaps(step, values))]
    elif not mistakes:
        mistakes = [*_off_slider(step, values), *_given_away(step, run, values)]
    reached = False
    with suppress(Refusal):
        reached = isinstance(step.question, Goal) and check(step, values, None).correct
    return Rehearsed(mistakes, reached)


def failed(step: Step, settings: Json, reason: str) -> Rehearsed:
    mistake = Mistake(step.link_line, _("This cannot be run. {reason}").format(reason=reason))
    return Rehearsed([mistake if settings == step.settings else _at(step, settings, mistake)])


def step_mistakes(step: Step, tried: Sequence[Rehearsed]) -> list[Mistake]:
    """The first on each line. A goal is judged only once every stop has been tried."""
    found = [mistake for one in tried for mistake in one.mistakes]
    is_whole = len(tried) == len(step.reachable_settings())
    is_missed = is_whole and not found and not any(one.reaches_goal for one in tried)
    # Only code could show whether an exercise's goal can be reached, and the server runs none.
    if isinstance(step.question, Goal) and is_missed and not step.exercise:
        reason = _("No stop of the controls reaches this goal. Add a stop, or ask for less.")
        found.append(Mistake(step.question.line, reason))
    by_line = {mistake.line: mistake for mistake in reversed(found)}
    return [by_line[line] for line in sorted(by_line)]


def _at(step: Step, settings: Json, mistake: Mistake) -> Mistake:
    stops = write({control.setting: settings[control.setting] for control in step.controls})
    return Mistake(
        mistake.line, _("At {stops}: {reason}").format(stops=stops, reason=mistake.reason)
    )


def _gaps(step: Step, values: Values) -> Iterator[Mistake]:
    """The bars and the caption follow the controls, so they need a value at every stop."""
    for bar in step.view.bars if isinstance(step.view, BarsView) else ():
        if values[bar.number] is None:
            reason = _("The bar “{label}” is empty, since this run has no value for “{name}”.")
            line = bar.line or step.numbers[bar.number].line
            yield Mistake(line, reason.format(label=bar.label, name=bar.number))
    for name, _line in placeholders(step.caption or "", step.markup):
        if values[name] is None:
            yield absent(step, name)


def _off_slider(step: Step, values: Values) -> Iterator[Mistake]:
    if isinstance(guess := step.question, Guess):
        answer = values[guess.target]
        if answer is not None and not guess.low <= answer <= guess.high:
            reason = _("The answer is {answer}, but the slider runs from {low:g} to {high:g}.")
            shown = written(step.numbers, values)[guess.target]
            yield Mistake(guess.line, reason.format(answer=shown, low=guess.low, high=guess.high))


def _given_away(step: Step, run: Snapshot, values: Values) -> Iterator[Mistake]:
    """The reader has refused what the file alone gives away. Here the run does."""
    if not isinstance(step.question, Guess | Numeric):
        return
    result, lab = result_for(step, run), run.experiment
    for name in deciding(step.question):
        answer = exact_value(step.numbers[name], lab, result)
        # All and none are often the right answer to two different questions.
        if answer is None or answer in (0, 1):
            return
        shown = step_placeholders(step)
        if isinstance(step.view, BarsView) and step.holds_back:
            shown |= {bar.number for bar in step.view.bars if not bar.held_back}
        is_twin = any(
            Headline in (type(step.numbers[name]), type(step.numbers[other]))
            and exact_value(step.numbers[other], lab, result) == answer
            for other in shown
        )
        before, after = (
            _count_marks(picture(showable(step, run), lab, result, answered=state).chart, answer)
            for state in (False, True)
        )
        if is_twin or 0 < before == after:
            reason = _("The answer, {answer}, is on screen before it is asked for. Use “reveal”.")
            shown_as = written(step.numbers, values)[name]
            yield Mistake(step.question.line, reason.format(answer=shown_as))


def _count_marks(chart: Chart | None, value: float) -> int:
    """How many of the chart's marks stand at `value`, on a linear or a logit axis."""
    places = [value, log(value / (1 - value))] if 0 < value < 1 else [value]
    traces = chart.figure["data"] if chart else []
    marks = (t for t in traces if t.get("name") and t.get("mode") != "lines")
    cells: list[Any] = [cell for trace in marks for axis in "xy" for cell in trace.get(axis, ())]
    numbers = (cell for cell in cells if isinstance(cell, int | float))
    return sum(any(isclose(cell, at, abs_tol=6e-5) for at in places) for cell in numbers)
