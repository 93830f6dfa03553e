"""What the page shows of `augmentation`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...i18n import _
from ...labkit.cards import Card, Gallery
from ...labkit.charts import REFERENCE, Chart, Style, axis, error_bars, figure, style
from ...labkit.experiment import Measure, ProbeForm, Result
from ...labkit.spread import difference, over_repeats
from ...labkit.trial import Json, Row
from . import evidence, probe
from .augmentation import contrasted, fullest, recipe_of
from .evidence import TEST, scored
from .examples import filled, pixels, training_and_test
from .figures import accuracy_axis, doubling_axis, series
from .plan import UNAUGMENTED
from .settings import AugmentationSettings


def _transform_name(transform: Mapping[str, Any]) -> str:
    return _("Shift {shift}, flips {flips}").format(**transform)


def _name(row: Row) -> str:
    if recipe_of(row) == UNAUGMENTED:
        return _("No augmentation")
    return _("Shift {shift}, flips {flips}, copies {copies}").format(**row)


def _looks(params: AugmentationSettings) -> dict[tuple[int, int], Style]:
    """The default transforms keep their looks; any others take the next free ones."""
    default = AugmentationSettings.model_fields["transforms"].default
    order = dict.fromkeys((t["shift"], t["flips"]) for t in [*default, *params.transforms])
    return {transform: style(place) for place, transform in enumerate(order)}


def figures(result: Result[AugmentationSettings]) -> list[Chart]:
    rows, looks = result.rows, _looks(result.params)
    traces = [
        series(_transform_name(t), own, rows, "copies", TEST, looks[t["shift"], t["flips"]])
        for t in result.params.transforms
        if (own := scored(rows, **t))
    ]
    copies = result.params.copies
    x = doubling_axis(_("Copies of each image"), copies)
    curves = Chart(
        "accuracy",
        _("Test accuracy against the number of copies"),
        figure([*_level(rows, copies), *traces], x, accuracy_axis(_("Test accuracy"))),
        _(
            "Shift moves a copy, and flips invert single pixels. Augmentation helps above the grey "
            "line and hurts below it. Bars and the band are 95% intervals."
        ),
    )
    return [curves, *_gains(result)]


def _level(rows: Sequence[Row], copies: Sequence[int]) -> list[Json]:
    plain = over_repeats(scored(rows, **UNAUGMENTED), TEST)
    if plain is None:
        return []
    ends = [min(copies) / 1.15, max(copies) * 1.15]
    shared = {"type": "scatter", "legendgroup": "plain"}
    line = {
        **shared,
        "mode": "lines",
        "name": _("No augmentation"),
        "x": ends,
        "y": [plain.mean] * 2,
        "line": REFERENCE.line(),
        "hovertemplate": "%{y:.1%}<extra>%{fullData.name}</extra>",
    }
    if plain.low is None or plain.high is None:
        return [line]
    band = {
        **shared,
        "mode": "none",
        "x": ends + ends[::-1],
        "y": [max(plain.low, 0)] * 2 + [min(plain.high, 1)] * 2,
        "fill": "toself",
        "fillcolor": REFERENCE.tint(),
        "showlegend": False,
        "hoverinfo": "skip",
    }
    return [band, line]


def _gains(result: Result[AugmentationSettings]) -> list[Chart]:
    rows, looks = result.rows, _looks(result.params)
    bars = []
    for recipe in fullest(rows):
        if gain := difference(scored(rows, **recipe), scored(rows, **UNAUGMENTED), TEST):
            bars.append((_transform_name(recipe), gain, looks[recipe["shift"], recipe["flips"]]))
    if not bars:
        return []
    names, gains, colours = zip(*bars, strict=True)
    trace = {
        "type": "bar",
        "orientation": "h",
        "name": _("Change in test accuracy"),
        "showlegend": False,
        "x": [gain.mean for gain in gains],
        "y": list(names),
        "error_x": error_bars(gains, REFERENCE.colour) | {"thickness": 2, "width": 4},
        "marker": {"color": [look.tint(0.75) for look in colours]},
        "hovertemplate": "%{y}: %{x:+.1%}<extra></extra>",
    }
    x = axis(_("Change in test accuracy"), tickformat="+.0%", zeroline=True, zerolinewidth=2)
    caption = _(
        "Each transform with its most copies, minus no augmentation on the same images. A change "
        "is clear where its 95% interval misses zero."
    )
    picture = figure([trace], x, {"type": "category", "autorange": "reversed"})
    return [Chart("gain", _("What each transform adds"), picture, caption)]


def examples(result: Result[AugmentationSettings]) -> list[Gallery]:
    original = Card([pixels(result.details["train"][0])], _("Original"))
    made = [
        Gallery(
            _("Copies made with shift {shift} and flips {flips}").format(**group),
            [original]
            + [
                Card([pixels(picture)], _("Copy {number}").format(number=number))
                for number, picture in enumerate(group["pictures"], 1)
            ],
        )
        for group in result.details["made"]
    ]
    return filled([*made, *training_and_test(result.details)])


def measures(result: Result[AugmentationSettings]) -> list[Measure]:
    label = _("Test accuracy with the most copies, at shift {shift} and flips {flips}")
    copies = max(result.params.copies)
    return evidence.measured(
        *(
            (
                f"shift-{t['shift']}-flips-{t['flips']}",
                label.format(**t),
                scored(result.rows, copies=copies, **t),
                TEST,
            )
            for t in result.params.transforms
        ),
        (
            "plain",
            _("Test accuracy without augmentation"),
            scored(result.rows, **UNAUGMENTED),
            TEST,
        ),
    )


def bench(result: Result[AugmentationSettings]) -> ProbeForm | None:
    recipes = contrasted(result.rows)
    return probe.bench(result, _name, [r for one in recipes for r in scored(result.rows, **one)])
