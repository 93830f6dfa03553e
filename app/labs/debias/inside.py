"""Charts of what goes on inside: the priors, the gate, and the three opinions on one example."""

from collections.abc import Sequence
from itertools import pairwise

from ...i18n import _
from ...labkit.charts import GREY, Chart, Style, axis, figure, style
from ...labkit.experiment import Result
from ...labkit.trial import Json
from .series import Series
from .settings import DebiasSettings
from .wording import KINDS, MARKERS, answers, sentence

HOLDS = Style("#2a7fc1", "circle")
BREAKS = Style("#cc3355", "diamond", "dash")
ROWS = {"type": "category", "autorange": "reversed", "showgrid": False}


def _bars(
    name: str, names: Sequence[str], values: Sequence[float], colour: str, hatch: str
) -> Json:
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": list(values),
        "y": list(names),
        "marker": {"color": colour, "pattern": {"shape": hatch, "fillmode": "overlay"}},
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "constraintext": "none",
        "textfont": {"size": 12},
        "cliponaxis": False,
        "hovertemplate": "%{y}: %{x:.1%}<extra>%{fullData.name}</extra>",
    }


def _shares(title: str) -> Json:
    """With room for the label of a full bar."""
    return axis(title, percent=True, range=[0, 1.12], tickvals=[0, 0.5, 1])


def priors(result: Result[DebiasSettings]) -> Chart:
    task, shares = result.params.task, result.details["priors"]
    keys = KINDS if task == "vqa" else MARKERS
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
        figure(traces, x, ROWS, shapes=rules, height=110 + 38 * len(names)),
        _("The bias-only model learns the training shares, and nothing else."),
        axes="vqa" if task == "vqa" else "entailment",
    )


def gates(result: Result[DebiasSettings], everything: Sequence[Series]) -> Chart:
    histograms = result.details["gates"]
    edges = histograms["edges"]
    gated = [one for one in everything if one.method.gated]
    groups = {"mean": "{method}"}
    if result.params.task == "dependent":
        groups = {"unflagged": _("{method}, ordinary rows"), "flagged": _("{method}, flagged rows")}
    traces = []
    for one in gated:
        for group, name in groups.items():
            look = Style(one.look.colour, dash=one.look.dash)
            if group != "mean":
                colour = BREAKS.colour if group == "flagged" else HOLDS.colour
                look = Style(
                    colour if len(gated) == 1 else look.colour,
                    dash="dot" if group == "flagged" else "solid",
                )
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines",
                    "name": name.format(method=one.name),
                    "x": [round((left + right) / 2, 4) for left, right in pairwise(edges)],
                    "y": histograms["shares"][one.id][group],
                    "line": {**look.line(), "shape": "hvh"},
                    "fill": "tozeroy",
                    "fillcolor": look.tint(0.15 if len(gated) < 4 else 0.05),
                    "hovertemplate": "g ≈ %{x:.2f}: %{y:.1%}<extra>%{fullData.name}</extra>",
                }
            )
    product = {
        "type": "line", "x0": 1, "x1": 1, "y0": 0, "y1": 1, "yref": "paper",
        "line": {"color": GREY, "dash": "dash", "width": 1.5},
    }  # fmt: skip
    return Chart(
        "gate",
        _("How far the gate opens"),
        figure(
            traces,
            axis(_("Gate g"), range=[0, edges[-1]]),
            axis(_("Share of ID test rows"), percent=True, rangemode="tozero"),
            shapes=[product],
            showlegend=True,
        ),
        _(
            "The gate sets, row by row, how much the bias-only model counts in training. At 0 "
            "this is plain training; at the dashed line it is the bias product."
        ),
    )


def example(result: Result[DebiasSettings], everything: Sequence[Series]) -> Chart:
    featured = result.details["featured"]
    specimen, top = featured["specimen"], featured["top"]
    models = [next(one for one in everything if i in one.indices) for i in featured["pair"]]
    names = answers(specimen["task"], specimen["key"], len(top["main"]))
    names[specimen["label"]] += " ✓"
    opinions = [
        (_("Bias-only model"), top.get("bias"), GREY, "/"),
        (
            _("Main model: {method}").format(method=models[-1].name),
            top["main"],
            models[-1].look.colour,
            "",
        ),
        (_("Both combined"), top.get("combined"), style(7).colour, "x"),
    ]
    if len(models) > 1:
        name = _("For comparison: {method}").format(method=models[0].name)
        opinions.append((name, featured["base"], models[0].look.colour, "."))
    drawn = [(name, values, colour, hatch) for name, values, colour, hatch in opinions if values]
    # Of twelve answers, only those that some model takes seriously.
    weight = [max(values[i] for _name, values, *_look in drawn) for i in range(len(names))]
    weight[specimen["label"]] = 2
    kept = sorted(sorted(range(len(names)), key=lambda i: -weight[i])[:5])
    traces = [
        _bars(name, [names[i] for i in kept], [values[i] for i in kept], colour, hatch)
        for name, values, colour, hatch in drawn
    ]
    caption = _(
        "“{example}” Only the main model answers at test time. This OOD example was picked "
        "because it shows the difference between the models clearly."
    )
    return Chart(
        "example",
        _("One example, and what each model believes"),
        figure(traces, _shares(_("Probability")), ROWS, height=170 + 90 * len(kept)),
        caption.format(example=sentence(specimen)),
        axes=None,
    )
