"""The charts. The one that answers `focus` comes first."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from typing import Any

import numpy as np

from ...i18n import _, worded
from ...kit.charts import (
    GREY,
    POSITIVE,
    SHARE,
    Bounds,
    Chart,
    Marks,
    Style,
    axis,
    curve,
    dumbbells,
    error_bars,
    figure,
    hover,
    led_by,
    of_rows,
    rows_axis,
    shortened,
    trace,
    vertical_rule,
)
from ...kit.intervals import Estimate
from ...kit.on_the_line import OOD
from ...kit.series import arm_marks
from ...kit.trial import Json, rounded
from . import baseline, checklist
from .analysis import ROBUST, AdversarialResult, Boundaries, Defence, defences, names_of_tests
from .evaluation import ALONG, PLANE_X, PLANE_Y, RESCALING
from .judging import RADII
from .methods import ATTACKS
from .settings import AdversarialSettings
from .tasks import NORMS
from .trial import checkpoints

# These charts colour by what is measured, so they keep clear of the main methods' colours.
CLEAN = Style("#009e73", "circle")
ATTACKED = Style("#cc3355", "diamond")
OTHER = Style("#8f6bd6", "square")
MOONS = (Style("#2a7fc1", "circle"), Style("#d55e00", "square"))
FEW = 4  # With more curves than this, error bars would hide them.
BALLS = 8  # This many points of the moons get their ε ball drawn.


def _by_method(
    arms: Sequence[Defence], marks: Sequence[Marks], title: str, within: Bounds = SHARE
) -> Json:
    """A dumbbell for each method. The last mark shows its value."""
    names = [arm.name.replace(", ", ",<br>").replace("，", "，<br>") for arm in arms]
    labelled = [*marks[:-1], replace(marks[-1], label="top center")]
    traces = dumbbells(names, [arm.index for arm in arms], labelled, within=within)
    x = axis(title, within)
    return figure(traces, x, rows_axis(len(names), showgrid=False), height=100 + 42 * len(names))


def _comparisons(result: AdversarialResult, arms: Sequence[Defence]) -> list[Chart]:
    params, marks = result.params, partial(arm_marks, arms)

    def accuracies(*shown: Marks) -> Json:
        return _by_method(arms, shown, _("Test accuracy"))

    clean = marks("clean_accuracy", _("Clean"), CLEAN)
    attacked = marks(ROBUST, _("Under attack"), ATTACKED)
    losses = (
        marks("clean_loss", clean.name, CLEAN),
        marks("adversarial_loss", attacked.name, ATTACKED),
    )
    # Beside another attack than the usual one, the usual one is what there is to compare with.
    weaker = marks("fgsm_accuracy", _("One-step attack"), OTHER)
    if params.attack != "pgd" and params.focus != "one_step":
        weaker = marks("pgd_accuracy", _("PGD"), OTHER)
    charts = [
        Chart(
            "losses",
            _("Loss on clean and on attacked examples"),
            _by_method(arms, losses, _("Test loss (cross-entropy)"), POSITIVE),
            _("The shorter the grey bar, the less harm done. Thin lines are 95% intervals."),
        ),
        Chart(
            "accuracies",
            _("Accuracy on clean and on attacked examples"),
            accuracies(clean, weaker, attacked),
            _(
                "The attack: {attack}, within a radius of {radius:g}. Accuracy under attack is an "
                "upper bound, which a better attack would lower."
            ).format(attack=_(ATTACKS[params.attack].label), radius=params.attack_radius),
        ),
    ]
    if params.focus == "clean":
        caption = _("Nothing is attacked here: this is ordinary test accuracy.")
        charts.append(Chart("clean", _("Clean accuracy"), accuracies(clean), caption))
    if params.focus == "masking":
        examined = _(ATTACKS[checklist.examined(result)].label)
        rivals = (
            marks("transfer_accuracy", _("Transfer from a substitute"), CLEAN),
            marks("search_accuracy", _("Random search"), OTHER),
            marks("gradient_accuracy", examined, ATTACKED),
        )
        title = _("The examined attack, beside two that need no gradient of the model")
        caption = _(
            "The examined attack should leave the lowest accuracy. Where another mark lies left of "
            "it, that attack is misled."
        )
        charts.append(Chart("masking", title, accuracies(*rivals), caption))
    if params.dataset != "toy_reviews":
        if OOD in arms[0].first:  # A run that was stored by the first release has none.
            [name] = shortened([worded(names_of_tests(params)[1])])
            shifted = accuracies(clean, attacked, marks(OOD, name, OTHER))
            caption = _("The shifted test is not attacked.")
            charts.append(
                Chart("shift", _("Robust to attack, or robust to shift?"), shifted, caption)
            )
        return charts
    rescaled = _("Attacked, table × {factor}").format(factor=RESCALING)
    return [
        *charts,
        Chart(
            "swaps",
            _("Accuracy when one word is swapped"),
            accuracies(clean, marks("swap_accuracy", _("Worst swap"), OTHER)),
            _("A review counts only if no swap of one neutral word for another fools the model."),
        ),
        Chart(
            "shift",
            _("Robust to attack, or robust to shift?"),
            accuracies(attacked, marks(OOD, _("Foodie reviews"), OTHER)),
            _("Foodie reviews are worded differently, and half of them use a new adjective."),
        ),
        Chart(
            "rescale",
            _("Accuracy under attack after rescaling the embeddings"),
            accuracies(attacked, marks("rescaled_robust_accuracy", rescaled, OTHER)),
            _("Both models make the same predictions, so a gap between the marks is an illusion."),
        ),
    ]


def _height(arms: Sequence[Defence]) -> Json:
    """Make a chart taller where a long legend would squeeze its curves."""
    return {"height": 520} if len(arms) > FEW else {}


def _curves(result: AdversarialResult, arms: Sequence[Defence]) -> list[Chart]:
    params = result.params

    def lines(name: str, xs: Sequence[float], within: Bounds = POSITIVE, **more: Any) -> list[Json]:
        traces = []
        for arm in arms:
            values = [Estimate(*point) for point in result.details["curves"][arm.id][name]]
            points = dict(zip(xs, values, strict=True))
            drawn = curve(arm.name, points, arm.look, within, legendgroup=arm.id, **more)
            drawn |= of_rows([arm.index] * len(xs))
            drawn["marker"] = arm.look.marker(8)
            drawn["error_y"]["visible"] = len(arms) <= FEW and "history" not in name
            traces.append(drawn if within == SHARE else drawn | hover("%{x}: %{y:.3f}"))
        return traces

    radii = [round(share * params.attack_radius, 4) for share in RADII]
    updates = checkpoints(params.updates)
    quick = params.judge.quick != params.judge
    cheaply = " " + _("These curves use a quicker attack than the run's own.") if quick else ""
    attacked = _("Loss under a quick attack") if quick else _("Loss under attack")
    log: Json = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
    return [
        Chart(
            "radius",
            _("Accuracy against the radius of the attack"),
            figure(
                lines("by_radius", radii, SHARE),
                axis(_("Radius of the attack"), POSITIVE),
                axis(_("Accuracy under attack"), SHARE),
                shapes=[vertical_rule(params.epsilon)],
                **_height(arms),
            ),
            _("The dashed line is ε. Training at one radius promises nothing about a larger one.")
            + ("" if "attack" in result.details else cheaply),
        ),
        Chart(
            "history",
            _("Both losses during training"),
            figure(
                lines("adversarial_history", updates)
                + lines("clean_history", updates, yaxis="y2", showlegend=False),
                axis(_("Updates"), POSITIVE, anchor="y2"),
                axis(attacked, domain=[0.53, 1], **log),
                yaxis2=axis(_("Clean loss"), domain=[0, 0.47], **log),
                height=560 if len(arms) <= FEW else 720,
            ),
            _("Measured on 100 test examples. A falling clean loss says little about the other.")
            + cheaply,
            axes=None,
        ),
        Chart(
            "along",
            _("Loss along the direction of the attack"),
            figure(
                lines("along", ALONG),
                axis(_("Share of the way from the clean to the attacked input"), SHARE),
                axis(_("Test loss (cross-entropy)"), POSITIVE, rangemode="tozero"),
                **_height(arms),
            ),
            _("Each model faces its own attack. The flatter the curve, the less harm it does."),
        ),
    ]


def _cost(arms: Sequence[Defence]) -> Chart:
    traces = [
        arm.mark(
            arm.counted_name, arm.passes, ROBUST, marker=arm.look.marker(14) | {"opacity": 0.8}
        )
        for arm in arms
    ]
    return Chart(
        "cost",
        _("Robustness against its cost"),
        figure(
            traces,
            axis(_("Passes through the network"), POSITIVE, rangemode="tozero", tickformat=",~f"),
            axis(_("Accuracy under attack"), SHARE),
            **_height(arms),
        ),
        _("Up and to the left is better. YOPO's steps through the first layer are not counted."),
    )


def _trade_off(arms: Sequence[Defence]) -> Chart:
    """TRADES's weights are joined in order. Each other method is a single mark."""
    groups: dict[tuple[str, str | None], list[Defence]] = {}
    for arm in arms:
        groups.setdefault((arm.method, arm.variant), []).append(arm)
    traces = []
    for group in groups.values():
        look, joined = group[0].look, len(group) > 1
        clean, robust = ([arm.estimate(c) for arm in group] for c in ("clean_accuracy", ROBUST))
        traces.append(
            trace(
                "lines+markers+text" if joined else "markers",
                re.sub(r" \(β.*?\)", "", group[0].name) if joined else group[0].name,
                (one.mean for one in clean),
                (one.mean for one in robust),
                text=[f"β = {arm.weight:g}" if joined else "" for arm in group],
                textposition="top right",
                error_x=error_bars(clean, look.colour, SHARE),
                error_y=error_bars(robust, look.colour, SHARE),
                line=look.line(),
                marker=look.marker(12),
                **hover("%{x:.1%}, %{y:.1%}"),
                **of_rows([arm.index for arm in group]),
            )
        )
    return Chart(
        "trade_off",
        _("Clean accuracy against accuracy under attack"),
        figure(
            traces,
            axis(_("Clean accuracy"), SHARE),
            axis(_("Accuracy under attack"), SHARE),
            showlegend=True,
        ),
        _("Up and to the right is better. TRADES's weight β moves it along its curve."),
    )


