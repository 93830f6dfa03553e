"""The charts of `model-table`."""

from itertools import count as numbers
from math import isclose

import numpy as np

from ...data.public.imagenet import GROUPINGS, GROUPS
from ...i18n import N_, _, worded
from ...kit.callouts import points
from ...kit.charts import (
    COLOURS,
    GREY,
    Chart,
    Style,
    called_out,
    noted,
    of_rows,
    plain,
    shortened,
    style,
)
from ...kit.intervals import Estimate
from ...kit.on_the_line import (
    ID,
    OOD,
    ROBUSTNESS,
    accuracies,
    dots,
    drawn_axis,
    hover_lines,
    lift,
    robustness_chart,
    scatter,
    scatter_marks,
)
from ...kit.trial import Json
from ...ml.line_fit import Axis, Vector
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
        order = list(GROUPINGS[params.group_column])
        known = dict(zip(GROUPS, [style(0), style(2), Style(GREY, "cross"), style(1)], strict=True))
        # The groups that split OpenCLIP take the colours that the others leave.
        free = (style(index) for index in numbers(1) if index % len(COLOURS) not in (0, 2))
        looks = {group: known.get(group) or next(free) for group in order}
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
        chart = robustness_chart(_("Effective robustness by group"), traces)
        bars = _(
            "Bars are the 95% intervals behind the findings. Related models count as one family."
        )
        charts.append(noted(chart, intervals=bars))
    return charts


def _labels(params: TableSettings, groups: list[str]) -> list[str]:
    if groups == [""]:
        return [_("All models")]
    return shortened([params.group_name(group) for group in groups])


def _scatter(result: TableResult, members: dict[str, list[int]], looks: dict[str, Style]) -> Chart:
    params, rows = result.params, result.rows
    pairs = accuracies(rows)
    own = result.summary.get("own")
    every = np.vstack([pairs, accuracies([own])]) if own else pairs
    scale = drawn_axis(params.scale, result.details["margin"], every)
    names = _labels(params, list(members))
    series = list(zip(names, looks.values(), members.values(), strict=True))
    if len(series) > MOST_SERIES and params.dataset != IMAGENET:
        rest = [index for _name, _look, indices in series[MOST_SERIES - 1 :] for index in indices]
        series[MOST_SERIES - 1 :] = [(_("Other groups"), Style(GREY, "circle-open"), rest)]
    traces = []
    for name, look, indices in series:
        shown = indices
        if len(rows) > MOST_POINTS:
            count = min(len(indices), max(50, len(indices) * MOST_POINTS // len(rows)))
            shown = [indices[at] for at in np.linspace(0, len(indices) - 1, count, dtype=int)]
        hovers = (_hover(result, index) for index in shown)
        layer = int(rows[shown[0]]["baseline"])  # The models that make the line are on top.
        # The groups that split OpenCLIP are small, and must be told apart by their marks.
        is_split = params.splits_clip and rows[shown[0]]["group"] not in GROUPS
        size, opacity = (10, 0.9) if is_split else (7, 0.6) if len(rows) > 200 else (12, 0.9)
        more = {"marker": {**look.marker(size), "opacity": opacity}, **of_rows(shown)}
        traces.append(scatter_marks(name, scale, pairs[shown], hovers, zorder=layer, **more))
    tests = [shortened([params.test_name(c)])[0] for c in (params.id_column, params.ood_column)]
    drawn = np.concatenate([one["x"] for one in traces])
    captions = [_caption(result, len(drawn))]
    start = _start(drawn)
    if own:
        traces.append(_own_mark(params, own, scale))
        if start is not None and traces[-1]["x"][0] < start:
            start = None
    if start is not None:
        out_of_view = _("The weakest models ({count} of them) lie further left, out of view.")
        captions.append(out_of_view.format(count=np.sum(drawn < start)))
    caption = " ".join(captions)
    chart = scatter(scale, result.summary, result.details, traces, tests, caption, start=start)
    return called_out(chart, *_lift(result, scale, members))


def _lift(result: TableResult, scale: Axis, members: dict[str, list[int]]) -> list[Json]:
    """How far the headline's model is from the line, or its group, at the most typical member."""
    said = result.headline["args"].get("points") if result.headline else None
    if not isinstance(said, float):
        return []
    own = result.summary.get("own")
    if own and own[ROBUSTNESS] is not None and isclose(100 * own[ROBUSTNESS], said):
        return [lift(scale, own[ID], own[OOD], own[ROBUSTNESS], points(said, ".1f"))]
    for group, height in result.summary["by_mixture"].items():
        if isclose(100 * height["mean"], said, abs_tol=1e-6):
            models = (result.rows[index] for index in members[group])
            row = min(models, key=lambda row: abs(row[ROBUSTNESS] - height["mean"]))
            text = _("{points} on average").format(points=points(said))
            return [lift(scale, row[ID], row[OOD], row[ROBUSTNESS], text)]
    return []


def _own_mark(params: TableSettings, own: Json, scale: Axis) -> Json:
    name = plain(worded(params.own_term))
    lines = [f"<b>{name}</b>", *hover_lines(own[ID], own[OOD], own[ROBUSTNESS])]
    star = {
        "symbol": "star",
        "size": 22,
        "color": "#f5c400",
        "line": {"color": "#10202e", "width": 1.5},
    }
    named = {"mode": "markers+text", "texttemplate": f"<b>{name}</b>", "textposition": "top left"}
    mark = scatter_marks(name, scale, accuracies([own]), [lines], marker=star, zorder=2)
    return mark | named | {"textfont": {"shadow": "auto"}, "showlegend": False}


def _start(positions: Vector) -> float | None:
    """Where to begin the axis, if the weakest one in a hundred would take over a third of it."""
    start = float(np.quantile(positions, 0.01, method="lower"))
    return start if start - positions.min() > np.ptp(positions) / 3 else None


def _caption(result: TableResult, drawn: int) -> str:
    if result.params.dataset == IMAGENET:
        text = _(
            "{total:,} published models, from timm (Wightman 2019) and OpenCLIP (Ilharco et al. "
            "2021). The timm groups are guessed from the models' names."
        )
    elif drawn < len(result.rows):
        text = _(
            "An even sample of {drawn:,} of the {total:,} models is drawn. The line "
            "and the table use them all."
        )
    else:
        text = _("Each mark is one row of the table.")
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
