"""The pieces that every chart shares.

Figures are Plotly JSON written as plain dicts, because `plotly.graph_objects` is slow to build and
writes arrays as base64. Tests check each figure against Plotly's schema. Leave fonts, backgrounds
and grid colours alone: the page sets them for light, dark and the projector.
"""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .spread import Estimate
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


def axis(title: str, *, percent: bool = False, **more: Any) -> Json:
    return {"title": {"text": title}, **({"tickformat": ".0%"} if percent else {}), **more}


def error_bars(estimates: Sequence[Estimate], colour: str, *, share: bool = False) -> Json:
    """For ``error_x`` or ``error_y``. The bars of a `share` stop at 0 and 1."""
    floor, ceiling = (0, 1) if share else (-float("inf"), float("inf"))
    return {
        "type": "data",
        "array": [0 if e.high is None else min(e.high, ceiling) - e.mean for e in estimates],
        "arrayminus": [0 if e.low is None else e.mean - max(e.low, floor) for e in estimates],
        "color": colour,
        "thickness": 1.2,
        "width": 0,
    }


def curve(name: str, points: Mapping[Any, Estimate | None], look: Style, **more: Any) -> Json:
    """Accuracy against a number, with error bars. Points without an estimate are left out."""
    known = {x: e for x in sorted(points) if (e := points[x]) is not None}
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": list(known),
        "y": [e.mean for e in known.values()],
        "error_y": error_bars(list(known.values()), look.colour, share=True),
        "line": look.line(),
        "marker": look.marker(),
        "hovertemplate": "%{x}: %{y:.1%}<extra>%{fullData.name}</extra>",
        **more,
    }


def of_rows(indices: Sequence[int]) -> Json:
    """Trace attributes that tie each point to a row: a click probes it and a search finds it."""
    return {"meta": {"rows": list(indices)}}


def figure(traces: Sequence[Json], x: Json, y: Json, **layout: Any) -> Json:
    """Set ``height`` only where a chart needs more room than a 16:10 box gives it."""
    return {
        "data": list(traces),
        "layout": {
            "xaxis": {"automargin": True, **x},
            "yaxis": {"automargin": True, **y},
            "hovermode": "closest",
            **layout,
        },
    }