def _example(result: AdversarialResult, arms: Sequence[Defence]) -> Chart:
    attacked = result.details["specimens"]
    present = [arm for arm in arms if arm.id in attacked]
    shown = [attacked[arm.id] for arm in present]
    before = [Estimate(example["clean_probabilities"][example["label"]]) for example in shown]
    after = [Estimate(example["attacked_probabilities"][example["label"]]) for example in shown]
    marks = [Marks(_("Clean"), CLEAN, before), Marks(_("Under attack"), ATTACKED, after)]
    return Chart(
        "example",
        _("One example, attacked under each model"),
        _by_method(present, marks, _("Probability of the right answer")),
        _("Of the first 20 test examples, this one best tells the models apart."),
        axes=None,
    )


def _points_and_balls(plane: Boundaries, params: AdversarialSettings) -> list[Json]:
    """The training points and the balls, which are the same in every panel."""
    points, labels = np.array(plane["points"]), np.array(plane["labels"])
    labelled, unlabelled = points[: len(labels)], points[len(labels) :]
    size = 9 if len(labels) <= 2 * BALLS else 4
    groups = [
        (_("No label"), unlabelled, Style(GREY).marker(3)),
        (_("Upper moon"), labelled[labels == 0], MOONS[0].marker(size)),
        (_("Lower moon"), labelled[labels == 1], MOONS[1].marker(size)),
    ]
    traces = [
        {"mode": "markers", "name": name, "x": xy[:, 0].tolist(), "y": xy[:, 1].tolist()}
        | {"marker": marker}
        for name, xy, marker in groups
        if len(xy)
    ]
    angles = np.linspace(0, 2 * np.pi, 25)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ball = params.attack_radius * circle / NORMS[params.attack_norm_name].length(circle)
    gap = [None, None]  # It keeps one outline from being joined to the next.
    outlines = [xy for centre in labelled[:BALLS] for xy in [*rounded(centre + ball, 3), gap]]
    x, y = ([point[side] for point in outlines] for side in (0, 1))
    line = {"color": GREY, "width": 1.2}
    return [*traces, {"mode": "lines", "name": _("ε ball"), "line": line, "x": x, "y": y}]


