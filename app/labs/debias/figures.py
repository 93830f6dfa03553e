"""The charts of accuracy, and the order of all charts. The one that answers `focus` is first."""

from collections.abc import Sequence
from dataclasses import replace

from ...i18n import _
from ...labkit.charts import (
    GREY,
    REFERENCE,
    Chart,
    Style,
    axis,
    curve,
    error_bars,
    figure,
    of_rows,
    style,
)
from ...labkit.experiment import Result
from ...labkit.spread import Estimate
from ...labkit.trial import Json
from . import inside
from .series import BALANCED, ID, OOD, Series, by_weight, find, series
from .settings import DebiasSettings

GATE = Style("#999933", "triangle-up")


def _tests(params: DebiasSettings) -> dict[str, tuple[str, Style]]:
    tests = {
        ID: (_("Shortcut holds (ID)"), inside.HOLDS),
        BALANCED: (_("Balanced test"), style(6)),
        OOD: (_("Shortcut breaks (OOD)"), inside.BREAKS),
    }
    if params.task != "vqa":  # its OOD test is the balanced one
        del tests[BALANCED]
    return tests


def _task(params: DebiasSettings) -> str:
    if params.task == "vqa":
        return _(
            "Models answer questions about a scene. In training and the ID test each question has "
            "a usual answer. The OOD test makes that answer rare; the balanced test favours none."
        )
    return _(
        "Models judge whether one sentence follows from another. In training and the ID test a "
        "marker word hints at the answer. In the OOD test that word is random."
    )


def _accuracies(result: Result[DebiasSettings], everything: Sequence[Series]) -> Chart:
    tests = _tests(result.params)
    names = [*(one.name for one in everything), _("Bias-only model")]
    values = {
        column: [
            *(one.estimate(column) for one in everything),
            Estimate(**result.summary["bias_only"][column]),
        ]
        for column in tests
    }
    ends = [(a.mean, b.mean) for a, b in zip(values[ID], values[OOD], strict=True)]
    traces: list[Json] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for pair in ends for x in (*pair, None)],
            "y": [y for name in names for y in (name, name, None)],
            "line": {"color": Style(GREY).tint(0.25), "width": 6},
            "showlegend": False,
            "hoverinfo": "skip",
        }
    ]
    places = {ID: "bottom center", OOD: "top center"}
    for column, (name, look) in tests.items():
        trace = {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [e.mean for e in values[column]],
            "y": names,
            "error_x": error_bars(values[column], look.colour, share=True),
            "marker": look.marker(13),
            "cliponaxis": False,
            "hovertemplate": "%{y}: %{x:.1%}<extra>%{fullData.name}</extra>",
            **of_rows([one.indices[0] for one in everything]),
        }
        if column in places:
            trace |= {
                "mode": "markers+text",
                "texttemplate": "%{x:.0%}",
                "textposition": places[column],
                "textfont": {"size": 13},
            }
        traces.append(trace)
    y = {"type": "category", "range": [len(names) - 0.4, -0.6], "showgrid": False}
    return Chart(
        "accuracies",
        _("Accuracy while the shortcut holds, and once it breaks"),
        figure(traces, axis(_("Test accuracy"), percent=True), y, height=110 + 58 * len(names)),
        _(
            "The longer a grey bar, the more the shortcut matters to that model. Thin lines "
            "are 95% intervals."
        ),
    )


def _trade_off(everything: Sequence[Series]) -> Chart:
    points = [
        curve(
            one.name,
            {one.mean(ID): one.estimate(OOD)},
            one.look,
            mode="markers",
            marker=one.look.marker(14),
            error_x=error_bars([one.estimate(ID)], one.look.colour, share=True),
            hovertemplate="ID %{x:.1%}, OOD %{y:.1%}<extra>%{fullData.name}</extra>",
            **of_rows(one.indices[:1]),
        )
        for one in everything
    ]
    across, up = ([one.mean(column) for one in everything] for column in (ID, OOD))
    ends = sorted([max(min(across), min(up)) - 0.03, min(max(across), max(up)) + 0.03])
    same = {"type": "scatter", "mode": "lines", "name": "y = x", "x": ends, "y": ends}
    return Chart(
        "trade-off",
        _("What debiasing gains, and what it costs"),
        figure(
            [*points, {**same, "line": REFERENCE.line(1.5), "hoverinfo": "skip"}],
            axis(_("Shortcut holds (ID)"), percent=True),
            axis(_("Shortcut breaks (OOD)"), percent=True),
        ),
        _("A model that ignores the shortcut lies on y = x. Above it, a model goes against it."),
    )


