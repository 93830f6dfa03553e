"""A grid's charts: curves against its first setting, and a heat map where it has two."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...i18n import Rounded, _
from ...kit.charts import (
    CROWDED,
    GREY,
    SHARE,
    Chart,
    axis,
    curve,
    figure,
    heatmap,
    hover,
    noted,
    plain,
    rows_axis,
    shortened,
    style,
)
from ...kit.intervals import Estimate
from ...kit.trial import Json
from .cells import Cell, Cells, Varied
from .contrasts import Contrast, gains
from .findings import strongest

MOST_CURVES = 10  # With two settings, more series than this are left to the heat map.
MOST_LABELLED_COLUMNS = 10
WIDE_SPAN = 12  # Values that span a greater factor would crowd a linear axis.
POINTS = (-100, 100)

# For each series by its name, an estimate at some of the first setting's values, by their index.
Lines = dict[str, dict[int, Estimate]]


@dataclass(frozen=True)
class _Quantity:
    """What a chart shows: a score, or a gain in points."""

    id: str
    title: str
    caption: str
    is_gain: bool = False

    @property
    def format(self) -> str:
        return "+.1f" if self.is_gain else ".1%"


def _lines(grid: Cells, values: Mapping[Cell, Estimate]) -> Lines:
    arms = list(dict.fromkeys(cell.arm for cell in grid.cells))
    lines: Lines = {}
    for cell in sorted(values, key=lambda cell: (arms.index(cell.arm), cell.place[1:])):
        second = grid.where(cell.place, without=grid.varied[0])
        name = " · ".join(second if second and len(arms) == 1 else [cell.arm, *second])
        lines.setdefault(plain(name), {})[cell.place[0]] = values[cell]
    return lines


def _number_axis(varied: Varied) -> Json:
    values, scale = varied.values, varied.field.get("x-scale")
    logarithmic = (scale == "log" or max(values) > WIDE_SPAN * min(values)) and min(values) > 0
    return axis(
        varied.title,
        type="log" if logarithmic else "linear",
        tickvals=values,
        tickformat="~%" if scale == "percent" else ".12~g",
    )


def _named_axis(varied: Varied) -> Json:
    names = shortened(varied.labels, 40)
    return axis(varied.title, type="category", categoryorder="array", categoryarray=names)


def _curves(
    varied: Varied, lines: Lines, shown: _Quantity, order: Sequence[str], forward: Sequence[str]
) -> Chart:
    """A series keeps its look from its place in `order`. In a crowd, only `forward` stand out."""
    if varied.is_numeric:
        x, along = _number_axis(varied), varied.values
    else:
        x = _named_axis(varied)
        along = x["categoryarray"]
    traces = []
    for name, points in lines.items():
        drawn = curve(name, points, style(order.index(name)), POINTS if shown.is_gain else SHARE)
        drawn |= {"x": [along[index] for index in drawn["x"]]}
        drawn |= hover(f"%{{x}}: %{{y:{shown.format}}}")
        if len(lines) > CROWDED and forward:
            drawn |= {"meta": {"recedes": name not in forward}, "zorder": int(name in forward)}
        traces.append(drawn)
    zero: Json = {
        "zeroline": True,
        "zerolinecolor": GREY,
        "zerolinewidth": 2,
        "rangemode": "tozero",
    }
    y = axis(_("Gain in points"), **zero) if shown.is_gain else axis(shown.title, SHARE)
    title = _("{quantity} against “{setting}”").format(quantity=shown.title, setting=varied.title)
    bars = (
        _("Bars are the 95% intervals behind the findings, and hold all at once.")
        if shown.is_gain
        else _("Bars are 95% intervals.")
    )
    chart = Chart(shown.id, title, figure(traces, x, y, showlegend=True), shown.caption)
    return noted(chart, intervals=bars)


def _heat_map(varied: Sequence[Varied], lines: Lines, shown: _Quantity) -> Chart:
    x, columns = _named_axis(varied[0]), range(len(varied[0].values))
    z = [[line[at].mean if at in line else None for at in columns] for line in lines.values()]
    is_labelled = len(columns) <= MOST_LABELLED_COLUMNS
    text = [["" if v is None else format(Rounded(v), shown.format) for v in row] for row in z]
    cells = heatmap(x["categoryarray"], list(lines), z, text, showscale=not is_labelled)
    cells["colorbar"] = {"tickformat": "+~f" if shown.is_gain else "~%", "thickness": 12}
    if not is_labelled:
        cells["texttemplate"] = ""
    if shown.is_gain:  # This scale too is light throughout, so that dark figures read on it.
        cells |= {"colorscale": [[0, "#ee9a5c"], [0.5, "#f3f6f9"], [1, "#56a6e3"]], "zmid": 0}
    title = _("{quantity} by “{first}” and “{second}”")
    return Chart(
        f"{shown.id}-map",
        title.format(quantity=shown.title, first=varied[0].title, second=varied[1].title),
        figure(
            [cells],
            x | {"showgrid": False},
            rows_axis(showgrid=False, dtick=1),
            height=120 + 34 * len(lines),
        ),
        " ".join([shown.caption, _("The table has the intervals.")]),
        axes=None,
    )


def _headlines(grid: Cells) -> Chart:
    lines: Lines = {}
    labels = {one.id: plain(one.label) for own in grid.headlines.values() for one in own}
    for (index,), measures in grid.headlines.items():
        for one in measures:
            lines.setdefault(labels[one.id], {})[index] = one.estimate
    shown = _Quantity("headlines", _("Accuracy"), _("Each point is a whole run."))
    return _curves(grid.varied[0], lines, shown, list(lines), [])


def figures(grid: Cells, contrasts: list[Contrast]) -> list[Chart]:
    """The score of every arm, and then every arm's gain over its control.

    Where the arms are too many to follow, the runs' headline accuracies come first.
    """
    means = {cell: cell.mean for cell in grid.cells if cell.mean}
    gained = {cell: one.difference.in_points() for cell, one in gains(contrasts).items()}
    score = _Quantity("score", grid.score_label, _("Each value is the mean of one arm of one run."))
    paired = _(
        "Each value is an arm less its control in the same run, in points, paired by repeat."
    )
    gain = _Quantity("gain", _("Gain over the control"), paired, is_gain=True)
    order, forward = list(_lines(grid, means)), []
    if contrasts:
        chief = strongest(gains(contrasts).values() or contrasts)
        forward = list(_lines(grid, {cell: means[cell] for cell in (chief.ours, chief.theirs)}))
    charts = [_headlines(grid)] if len(order) > MOST_CURVES and any(grid.headlines.values()) else []
    for shown, values in (score, means), (gain, gained):
        lines = _lines(grid, values)
        if lines and grid.varied[1:]:
            charts.append(_heat_map(grid.varied, lines, shown))
        if lines and (len(lines) <= MOST_CURVES or not grid.varied[1:]):
            charts.append(_curves(grid.varied[0], lines, shown, order, forward))
    return charts