def _boundaries(result: AdversarialResult, arms: Sequence[Defence]) -> Chart:
    """A map of the moons for each model, with its decision boundary and some ε balls."""
    plane = result.details["plane"]
    present = [arm for arm in arms if arm.id in plane["margins"]]
    across, down = min(len(present), 2), ceil(len(present) / 2)
    data = _points_and_balls(plane, result.params)
    traces: list[Json] = []
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.03, "ygap": 0.12}
    layout: Json = {"grid": grid, "height": 40 + 300 * down, "annotations": [], "margin": {"t": 30}}
    for place, arm in enumerate(present):
        n = str(place + 1) if place else ""
        panel = {"xaxis": f"x{n}", "yaxis": f"y{n}", "hoverinfo": "skip"}
        traces.append(
            {
                "type": "contour",
                "x": rounded(PLANE_X, 3),
                "y": rounded(PLANE_Y, 3),
                "z": plane["margins"][arm.id],
                "contours": {"start": 0, "end": 0, "size": 1},
                "colorscale": [[0, MOONS[0].tint(0.12)], [1, MOONS[1].tint(0.22)]],
                "line": {"color": GREY, "width": 2.5},
                "showscale": False,
                **panel,
            }
        )
        traces += [
            {"type": "scatter", "legendgroup": trace["name"], "showlegend": not place}
            | trace
            | panel
            for trace in data
        ]
        fixed = {"visible": False, "constrain": "domain", "fixedrange": True}
        layout[f"xaxis{n}"] = fixed | {"range": rounded(PLANE_X[[0, -1]])}
        # Equal scales keep the balls round.
        layout[f"yaxis{n}"] = fixed | {"range": rounded(PLANE_Y[[0, -1]]), "scaleanchor": f"x{n}"}
        title = {"text": arm.name, "showarrow": False, "yanchor": "bottom"}
        where = {"xref": f"x{n}", "yref": f"y{n}", "x": 0.5, "y": PLANE_Y[-1].item()}
        layout["annotations"].append(title | where)
    return Chart(
        "boundaries",
        _("Decision boundaries"),
        {"data": traces, "layout": layout},
        _("A point is robust if the boundary stays out of its ball. Only a few balls are drawn."),
        axes=None,
    )


_FIRST = {
    "attack": "losses",
    "one_step": "accuracies",
    "masking": "checklist",
    "boundary": "boundaries",
}


def figures(result: AdversarialResult) -> list[Chart]:
    params = result.params
    arms = defences(params, result.rows)
    line = baseline.chart(result, arms) if params.focus == "line" else []
    if not arms:
        return line
    charts = [*line, *checklist.chart(result, arms), *_comparisons(result, arms)]
    if params.focus == "trade_off" or len({arm.weight for arm in arms} - {None}) > 1:
        charts.append(_trade_off(arms))
    if "plane" in result.details:
        charts.insert(1, _boundaries(result, arms))
    charts += [_cost(arms), *_curves(result, arms), _example(result, arms)]
    first = _FIRST.get(params.focus, params.focus)
    if params.focus == "attack" and (params.attack != "pgd" or any(arm.twin for arm in arms)):
        first = "accuracies"  # as in the headline
    return led_by(charts, first)