def _penalty(result: Result[DebiasSettings], everything: Sequence[Series]) -> Chart:
    gated, chosen = by_weight(everything), result.summary["chosen_weight"]
    weights, tests = list(gated), _tests(result.params)
    rows = of_rows([one.indices[0] for one in gated.values()])

    def along(name: str, column: str, look: Style, number: str = ".1%") -> Json:
        points = dict(enumerate(one.estimate(column) for one in gated.values()))
        hover = f"w = %{{customdata}}: %{{y:{number}}}<extra>%{{fullData.name}}</extra>"
        return curve(name, points, look, customdata=weights, hovertemplate=hover, **rows)

    traces = [along(name, column, look) for column, (name, look) in tests.items()]
    gates = [one.estimate("mean_gate") for one in gated.values()]
    traces.append(
        along(_("Mean gate"), "mean_gate", GATE, ".2f")
        | {"yaxis": "y2", "showlegend": False, "error_y": error_bars(gates, GATE.colour)}
    )
    if reference := find(everything, "unbiased"):
        level = {"x": [0, len(weights) - 1], "y": [reference.mean(BALANCED)] * 2}
        look = {"mode": "lines", "line": REFERENCE.line(1.5), "hoverinfo": "skip"}
        traces.append({"type": "scatter", "name": reference.name, **level, **look})
    notes = []
    for split, text, rise in (("id", _("ID chooses"), 0), ("ood", _("OOD chooses"), 1)):
        column, place = f"{split}_accuracy", weights.index(chosen[split])
        colour, height = tests[column][1].colour, gated[chosen[split]].mean(column)
        ring = {"symbol": "circle-open", "size": 26, "color": colour, "line": {"width": 2.5}}
        traces.append(
            {"type": "scatter", "mode": "markers", "name": text, "x": [place], "y": [height]}
            | {"marker": ring, "showlegend": False, "hoverinfo": "skip", "cliponaxis": False}
        )
        below = rise and chosen["id"] == chosen["ood"] and height < gated[chosen["id"]].mean(ID)
        notes.append(
            {"text": f"<b>{text}</b>", "x": place, "y": height, "showarrow": False}
            | {"xanchor": "left" if place < len(weights) / 2 else "right"}
            | {"yshift": -26 if below else 26, "font": {"size": 14}}
        )
    ticks: Json = {"tickvals": list(range(len(weights))), "ticktext": [f"{w:g}" for w in weights]}
    return Chart(
        "penalty",
        _("Accuracy and gate against the entropy weight"),
        figure(
            traces,
            axis(_("Entropy weight w"), anchor="y2", zeroline=False, **ticks),
            axis(_("Test accuracy"), percent=True, domain=[0.33, 1]),
            yaxis2=axis(_("Mean gate"), domain=[0, 0.26], rangemode="tozero", automargin=True),
            annotations=notes,
            height=580,
        ),
        _(
            "Rings mark the weight that each test would choose. The OOD test's choice is "
            "optimistic: in real use, nobody has the shifted data to tune on."
        ),
        axes=None,
    )


def figures(result: Result[DebiasSettings]) -> list[Chart]:
    if not (everything := series(result.params, result.rows)):
        return [inside.priors(result)]
    charts = [
        _accuracies(result, everything),
        _trade_off(everything),
        inside.priors(result),
        inside.example(result, everything),
    ]
    if result.details["gates"]:
        charts.append(inside.gates(result, everything))
    if result.summary["chosen_weight"]:
        charts.append(_penalty(result, everything))
    first, *others = sorted(charts, key=lambda chart: chart.id != result.params.focus)
    return [replace(first, caption=f"{_task(result.params)} {first.caption}"), *others]
