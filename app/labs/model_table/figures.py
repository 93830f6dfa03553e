"""The charts of `model-table`."""

import numpy as np

from ...data.imagenet import GROUPS
from ...i18n import N_, _
from ...labkit.charts import GREY, Chart, Style, of_rows, plain, shortened, style
from ...labkit.intervals import Estimate
from ...labkit.on_the_line import (
    ID,
    OOD,
    ROBUSTNESS,
    accuracies,
    dots,
    drawn_axis,
    hover_lines,
    robustness_chart,
    scatter,
    scatter_marks,
)
from ...ml.line_fit import Vector
from .analysis import TableResult, places
from .settings import IMAGENET, TableSettings

MOST_POINTS, MOST_SERIES = 5000, 10  # beyond these a browser crawls, and a legend fills the screen

_FACTS = {
    "parameters": N_("{value:,.1f} million parameters"),
    "image_size": N_("Images {value:g} pixels wide"),
    "gflops": N_("{value:,.1f} GFLOPs"),
}


def figures(result: TableResult) -> list[Chart]:
    if not result.rows:
        return []
    members = places(row["group"] for row in result.rows)
    params = result.params
    if params.dataset == IMAGENET and params.group_column:
        order = list(GROUPS)
        looks = dict(zip(order, [style(0), style(2), Style(GREY, "cross"), style(1)], strict=True))
    else:
        order = sorted(members, key=lambda g: (g != params.baseline_group, -len(members[g])))
        looks = {group: style(index) for index, group in enumerate(order)}
    charts = [_scatter(result, {group: members[group] for group in order}, looks)]
    stored = result.summary["by_mixture"].items()
    means = {g: Estimate(e["mean"], e["low"], e["high"]) for g, e in stored}
    if len(means) > 1:
        traces = [
            dots(name, looks[group], {name: means[group]}, showlegend=False)
            for group, name in zip(order, _labels(params, order), strict=True)
        ]
        charts.append(robustness_chart(_("Effective robustness by group"), traces))
    return charts


def _labels(params: TableSettings, groups: list[str]) -> list[str]:
    if groups == [""]:
        return [_("All models")]
    return shortened([params.group_name(group) for group in groups])


def _scatter(result: TableResult, members: dict[str, list[int]], looks: dict[str, Style]) -> Chart:
    params, rows = result.params, result.rows
    pairs = accuracies(rows)
    scale = drawn_axis(params.scale, result.details["margin"], pairs)
    names = _labels(params, list(members))
    series = list(zip(names, looks.values(), members.values(), strict=True))
    if len(series) > MOST_SERIES:
        rest = [index for _name, _look, indices in series[MOST_SERIES - 1 :] for index in indices]
        series[MOST_SERIES - 1 :] = [(_("Other groups"), Style(GREY, "circle-open"), rest)]
    size, opacity = (7, 0.6) if len(rows) > 200 else (12, 0.9)
    traces = []
    for name, look, indices in series:
        shown = indices
        if len(rows) > MOST_POINTS:
            count = min(len(indices), max(50, len(indices) * MOST_POINTS // len(rows)))
            shown = [indices[at] for at in np.linspace(0, len(indices) - 1, count, dtype=int)]
        hovers = (_hover(result, index) for index in shown)
        layer = int(rows[shown[0]]["baseline"])  # The models that make the line are on top.
        more = {"marker": {**look.marker(size), "opacity": opacity}, **of_rows(shown)}
        traces.append(scatter_marks(name, scale, pairs[shown], hovers, zorder=layer, **more))
    tests = [shortened([params.test_name(c)])[0] for c in (params.id_column, params.ood_column)]
    drawn = np.concatenate([one["x"] for one in traces])
    captions = [_caption(result, len(drawn))]
    if (start := _start(drawn)) is not None:
        out_of_view = _("The weakest models ({count} of them) lie further left, out of view.")
        captions.append(out_of_view.format(count=np.sum(drawn < start)))
    caption = " ".join(captions)
    return scatter(scale, result.summary, result.details, traces, tests, caption, start=start)


def _start(positions: Vector) -> float | None:
    """Where to begin the axis, if the weakest one in a hundred would take over a third of it."""
    start = float(np.quantile(positions, 0.01, method="lower"))
    return start if start - positions.min() > np.ptp(positions) / 3 else None


def _caption(result: TableResult, drawn: int) -> str:
    if result.params.dataset == IMAGENET:
        text = _(
            "Each mark is one of {total:,} published models, and the band is the line's 95% "
            "interval. Results are from timm (Wightman 2019) and OpenCLIP (Ilharco et al. 2021). "
            "The timm groups are guessed from the models' names."
        )
    elif drawn < len(result.rows):
        text = _(
            "An even sample of {drawn:,} of the {total:,} models is drawn. The line, its 95% band "
            "and the table use them all."
        )
    else:
        text = _("Each mark is one row of the table, and the band is the line's 95% interval.")
    return text.format(drawn=drawn, total=len(result.rows))


def _hover(result: TableResult, index: int) -> list[str]:
    row = result.rows[index]
    lines = [f"<b>{plain(row['model'][:80])}</b>"]
    if row["group"]:
        lines.append(plain(result.params.group_name(row["group"])))
    lines += hover_lines(row[ID], row[OOD], row[ROBUSTNESS])
    for name, values in result.details["facts"].items():
        if values[index] is not None:
            lines.append(_(_FACTS[name]).format(value=values[index]))
    return lines
