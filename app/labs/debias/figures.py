"""The charts of accuracy, of the priors and of the gate. Each public one answers a question."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from ...i18n import N_, _, worded
from ...kit.charts import (
    GREY,
    POSITIVE,
    SHARE,
    Bounds,
    Chart,
    Style,
    axis,
    bars,
    curve,
    error_bars,
    figure,
    guide,
    hover,
    of_rows,
    plain,
    rows_axis,
    shortened,
    style,
    trace,
    vertical_rule,
)
from ...kit.corpus import REAL, class_term, source_name
from ...kit.marks import Dots, Score
from ...kit.questions import Question, pictures
from ...kit.series import find
from ...kit.trial import Json, rounded
from .analysis import (
    BALANCED,
    ID,
    OOD,
    WORST,
    DebiasResult,
    Featured,
    MethodArm,
    by_weight,
    method_arms,
)
from .examples import one_line
from .names import BETWEEN_SOURCES, SHORTCUTS, answers, input_term, keys, partner
from .settings import DebiasSettings
from .tasks import ENTAILMENT

HOLDS = Style("#2a7fc1", "circle")
BREAKS = Style("#cc3355", "diamond", "dash")
GATE = Style("#999933", "triangle-up")
MOST_SUSPECTS = 12
TASK_CAPTIONS = {
    **dict.fromkeys(
        ENTAILMENT,
        N_(
            "Models judge whether one sentence follows from another. In training and the ID test a "
            "marker word hints at the answer. In the OOD test that word is random."
        ),
    ),
    "vqa": N_(
        "Models answer questions about a scene. In training and the ID test each question has "
        "a usual answer. The OOD test makes that answer rare; the balanced test favours none."
    ),
    "overlap": N_(
        "Models read whether one sentence follows from another. In training and the ID test, "
        "shared words hint that it does. The OOD test swaps roles and drops negations."
    ),
    "distractor": N_(
        "Models pick the sentence that answers a question. In training and the ID test it is "
        "usually the one most like the question. The OOD test adds a look-alike."
    ),
    "answer_type": N_(
        "Models pick the sentence that answers a question. In training and the ID test the answer "
        "is usually a person. In the OOD test it is usually a place."
    ),
    "texts": N_(
        "Models classify real texts. In training and the ID test a planted word goes with one "
        "class. The OOD test reverses that; in the balanced test the word is random."
    ),
}


def _arms(result: DebiasResult) -> list[MethodArm]:
    return method_arms(result.params, result.rows)


def _tests(params: DebiasSettings) -> dict[str, tuple[str, Style]]:
    if params.unplanted:
        return {ID: (_("ID accuracy"), HOLDS), OOD: (_("OOD accuracy"), BREAKS)}
    balanced = {BALANCED: (_("Balanced test"), style(6))} if params.has_balanced_test else {}
    holds, breaks = _("Shortcut holds (ID)"), _("Shortcut breaks (OOD)")
    return {ID: (holds, HOLDS), **balanced, OOD: (breaks, BREAKS)}


def _accuracies(result: DebiasResult) -> list[Chart]:
    params, summary = result.params, result.summary
    helpers = {
        _("Weak model"): summary["weak_model"],
        _("Bias-only model"): not params.unplanted and summary["bias_only"],
        # An upload's classes may be of any size.
        _("Commonest class"): params.dataset != REAL and summary["chance"],
    }
    title = _("Accuracy while the shortcut holds, and once it breaks")
    caption = _("The longer a grey bar, the more the shortcut matters to that model.")
    if params.unplanted:
        title = _("Accuracy on the training source and on the test source")
        caption = _(BETWEEN_SOURCES)
    sides: Json = {ID: "bottom", OOD: "top"}
    return Dots(
        _arms,
        [Score(c, *test, sides.get(c), joined=c in sides) for c, test in _tests(params).items()],
        axis=N_("Test accuracy"),
        beside={name: scores for name, scores in helpers.items() if scores},
        id="accuracies",
        title=title,
        caption=caption,
    )(result)


def worst_group(result: DebiasResult) -> list[Chart]:
    caption = _(
        "A group is the rows with one answer on which the shortcut helps, or those on which it "
        "misleads. An average hides a small group that fails."
    )
    if result.params.unplanted:
        caption = _("With nothing planted, a group is one class of the ID test.")
    dots = Dots(
        _arms,
        [Score(ID, _("Average (ID)"), HOLDS, "bottom"), Score(WORST, look=BREAKS, side="top")],
        axis=N_("Test accuracy"),
        id="worst_group",
        title=N_("Accuracy on average, and on the worst group"),
        caption=caption,
    )
    return dots(result) if result.params.shows_worst_group else []


def _trade_off(params: DebiasSettings, arms: Sequence[MethodArm]) -> Chart:
    points = [
        arm.mark(arm.name, arm.mean(ID), OOD, **hover("ID %{x:.1%}, OOD %{y:.1%}"))
        | {"error_x": error_bars([arm.estimate(ID)], arm.look.colour, SHARE)}
        for arm in arms
    ]
    across, up = ([arm.mean(column) for arm in arms] for column in (ID, OOD))
    ends = sorted([max(min(across), min(up)) - 0.03, min(max(across), max(up)) + 0.03])
    tests = _tests(params)
    caption = _(
        "A model that ignores the shortcut lies on y = x. Above it, a model goes against it."
    )
    return Chart(
        "trade-off",
        _("What debiasing gains, and what it costs"),
        figure(
            [*points, guide("y = x", ends, ends)],
            axis(tests[ID][0], SHARE),
            axis(tests[OOD][0], SHARE),
        ),
        _(BETWEEN_SOURCES) if params.unplanted else caption,
    )


def penalty(result: DebiasResult) -> Iterator[Chart]:
    if not (chosen := result.summary["chosen_weight"]):
        return
    gated = by_weight(arms := _arms(result))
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
    choosers = {
        "id": (_("ID chooses"), ID, HOLDS),
        "ood": (_("OOD chooses"), OOD, BREAKS),
        "validation": (_("Validation chooses"), OOD, style(2)),
    }
    notes = []
    for split in [split for split in choosers if split in chosen]:
        text, column, look = choosers[split]
        place, height = weights.index(chosen[split]), gated[chosen[split]].mean(column)
        size = 36 if split == "validation" else 26
        ring = {"symbol": "circle-open", "size": size, "color": look.colour, "line": {"width": 2.5}}
        quiet: Json = {"showlegend": False, "hoverinfo": "skip"}
        traces.append(trace("markers", text, [place], [height], marker=ring, **quiet))
        shift, side = 26, "left" if place < len(weights) / 2 else "right"
        if (
            split == "ood"
            and chosen["id"] == chosen["ood"]
            and height < gated[chosen["id"]].mean(ID)
        ):
            shift = -26
        if split == "validation":
            shift = -46 if chosen["id"] == chosen["ood"] == chosen[split] else -30
            side = "center" if 0 < place < len(weights) - 1 else side
        notes.append(
            {"text": f"<b>{text}</b>", "x": place, "y": height, "showarrow": False}
            | {"xanchor": side, "yshift": shift, "font": {"size": 14}}
        )
    labels = [f"{w:g}" if w else f"0<br>{_('Learned-mixin')}" for w in weights]
    ticks: Json = {"tickvals": list(range(len(weights))), "ticktext": labels}
    yield Chart(
        "penalty",
        _("Accuracy and gate against the entropy weight"),
        figure(
            traces,
            axis(_("Entropy weight w"), anchor="y2", zeroline=False, **ticks),
            axis(_("Test accuracy"), SHARE, domain=[0.33, 1]),
            yaxis2=axis(_("Mean gate"), POSITIVE, domain=[0, 0.26], rangemode="tozero"),
            annotations=notes,
            height=480,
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
    params, example = result.params, result.details["samples"]["train"][0]
    named = keys(params)
    shares = {split: rows[: len(named)] for split, rows in result.details["priors"].items()}
    names = [
        f"{plain(word)} → {name}"
        for key, word in enumerate(named)
        for name in shortened(answers(example, key=key))
    ]
    each = len(names) // len(named)
    traces = [
        _bars(name, names, [share for row in shares[split] for share in row], look.colour, hatch)
        for split, name, look, hatch in (
            ("train", _("In training"), HOLDS, ""),
            ("ood", _("In the OOD test"), BREAKS, "/"),
        )
    ]
    x = _shares(_("Share of rows with this answer"))
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GREY, "width": 1}}
    rules = [{**rule, "y0": y - 0.5, "y1": y - 0.5} for y in range(each, len(names), each)]
    return Chart(
        "priors",
        _("What the shortcut says about the answer"),
        figure(traces, x, rows_axis(showgrid=False), shapes=rules, height=110 + 38 * len(names)),
        _("The bias-only model learns the training shares, and nothing else."),
        axes="entailment" if params.task in ENTAILMENT else " ".join(names),
    )


def _fading(names: Sequence[str], sides: dict[str, list[float]], x: Json, written: str) -> Json:
    """How well each cue tells the answer where it was found, and where it was not."""
    text: Json = {"texttemplate": f"%{{x:{written}}}", **hover(f"%{{y}}: %{{x:{written}}}")}
    looks = zip(sides.items(), (HOLDS, BREAKS), ("", "/"), strict=True)
    traces = [_bars(name, names, v, look.colour, hatch) | text for (name, v), look, hatch in looks]
    values = [0, *(value for side in sides.values() for value in side)]
    room = 0.25 * (max(values) - min(values)) + 0.001  # for the labels at the bars' ends
    x = x | {"range": [min(values) - room * (min(values) < 0), max(values) + room]}
    return figure(traces, x, rows_axis(showgrid=False), height=120 + 52 * len(names))


def _cues(result: DebiasResult) -> Chart:
    params, cues = result.params, result.summary["cues"]
    outputs = answers(result.details["samples"]["train"][0], 12 if params.shared_answers else 3)
    # Without shared answers, what an output means in the picture task depends on the question.
    means_one_thing = params.task != "vqa" or params.shared_answers

    def name(cue: Json) -> str:
        if cue["kind"] == "known":
            return f"<b>{_('The known bias')}</b><br>{_(SHORTCUTS[params.task])}"
        cause = plain(worded(input_term(cue["kind"], cue["word"], cue["place"])))
        return f"{cause}<br>→ {shortened(outputs)[cue['answer']]}" if means_one_thing else cause

    test = _("In the OOD test") if params.unplanted else _("Balanced test")
    sides = {_("In training"): [c["train"] for c in cues], test: [c["test"] for c in cues]}
    return Chart(
        "bias",
        _("What the weak model latched on to"),
        _fading([name(cue) for cue in cues], sides, axis(_("Correlation with the answer")), ".2f"),
        _(
            "These are the weak model's strongest inputs in the first repeat. A shortcut's second "
            "bar vanishes. Where it stays, the input is real signal, which debiasing removes too."
        ),
        axes=None,
    )


def _audit(result: DebiasResult) -> Chart:
    dataset, suspects = result.params.dataset, result.summary["audit"][:MOST_SUSPECTS]
    causes = shortened([f"“{s['word']}” · {source_name(dataset, s['source'])}" for s in suspects])
    labels = [shortened([worded(class_term(dataset, s["label"]))])[0] for s in suspects]
    sides = {
        _("In this source"): [one["here"] for one in suspects],
        _("In the other sources"): [one["elsewhere"] for one in suspects],
    }
    names = [f"{cause}<br>→ {label}" for cause, label in zip(causes, labels, strict=True)]
    return Chart(
        "audit",
        _("Words that predict the label in only one source"),
        _fading(names, sides, axis(_("Gap in use"), tickformat="~%"), ".1%"),
        _(
            "A bar is the share of this label's texts that have the word, less that share among "
            "the other labels. A word is listed only if chance cannot explain it."
        ),
        axes=None,
    )


def unaided(result: DebiasResult) -> Iterator[Chart]:
    if result.summary["audit"]:
        yield _audit(result)
    if result.summary["cues"]:
        yield _cues(result)


def gate(result: DebiasResult) -> Iterator[Chart]:
    if not (histograms := result.details["gates"]):
        return
    edges, gated = (
        histograms["edges"],
        [arm for arm in _arms(result) if arm.id in histograms["shares"]],
    )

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
    yield Chart(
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


def _example(params: DebiasSettings, featured: Featured, arms: Sequence[MethodArm]) -> Chart:
    example, top = featured["specimen"], featured["top"]
    models = [next(arm for arm in arms if i in arm.rows) for i in featured["pair"]]
    names = shortened(answers(example, len(top["main"])))
    label = example["label"] or 0
    names[label] += " ✓"
    main = _("Main model: {method}").format(method=models[-1].name)
    predictions = [
        (partner(params.bias_model), top.get("bias"), GREY, "/"),
        (main, top["main"], models[-1].look.colour, ""),
        (_("Both combined"), top.get("combined"), style(7).colour, "x"),
    ]
    if len(models) > 1:
        name = _("For comparison: {method}").format(method=models[0].name)
        predictions.append((name, featured["base"], models[0].look.colour, "."))
    drawn = [(name, values, colour, hatch) for name, values, colour, hatch in predictions if values]
    # Of twelve answers, only the right one and those that some model takes seriously are drawn.
    weight = [max(values[i] for _name, values, *_look in drawn) for i in range(len(names))]
    weight[label] = 2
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


def accuracy(result: DebiasResult) -> Iterator[Chart]:
    params, arms = result.params, _arms(result)
    yield from _accuracies(result)
    yield _trade_off(params, arms)
    if not params.unplanted:  # Otherwise no shortcut is known, so there are no priors of one.
        yield _priors(result)
    if featured := result.details["featured"]:
        yield _example(params, featured, arms)


def figures(questions: Sequence[Question], result: DebiasResult) -> list[Chart]:
    """Whichever chart comes first also says what the task is."""
    if not _arms(result):
        return [_priors(result)]
    first, *others = pictures(questions, result)
    if not result.params.unplanted:
        first = replace(first, caption=f"{_(TASK_CAPTIONS[result.params.task])} {first.caption}")
    return [first, *others]
