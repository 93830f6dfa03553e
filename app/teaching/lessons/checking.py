"""Checking an answer against a run's numbers. Nothing here knows any particular lab."""

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Annotated, Any

from pydantic import Field

from ...data.datasets import Datasets
from ...engine.requests.request import resolved
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase, say
from ...kit.lab import Lab
from ...kit.trial import Json
from .lesson import Choice, Condition, Goal, Guess, Numeric, Question, Step, compared, deciding
from .markdown import to_html
from .numbers import Values, written

# A guess is right when it is within this share of its slider's length: 5 points of a percentage.
CLOSE = 0.05
LARGEST = 1e15
_RELATIONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

UNANSWERABLE = phrase(
    "lesson.unanswerable",
    "This run has no value for “{name}”, perhaps because its models diverged, so the question has "
    "no answer.",
)


@dataclass(frozen=True)
class Earned:
    """How far an exercise has come.

    credit: the share of its points, from 0 to 1.
    level: the index of the level that gave them, short of the goal.
    bound: what the number in the goal's first condition must reach.
    """

    credit: float
    level: int | None
    bound: float | None


@dataclass(frozen=True)
class Verdict:
    """correct: whether the answer was right, or the goal is reached.
    answer: the right answer, as the number to be guessed or the index of an option.
    reason: why, as HTML. A goal keeps its reason back until it is reached, and has its level's.
    """

    correct: bool
    answer: float | int | None
    reason: str | None
    earned: Annotated[Earned | None, Field(exclude_if=lambda earned: earned is None)] = None


def is_run_of(step: Step, experiment: Lab[Any], params: Json, datasets: Datasets) -> bool:
    """Whether the step's controls can give these settings. Any seed will do, since a student
    of a stored homework may have their own.
    """
    if experiment.id != step.experiment:
        return False
    chosen = {control.setting: params.get(control.setting) for control in step.controls}
    if step.settings | chosen not in step.reachable_settings():
        return False
    seed = {"seed": params["seed"]} if "seed" in params else {}
    expected = resolved(experiment, step.settings | chosen | seed, datasets).params
    return bool(expected.model_dump() == params)


def check(step: Step, values: Values, answer: float | None) -> Verdict:
    """`answer` is a number in the unit shown, or the index of an option. None asks to be told, and
    is all that a goal takes, since the run itself is the answer to a goal.
    """
    question = step.question
    assert question
    check_form(question, answer)
    needed = compared(question.conditions) if isinstance(question, Goal) else deciding(question)
    if step.excuse and any(values[name] is None for name in needed):
        reason = f"{excuse(step)} {_('So every answer counts as right.')}"
        return Verdict(True, None, to_html(reason))
    explained = partial(to_html, numbers=written(step.numbers, values), markup=step.markup)
    match question:
        case Guess(target=side) | Numeric(answer=side):
            right, reason = _known(side, values), explained(question.reason)
        case Choice(options=options):
            right = _right_option(question, values)
            reason = explained(options[right].reason)
            # A computed option's reason is about a run in which it is right, so it cannot be shown.
            if options[right].correct and answer not in (None, right):
                reason = explained(options[int(answer or 0)].reason) + reason
        case Goal():
            reached, level = _are_met(question.conditions, values), _level(question, values)
            why = question if reached else None if level is None else question.levels[level]
            earned = _earned(question, values, reached) if step.exercise else None
            return Verdict(reached, None, explained(why.reason) if why else None, earned)
    low, high = right_answers(question, right)
    return Verdict(answer is not None and low <= answer <= high, right, reason)


def _are_met(conditions: Sequence[Condition], values: Values) -> bool:
    """A run whose models diverged has simply not met them."""
    scored = all(values[name] is not None for name in compared(conditions))
    return scored and _hold(conditions, values)


def _level(goal: Goal, values: Values) -> int | None:
    met = (at for at, level in enumerate(goal.levels) if _are_met(level.conditions, values))
    return next(met, None)


def _earned(goal: Goal, values: Values, reached: bool) -> Earned:
    first, level = goal.conditions[0], None if reached else _level(goal, values)
    is_known = not isinstance(first.bound, str) or values[first.bound] is not None
    credit = float(reached) if level is None else goal.levels[level].credit
    return Earned(credit, level, _bound(first, values) if is_known else None)


def excuse(step: Step) -> str:
    return say({"code": step.excuse or "", "args": {}})


def right_answers(question: Question, right: float) -> tuple[float, float]:
    """The least and the most that count as right. An exported page compares answers with these."""
    if isinstance(question, Numeric):
        # In binary, 0.3 - 0.1 is not 0.2.
        middle, margin = Decimal(str(right)), Decimal(str(question.tolerance))
        return float(middle - margin), float(middle + margin)
    tolerance = CLOSE * (question.high - question.low) if isinstance(question, Guess) else 0
    return round(right - tolerance, 9), round(right + tolerance, 9)


def margin(conditions: Iterable[Condition], values: Values) -> float | None:
    """How far a run is past the condition that it meets least well. Short of it, this is negative.

    It is None if the run lacks one of the numbers.
    """
    if any(values[name] is None for name in compared(conditions)):
        return None
    return min(
        (_known(one.number, values) - _bound(one, values)) * (1 if ">" in one.relation else -1)
        for one in conditions
    )


def check_form(question: Question, answer: float | None) -> None:
    match question:
        case _ if answer is None:
            return
        case Guess(low=low, high=high) if not low <= answer <= high:
            problem = _("value must be a number from {low:g} to {high:g}.")
            raise SettingsError({"value": problem.format(low=low, high=high)})
        case Numeric() if not -LARGEST <= answer <= LARGEST:
            problem = _("value must be a number from {low:g} to {high:g}.")
            raise SettingsError({"value": problem.format(low=-LARGEST, high=LARGEST)})
        case Choice(options=options) if answer not in range(len(options)):
            problem = _("value must be the index of an option, from 0 to {last}.")
            raise SettingsError({"value": problem.format(last=len(options) - 1)})
        case Goal():
            raise SettingsError({"value": _("A goal takes no value: the run is the answer.")})


def _right_option(question: Choice, values: Values) -> int:
    for index, option in enumerate(question.options):
        if option.correct or (option.conditions and _hold(option.conditions, values)):
            return index
    return next(index for index, option in enumerate(question.options) if not option.conditions)


def _hold(conditions: Iterable[Condition], values: Values) -> bool:
    return all(
        _RELATIONS[condition.relation](_known(condition.number, values), _bound(condition, values))
        for condition in conditions
    )


def _bound(condition: Condition, values: Values) -> float:
    bound = _known(condition.bound, values)
    return round(bound + condition.offset, 9) if condition.offset else bound


def _known(side: str | float, values: Values) -> float:
    value = values[side] if isinstance(side, str) else side
    if value is None:
        raise Refusal(409, UNANSWERABLE(name=side))
    return value
