"""The charts. Each public one answers a question, if the run has the scores that it needs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape
from math import ceil
from typing import Any

import numpy as np

from ...i18n import N_, _, term, worded
from ...kit.charts import (
    GREY,
    POSITIVE,
    SHARE,
    Bounds,
    Chart,
    Style,
    axis,
    curve,
    error_bars,
    figure,
    hover,
    of_rows,
    shortened,
    side_by_side,
    trace,
    vertical_rule,
)
from ...kit.intervals import Estimate
from ...kit.marks import Dots, Score
from ...kit.on_the_line import OOD
from ...kit.questions import Question, pictures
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
_CLEAN = Score("clean_accuracy", term(N_("Clean")), CLEAN)
_ATTACKED = Score(ROBUST, term(N_("Under attack")), ATTACKED)


def _arms(result: AdversarialResult) -> list[Defence]:
    return defences(result.params, result.rows)


def _by_method(*scores: Score, id: str, title: str, caption: str, **more: Any) -> Dots:
    """A dumbbell for each method. The last mark shows its value."""
    labelled = [*scores[:-1], replace(scores[-1], side="top")]
    more = {"rows": _arms, "axis": N_("Test accuracy"), "written": ".1%", **more}
    return Dots(scores=labelled, id=id, title=title, caption=caption, **more)


_LOSSES = _by_method(
    replace(_CLEAN, column="clean_loss"),
    replace(_ATTACKED, column="adversarial_loss"),
    axis=N_("Test loss (cross-entropy)"),
    within=POSITIVE,
    written=".2f",
    id="losses",
    title=N_("Loss on clean and on attacked examples"),
    caption=N_("The shorter the grey bar, the less harm done."),
)
SWAPS = _by_method(
    _CLEAN,
    Score("swap_accuracy", look=OTHER),
    id="swaps",
    title=N_("Accuracy when one word is swapped"),
    caption=N_("A review counts only if no swap of one neutral word for another fools the model."),
)


def _attack_caption(result: AdversarialResult) -> str:
    return _(
        "The attack is “{attack}”, within a radius of {radius:g}. Accuracy under attack is an "
        "upper bound, which a better attack would lower."
    ).format(attack=_(ATTACKS[result.params.attack].label), radius=result.params.attack_radius)


def accuracies(result: AdversarialResult) -> list[Chart]:
    params = result.params
    # Beside another attack than the usual one, the usual one is what there is to compare with.
    one_step = params.attack == "pgd" or params.focus == "one_step"
    weaker = Score("fgsm_accuracy" if one_step else "pgd_accuracy", look=OTHER)
    caption = _attack_caption(result)
    title = _("Accuracy on clean and on attacked examples")
    dots = _by_method(_CLEAN, weaker, _ATTACKED, id="accuracies", title=title, caption=caption)
    return dots(result)


def _ranked(result: AdversarialResult) -> list[Defence]:
    """From the least robust to the most. Twins stay side by side, and a partial run holds still."""
    arms = _arms(result)
    is_ranked = result.finished and not any(arm.twin for arm in arms)
    return sorted(arms, key=lambda arm: arm.mean(ROBUST)) if is_ranked else arms


def attack(result: AdversarialResult) -> list[Chart]:
    """The accuracies that the headline gives, with the losses beside them; then each on its own."""
    scores = [_CLEAN, replace(_ATTACKED, side="top")]
    dots = Dots(
        _ranked, scores, axis=N_("Test accuracy"), id="attack", caption=_attack_caption(result)
    )
    [left], [right] = dots(result), replace(_LOSSES, rows=_ranked, axis=N_("Loss"))(result)
    both = side_by_side(left.figure, right.figure, 0.62)
    title = _("Accuracy and loss, on clean and on attacked examples")
    return [replace(left, title=title, figure=both), *accuracies(result), *_LOSSES(result)]


def clean(result: AdversarialResult) -> list[Chart]:
    caption = _("Nothing is attacked here: this is ordinary test accuracy.")
    dots = _by_method(_CLEAN, id="clean", title=_("Clean accuracy"), caption=caption)
    return dots(result) if result.params.focus == "clean" else []


def masking(result: AdversarialResult) -> list[Chart]:
    return checklist.chart(result, _arms(result)) + _by_method(
        Score("transfer_accuracy", look=CLEAN),
        Score("search_accuracy", look=OTHER),
        Score("gradient_accuracy", _(ATTACKS[result.details["attack"]].label), ATTACKED),
        id="masking",
        title=_("The examined attack, beside two that need no gradient of the model"),
        caption=_(
            "The examined attack should leave the lowest accuracy. Where another mark lies left of "
            "it, that attack is misled."
        ),
    )(result)


def shift(result: AdversarialResult) -> list[Chart]:
    [name] = shortened([worded(names_of_tests(result.params)[1])])
    scores = [_CLEAN, _ATTACKED, Score(OOD, unescape(name), OTHER)]
    caption = _("The shifted test is not attacked.")
    if result.params.dataset == "toy_reviews":
        del scores[0]
        caption = _("Foodie reviews are worded differently, and half of them use a new adjective.")
    title = _("Robust to attack, or robust to shift?")
    return _by_method(*scores, id="shift", title=title, caption=caption)(result)


def rescale(result: AdversarialResult) -> list[Chart]:
    rescaled = _("Attacked, table × {factor}").format(factor=RESCALING)
    return _by_method(
        _ATTACKED,
        Score("rescaled_robust_accuracy", rescaled, OTHER),
        id="rescale",
        title=_("Accuracy under attack after rescaling the embeddings"),
        caption=_(
            "Both models make the same predictions, so a gap between the marks is an illusion."
        ),
    )(result)


def line(result: AdversarialResult) -> list[Chart]:
    return baseline.chart(result, _arms(result)) if result.params.focus == "line" else []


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
            ),
            _("The dashed line is ε. Training at one radius promises nothing about a larger one.")
            + ("" if result.details["attack"] == params.judge.attack else cheaply),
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
            ),
            _("Each model faces its own attack. The flatter the curve, the less harm it does."),
        ),
    ]


def cost(result: AdversarialResult) -> Iterator[Chart]:
    arms = _arms(result)
    traces = [
        arm.mark(
            arm.counted_name, arm.passes, ROBUST, marker=arm.look.marker(14) | {"opacity": 0.8}
        )
        for arm in arms
    ]
    yield Chart(
        "cost",
        _("Robustness against its cost"),
        figure(
            traces,
            axis(_("Passes through the network"), POSITIVE, rangemode="tozero", tickformat=",~f"),
            axis(_("Accuracy under attack"), SHARE),
        ),
        _("Up and to the left is better. YOPO's steps through the first layer are not counted."),
    )


def trade_off(result: AdversarialResult) -> Iterator[Chart]:
    """TRADES's weights are joined in order. Each other method is a single mark."""
    arms = _arms(result)
    if result.params.focus != "trade_off" and len({arm.weight for arm in arms} - {None}) < 2:
        return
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
    yield Chart(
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


def _example(result: AdversarialResult, arms: Sequence[Defence]) -> list[Chart]:
    def on_example(arm: Defence) -> Defence:
        """Its first model, with the probabilities of the right answer as its scores."""
        example = result.details["specimens"][arm.id]
        scores = {
            "clean_accuracy": example["clean_probabilities"][example["label"]],
            ROBUST: example["attacked_probabilities"][example["label"]],
        }
        return replace(arm, rows={arm.index: arm.first | scores})

    present = [on_example(arm) for arm in arms if arm.id in result.details["specimens"]]
    dots = _by_method(
        _CLEAN,
        _ATTACKED,
        rows=lambda result: present,
        axis=N_("Probability of the right answer"),
        id="example",
        title=_("One example, attacked under each model"),
        caption=_("Of the first 20 test examples, this one best tells the models apart."),
    )
    return [replace(chart, axes=None) for chart in dots(result)]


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


def boundaries(result: AdversarialResult) -> Iterator[Chart]:
    """A map of the moons for each model, with its decision boundary and some ε balls."""
    if not (plane := result.details.get("plane")):
        return
    present = [arm for arm in _arms(result) if arm.id in plane["margins"]]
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
    yield Chart(
        "boundaries",
        _("Decision boundaries"),
        {"data": traces, "layout": layout},
        _("A point is robust if the boundary stays out of its ball. Only a few balls are drawn."),
        axes=None,
    )


def figures(questions: Sequence[Question], result: AdversarialResult) -> list[Chart]:
    """The questions' charts, and then those that every run has."""
    if not (arms := _arms(result)):
        return line(result)
    return pictures(questions, result) + _curves(result, arms) + _example(result, arms)
