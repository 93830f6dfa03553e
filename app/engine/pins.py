"""A pinned run drawn under the current one."""

from dataclasses import replace

from ..i18n import _
from ..kit.charts import GREY, Chart
from ..kit.trial import Json


def _pinned(name: str) -> str:
    return _("{name} (pinned)").format(name=name)


def _ghost(trace: Json) -> Json:
    """The trace faint, with hollow markers and dotted lines, under one entry in the legend."""
    ghost = {key: value for key, value in trace.items() if key not in ("meta", "text")}
    ghost |= {"opacity": 0.5, "showlegend": False, "legendgroup": "pinned"}
    if meta := {k: v for k, v in trace.get("meta", {}).items() if k in ("layer", "together")}:
        ghost["meta"] = meta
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
    if layout["yaxis"].get("type") == "category":  # The rows keep this run's order.
        rows = dict.fromkeys(row for trace in chart.figure["data"] for row in trace["y"])
        last = [None, *layout.get("meta", {}).get("reference_rows", ())]
        layout["yaxis"]["categoryarray"] = [row for row in rows if row not in last]
    data = [*map(_ghost, pinned.figure["data"]), *chart.figure["data"], key]
    return replace(chart, figure={"data": data, "layout": layout})


def _can_share(chart: Chart) -> bool:
    """A raw figure may be of any kind, and leave out whatever Plotly has a default for."""
    return (
        chart.axes is not None
        and {"xaxis", "yaxis"} <= chart.figure.get("layout", {}).keys()
        and all(
            trace.get("type") == "bar" or (trace.get("type") == "scatter" and "mode" in trace)
            for trace in chart.figure["data"]
        )
    )


def with_pinned(charts: list[Chart], pinned: list[Chart]) -> list[Chart]:
    """Each chart with its pinned twin drawn in, or after it where their axes differ."""
    twins = {chart.id: chart for chart in pinned}
    both = []
    for chart in charts:
        twin = twins.get(chart.id)
        if twin is None:
            both.append(chart)
        elif chart.axes == twin.axes and _can_share(chart) and _can_share(twin):
            both.append(_overlaid(chart, twin))
        else:
            both += [chart, replace(twin, id=f"{twin.id}-pinned", title=_pinned(twin.title))]
    return both
