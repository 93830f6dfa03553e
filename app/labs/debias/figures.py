"""The charts of accuracy, of the priors and of the gate. The one that answers `focus` is first."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...i18n import _
from ...labkit.charts import (
    GREY,
    POSITIVE,
    SHARE,
    Bounds,
    Chart,
    Marks,
    Style,
    axis,
    bars,
    curve,
    dumbbells,
    error_bars,
    figure,
    guide,
    hover,
    of_rows,
    rows_axis,
    style,
    trace,
    vertical_rule,
)
from ...labkit.intervals import Estimate
from ...labkit.series import find
from ...labkit.trial import Json, rounded
from .analysis import BALANCED, ID, OOD, DebiasResult, Featured, MethodArm, by_weight, method_arms
from .examples import KIND_NAMES, MARKER_WORDS, answers, one_line
from .settings import DebiasSettings

HOLDS = Style("#2a7fc1", "circle")
BREAKS = Style("#cc3355", "diamond", "dash")
GATE = Style("#999933", "triangle-up")


def _tests(params: DebiasSettings) -> dict[str, tuple[str, Style]]:
    tests = {
        ID: (_("Shortcut holds (ID)"), HOLDS),
        BALANCED: (_("Balanced test"), style(6)),
        OOD: (_("Shortcut breaks (OOD)"), BREAKS),
    }
    if params.task != "vqa":  # Its OOD test is the balanced one.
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


def _accuracies(result: DebiasResult, arms: Sequence[MethodArm]) -> Chart:
    tests = _tests(result.params)
    names = [*(arm.name for arm in arms), _("Bias-only model")]
    labels, marks = {ID: "bottom center", OOD: "top center"}, []
    for column, (name, look) in tests.items():
        values = [arm.estimate(column) for arm in arms]
        values.append(Estimate(**result.summary["bias_only"][column]))
        marks.append(Marks(name, look, values, labels.get(column), joined=column in labels))
    traces = dumbbells(names, [arm.index for arm in arms], marks, label_format=".0%")
    y = rows_axis(len(names), showgrid=False)
    return Chart(
        "accuracies",
        _("Accuracy while the shortcut holds, and once it breaks"),
        figure(traces, axis(_("Test accuracy"), SHARE), y, height=110 + 58 * len(names)),
        _(
            "The longer a grey bar, the more the shortcut matters to that model. Thin lines "
            "are 95% intervals."
        ),
    )


def _trade_off(arms: Sequence[MethodArm]) -> Chart:
    points = [
        arm.mark(arm.name, arm.mean(ID), OOD, **hover("ID %{x:.1%}, OOD %{y:.1%}"))
        | {"error_x": error_bars([arm.estimate(ID)], arm.look.colour, SHARE)}
        for arm in arms
    ]
    across, up = ([arm.mean(column) for arm in arms] for column in (ID, OOD))
    ends = sorted([max(min(across), min(up)) - 0.03, min(max(across), max(up)) + 0.03])
    return Chart(
        "trade-off",
        _("What debiasing gains, and what it costs"),
        figure(
            [*points, guide("y = x", ends, ends)],
            axis(_("Shortcut holds (ID)"), SHARE),
            axis(_("Shortcut breaks (OOD)"), SHARE),
        ),
        _("A model that ignores the shortcut lies on y = x. Above it, a model goes against it."),
    )


def _penalty(result: DebiasResult, arms: Sequence[MethodArm]) -> Chart:
    gated, chosen = by_weight(arms), result.summary["chosen_weight"]
    weights, tests = list(gated), _tests(result.params)
    rows = of_rows([arm.index for arm in gated.values()])

    def along(name: str, column: str, look: Style, within: Bounds = SHARE, **more: Any) -> Json:
        points = dict(enumerate(arm.estimate(column) for arm in gated.values()))
        text = "w = %{customdata}: " + ("%{y:.1%}" if within == SHARE else "%{y:.2f}")
        return curve(name, points, look, within, customdata=weights, **hover(text), **rows, **more)

    traces = [along(name, column, look) for column, (name, look) in tests.items()]
    traces.append(along(_("Mean gate"), "mean_gate", GATE, POSITIVE, yaxis="y2", showlegend=False))
    if reference := find(arms, "unbiased"):
        traces.append(guide(reference.name, [0, len(weights) - 1], [reference.mean(BALANCED)] * 2))
    notes = []
    for split, text, rise in (("id", _("ID chooses"), 0), ("ood", _("OOD chooses"), 1)):
        column, place = f"{split}_accuracy", weights.index(chosen[split])
        colour, height = tests[column][1].colour, gated[chosen[split]].mean(column)
        ring = {"symbol": "circle-open", "size": 26, "color": colour, "line": {"width": 2.5}}
        quiet: Json = {"showlegend": False, "hoverinfo": "skip"}
        traces.append(trace("markers", text, [place], [height], marker=ring, **quiet))
        below = rise and chosen["id"] == chosen["ood"] and height < gated[chosen["id"]].mean(ID)
        notes.append(
            {"text": f"<b>{text}</b>", "x": place, "y": height, "showarrow": False}
            | {"xanchor": "left" if place < len(weights) / 2 else "right"}
            | {"yshift": -26 if below else 26, "font": {"size": 14}}
        )
    labels = [f"{w:g}" if w else f"0<br>{_('Learned-mixin')}" for w in weights]
    ticks: Json = {"tickvals": list(range(len(weights))), "ticktext": labels}
    return Chart(
        "penalty",
        _("Accuracy and gate against the entropy weight"),
        figure(
            traces,
            axis(_("Entropy weight w"), anchor="y2", zeroline=False, **ticks),
            axis(_("Test accuracy"), SHARE, domain=[0.33, 1]),
            yaxis2=axis(_("Mean gate"), POSITIVE, domain=[0, 0.26], rangemode="tozero"),
            annotations=notes,
            height=580,
        ),
        _(
            "Rings mark the weight that each test would choose. The OOD test's choice is "
            "optimistic: in real use, nobody has the shifted data to tune on."
        ),
        axes=None,
    )


def _bars(name: str, rows: Sequence[str], shares: Sequence[float], colour: str, hatch: str) -> Json:
    """Bars with their values written at their ends."""
    label = {"texttemplate": "%{x:.0%}", "textposition": "outside", "textfont": {"size": 12}}
    unclipped = {"constraintext": "none", "cliponaxis": False}
    return bars(name, rows, shares, colour, hatch) | label | unclipped


def _shares(title: str) -> Json:
    """An axis that reaches past 100%, so that the label of a full bar fits."""
    return axis(title, tickformat="~%", range=[0, 1.12], tickvals=[0, 0.5, 1])


def _priors(result: DebiasResult) -> Chart:
    task, shares = result.params.task, result.details["priors"]
    keys = KIND_NAMES if task == "vqa" else MARKER_WORDS
    names = [f"{_(word)} → {name}" for key, word in enumerate(keys) for name in answers(task, key)]
    traces = [
        _bars(name, names, [share for row in shares[split] for share in row], look.colour, hatch)
        for split, name, look, hatch in (
            ("train", _("In training"), HOLDS, ""),
            ("ood", _("In the OOD test"), BREAKS, "/"),
        )
    ]
    x = _shares(_("Share of rows with this answer"))
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GREY, "width": 1}}
    rules = [{**rule, "y0": 3 * key - 0.5, "y1": 3 * key - 0.5} for key in range(1, len(keys))]
    return Chart(
        "priors",
        _("What the shortcut says about the answer"),
        figure(traces, x, rows_axis(showgrid=False), shapes=rules, height=110 + 38 * len(names)),
        _("The bias-only model learns the training shares, and nothing else."),
        axes="vqa" if task == "vqa" else "entailment",
    )


def _gates(result: DebiasResult, arms: Sequence[MethodArm]) -> Chart:
    histograms = result.details["gates"]
    edges, gated = histograms["edges"], [arm for arm in arms if arm.method.gated]

    def histogram(arm: MethodArm, group: str, name: str, look: Style) -> Json:
        return trace(
            "lines",
            name.format(method=arm.name),
            rounded([(left + right) / 2 for left, right in pairwise(edges)]),
            histograms["shares"][arm.id][group],
            line={**look.line(), "shape": "hvh"},
            fill="tozeroy",
            fillcolor=look.tint(0.15 if len(gated) < 4 else 0.05),
            **hover("g ≈ %{x:.2f}: %{y:.1%}"),
            **of_rows([arm.index] * (len(edges) - 1)),
        )

    if result.params.task == "dependent":
        # With one model, colour is free to tell the two groups of rows apart.
        traces = [
            histogram(arm, group, name, replace(arm.look if gated[1:] else look, dash=dash))
            for arm in gated
            for group, name, look, dash in (
                ("unflagged", _("{method}, ordinary rows"), HOLDS, "solid"),
                ("flagged", _("{method}, flagged rows"), BREAKS, "dot"),
            )
        ]
    else:
        traces = [histogram(arm, "mean", "{method}", arm.look) for arm in gated]
    return Chart(
        "gate",
        _("How far the gate opens"),
        figure(
            traces,
            axis(_("Gate g"), POSITIVE, range=[0, edges[-1]]),
            axis(_("Share of ID test rows"), SHARE, rangemode="tozero"),
            shapes=[vertical_rule(1)],
            showlegend=True,
        ),
        _(
            "The gate sets, row by row, how much the bias-only model counts in training. At 0 "
            "this is plain training; at the dashed line it is the bias product."
        ),
    )


def _example(featured: Featured, arms: Sequence[MethodArm]) -> Chart:
    example, top = featured["specimen"], featured["top"]
    models = [next(arm for arm in arms if i in arm.rows) for i in featured["pair"]]
    names = answers(example["task"], example["key"], len(top["main"]))
    names[example["label"]] += " ✓"
    main = _("Main model: {method}").format(method=models[-1].name)
    predictions = [
        (_("Bias-only model"), top.get("bias"), GREY, "/"),
        (main, top["main"], models[-1].look.colour, ""),
        (_("Both combined"), top.get("combined"), style(7).colour, "x"),
    ]
    if len(models) > 1:
        name = _("For comparison: {method}").format(method=models[0].name)
        predictions.append((name, featured["base"], models[0].look.colour, "."))
    drawn = [(name, values, colour, hatch) for name, values, colour, hatch in predictions if values]
    # Of twelve answers, only the right one and those that some model takes seriously are drawn.
    weight = [max(values[i] for _name, values, *_look in drawn) for i in range(len(names))]
    weight[example["label"]] = 2
    kept = sorted(sorted(range(len(names)), key=lambda i: -weight[i])[:5])
    traces = [
        _bars(name, [names[i] for i in kept], [values[i] for i in kept], colour, hatch)
        for name, values, colour, hatch in drawn
    ]
    caption = _(
        "“{example}” Only the main model answers at test time. This OOD example was picked "
        "because it shows the difference between the models clearly."
    )
    x, y = _shares(_("Probability")), rows_axis(showgrid=False)
    return Chart(
        "example",
        _("One example, and what each model believes"),
        figure(traces, x, y, height=170 + 90 * len(kept)),
        caption.format(example=one_line(example)),
        axes=None,
    )


def figures(result: DebiasResult) -> list[Chart]:
    if not (arms := method_arms(result.params, result.rows)):
        return [_priors(result)]
    charts = [_accuracies(result, arms), _trade_off(arms), _priors(result)]
    if featured := result.details["featured"]:
        charts.append(_example(featured, arms))
    if result.details["gates"]:
        charts.append(_gates(result, arms))
    if result.summary["chosen_weight"]:
        charts.append(_penalty(result, arms))
    first, *others = sorted(charts, key=lambda chart: chart.id != result.params.focus)
    return [replace(first, caption=f"{_task(result.params)} {first.caption}"), *others]
