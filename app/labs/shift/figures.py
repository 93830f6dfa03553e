"""The charts of `shift`, and its cards."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np

from ... import kit
from ...kit import Chart, Json, charts, tables
from ...kit.sentences import N_, _, worded
from ...ml.shift.diagnosis import LEVEL
from . import points
from .findings import Result
from .names import TESTS, class_name, column_name, value_name
from .settings import POINTS

ACROSS, UP = (-4.2, 5.6), (-4.5, 6.0)
SIDES = {N_("The source"): charts.style(2), N_("The target"): charts.style(6)}
DRAWN_COLUMNS = 3


def figures(result: Result) -> Iterator[Chart]:
    found = result.summary
    if found["kind"] and result.params.dataset == POINTS:
        yield _picture(result)
    yield from _remedies(result)
    if found["kind"]:
        yield from _words(found["moved"]) if found["has_words"] else _columns(result)
        yield from _slices(result)


def _rule(concept: float) -> tuple[list[float], list[float]]:
    """Where the true rule changes sides. It is linear in x₂, and upright when half turned."""
    x1 = np.union1d(np.linspace(*ACROSS, 50), points.CENTRE + np.array([-1e-3, 1e-3]))
    at_0, at_1 = (points.rule(x1, np.full_like(x1, x2), concept + 1e-6) for x2 in (0, 1))
    return kit.rounded(x1, 3), kit.rounded(np.clip(at_0 / (at_0 - at_1), -99, 99), 2)


def _picture(result: Result) -> Chart:
    kept = {
        row["remedy"]: one
        for row, one in zip(result.rows, result.details["trials"], strict=True)
        if "boundary" in one
    }
    looks = {-1: charts.REFERENCE, 0: charts.style(1), 1: charts.style(0)}
    traces: list[Json] = []
    for side, drawn in enumerate(kept["none"]["points"]):
        panel = {"xaxis": "x2" if side else "x", "cliponaxis": True, "hoverinfo": "skip"}
        ours: list[Json] = []
        for y, look in looks.items():
            if some := [point for point in drawn if point[2] == y]:
                name = worded(class_name(POINTS, str(y))) if y >= 0 else _("No label")
                x1, x2, _y = zip(*some, strict=True)
                ours.append(
                    charts.trace("markers", name, x1, x2, marker=look.marker(6), opacity=0.7)
                )
        if not side or result.params.ood_labels == "used":
            ours.append(charts.guide(_("The true rule"), *_rule(result.params.concept * side)))
        a, b, c = kept["none"]["boundary"]
        heights = [-(a * x + c) / (b or 1e-9) for x in ACROSS]
        line = {"color": charts.style(2).colour, "width": 3.5}
        ours.append(charts.trace("lines", _("The model's boundary"), ACROSS, heights, line=line))
        named = {one["name"] for one in traces}
        traces += [
            one | panel | {"legendgroup": one["name"], "showlegend": one["name"] not in named}
            for one in ours
        ]
    bare: Json = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True}
    left, right = (
        charts.axis(f"<b>{_(name)}</b>", range=ACROSS, domain=domain, side="top", **bare)
        for name, domain in zip(SIDES, ([0, 0.48], [0.52, 1]), strict=True)
    )
    up = charts.axis("", range=UP, **bare) | {"showline": False}
    caption = _(
        "The model learnt its straight boundary from the source, and uses the same one on the "
        "target. Across is x₁, and up is x₂."
    )
    picture = charts.figure(traces, left, up, xaxis2=right)
    chart = Chart("picture", _("The source beside the target"), picture, caption, None)
    plain = kit.Series.of(result.rows).where(remedy="none")
    scores = {"x": plain.estimate("id_accuracy"), "x2": plain.estimate("ood_accuracy")}
    top = (sum(ACROSS) / 2, UP[1] - 1.1)
    text = _("{share} correct")
    right_answers = (
        charts.callout(text.format(share=charts.percent(score.mean)), top, xaxis=panel)
        for panel, score in scores.items()
        if score
    )
    return charts.called_out(chart, *right_answers)


def _remedies(result: Result) -> Iterator[Chart]:
    score, title = "ood_accuracy", _("Accuracy on the target, by remedy")
    if result.params.ood_labels == "hidden":
        score, title = "id_accuracy", _("Only the source's accuracy can be measured")
    for chart in kit.Dots("remedy", score, id="remedies", title=title)(result):
        bars, dots = chart.figure["data"]
        rows, data = dots["y"], [bars, dots | {"showlegend": False}]
        if share := result.summary.get("one_answer"):
            data.append(charts.guide(_("Always the commonest class"), [share] * len(rows), rows))
        plain = kit.Series.of(result.rows).where(remedy="none")
        if score == "ood_accuracy" and plain:
            level = [plain.mean("id_accuracy")] * len(rows)
            look = {"line": SIDES["The source"].line(1.5), **charts.hover("%{x:.1%}")}
            data.append(charts.trace("lines", _("Source accuracy"), level, rows, **look))
        layout = chart.figure["layout"] | {"showlegend": True}
        yield replace(chart, figure={"data": data, "layout": layout})


def _paired_bars(id: str, title: str, rows: list[str], shares: list[list[float]], x: str) -> Chart:
    traces = [
        charts.bars(_(name), charts.shortened(rows), values, look.colour, hatch)
        for (name, look), values, hatch in zip(SIDES.items(), shares, ("", "/"), strict=True)
    ]
    picture = charts.figure(traces, charts.axis(x, charts.SHARE), charts.rows_axis())
    return Chart(id, title, picture, axes=None)


def _columns(result: Result) -> Iterator[Chart]:
    for place, one in enumerate(result.summary["moved"][:DRAWN_COLUMNS], 1):
        if place == 1 or one["is_clear"]:
            name = worded(column_name(result.params.dataset, one["column"]))
            title = _("“{column}” in both sources").format(column=name)
            rows = [worded(value_name(values)) for values in one["values"]]
            id = "moved" if place == 1 else f"moved-{place}"
            caption = _("For the two to match, {share:.0%} of rows would have to change bars.")
            caption = caption.format(share=one["distance"])
            if not one["is_clear"]:
                caption = _("This column differs most, but by no more than chance could give.")
            chart = _paired_bars(id, title, rows, one["shares"], _("Share of rows"))
            yield replace(chart, caption=caption)


def _words(moved: list[Json]) -> Iterator[Chart]:
    """A word's last bin holds the texts that have it."""
    shares = [[one["shares"][side][-1] for one in moved] for side in (0, 1)]
    rows, title = [one["column"] for one in moved], _("The words whose use differs most")
    yield _paired_bars("moved", title, rows, shares, _("Share of texts with the word"))


