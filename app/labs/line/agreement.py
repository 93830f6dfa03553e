"""What agreement says about a test source without labels, in sentences and in charts."""

from dataclasses import replace

import numpy as np

from ...i18n import _
from ...kit.charts import Chart, Style, of_rows, style
from ...kit.claims import Findings, effect, note
from ...kit.comparisons import NEGLIGIBLE
from ...kit.on_the_line import ID, OOD, FitDetails, drawn_axis, marker, scatter, scatter_marks
from ...kit.series import Series
from ...kit.trial import Json
from .analysis import LineResult, configurations
from .estimates import ESTIMATE, FEWEST_PAIRS, LEAST_R2, estimated
from .settings import MODEL_NAMES

NO_ESTIMATE = note(
    "line.no_estimate",
    "Models that learnt from {size:,} texts score {id:.0%} on {train}. Their accuracy on {test} "
    "cannot be told without labels: label a sample of its texts to measure it.",
)
NOT_ACCURACY = note(
    "line.agreement_is_not_accuracy",
    "The chart shows how often two models agree, which needs no labels. But models that share a "
    "mistake still agree, so an estimate made from that can be far too high, with no sign of it.",
)
NETWORKS = note(
    "line.found_for_networks",
    "The paper behind this estimate found the effect for neural networks, and not for simpler "
    "models such as regressions.",
)
REVEALED = note(
    "line.revealed",
    "Agreement put accuracy on {test} at {estimate:.0%}, with {size:,} training texts. The labels "
    "say {ood:.0%}.",
)
ERROR = note(
    "line.estimate_error",
    "Over all the models, the estimate misses by {error:.1f} points on average. Assuming that "
    "accuracy does not drop would miss by {naive:.1f}.",
)
TOO_HIGH = effect(
    "line.estimate_high",
    "The estimates are clearly too high, by {points:.1f} points. Where models make the same "
    "mistake, they still agree.",
)
TOO_LOW = effect("line.estimate_low", "The estimates are clearly too low, by {points:.1f} points.")
CHECK_PASSED = note(
    "line.agreement_holds",
    "The method's own check passes: how often two models agree on {train} predicts how often they "
    "agree on {test} (R² = {r2:.2f}). It cannot see mistakes that the models share, so passing "
    "is no guarantee.",
)
CHECK_FAILED = note(
    "line.agreement_fails",
    "The method's own check fails, so accuracy on {test} cannot be estimated without labels. The "
    "models' agreements need a rising line with an R² of {least:.2f}. Here R² is {r2:.2f}, and the "
    "slope {slope:z.2f}.",
)
TOO_FEW_PAIRS = note(
    "line.too_few_pairs",
    "Accuracy on {test} cannot be estimated yet: that takes {fewest} pairs of models that "
    "sometimes disagree, and by different amounts. More sizes or more kinds of model will give "
    "them.",
)
NOT_ESTIMATED = note(
    "line.not_estimated",
    "Mixtures and pretrained models get no estimate. The method holds only for models that learnt "
    "from {train} and nothing else.",
)


def without_labels(rows: Series, summary: Json, names: Json) -> Findings:
    largest = (rows.where(baseline=True) or rows).largest("n_train")
    yield NO_ESTIMATE(size=largest.first["n_train"], id=largest.mean(ID), **names)
    if summary["agreement"]["pairs"]:
        yield NOT_ACCURACY()


def beside_labels(rows: Series, summary: Json, names: Json) -> Findings:
    line, error, known = summary["agreement"], summary["estimate_error"], estimated(rows)
    if line["pairs"] < FEWEST_PAIRS or line["r2"] is None:
        yield TOO_FEW_PAIRS(fewest=FEWEST_PAIRS, **names)
        if not rows.where(baseline=True):
            yield NOT_ESTIMATED(**names)
        return
    if not known:
        yield CHECK_FAILED(least=LEAST_R2, slope=line["slope"], r2=line["r2"], **names)
        return
    usual = known.where(baseline=True) or known
    largest = usual.largest("n_train")
    size = largest.first["n_train"]
    yield REVEALED(size=size, **largest.means(estimate=ESTIMATE, ood=OOD), **names)
    yield ERROR(error=100 * error["mean_absolute"], naive=100 * error["assuming_no_drop"])
    if (miss := usual.against(usual, ESTIMATE, OOD, NEGLIGIBLE)).sign:
        yield (TOO_HIGH if miss.sign > 0 else TOO_LOW)(points=100 * abs(miss.mean))
    yield CHECK_PASSED(r2=line["r2"], **names)
    yield NETWORKS()
    if len(known) < len(rows):
        yield NOT_ESTIMATED(**names)


def estimates_chart(result: LineResult, tests: list[str]) -> Chart | None:
    points = configurations(estimated(Series.of(result.rows)))
    if not points:
        return None
    drawn = {ESTIMATE: (_("Estimated without labels"), Style(style(1).colour, "diamond-open"))}
    if result.params.ood_labels == "revealed":
        drawn[OOD] = _("Measured with labels"), style(0)
    means = {c: [(point.mean(ID), point.mean(c)) for point in points] for c in drawn}
    margin = result.details["margin"]
    scale = drawn_axis(result.params.scale, margin, np.concatenate([*means.values()]))
    traces = [
        scatter_marks(name, scale, means[c], map(_hover, points), marker=marker(look, 11))
        | of_rows([point.index for point in points])
        | {"showlegend": True}
        for c, (name, look) in drawn.items()
    ]
    caption = _(
        "Each mark is one model, averaged over repeats. An estimate comes from the model's ID "
        "accuracy, and from how often it agrees with the other models on each source."
    )
    chart = scatter(scale, {}, FitDetails(margin=margin, band=None), traces, tests, caption)
    return replace(chart, id="estimates", title=_("Accuracy under the shift, estimated"))


def _hover(point: Series) -> list[str]:
    first = point.first
    scores = _("ID {id:.1%}, OOD estimated at {estimate:.1%}")
    lines = [
        f"<b>{_(MODEL_NAMES[first['model']])}</b>",
        _("{count:,} texts").format(count=first["n_train"]),
        scores.format(**point.means(id=ID, estimate=ESTIMATE)),
    ]
    if first[OOD] is not None:
        lines.append(_("OOD measured at {ood:.1%}").format(ood=point.mean(OOD)))
    return lines


def agreement_chart(result: LineResult, tests: list[str]) -> Chart | None:
    details = result.details["agreement"]
    if not (details and (pairs := details["pairs"])):
        return None
    scale = drawn_axis("probit", details["margin"], np.array(pairs))
    hovers = ([_("ID {id:.1%}, OOD {ood:.1%}").format(id=id, ood=ood)] for id, ood in pairs)
    look = marker(style(2), 6) | {"symbol": "circle", "opacity": 0.5}
    marks = scatter_marks(_("A pair of models"), scale, pairs, hovers, marker=look)
    caption = _(
        "Each mark is a pair of models, and needs no labels. The method's check is that they "
        "follow a rising line, with an R² of {least:.2f} or more."
    ).format(least=LEAST_R2)
    if result.params.ood_labels == "hidden":
        caption = _("Each mark is a pair of models. Two models that agree may both be wrong.")
    chart = scatter(scale, result.summary["agreement"], details, [marks], tests, caption)
    titles = _("Agreement on {source} (ID)"), _("Agreement on {source} (OOD)")
    for side, title, source in zip(("xaxis", "yaxis"), titles, tests, strict=True):
        chart.figure["layout"][side]["title"] = {"text": title.format(source=source)}
    return replace(chart, id="agreement", title=_("How often two models give the same answer"))
