"""The pieces that every chart shares.

Figures are Plotly JSON written as plain dicts, because `plotly.graph_objects` is slow to build and
writes arrays as base64. Tests check each figure against Plotly's schema. Leave fonts, backgrounds
and grid colours alone: the page sets them for light, dark and the projector.

A figure is whole as it stands, with a legend and all its intervals. The page names each series
where it lies, and reads from ``meta`` what may wait until a reader asks for it:

- A trace's ``layer`` is "intervals" or "references". Error bars belong to the first.
- Until every series is asked for, one that ``recedes`` is faded, and those that are ``together``
  share a name and a colour.
- The layout's ``reference_rows`` come last among its rows, and its ``notes`` are the caption's
  sentences on each layer.
"""

import html
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, Literal

from ..i18n import N_, Rounded, _
from .intervals import Estimate
from .trial import Json

GREY = "#858b96"  # reference lines and controls; legible on light and on dark
# Okabe and Ito's colour-blind-safe set, then Tol's, without those that vanish on light or dark.
COLOURS = (
    "#2a7fc1", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#8f6bd6", "#999933", "#cc3355", "#44aa99",
)  # fmt: skip
SYMBOLS = (
    "circle", "square", "diamond", "triangle-up", "cross",
    "triangle-down", "star", "hexagon", "x", "pentagon",
)  # fmt: skip
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
CROWDED = 6  # A chart with more series than this brings some of them forward.
INTERVALS = N_("Thin lines are 95% intervals.")

# The lowest and highest value that a quantity can take. Its error bars and its axis stop there.
Bounds = tuple[float, float]
SHARE, POSITIVE, UNBOUNDED = (0, 1), (0, inf), (-inf, inf)


@dataclass(frozen=True)
class Chart:
    """A figure with a translated title, and a caption that says how to read it.

    A pinned run is drawn into the same chart when their `axes` are equal. So give `axes` whatever
    changes the meaning of a position (a scale, a list of tick names), or None where two runs
    cannot share a picture (a heatmap, subplots).
    """

    id: str
    title: str
    figure: Json
    caption: str = ""
    axes: str | None = ""


@dataclass(frozen=True)
class Style:
    colour: str
    symbol: str = "circle"
    dash: str = "solid"

    def marker(self, size: float = 10) -> Json:
        return {"color": self.colour, "symbol": self.symbol, "size": size}

    def line(self, width: float = 2.5) -> Json:
        return {"color": self.colour, "dash": self.dash, "width": width}

    def tint(self, opacity: float = 0.15) -> str:
        red, green, blue = bytes.fromhex(self.colour[1:])
        return f"rgba({red},{green},{blue},{opacity})"


REFERENCE = Style(GREY, "circle-open", "dash")


def style(index: int) -> Style:
    """Index by a series' place among all that could be shown, so it keeps its look everywhere."""
    lap, place = divmod(index, len(COLOURS))
    return Style(COLOURS[place], SYMBOLS[(place + lap) % len(SYMBOLS)], DASHES[index % len(DASHES)])


def plain(text: str) -> str:
    """Users' text for any Plotly label: no markup, and no ``%{…}`` for a template to fill."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def shortened(names: Sequence[str], length: int = 28) -> list[str]:
    """Users' names as labels: plain, short enough to leave the chart room, and still distinct."""
    half = length // 2
    short = [n if len(n) <= length else f"{n[:half]}…{n[1 - half :]}" for n in names]
    return [
        plain(name if short.count(name) == 1 else f"{name} ({place})")
        for place, name in enumerate(short, 1)
    ]


def axis(title: str, within: Bounds = UNBOUNDED, **more: Any) -> Json:
    """An axis that shows nothing outside `within`. A `SHARE` is written as a percentage.

    The format has as many decimals as each tick needs, so no two labels are alike.
    """
    ends = {side: end for side, end in zip(("min", "max"), within, strict=True) if abs(end) < inf}
    return {
        "title": {"text": title},
        "automargin": True,
        "autorangeoptions": {f"clip{side}": end for side, end in ends.items()},
        **{f"{side}allowed": end for side, end in ends.items()},
        **({"tickformat": "~%"} if within == SHARE else {}),
        **more,
    }


def rows_axis(count: int | None = None, **more: Any) -> Json:
    """A vertical axis of names, the first at the top. Their `count` leaves room for labels."""
    reach = {"range": [count - 0.4, -0.6]} if count else {"autorange": "reversed"}
    return {"type": "category", "automargin": True, **reach, **more}


