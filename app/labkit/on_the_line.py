"""What `line` and `model-table` share: the fit as it is stored, and the scatter around it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..data.streams import stream
from ..i18n import N_, _
from ..ml.line_fit import Axis, Line, band, fit
from .charts import GREY, REFERENCE, Chart, Style, axis, error_bars, figure, plain
from .experiment import Column
from .fields import setting
from .spread import Estimate
from .trial import Json, Row

# Below this R², a distance from the line says more about the line than about the model.
LOOSE = 0.7
# Models that make the line stray this far from it, so a smaller distance is no news.
NOTABLE = 0.02

COLUMNS = {
    "baseline": Column(N_("Makes the line"), "boolean"),
    "id_accuracy": Column(N_("ID accuracy"), "percent"),
    "ood_accuracy": Column(N_("OOD accuracy"), "percent"),
    "effective_robustness": Column(N_("Effective robustness"), "points"),
}

# Percentages in the order in which they get a tick, if there is room.
_TICKS = (
    50, 90, 10, 80, 20, 70, 30, 60, 40, 95, 5, 99, 1, 98, 2, 97, 3, 99.9, 0.1, 99.5, 0.5,
    *range(15, 90, 10),
)  # fmt: skip
_FINE_TICKS = (*range(2, 100, 2), *range(1, 100, 2))


def scale_setting() -> Any:
    return setting(
        "logit",
        N_("Axis scale"),
        N_("Logit and probit axes stretch both ends, where each point is harder to gain."),
        main=True,
        labels={"logit": N_("Logit"), "probit": N_("Probit"), "linear": N_("Linear")},
    )


def off_the_line(robustness: Estimate | None) -> int:
    """1 for clearly above the line, -1 for clearly below, else 0."""
    return robustness.sign if robustness and abs(robustness.mean) >= NOTABLE else 0


def fit_and_score(
    scale: Axis, points: Sequence[tuple[float, float]], rows: Sequence[Row]
) -> tuple[list[Row], Json, Json]:
    """Fit the (ID, OOD) `points`. Returns the rows with their effective robustness, the line's
    part of the summary, and the details that `scatter` reads.
    """
    ids, oods = np.array(points, np.float64).reshape(-1, 2).T
    line = fit(scale, ids, oods)
    summary = {name: getattr(line, name, None) for name in ("slope", "intercept", "r2")}
    details: Json = {"margin": scale.margin, "band": None}
    if line is None:
        return [{**row, "effective_robustness": None} for row in rows], summary, details
    every_id = [row["id_accuracy"] for row in rows]
    above = line.effective_robustness(every_id, [row["ood_accuracy"] for row in rows])
    details["band"] = _band(line, scale.position(ids), scale.position(oods), every_id)
    scored = zip(rows, above.round(10).tolist(), strict=True)
    return [{**row, "effective_robustness": value} for row, value in scored], summary, details


def _band(line: Line, x: Any, y: Any, every_id: Sequence[float]) -> Json:
    reach = line.axis.position(every_id)
    at = np.linspace(reach.min(), reach.max(), 41)
    low, high = band(x, y, at, stream(0, 0, "band"))
    return {"x": rounded(at), "low": rounded(low), "high": rounded(high)}


def rounded(values: Any) -> list[float]:
    return list(np.round(values, 4).tolist())


def scatter(
    scale: Axis,
    summary: Json,
    details: Json,
    points: Sequence[Json],
    titles: tuple[str, str],
    guides: Sequence[tuple[str, float]] = (),
    start: float | None = None,
) -> Json:
    """The traces `points` over the line, its band, y = x and named levels of OOD accuracy.

    Points left of the position `start` are out of view until the chart is zoomed out.
    """
    pairs = [pair for trace in points for pair in zip(trace["x"], trace["y"], strict=True)]
    xs, ys = zip(*(pair for pair in pairs if start is None or pair[0] >= start), strict=True)
    ends = [min(xs), max(xs)]
    along = rounded([ends[0], np.mean(ends), ends[1]])
    diagonal = _guide("y = x", along, along, REFERENCE.line(1.5))
    traces = [_labelled(diagonal, 1, "top left")]
    for name, accuracy in guides:
        level = rounded(scale.position([accuracy] * 2))
        guide = _guide(name, ends, level, {**REFERENCE.line(1.5), "dash": "dot"})
        traces.append(_labelled(guide, 0, "top right"))
    if fitted := details["band"]:
        # Single repeats reach further than their means, which are what is drawn.
        at = np.linspace(ends[0], ends[1], 25)
        low, high = (np.interp(at, fitted["x"], fitted[edge]) for edge in ("low", "high"))
        outline = _guide(_("95% band"), rounded([*at, *at[::-1]]), rounded([*low, *high[::-1]]), {})
        shade = {"fill": "toself", "fillcolor": "rgba(133,139,150,0.2)", "line": {"width": 0}}
        heights = rounded([summary["slope"] * x + summary["intercept"] for x in ends])
        traces = [
            {**outline, **shade, "showlegend": False},
            _guide(_("The line"), ends, heights, {"color": GREY, "width": 3}),
            *traces,
        ]
    bars = [bar for trace in points for bar in trace.get("error_x", {}).get("array", [])]
    heights = [*ys, *(height for trace in traces for height in trace["y"])]
    # Seven labels fit across a phone.
    x = _percent_axis(titles[0], scale, (np.ptp(xs) + max(bars, default=0)) / 7)
    y = _percent_axis(titles[1], scale, np.ptp(heights) / 11)
    if start is not None:
        for side, values in (x, xs), (y, heights):
            margin = 0.04 * np.ptp(values)
            side["range"] = rounded([min(values) - margin, max(values) + margin])
    legend = {"traceorder": "normal", "itemsizing": "constant"}
    return figure([*traces, *points], x, y, legend=legend)


def _labelled(guide: Json, point: int, position: str) -> Json:
    """Named where it runs, since the legend is long enough already."""
    text = [guide["name"] if place == point else "" for place in range(len(guide["x"]))]
    label = {"text": text, "textposition": position, "textfont": {"color": GREY}}
    return {**guide, **label, "mode": "lines+text", "showlegend": False, "cliponaxis": False}


def _guide(name: str, x: list[float], y: list[float], line: Json) -> Json:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": x,
        "y": y,
        "line": line,
        "hoverinfo": "skip",
        "legendrank": 2000,
    }


def _percent_axis(title: str, scale: Axis, gap: float) -> Json:
    """Ticks go on past the data, for error bars and for a pinned run."""
    if scale.scale == "linear":
        return axis(title, percent=True, zeroline=False)
    wanted = _TICKS if gap > 0.15 else _TICKS + _FINE_TICKS
    ticks: dict[float, str] = {}
    for percent, at in zip(wanted, rounded(scale.position(np.divide(wanted, 100))), strict=True):
        if all(abs(at - other) >= max(gap, 0.03) for other in ticks):
            ticks[at] = f"{percent:g}%"
    places = sorted(ticks)
    texts = [ticks[at] for at in places]
    return axis(title, tickvals=places, ticktext=texts, tickangle=0, zeroline=False)


def in_points(e: Estimate) -> Estimate:
    if e.low is None or e.high is None:
        return Estimate(100 * e.mean)
    return Estimate(100 * e.mean, 100 * e.low, 100 * e.high)


def points_axis(title: str) -> Json:
    return axis(
        title,
        zeroline=True,
        zerolinecolor=GREY,
        zerolinewidth=2,
        autorangeoptions={"include": [-2, 2]},
    )


def rows_axis() -> Json:
    return {"type": "category", "autorange": "reversed", "dtick": 1}


def marker(look: Style, size: float | list[float]) -> Json:
    hollow = look.symbol.endswith("-open")
    return {**look.marker(), "size": size, "opacity": 0.9, "line": {"width": 2 if hollow else 0}}


def dots(name: str, look: Style, values: Mapping[str, Estimate], **more: Any) -> Json:
    """Differences in points, one to a named row."""
    points = [in_points(value) for value in values.values()]
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": [round(point.mean, 1) for point in points],
        "y": list(values),
        "error_x": {**error_bars(points, look.colour), "thickness": 2},
        "marker": marker(look, 13),
        "hovertemplate": "%{y}: %{x}<extra></extra>",
        **more,
    }


def robustness_chart(title: str, traces: Sequence[Json]) -> Chart:
    x = points_axis(_("Points above the line"))
    return Chart(
        "robustness",
        title,
        figure(traces, x, rows_axis(), height=150 + 30 * len(traces)),
        _(
            "Effective robustness is OOD accuracy minus what the line predicts from ID accuracy, "
            "in percentage points. Zero is on the line."
        ),
    )


def shortened(names: Sequence[str], length: int = 28) -> list[str]:
    """Users' names as labels: plain, short enough to leave the chart room, and still distinct."""
    half = length // 2
    short = [n if len(n) <= length else f"{n[:half]}…{n[1 - half :]}" for n in names]
    return [
        plain(name if short.count(name) == 1 else f"{name} ({place})")
        for place, name in enumerate(short, 1)
    ]
