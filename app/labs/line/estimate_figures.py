"""The charts of a run that estimates OOD accuracy from agreement."""

from dataclasses import replace

import numpy as np

from ...i18n import _
from ...labkit.charts import Chart, Style, of_rows, style
from ...labkit.on_the_line import ID, OOD, FitDetails, drawn_axis, marker, scatter, scatter_marks
from ...labkit.series import Series
from .analysis import LineResult, configurations
from .estimates import ESTIMATE, LEAST_R2, estimated
from .settings import MODEL_NAMES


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
    details = result.details.get("agreement")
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
    chart = scatter(scale, result.summary["agreement"], details, [marks], tests, caption)
    titles = _("Agreement on {source} (ID)"), _("Agreement on {source} (OOD)")
    for side, title, source in zip(("xaxis", "yaxis"), titles, tests, strict=True):
        chart.figure["layout"][side]["title"] = {"text": title.format(source=source)}
    return replace(chart, id="agreement", title=_("How often two models give the same answer"))
