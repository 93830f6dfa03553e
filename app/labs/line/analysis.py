"""Fit the line, and measure every model against it."""

from collections.abc import Sequence
from dataclasses import asdict

from ...data.datasets import Datasets
from ...i18n import _
from ...labkit.experiment import Analysis, Measure, Result, Trained
from ...labkit.on_the_line import fit_and_score
from ...labkit.spread import grouped, over_repeats
from ...labkit.trial import Json, Row
from ...ml.line_fit import Axis
from .findings import findings
from .glance import glance
from .groups import baseline, by_mixture, ceiling, configurations, mean
from .mixtures import shares, spelt_out
from .settings import LineSettings


def summarise(params: LineSettings, trained: Sequence[Trained], datasets: Datasets) -> Analysis:
    rows = [model.row for model in trained]
    points = [
        (mean(repeats, "id_accuracy"), mean(repeats, "ood_accuracy"))
        for repeats in configurations(baseline(rows))
    ]
    rows, line, details = fit_and_score(Axis(params.scale, 0.5 / params.test_size), points, rows)
    rows = _with_gains(params, rows)
    summary = {
        **line,
        "ceiling": ceiling(params),
        "by_model": _means(grouped(baseline(rows), "model"), "effective_robustness"),
        "by_mixture": _means(by_mixture(rows), "effective_robustness"),
        "ood_gain": _means(by_mixture(rows), "ood_gain"),
        "id_gain": _means(by_mixture(rows), "id_gain"),
    }
    one_class = sum(model.details["classes"] == 1 for model in trained)
    found = findings(params, rows, summary, one_class)
    return Analysis(rows, summary, found, {**details, **glance(params, datasets)})


def _with_gains(params: LineSettings, rows: Sequence[Row]) -> list[Row]:
    """A mixture's gain is over the same model, size and repeat on the training source alone."""
    alone = shares({params.train_source: 1})

    def key(row: Row) -> tuple[str, int, int]:
        return row["model"], row["n_train"], row["repeat"]

    controls = {key(row): row for row in rows if row["shares"] == alone}

    def gain(row: Row, column: str) -> float | None:
        control = None if row["baseline"] else controls.get(key(row))
        return round(row[column] - control[column], 12) if control else None

    return [
        {**row, "ood_gain": gain(row, "ood_accuracy"), "id_gain": gain(row, "id_accuracy")}
        for row in rows
    ]


def _means(groups: dict[str, list[Row]], column: str) -> Json:
    means = {name: over_repeats(rows, column) for name, rows in groups.items()}
    return {name: asdict(value) for name, value in means.items() if value}


def measures(result: Result[LineSettings]) -> list[Measure]:
    params, found = result.params, []
    names = {"train": params.named(params.train_source), "test": params.named(params.test_source)}
    largest = [row for row in baseline(result.rows) if row["n_train"] == max(params.sizes)]
    for column, label in (
        ("ood_accuracy", _("Accuracy on {test} with the most training data from {train}")),
        ("id_accuracy", _("Accuracy on {train} with the most training data from {train}")),
    ):
        if value := over_repeats(largest, column):
            found.append(Measure(column, label.format(**names), value))
    for mixture, rows in by_mixture(result.rows).items():
        if value := over_repeats(rows, "ood_accuracy"):
            label = _("Accuracy on {test} after training on {mixture}")
            found.append(
                Measure(
                    f"mixture:{rows[0]['shares']}",
                    label.format(mixture=spelt_out(mixture), **names),
                    value,
                )
            )
    return found
