"""What `line` and `model-table` share: the fit as it is stored, and the scatter around it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ..data.streams import stream
from ..i18n import N_, _
from ..ml.line_fit import Axis, Scale, Vector, band, fit
from .charts import (
    GREY,
    REFERENCE,
    SHARE,
    Chart,
    Style,
    area,
    axis,
    callout,
    error_bars,
    figure,
    guide,
    noted,
    on_request,
    rows_axis,
    shortened,
    trace,
)
from .claims import note
from .entries import Entry
from .fields import setting
from .intervals import Estimate
from .parts import Column
from .trial import Json, Row, rounded

ID, OOD, ROBUSTNESS = "id_accuracy", "ood_accuracy", "effective_robustness"
# Below this R², a distance from the line says more about the line than about the model.
LOOSE = 0.7
# Models that make the line stray this far from it, so a smaller distance is no news.
NOTABLE = 0.02
# The scatter shows chance when some model comes this close to it.
NEAR_CHANCE = 0.1
ENTRY_LOOK = Style("#c2299b", "hexagram")

FALLING_LINE = note(
    "falling-line",
    "The line falls (R² = {r2:.2f}): the better a model does on {id}, the worse it does on {ood}. "
    "Under this shift, better models do worse.",
)

COLUMNS = {
    "baseline": Column(N_("Makes the line"), "boolean"),
    ID: Column(N_("ID accuracy"), "percent"),
    OOD: Column(N_("OOD accuracy"), "percent"),
    ROBUSTNESS: Column(N_("Effective robustness"), "points"),
}

# Percentages in the order in which they get a tick, as far as there is space.
_TICKS = (
    50, 90, 10, 80, 20, 70, 30, 60, 40, 95, 5, 99, 1, 98, 2, 97, 3, 99.9, 0.1, 99.5, 0.5,
    99.99, 0.01, *range(15, 90, 10),
)  # fmt: skip
_FINE_TICKS = (*range(2, 100, 2), *range(1, 100, 2))
_DOTTED = {**REFERENCE.line(1.5), "dash": "dot"}


class Band(TypedDict):
    """The line's 95% interval at some points, all as positions on the axes."""

    x: list[float]
    low: list[float]
    high: list[float]


class FitDetails(TypedDict):
    """What `scatter` needs of a fit. `margin` is that of its `Axis`."""

    margin: float
    band: Band | None


def scale_setting() -> Any:
    return setting(
        "logit",
        N_("Axis scale"),
        N_("Logit and probit axes stretch both ends, where each point is harder to gain."),
        main=True,
        labels={"logit": N_("Logit"), "probit": N_("Probit"), "linear": N_("Linear")},
    )


def fit_and_score(
    scale: Axis, points: Vector, models: Vector
) -> tuple[Json, FitDetails, list[Any]]:
    """Fit the line to `points`, and measure `models` against it. Both are (ID, OOD) pairs.

    Returns the line's part of the summary, the details that `scatter` reads, and each model's
    effective robustness, which is None where there is no line.
    """
    line = fit(scale, *points.T)
    summary = {name: getattr(line, name, None) for name in ("slope", "intercept", "r2")}
    if line is None:
        return summary, FitDetails(margin=scale.margin, band=None), [None] * len(models)
    reach = scale.position(models[:, 0])
    at = np.linspace(reach.min(), reach.max(), 41)
    x, y = scale.position(points[:, 0]), scale.position(points[:, 1])
    low, high = band(x, y, at, stream(0, 0, "band"))
    edges = Band(x=rounded(at), low=rounded(low), high=rounded(high))
    heights = line.effective_robustness(*models.T).round(10).tolist()
    return summary, FitDetails(margin=scale.margin, band=edges), heights


def fit_table(summary: Json, scale: Scale, tests: Sequence[str], points: int) -> list[Row]:
    """The line as one row. `tests` names the ID and the OOD test."""
    fitted = {name: summary[name] for name in ("slope", "intercept", "r2")}
    row = {"id_test": tests[0], "ood_test": tests[1], "scale": scale, **fitted, "points": points}
    return [] if fitted["slope"] is None else [row]


def accuracies(rows: Sequence[Row]) -> Vector:
    """The (ID, OOD) pair of each row."""
    return np.column_stack([[row[column] for row in rows] for column in (ID, OOD)])


def drawn_axis(scale: Scale, margin: float, drawn: Vector) -> Axis:
    """An axis on which 0% and 100% lie beyond all of the other accuracies that are `drawn`."""
    gaps = np.minimum(drawn, 1 - drawn)
    nearest = float(gaps.min(initial=1, where=gaps > 0))
    return Axis(scale, 0 if scale == "linear" else min(margin, nearest / 2))


