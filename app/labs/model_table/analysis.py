"""What is stored of a run: the line through one group, and every model measured against it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, repeat
from statistics import fmean
from typing import Any, NotRequired

import numpy as np
from numpy.typing import NDArray

from ...data.tables import Accuracies
from ...i18n import _, worded
from ...kit.comparisons import Comparison
from ...kit.entries import Entry
from ...kit.intervals import Estimate, as_json, estimate
from ...kit.on_the_line import ID, OOD, ROBUSTNESS, FitDetails, fit_table
from ...kit.parts import Measure, Result
from ...kit.trial import Json, Row
from ...ml.line_fit import Axis, Vector, fit
from .families import kinships
from .heights import LineError, band, group_heights
from .settings import TableSettings

# A table does not say how large its tests were. This is half an example in a thousand.
MARGIN = 0.0005


class Details(FitDetails):
    """`facts` holds further published numbers, such as the model's size, with one for each row."""

    facts: dict[str, list[float | None]]
    highlight: NotRequired[list[int]]


TableResult = Result[TableSettings, Details]


@dataclass(frozen=True)
class Columns:
    """The models that have both accuracies, held by column, since there may be 100,000.

    fitted: whether each helps to make the line.
    groups: the places of each group's models.
    judged: the mean height of each group, except one that makes the line by itself.
    """

    ids: Vector
    oods: Vector
    heights: Vector
    fitted: NDArray[np.bool_]
    groups: dict[str, list[int]]
    judged: dict[str, Comparison]


def places(values: Iterable[str]) -> dict[str, list[int]]:
    """Where each value occurs."""
    found = defaultdict(list)
    for place, value in enumerate(values):
        found[value].append(place)
    return dict(found)


def complete(params: TableSettings, table: Accuracies) -> list[bool]:
    """Whether each of the table's models has both accuracies."""
    pairs = zip(table.accuracy[params.id_column], table.accuracy[params.ood_column], strict=True)
    return [None not in pair for pair in pairs]


def measured(
    params: TableSettings, table: Accuracies, kept: Sequence[bool]
) -> tuple[list[Row], Json, Details, Columns]:
    """Fit the line. Returns the `kept` rows, and what follows from them."""

    def column(values: Iterable[Any]) -> list[Any]:
        return list(compress(values, kept))

    names = column(table.text[params.name_column])
    groups = column(table.text[params.group_column] if params.group_column else repeat(""))
    ids, oods = column(table.accuracy[params.id_column]), column(table.accuracy[params.ood_column])
    baseline = [params.baseline_group in ("", group) for group in groups]
    pairs, fitted = np.column_stack([ids, oods]), np.array(baseline, bool)
    axis, members = Axis(params.scale, MARGIN), places(groups)
    line = fit(axis, *pairs[fitted].T)
    summary: Json = {name: getattr(line, name, None) for name in ("slope", "intercept", "r2")}
    summary |= {"by_model": {}, "by_mixture": {}}  # In `line`, a group is a mixture of sources.
    heights: list[Any] = [None] * len(names)
    edges, judged = None, {}
    if line:
        (x, y), above = axis.position(pairs).T, line.effective_robustness(*pairs.T).round(10)
        errors = [
            LineError.of(kinship, x, y, above, np.flatnonzero(fitted))
            for kinship in kinships(params, table, kept)
        ]
        others = {g: np.array(own) for g, own in members.items() if g != params.baseline_group}
        judged = group_heights(line, errors, x, above, others if len(members) > 1 else {})
        edges, heights = band(line, errors, x), above.tolist()
        for name, own in places(names).items():
            summary["by_model"][name] = as_json(estimate([heights[place] for place in own]))
        for group, own in members.items():
            mean = judged[group].estimate if group in judged else Estimate(float(above[own].mean()))
            summary["by_mixture"][group] = {**(as_json(mean) or {}), "count": len(own)}
    models = Columns(pairs[:, 0], pairs[:, 1], np.array(heights, float), fitted, members, judged)
    rows = [
        {"model": name, "group": group, "baseline": makes, ID: id, OOD: ood, ROBUSTNESS: height}
        for name, group, makes, id, ood, height in zip(
            names, groups, baseline, ids, oods, heights, strict=True
        )
    ]
    facts = {name: column(values) for name, values in table.details.items()}
    return rows, summary, Details(margin=MARGIN, band=edges, facts=facts), models


def own_model(params: TableSettings, models: Columns) -> Json | None:
    """The model that the visitor typed in. It is no row, so it moves no line or mean."""
    at_home, shifted = params.own_id_accuracy, params.own_ood_accuracy
    if not (at_home and shifted):
        return None
    line = fit(Axis(params.scale, MARGIN), models.ids[models.fitted], models.oods[models.fitted])
    height = line and float(line.effective_robustness(np.array(at_home), np.array(shifted)))
    return {"model": params.own_name, ID: at_home, OOD: shifted, ROBUSTNESS: height}


def typed_models(result: TableResult) -> list[Entry]:
    if not (own := result.summary.get("own")):
        return []
    scores = {c: None if own[c] is None else Estimate(own[c]) for c in (ID, OOD, ROBUSTNESS)}
    return [Entry("", "", worded(result.params.own_term), scores)]


def measures(result: TableResult) -> list[Measure]:
    """Each group's mean OOD accuracy, starting with the group that makes the line.

    It describes the listed models, so it has no interval.
    """
    params, found, oods = result.params, [], [row[OOD] for row in result.rows]
    groups, test = places(row["group"] for row in result.rows), params.test_name(params.ood_column)
    for group in sorted(groups, key=lambda group: params.baseline_group not in ("", group)):
        label = _("Mean accuracy of “{group}” on {test}") if group else _("Mean accuracy on {test}")
        label = label.format(group=params.group_name(group), test=test)
        mean = Estimate(fmean(oods[place] for place in groups[group]))
        found.append(Measure(f"group:{group}", label, mean))
    return found


def fitted_line(result: TableResult) -> list[Row]:
    params, points = result.params, sum(row["baseline"] for row in result.rows)
    tests = [params.test_name(column) for column in (params.id_column, params.ood_column)]
    return fit_table(result.summary, params.scale, tests, points)
