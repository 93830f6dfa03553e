"""The charts. The one that answers `focus` comes first."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from ...i18n import _
from ...labkit.charts import GREY, Chart, Style, axis, curve, error_bars, figure, of_rows
from ...labkit.experiment import Result
from ...labkit.spread import Estimate
from ...labkit.trial import Json
from .boundaries import boundaries
from .series import Series, series
from .settings import AdversarialSettings
from .trial import ALONG, RADII, checkpoints
from .words import RESCALING

# These charts colour by what is measured, so they keep clear of the main methods' colours.
CLEAN = Style("#009e73", "circle")
ATTACKED = Style("#cc3355", "diamond")
OTHER = Style("#8f6bd6", "square")
FEW = 4  # with more curves than this, error bars would hide them

Marks = Mapping[str, tuple[Style, Sequence[Estimate]]]


def _by_method(everything: Sequence[Series], marks: Marks, title: str, *, share: bool) -> Json:
    """A line for each method, with a mark for each measurement. The last mark shows its value."""
    names = [one.name().replace(", ", ",<br>").replace("，", "，<br>") for one in everything]
    spans = zip(*([e.mean for e in values] for _look, values in marks.values()), strict=True)
    joins = {
        "type": "scatter",
        "mode": "lines",
        "x": [x for span in spans for x in (min(span), max(span), None)],
        "y": [y for name in names for y in (name, name, None)],
        "line": {"color": Style(GREY).tint(0.25), "width": 6},
        "showlegend": False,
        "hoverinfo": "skip",
    }
    number = ".1%" if share else ".2f"
    traces: list[Json] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "x": [e.mean for e in values],
            "y": names,
            "error_x": error_bars(values, look.colour, share=True)
            if share
            else _losses(values, look),
            "marker": look.marker(13),
            "cliponaxis": False,
            "hovertemplate": f"%{{y}}: %{{x:{number}}}<extra>%{{fullData.name}}</extra>",
            **of_rows([one.index for one in everything]),
        }
        for name, (look, values) in marks.items()
    ]
    label = {"texttemplate": f"%{{x:{number}}}", "textposition": "top center"}
    traces[-1] |= {"mode": "markers+text", "textfont": {"size": 13}, **label}
    x = axis(title, percent=share)
    y = {"type": "category", "autorange": "reversed", "showgrid": False}
    return figure([joins, *traces], x, y, height=100 + 42 * len(names))


def _losses(values: Sequence[Estimate], look: Style) -> Json:
    """Error bars that stop at 0."""
    floored = [Estimate(e.mean, None if e.low is None else max(e.low, 0), e.high) for e in values]
    return error_bars(floored, look.colour)


def _comparisons(params: AdversarialSettings, everything: Sequence[Series]) -> list[Chart]:
    def scores(columns: Mapping[str, tuple[str, Style]], *, share: bool = True) -> Json:
        marks = {
            name: (look, [one.estimate(column) for one in everything])
            for column, (name, look) in columns.items()
        }
        title = _("Test accuracy") if share else _("Test loss (cross-entropy)")
        return _by_method(everything, marks, title, share=share)

    clean = {"clean_accuracy": (_("Clean"), CLEAN)}
    attacked = {"robust_accuracy": (_("Under attack"), ATTACKED)}
    losses = {"clean_loss": (_("Clean"), CLEAN), "adversarial_loss": (_("Under attack"), ATTACKED)}
    charts = [
        Chart(
            "losses",
            _("Loss on clean and on attacked examples"),
            scores(losses, share=False),
            _("The shorter the grey bar, the less harm done. Thin lines are 95% intervals."),
        ),
        Chart(
            "accuracies",
            _("Accuracy on clean and on attacked examples"),
            scores(clean | {"fgsm_accuracy": (_("One-step attack"), OTHER)} | attacked),
            _("The one-step attack is FGSM. The full attack is PGD: 20 steps from a random start."),
        ),
    ]
    if params.focus == "clean":
        caption = _("Nothing is attacked here: this is ordinary test accuracy.")
        charts.append(Chart("clean", _("Clean accuracy"), scores(clean), caption))
    if params.dataset != "toy_reviews":
        return charts
    rescaled = _("Attacked, table × {factor}").format(factor=RESCALING)
    return [
        *charts,
        Chart(
            "swaps",
            _("Accuracy when one word is swapped"),
            scores(clean | {"swap_accuracy": (_("Worst swap"), OTHER)}),
            _("A review counts only if no swap of one neutral word for another fools the model."),
        ),
        Chart(
            "shift",
            _("Robust to attack, or robust to shift?"),
            scores(attacked | {"source_b_accuracy": (_("Source B"), OTHER)}),
            _("Source B is worded differently, and half of its reviews use a new adjective."),
        ),
        Chart(
            "rescale",
            _("Accuracy under attack after rescaling the embeddings"),
            scores(attacked | {"rescaled_robust_accuracy": (rescaled, OTHER)}),
            _("Both models make the same predictions, so a gap between the marks is an illusion."),
        ),
    ]


def _room(everything: Sequence[Series]) -> Json:
    """A long legend would otherwise squeeze the many curves that it names."""
    return {"height": 520} if len(everything) > FEW else {}


def _curves(result: Result[AdversarialSettings], everything: Sequence[Series]) -> list[Chart]:
    params = result.params

    def lines(name: str, xs: Sequence[float], *, loss: bool = True, **more: object) -> list[Json]:
        traces = []
        for one in everything:
            values = [Estimate(*point) for point in result.details["curves"][one.id][name]]
            points = dict(zip(xs, values, strict=True))
            trace = curve(one.name(), points, one.look, legendgroup=one.id, **more)
            trace["marker"] = one.look.marker(8)
            if loss:
                trace["error_y"] = _losses(values, one.look)
                trace["hovertemplate"] = "%{x}: %{y:.3f}<extra>%{fullData.name}</extra>"
            trace["error_y"]["visible"] = len(everything) <= FEW and "history" not in name
            traces.append(trace)
        return traces

    radii = [round(share * params.epsilon, 4) for share in RADII]
    trained_at = {
        "type": "line", "x0": params.epsilon, "x1": params.epsilon, "y0": 0, "y1": 1,
        "yref": "paper", "line": {"color": GREY, "dash": "dash", "width": 1.5},
    }  # fmt: skip
    updates = checkpoints(params.updates)
    log: Json = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
    return [
        Chart(
            "radius",
            _("Accuracy against the radius of the attack"),
            figure(
                lines("by_radius", radii, loss=False),
                axis(_("Radius of the attack")),
                axis(_("Accuracy under attack"), percent=True),
                shapes=[trained_at],
                **_room(everything),
            ),
            _("The dashed line is ε. Training at one radius promises nothing about a larger one."),
        ),
        Chart(
            "history",
            _("Both losses during training"),
            figure(
                lines("adversarial_history", updates)
                + lines("clean_history", updates, yaxis="y2", showlegend=False),
                axis(_("Updates"), anchor="y2"),
                axis(_("Loss under attack"), domain=[0.53, 1], **log),
                yaxis2=axis(_("Clean loss"), domain=[0, 0.47], automargin=True, **log),
                height=560 if len(everything) <= FEW else 720,
            ),
            _("Measured on 100 test examples. A falling clean loss says little about the other."),
            axes=None,
        ),
        Chart(
            "along",
            _("Loss along the direction of the attack"),
            figure(
                lines("along", ALONG),
                axis(_("Share of the way from the clean to the attacked input"), percent=True),
                axis(_("Test loss (cross-entropy)"), rangemode="tozero"),
                **_room(everything),
            ),
            _("Each model faces its own attack. Adversarial training flattens the slope."),
        ),
    ]


def _cost(everything: Sequence[Series]) -> Chart:
    traces = [
        curve(
            one.name(counted=True),
            {one.passes: one.estimate("robust_accuracy")},
            one.look,
            mode="markers",
            marker=one.look.marker(14),
            alignmentgroup=str(one.passes),
            offsetgroup=one.id,
            **of_rows([one.index]),
        )
        for one in everything
    ]
    # Methods of equal cost often score alike too. Plotly spreads such marks over a share of the
    # smallest step between two costs, which leaves their values as they are.
    costs = sorted({one.passes for one in everything})
    step = min((b - a for a, b in pairwise(costs)), default=1)
    side_by_side = {"scattermode": "group", "scattergap": max(0, 1 - 0.15 * costs[-1] / step)}
    return Chart(
        "cost",
        _("Robustness against its cost"),
        figure(
            traces,
            axis(_("Passes through the network"), rangemode="tozero", tickformat=",d"),
            axis(_("Accuracy under attack"), percent=True),
            **side_by_side | _room(everything),
        ),
        _(
            "Up and to the left is better. Marks of equal cost stand side by side. YOPO's steps "
            "through the first layer are not counted."
        ),
    )


def _example(result: Result[AdversarialSettings], everything: Sequence[Series]) -> Chart:
    specimens = result.details["specimens"]
    present = [one for one in everything if one.id in specimens]

    def belief(key: str) -> list[Estimate]:
        return [Estimate(specimens[o.id][key][specimens[o.id]["label"]]) for o in present]

    marks = {
        _("Clean"): (CLEAN, belief("clean_probabilities")),
        _("Under attack"): (ATTACKED, belief("attacked_probabilities")),
    }
    return Chart(
        "example",
        _("One example, attacked under each model"),
        _by_method(present, marks, _("Probability of the right answer"), share=True),
        _("The example and each model's perturbation are shown below the charts."),
        axes=None,
    )


_FIRST = {"attack": "losses", "one_step": "accuracies", "boundary": "boundaries"}


def figures(result: Result[AdversarialSettings]) -> list[Chart]:
    params = result.params
    if not (everything := series(params, result.rows)):
        return []
    charts = _comparisons(params, everything)
    if "plane" in result.details:
        charts.insert(1, boundaries(result, everything))
    charts += [_cost(everything), *_curves(result, everything), _example(result, everything)]
    first = _FIRST.get(params.focus, params.focus)
    if params.focus == "attack" and any(one.twin for one in everything):
        first = "accuracies"  # as in the headline
    return sorted(charts, key=lambda chart: chart.id != first)