def scatter_marks(
    name: str, scale: Axis, pairs: ArrayLike, hovers: Iterable[list[str]], **more: Any
) -> Json:
    """A trace for `scatter`: (ID, OOD) `pairs`, each with some lines to show under the pointer."""
    x, y = rounded(scale.position(pairs).T)
    text = ["<br>".join(lines) for lines in hovers]
    return trace("markers", name, x, y, text=text, hovertemplate="%{text}<extra></extra>", **more)


def entry_mark(entry: Entry, scale: Axis, middle: float) -> Json:
    """A trace for `scatter`: somebody's own model, large and in front, with its name beside it.

    middle: the position halfway across the chart. The name stands on that side of the mark.
    """
    id, ood, [name] = entry.scores[ID], entry.scores[OOD], shortened([entry.name])
    assert id
    assert ood
    lines = [f"<b>{name}</b>", *hover_lines(id.mean, ood.mean, entry.mean(ROBUSTNESS))]
    mark = scatter_marks(name, scale, [(id.mean, ood.mean)], [lines], zorder=9)
    for side, score in ("error_x", id), ("error_y", ood):
        mean, low, high = rounded(scale.position(astuple(score)))
        # The place that stands for 0% or 100% may lie inside the interval's other end.
        spread = Estimate(mean, min(low, mean), max(high, mean))
        mark[side] = error_bars([spread], ENTRY_LOOK.colour)
    return mark | {
        "mode": "markers+text",
        "marker": ENTRY_LOOK.marker(20) | {"line": {"color": "#fff", "width": 1.5}},
        "texttemplate": f"<b>{name}</b>",
        "textposition": "top left" if mark["x"][0] > middle else "top right",
        "textfont": {"color": ENTRY_LOOK.colour},
        "showlegend": False,
    }


def scatter(
    scale: Axis,
    summary: Json,
    details: FitDetails,
    points: Sequence[Json],
    tests: Sequence[str],
    caption: str,
    levels: Sequence[tuple[str, float]] = (),
    start: float | None = None,
) -> Chart:
    """The traces `points` over the line, its band, y = x and named `levels` of OOD accuracy.

    tests: the names of the ID and the OOD test.
    start: points left of this position are out of view until the chart is zoomed out.
    """
    pairs = [pair for some in points for pair in zip(some["x"], some["y"], strict=True)]
    xs, ys = zip(*(pair for pair in pairs if start is None or pair[0] >= start), strict=True)
    ends = [min(xs), max(xs)]
    along = rounded([ends[0], np.mean(ends), ends[1]])
    guides = [_labelled(guide("y = x", along, along), 1, "top left")]
    for name, accuracy in levels:
        level = guide(name, ends, rounded(scale.position([accuracy] * 2)), line=_DOTTED)
        guides.append(_labelled(level, 0, "top right"))
    references, intervals = [], ""
    if chance := _chance(scale, summary.get("chance"), xs, ys):
        guides += chance
        references.append(_("Chance level is the accuracy of always giving the commonest answer."))
    guides = [one | on_request("references") for one in guides]
    if fitted := details["band"]:
        references.append(_equation(scale, summary))
        intervals = _("The band is the line's 95% interval.")
        # Single repeats reach further than their means, which are what is drawn.
        at = np.linspace(ends[0], ends[1], 25)
        low, high = (np.interp(at, fitted["x"], edge) for edge in (fitted["low"], fitted["high"]))
        heights = rounded([summary["slope"] * x + summary["intercept"] for x in ends])
        guides[:0] = [
            area(rounded(at), rounded(low), rounded(high), name=_("95% band"), showlegend=False)
            | on_request("intervals"),
            guide(_("The line"), ends, heights, line={"color": GREY, "width": 3}, legendrank=2000),
        ]
    bars = [bar for some in points for bar in some.get("error_x", {}).get("array", [])]
    intervals = _("Thin lines and the band are 95% intervals.") if bars and fitted else intervals
    heights = [*ys, *(height for one in guides for height in one["y"])]
    at_home = _("Accuracy on {source} (ID)").format(source=tests[0])
    shifted = _("Accuracy on {source} (OOD)").format(source=tests[1])
    # Seven labels fit across a phone.
    x = _percent_axis(at_home, scale, xs, (np.ptp(xs) + max(bars, default=0)) / 7)
    y = _percent_axis(shifted, scale, ys, np.ptp(heights) / 11)
    if start is not None:
        for side, values in (x, xs), (y, heights):
            margin = 0.04 * np.ptp(values)
            side["range"] = rounded([min(values) - margin, max(values) + margin])
    legend = {"traceorder": "normal", "itemsizing": "constant"}
    picture = figure([*guides, *points], x, y, legend=legend)
    title = _("Accuracy at home and under the shift")
    chart = Chart("scatter", title, picture, caption, axes=scale.scale)
    return noted(chart, intervals=intervals, references=" ".join(references))


def lift(scale: Axis, id: float, ood: float, by: float, text: str) -> Json:
    """A callout for `scatter`: an arrow that rises `by` so much to the accuracies (`id`, `ood`)."""
    x, start, end = rounded(scale.position(np.clip([id, ood - by, ood], 0, 1)))
    return callout(text, (x, end), (x, start))