def hover(text: str) -> Json:
    """Trace attributes that show `text` under the pointer, beside the trace's name."""
    return {"hovertemplate": f"{text}<extra>%{{fullData.name}}</extra>"}


def of_rows(indices: Sequence[int]) -> Json:
    """Trace attributes that tie each point to a row: a click probes it and a search finds it."""
    return {"meta": {"rows": list(indices)}}


def on_request(layer: Literal["intervals", "references"]) -> Json:
    """Trace attributes that keep it off a lab's first chart until this layer is asked for."""
    return {"meta": {"layer": layer}}


def with_meta(figure: Json, **meta: Any) -> Json:
    layout = figure["layout"]
    return figure | {"layout": layout | {"meta": layout.get("meta", {}) | meta}}


def noted(chart: Chart, **notes: str) -> Chart:
    """The chart with a sentence for each named layer, which is shown only with that layer."""
    notes = {layer: note for layer, note in notes.items() if note}
    caption = " ".join(filter(None, [chart.caption, *notes.values()]))
    return replace(chart, figure=with_meta(chart.figure, notes=notes), caption=caption)


def with_intervals(chart: Chart) -> Chart:
    """The chart with the usual note on its error bars."""
    return noted(chart, intervals=_(INTERVALS))


def callout(text: str, to: Sequence[Any], start: Sequence[Any] = (), **axes: str) -> Json:
    """`text` beside the point `to`, or along an arrow that leads there from `start`."""
    return {"text": text, "x": to[0], "y": to[1], **axes, **({"from": [*start]} if start else {})}


def called_out(chart: Chart, *callouts: Json) -> Chart:
    """The chart with these callouts, in place of those that its headline would give it."""
    return replace(chart, figure=with_meta(chart.figure, callouts=[*callouts]))


def percent(share: float) -> str:
    """A share in whole percent, rounded as a finding rounds it."""
    return f"{Rounded(share):.0%}"


def error_bars(estimates: Sequence[Estimate], colour: str, within: Bounds = UNBOUNDED) -> Json:
    """The value of a trace's ``error_x`` or ``error_y``."""
    floor, ceiling = within
    return {
        "type": "data",
        "array": [0 if e.high is None else min(e.high, ceiling) - e.mean for e in estimates],
        "arrayminus": [0 if e.low is None else e.mean - max(e.low, floor) for e in estimates],
        "color": colour,
        "thickness": 1.2,
        "width": 0,
    }


def trace(mode: str, name: str, x: Iterable[Any], y: Iterable[Any], **more: Any) -> Json:
    """Plotly's scatter trace, whose `mode` says whether it draws markers, lines or both."""
    # Without clipping, a mark at the very end of an axis stays whole.
    look = {"type": "scatter", "mode": mode, "cliponaxis": False}
    return {**look, "name": name, "x": list(x), "y": list(y), **more}


def curve(
    name: str,
    points: Mapping[Any, Estimate | None],
    look: Style,
    within: Bounds = SHARE,
    **more: Any,
) -> Json:
    """Estimates against a number, with error bars. Points without an estimate are left out."""
    known = {x: e for x in sorted(points) if (e := points[x]) is not None}
    drawn = trace(
        "lines+markers",
        name,
        known,
        (e.mean for e in known.values()),
        error_y=error_bars(list(known.values()), look.colour, within),
        line=look.line(),
        marker=look.marker(),
        **hover("%{x}: %{y:.1%}"),
    )
    return drawn | more


def guide(name: str, x: Iterable[float], y: Iterable[float], **more: Any) -> Json:
    """A dashed grey line to read the data against, such as y = x."""
    return trace("lines", name, x, y, line=REFERENCE.line(1.5), hoverinfo="skip") | more


def area(x: Sequence[float], low: Sequence[float], high: Sequence[float], **more: Any) -> Json:
    """The region between two curves, shaded grey."""
    outline = {"x": [*x, *reversed(x)], "y": [*low, *reversed(high)]}
    shade = {"fill": "toself", "fillcolor": REFERENCE.tint(0.2), "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "none", **outline, **shade, **more}


def vertical_rule(x: float) -> Json:
    """A dashed grey line over the whole height, for a layout's ``shapes``."""
    ends = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "line", **ends, "line": REFERENCE.line(1.5)}


