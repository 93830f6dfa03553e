"""Charts of more than one run: a pinned run under the current one, and a sweep."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ..errors import SettingsError
from ..i18n import _
from ..labkit.charts import GREY, SHARE, Chart, axis, curve, figure, style
from ..labkit.experiment import Experiment, Result
from ..labkit.intervals import Estimate
from ..labkit.trial import Json
from .schema import is_numeric, schema

MAX_SWEEP = 12
WIDE_SPAN = 12


def _pinned(name: str) -> str:
    return _("{name} (pinned)").format(name=name)


def _ghost(trace: Json) -> Json:
    """The trace faint, with hollow markers and dotted lines, under one entry in the legend."""
    ghost = {key: value for key, value in trace.items() if key not in ("meta", "text")}
    ghost |= {"opacity": 0.5, "showlegend": False, "legendgroup": "pinned"}
    ghost["name"], marker = _pinned(trace.get("name", "")), trace.get("marker", {})
    if "%{text" in trace.get("hovertemplate", ""):
        ghost["text"] = trace["text"]
    if trace["type"] == "bar":
        return ghost | {"marker": {**marker, "pattern": {"shape": "/"}}, "textposition": "none"}
    hollow = marker.get("symbol", "circle").removesuffix("-open") + "-open"
    return ghost | {
        "marker": {**marker, "symbol": hollow, "line": {"width": 1.5}},
        "line": {**trace.get("line", {}), "dash": "dot"},
        "mode": trace["mode"].removesuffix("+text"),
    }


def _axis_for_both(ours: Json, theirs: Json) -> Json:
    both = dict(ours)
    both.pop("range", None)
    if ours.get("type") == "category":  # The pinned run may bring rows of its own.
        both["autorange"] = "reversed"
    elif "range" in ours and "range" in theirs:
        ends = [*ours["range"], *theirs["range"]]
        both["range"] = [min(ends), max(ends)]
    if "ticktext" in ours and "ticktext" in theirs:
        ticks = dict(zip(theirs["ticktext"], theirs["tickvals"], strict=True))
        ticks |= zip(ours["ticktext"], ours["tickvals"], strict=True)
        both |= {"ticktext": list(ticks), "tickvals": list(ticks.values())}
    elif "tickvals" in ours and "tickvals" in theirs:
        both["tickvals"] = list(dict.fromkeys([*ours["tickvals"], *theirs["tickvals"]]))
    return both


def _overlaid(chart: Chart, pinned: Chart) -> Chart:
    key = {
        "type": "scatter",
        "mode": "lines+markers",
        "name": _("Pinned run (faint)"),
        "legendgroup": "pinned",
        "showlegend": True,
        "x": [None],
        "y": [None],
        "marker": {"symbol": "circle-open", "color": GREY, "size": 10},
        "line": {"dash": "dot", "color": GREY},
    }
    layout = {**chart.figure["layout"], "showlegend": True}
    for name in ("xaxis", "yaxis"):
        layout[name] = _axis_for_both(layout[name], pinned.figure["layout"][name])
    data = [*map(_ghost, pinned.figure["data"]), *chart.figure["data"], key]
    return replace(chart, figure={"data": data, "layout": layout})


def with_pinned(charts: list[Chart], pinned: list[Chart]) -> list[Chart]:
    """Each chart with its pinned twin drawn in, or after it where their axes differ."""
    twins = {chart.id: chart for chart in pinned}
    both = []
    for chart in charts:
        twin = twins.get(chart.id)
        if twin is None:
            both.append(chart)
        elif chart.axes is not None and chart.axes == twin.axes:
            both.append(_overlaid(chart, twin))
        else:
            both += [chart, replace(twin, id=f"{twin.id}-pinned", title=_pinned(twin.title))]
    return both


def check_sweep(name: str, count: int, settings_schema: Json) -> None:
    if not 1 <= count <= MAX_SWEEP:
        raise SettingsError({"runs": _("A sweep has 1 to {limit} values.").format(limit=MAX_SWEEP)})
    fields = settings_schema["properties"]
    numeric = [key for key, field in fields.items() if is_numeric(field)]
    if name not in numeric:
        message = _("Only a numeric setting can be swept. Here these are: {names}.")
        raise SettingsError({"setting": message.format(names=", ".join(numeric) or "–")})


def setting_axis(field: Json, values: Collection[float], *, stretch: bool = False) -> Json:
    """The axis of a numeric setting, with a tick at each of its `values`.

    stretch: make it logarithmic also where the values span so much that the first would crowd.
    """
    wide = stretch and max(values) > WIDE_SPAN * min(values)
    logarithmic = (wide or field.get("x-scale") == "log") and min(values) > 0
    return axis(
        field["title"],
        type="log" if logarithmic else "linear",
        tickvals=sorted(values),
        tickformat="~%" if field.get("x-scale") == "percent" else ".12~g",
    )


def sweep(experiment: Experiment[Any], name: str, results: Mapping[float, Result[Any]]) -> Chart:
    """Each headline accuracy against the values of the setting `name`."""
    field = schema(experiment.settings)["properties"][name]
    points: dict[str, dict[float, Estimate]] = defaultdict(dict)
    labels = {}
    for value, result in results.items():
        for measure in experiment.measures(result):
            points[measure.id][value] = measure.estimate
            labels[measure.id] = measure.label
    x = setting_axis(field, results)
    curves = [curve(labels[id], points[id], style(place)) for place, id in enumerate(points)]
    return Chart(
        "sweep",
        _("Accuracy against “{setting}”").format(setting=field["title"]),
        figure(curves, x, axis(_("Accuracy"), SHARE), showlegend=True),
        _("Each point is a whole run. Bars are 95% intervals over its repeats."),
    )