def _equation(scale: Axis, summary: Json) -> str:
    y, x = (name if scale.scale == "linear" else f"{scale.scale}({name})" for name in ("OOD", "ID"))
    text = _("The line is {y} = a · {x} + b, with slope a = {slope} and intercept b = {intercept}.")
    fit = {name: f"{summary[name]:z.3f}".replace("-", "−") for name in ("slope", "intercept")}
    return text.format(x=x, y=y, **fit)


def _chance(
    scale: Axis, chance: Json | None, xs: Sequence[float], ys: Sequence[float]
) -> list[Json]:
    """A dotted guide for each test on which some model does little better than chance."""
    if not chance:
        return []
    x, y = rounded(scale.position([chance["id"], chance["ood"]]))
    name, guides = _("Chance level"), []
    if scale.accuracy(min(ys)) < chance["ood"] + NEAR_CHANCE:
        across = guide(name, [min(xs), max(xs)], [y, y], line=_DOTTED)
        guides.append(_labelled(across, 1, "top left"))
    if scale.accuracy(min(xs)) < chance["id"] + NEAR_CHANCE:
        up = guide(name, [x, x], [min(ys), max(ys)], line=_DOTTED)
        # Where the two guides meet in the top right corner, one name serves both.
        is_named = guides and x > np.mean([min(xs), max(xs)]) and y > np.mean([min(ys), max(ys)])
        guides.append(up | {"showlegend": False} if is_named else _labelled(up, 1, "bottom right"))
    return guides


def distance(robustness: float) -> str:
    return _("{points:+z.1f} points from the line").format(points=100 * robustness)


def hover_lines(id_accuracy: float, ood_accuracy: float, robustness: float | None) -> list[str]:
    """What the pointer shows of one point's numbers."""
    scores = _("ID {id:.1%}, OOD {ood:.1%}").format(id=id_accuracy, ood=ood_accuracy)
    return [scores] if robustness is None else [scores, distance(robustness)]


def _labelled(line: Json, point: int, position: str) -> Json:
    """Write a guide's name where it runs, since the legend is long enough already."""
    text = [line["name"] if place == point else "" for place in range(len(line["x"]))]
    label = {"text": text, "textposition": position, "textfont": {"color": GREY}}
    return {**line, **label, "mode": "lines+text", "showlegend": False}


def _percent_axis(title: str, scale: Axis, drawn: Sequence[float], gap: float) -> Json:
    """Ticks go on past the data, for error bars and for a pinned run."""
    if scale.scale == "linear":
        return axis(title, SHARE, zeroline=False)
    wanted, gap = _TICKS if gap > 0.15 else _TICKS + _FINE_TICKS, max(float(gap), 0.03)
    # 0% and 100% have no true place here. Where a mark stands for one, the labels end there.
    low, high = rounded(scale.position([0, 1]))
    ticks = {at: text for at, text in ((low, "0%"), (high, "100%")) if at in drawn}
    for percent, at in zip(wanted, rounded(scale.position(np.divide(wanted, 100))), strict=True):
        beyond = (at < low and low in ticks) or (at > high and high in ticks)
        if not beyond and all(abs(at - other) >= gap for other in ticks):
            ticks[at] = f"{percent:g}%"
    places = sorted(ticks)
    texts = [ticks[at] for at in places]
    return axis(title, tickvals=places, ticktext=texts, tickangle=0, zeroline=False)


def points_axis(title: str) -> Json:
    return axis(
        title,
        (-100, 100),
        zeroline=True,
        zerolinecolor=GREY,
        zerolinewidth=2,
        autorangeoptions={"include": [-2, 2]},
    )


def marker(look: Style, size: float | list[float]) -> Json:
    hollow = look.symbol.endswith("-open")
    return {**look.marker(), "size": size, "opacity": 0.9, "line": {"width": 2 if hollow else 0}}


def dots(name: str, look: Style, values: Mapping[str, Estimate], **more: Any) -> Json:
    """Differences in points, one to a named row."""
    points = [value.in_points() for value in values.values()]
    return trace(
        "markers",
        name,
        (round(point.mean, 1) for point in points),
        values,
        error_x={**error_bars(points, look.colour), "thickness": 2},
        marker=marker(look, 13),
        hovertemplate="%{y}: %{x}<extra></extra>",
        **more,
    )


def robustness_chart(title: str, traces: Sequence[Json]) -> Chart:
    x = points_axis(_("Points above the line"))
    return Chart(
        "robustness",
        title,
        figure(traces, x, rows_axis(dtick=1), height=150 + 30 * len(traces)),
        _(
            "Effective robustness is OOD accuracy minus what the line predicts from ID accuracy, "
            "in percentage points. Zero is on the line."
        ),
    )
