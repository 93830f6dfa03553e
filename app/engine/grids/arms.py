"""Which arms of different runs are the same arm, and what it is called.

Arms are matched by their role. The wider network of one run is the wider network of the next,
even if it is just as wide as the next run's plain one.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...i18n import _
from ...kit.lab import Lab
from ...kit.parts import Column

Labels = Mapping[str, Mapping[str, str]]
Key = tuple[Any, ...]  # Something for each of an experiment's `Arms.columns`.


class RunArm(NamedTuple):
    """An arm of the grid's `run`th run. Its `role` is its `values` after `Arms.roles`."""

    run: int
    values: Key
    role: Key


def told_apart(names: Sequence[str]) -> list[str]:
    return [n if names.count(n) == 1 else f"{n} ({place})" for place, n in enumerate(names, 1)]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _differ_within_a_run(arms: Sequence[RunArm], column: int) -> bool:
    return len({(arm.run, arm.role[column]) for arm in arms}) > len({arm.run for arm in arms})


def _matched(groups: list[list[RunArm]], telling: Sequence[int]) -> list[list[RunArm]]:
    """Split the groups by each column in turn, until each group is one arm.

    A number that no run needs in order to tell a group's arms apart, such as a method's only
    weight, may follow the grid's settings, and splits nothing.
    """
    for column in telling:
        split: dict[tuple[int, Any], list[RunArm]] = defaultdict(list)
        for place, group in enumerate(groups):
            numbers = all(_is_number(arm.role[column]) for arm in group)
            follows = numbers and not _differ_within_a_run(group, column)
            for arm in group:
                split[place, None if follows else arm.role[column]].append(arm)
        groups = list(split.values())
    return groups


def _part(value: Any, column: Column, labels: Mapping[str, str]) -> str:
    if isinstance(value, str):
        return labels.get(value) or (_(column.labels[value]) if value in column.labels else value)
    if not _is_number(value):
        return _(column.label) if value else ""
    number = f"{100 * value:.10g}%" if column.format == "percent" else f"{value:.10g}"
    return f"{_(column.label)} {number}"


def _name(
    experiment: Lab[Any], group: Sequence[RunArm], telling: Sequence[int], labels: Labels
) -> str:
    """A name holds only what is true of the arm in every run."""
    first = group[0]
    if not telling:
        return _("All models")
    if first.values in experiment.arms.names:
        return _(experiment.arms.names[first.values])
    parts, moving = [], []
    for place in telling:
        name, role = experiment.arms.columns[place], first.role[place]
        column = experiment.columns[name]
        if role is None:
            continue
        if len({arm.values[place] for arm in group}) == 1:
            parts.append(_part(first.values[place], column, labels.get(name, {})))
        elif isinstance(role, str):
            parts.append(role)
        else:
            moving.append(_(column.label))
    return _(", ").join([*filter(None, parts)] or moving) or _("Plain")


def arm_names(experiment: Lab[Any], arms: Sequence[RunArm], labels: Labels) -> dict[RunArm, str]:
    """Arms have the same name if and only if they have the same role."""
    columns = range(len(experiment.arms.columns))
    telling = [column for column in columns if _differ_within_a_run(arms, column)]
    named: dict[bool, list[RunArm]] = defaultdict(list)
    for arm in arms:
        named[bool(telling) and arm.values in experiment.arms.names].append(arm)
    groups = _matched(list(named.values()), telling)
    names = told_apart([_name(experiment, group, telling, labels) for group in groups])
    return {arm: name for group, name in zip(groups, names, strict=True) for arm in group}
