"""A step's exercise: its ``exercise`` line, and its blocks of starter code and solution."""

from collections.abc import Sequence
from typing import Any

from ....i18n import _
from ....kit.lab import Lab
from ..lesson import MAX_CODE, Exercise, Goal, Step, compared
from ..mistakes import Mistake, not_among
from .outline import Code, Line


def read_kind(line: Line, experiment: Lab[Any]) -> str:
    if line.text not in experiment.exercises:
        raise not_among(line.number, line.text, experiment.exercises)
    return line.text


def misplaced(code: Code) -> Mistake:
    reason = _("This code needs a step whose block has a line such as: {example}")
    return Mistake(code.first, reason.format(example="exercise: attack"))


def read_exercise(line: Line, blocks: Sequence[Code], step: Step) -> Exercise:
    """`step` has its numbers, controls and question. The code is kept as text, and never run."""
    by_role: dict[str, Code] = {}
    for code in blocks:
        if by_role.setdefault(code.role, code) is not code:
            raise Mistake(code.first, _("This is given twice."))
        if len(code.text) > MAX_CODE:
            reason = _("Code may have at most {limit:,} characters.")
            raise Mistake(code.first, reason.format(limit=MAX_CODE))
    if "starter" not in by_role:
        reason = _("An exercise needs its starter code, in a block that begins with {example}.")
        raise Mistake(line.number, reason.format(example="```python starter"))
    if step.controls:
        raise Mistake(line.number, _("An exercise has no controls: all students face one run."))
    goal = step.question if isinstance(step.question, Goal) else None
    rules = [goal.conditions if goal else [], *(level.conditions for level in step.levels)]
    for conditions in rules:
        if not compared(conditions) & step.own_numbers:
            reason = _(
                "An exercise needs a goal, and the goal and each level must use a score of the "
                "student's own, such as: {example}"
            )
            example = "number: mine = yours.test_accuracy"
            raise Mistake(goal.line if goal else line.number, reason.format(example=example))
    starter, solution = by_role["starter"].text, by_role.get("solution")
    if solution is None:
        return Exercise(line.text, starter)
    return Exercise(line.text, starter, solution.text, (solution.first, solution.last))