def bars(name: str, rows: Iterable[str], shares: Iterable[float], colour: str, hatch: str) -> Json:
    """A horizontal bar for each named row. The `hatch` tells traces apart without colour."""
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": list(shares),
        "y": list(rows),
        "marker": {"color": colour, "pattern": {"shape": hatch, "fillmode": "overlay"}},
        **hover("%{y}: %{x:.1%}"),
    }


def heatmap(
    x: Sequence[str],
    y: Sequence[str],
    z: Sequence[Sequence[float | None]],
    text: Sequence[Sequence[str]],
    **more: Any,
) -> Json:
    """Cells with their `text` in them. The scale stays light, so that dark figures read on it."""
    return {
        "type": "heatmap",
        "x": list(x),
        "y": list(y),
        "z": z,
        "text": text,
        "texttemplate": "%{text}",
        "textfont": {"color": "#10202e"},
        "colorscale": [[0, "#f3f6f9"], [1, "#56a6e3"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hoverongaps": False,
        "hovertemplate": "%{y}<br>%{x}: %{text}<extra></extra>",
        **more,
    }


@dataclass(frozen=True)
class Marks:
    """One measurement in every row of a dumbbell chart.

    label: the side of each mark on which its value is written, such as "top center".
    joined: whether the row's grey bar reaches to these marks.
    indices: the run's row behind each mark that is drawn.
    """

    name: str
    look: Style
    values: Sequence[Estimate | None]
    label: str | None = None
    joined: bool = True
    indices: Sequence[int] = ()


def dumbbells(
    rows: Sequence[str],
    marks: Sequence[Marks],
    *,
    within: Bounds = SHARE,
    label_format: str = "",
) -> list[Json]:
    """Traces with a row for each name, in which a grey bar joins that row's marks."""
    written = ".1%" if within == SHARE else ".2f"
    joined = zip(*(some.values for some in marks if some.joined), strict=True)
    spans = [[e.mean for e in row if e] for row in joined]
    traces: list[Json] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [
                x
                for span in spans
                for x in (min(span, default=None), max(span, default=None), None)
            ],
            "y": [y for name in rows for y in (name, name, None)],
            "line": {"color": REFERENCE.tint(0.3), "width": 4},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    ]
    for some in marks:
        if not (known := {name: e for name, e in zip(rows, some.values, strict=True) if e}):
            continue
        drawn = trace(
            "markers+text" if some.label else "markers",
            some.name,
            (e.mean for e in known.values()),
            known,
            error_x=error_bars([*known.values()], some.look.colour, within),
            marker=some.look.marker(13),
            **hover(f"%{{y}}: %{{x:{written}}}"),
            **of_rows(some.indices),
        )
        if some.label:
            drawn["texttemplate"] = f"%{{x:{label_format or written}}}"
            # The page writes the values itself, wherever it has room.
            drawn["meta"]["values"] = [
                f"{Rounded(x):{label_format or written}}" for x in drawn["x"]
            ]
            drawn |= {"textposition": some.label, "textfont": {"size": 13}}
        traces.append(drawn)
    return traces


def figure(traces: Sequence[Json], x: Json, y: Json, **layout: Any) -> Json:
    """Set ``height`` only where a chart needs more room than a 16:10 box gives it."""
    layout = {"xaxis": x, "yaxis": y, "hovermode": "closest", **layout}
    return {"data": list(traces), "layout": layout}


def side_by_side(left: Json, right: Json, split: float) -> Json:
    """Two figures with the same rows and series as one. `left` gets this share of the width."""
    moved = [one | {"xaxis": "x2", "showlegend": False} for one in right["data"]]
    across = {
        "xaxis": left["layout"]["xaxis"] | {"domain": [0, split]},
        "xaxis2": right["layout"]["xaxis"] | {"domain": [split + 0.11, 1]},
    }
    return {"data": [*left["data"], *moved], "layout": left["layout"] | across}


def brought_forward(chart: Chart, rows: Collection[int]) -> Chart:
    """In a crowded chart, mark each series that holds none of `rows` for the page to fade."""
    series = [one for one in chart.figure["data"] if "rows" in one.get("meta", ())]
    names, wanted = {one["name"] for one in series}, set(rows)
    forward = {one["name"] for one in series if wanted.intersection(one["meta"]["rows"])}
    if len(names) <= CROWDED or not forward:
        return chart
    data = [
        one | {"meta": one["meta"] | {"recedes": one["name"] not in forward}}
        if "rows" in one.get("meta", ())
        else one
        for one in chart.figure["data"]
    ]
    return replace(chart, figure=chart.figure | {"data": data})
