"""A lab's chart, cut down to the series that a step speaks of and relabelled in its words."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ...engine.requests.links import to_text
from ...i18n import LANGUAGES, language, use_language
from ...kit.charts import Chart, plain, style
from ...kit.trial import Json, Row
from .lesson import AxisChange, ChartView, Series
from .mistakes import Mistake, not_among
from .numbers import passes

ERROR_BARS = {"error_x", "error_y"}
HIGHLIGHT = style(1)


def lesson_chart(
    view: ChartView, charts: Callable[[], Sequence[Chart]], rows: Sequence[Row], *, waiting: bool
) -> tuple[Chart, list[Mistake]]:
    """The chart, and a mistake for each series that it does not have.

    charts: draws those to choose from, in the current language.
    waiting: whether to leave out the series that are held back for the answer.
    """
    # A lesson names a series in its author's language, which need not be the reader's.
    versions = {}
    for code in LANGUAGES if view.series else [language()]:
        with use_language(code):
            versions[code] = _lab_chart(view, charts())
    chart = versions[language()]
    traces: list[Json] = chart.figure["data"]
    in_each = zip(*(version.figure["data"] for version in versions.values()), strict=True)
    names = [{trace.get("name") for trace in translations} for translations in in_each]

    # A trace without a name, such as a line that joins two marks, cannot be picked and so stays.
    kept = {at: trace for at, trace in enumerate(traces) if not (view.series and trace.get("name"))}
    mistakes = []
    for series in view.series:
        places = [at for at, t in enumerate(traces) if _is_picked(series, t, names[at], rows)]
        if not places:
            known = dict.fromkeys(trace["name"] for trace in traces if trace.get("name"))
            pick = series.pick if isinstance(series.pick, str) else to_text(series.pick)
            mistakes.append(not_among(series.line, pick, known))
        elif not (series.held_back and waiting):
            picked = _as_one([traces[at] for at in places], series.label)
            if view.highlight and series.label == view.highlight:
                picked = [_highlighted(trace, view.x) for trace in picked]
            kept |= dict(zip(places, picked, strict=True))
    # The callouts are about the lab's headline, and could give away a step's answer.
    layout = {name: part for name, part in chart.figure["layout"].items() if name != "meta"}
    for name, change in ("xaxis", view.x), ("yaxis", view.y):
        layout[name] = _changed(layout.get(name, {}), change)
    if "legend" in view.hidden:
        layout["showlegend"] = False
    left_out = ERROR_BARS if "intervals" in view.hidden else set()
    data = [{k: v for k, v in kept[at].items() if k not in left_out} for at in sorted(kept)]
    return replace(chart, figure={"data": data, "layout": layout}), mistakes


def _lab_chart(view: ChartView, charts: Sequence[Chart]) -> Chart:
    for chart in charts:
        if view.id in (None, chart.id):
            return chart
    raise not_among(view.line, view.id or "chart", [chart.id for chart in charts])


def _is_picked(series: Series, trace: Json, names: set[str | None], rows: Sequence[Row]) -> bool:
    if isinstance(series.pick, str):
        return series.pick in names
    drawn = trace.get("meta", {}).get("rows", [])
    return bool(drawn) and all(passes(rows[index], series.pick) for index in drawn)


def _as_one(traces: Sequence[Json], label: str | None) -> Sequence[Json]:
    """Under a label, several traces become one series, which has the look of the first."""
    if label is None:
        return traces
    name, first = plain(label), traces[0]
    look = {key: value for key, value in first.get("marker", {}).items() if key != "size"}
    renamed = []
    for trace in traces:
        changes: Json = {"name": name, "legendgroup": name}
        if isinstance(trace.get("text"), list):
            # A guide line carries its own name as text.
            changes["text"] = [name if t == trace.get("name") else t for t in trace["text"]]
        if trace is not first:
            changes |= {"showlegend": False, "marker": trace.get("marker", {}) | look}
            for bars in ERROR_BARS & trace.keys() & first.keys():
                changes[bars] = trace[bars] | {"color": first[bars].get("color")}
        renamed.append(trace | changes)
    return renamed


def _highlighted(trace: Json, x: AxisChange) -> Json:
    """Large marks in front of the rest. Their label stands by the last, and not in the legend."""
    if "markers" not in trace.get("mode", ""):
        return trace
    last = trace["x"][-1] if trace["x"] else None
    at_left = x.range and isinstance(last, int | float) and last < sum(x.range) / 2
    plain_marks = {key: value for key, value in trace.items() if key not in ERROR_BARS}
    return plain_marks | {
        "mode": f"{trace['mode'].removesuffix('+text')}+text",
        "marker": {"color": HIGHLIGHT.colour, "size": 19, "line": {"color": "#fff", "width": 2}},
        "line": HIGHLIGHT.line(),
        "meta": {k: v for k, v in trace.get("meta", {}).items() if k != "values"},
        "texttemplate": [*(" " for _x in trace["x"][1:]), f"<b>{trace['name']}</b>"],
        "textposition": "top right" if at_left else "top left",
        "textfont": {"color": HIGHLIGHT.colour},
        "cliponaxis": False,
        "showlegend": False,
        "zorder": 9,
    }


def _changed(axis: Json, change: AxisChange) -> Json:
    if change.title:
        axis = axis | {"title": {"text": plain(change.title)}}
    if change.range:
        axis = axis | {"range": list(change.range), "autorange": False}
    return axis
