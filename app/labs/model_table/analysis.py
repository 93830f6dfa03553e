"""What is stored of a run: the line through one group, and every model measured against it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import NotRequired

from ...data.tables import Accuracies
from ...i18n import _
from ...labkit.experiment import Measure, Result
from ...labkit.intervals import Estimate, estimate
from ...labkit.on_the_line import ID, OOD, ROBUSTNESS, FitDetails, fit_and_score
from ...labkit.series import Series
from ...labkit.trial import Json, Row
from ...ml.line_fit import Axis
from .settings import TableSettings

# A table does not say how large its tests were. This is half an example in a thousand.
MARGIN = 0.0005


class Details(FitDetails):
    """`facts` holds further published numbers, such as the model's size, with one for each row."""

    facts: dict[str, list[float | None]]
    highlight: NotRequired[list[int]]


TableResult = Result[TableSettings, Details]


def complete(params: TableSettings, table: Accuracies) -> list[bool]:
    """Whether each of the table's models has both accuracies."""
    pairs = zip(table.accuracy[params.id_column], table.accuracy[params.ood_column], strict=True)
    return [None not in pair for pair in pairs]


def _robustness(rows: Sequence[Row], column: str) -> dict[str, tuple[Estimate, int]]:
    """For each value of a column, the mean effective robustness of its models, and their number."""
    return {
        value: (mean, len(members))
        for value, members in Series.of(rows).by(column).items()
        if (mean := estimate(row[ROBUSTNESS] for row in members))
    }


def measured(params: TableSettings, table: Accuracies) -> tuple[list[Row], Json, Details]:
    """Fit the line. Returns the rows, the summary and the details."""
    groups = table.text[params.group_column] if params.group_column else [""] * table.row_count
    kept = [place for place, whole in enumerate(complete(params, table)) if whole]
    rows: list[Row] = [
        {
            "model": table.text[params.name_column][place],
            "group": groups[place],
            "baseline": params.baseline_group in ("", groups[place]),
            ID: table.accuracy[params.id_column][place],
            OOD: table.accuracy[params.ood_column][place],
        }
        for place in kept
    ]
    points = [(row[ID], row[OOD]) for row in rows if row["baseline"]]
    rows, line, fit = fit_and_score(Axis(params.scale, MARGIN), points, rows)
    # The keys are those of `line`, where a group is a mixture of training data.
    by_model, by_group = _robustness(rows, "model"), _robustness(rows, "group")
    summary = {
        **line,
        "by_model": {model: asdict(mean) for model, (mean, _count) in by_model.items()},
        "by_mixture": {g: {**asdict(mean), "count": n} for g, (mean, n) in by_group.items()},
    }
    facts = {name: [values[place] for place in kept] for name, values in table.details.items()}
    return rows, summary, Details(margin=fit["margin"], band=fit["band"], facts=facts)


def group_means(summary: Json) -> dict[str, Estimate]:
    return {g: Estimate(e["mean"], e["low"], e["high"]) for g, e in summary["by_mixture"].items()}


def measures(result: TableResult) -> list[Measure]:
    """Each group's mean OOD accuracy, starting with the group that makes the line."""
    params, found = result.params, []
    groups = Series.of(result.rows).by("group")
    for group in sorted(groups, key=lambda group: not groups[group].first["baseline"]):
        label = _("Mean accuracy of “{group}” on {test}") if group else _("Mean accuracy on {test}")
        label = label.format(
            group=params.group_name(group), test=params.test_name(params.ood_column)
        )
        if mean := estimate(row[OOD] for row in groups[group]):
            found.append(Measure(f"group:{group}", label, mean))
    return found