def _slices(result: Result) -> Iterator[Chart]:
    if slices := result.summary["slices"]:
        names = [worded(column_name(result.params.dataset, one["column"])) for one in slices]
        values = [worded(value_name(one["values"])) for one in slices]
        rows = [f"{name}: {value}" for name, value in zip(names, values, strict=True)]
        shares = [[one["accuracy"][side] for one in slices] for side in (0, 1)]
        chart = _paired_bars("slices", _("Where accuracy fell most"), rows, shares, _("Accuracy"))
        caption = _("Each fall is more than chance would give among the {tried:,} slices tried.")
        yield replace(chart, caption=caption.format(tried=result.summary["slices_tried"]))


def examples(result: Result) -> list[kit.Gallery]:
    cards = []
    for name, p in result.summary.get("p_values", {}).items():
        said = _("Needs the target's labels")
        if p is not None:
            said = _("Differs") if p < LEVEL else _("No change found")
        caption = None if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        tone: Literal["bad"] | None = "bad" if p is not None and p < LEVEL else None
        title = _(TESTS[name])
        cards.append(
            kit.Card([kit.Text([kit.Span(said)])], title[0].upper() + title[1:], caption, tone)
        )
    credit = tables.CREDITS.get(result.params.dataset)
    return [kit.Gallery(_("Four tests for a change"), cards, credit and _(credit))] if cards else []
