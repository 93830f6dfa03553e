"""Whether a method leaves the line that standard models of several sizes make under the shift."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...i18n import _, worded
from ...kit.charts import GREY, Chart, Style, of_rows, shortened
from ...kit.claims import Findings, effect, no_effect, note, unclear
from ...kit.comparisons import Comparison, Differences, compare
from ...kit.on_the_line import (
    FALLING_LINE,
    LOOSE,
    NOTABLE,
    OOD,
    ROBUSTNESS,
    FitDetails,
    drawn_axis,
    fit_and_score,
    hover_lines,
    marker,
    scatter,
    scatter_marks,
)
from ...kit.series import Series
from ...kit.trial import Json, Row
from ...ml.line_fit import Axis, Vector
from .analysis import CLEAN, AdversarialResult, Defence, names_of_tests, rivals
from .settings import AdversarialSettings
from .tasks import TEST_SIZE

SCALE = Axis("logit", 0.5 / TEST_SIZE)

ABOVE = effect(
    "adversarial.above-line",
    "{method} leaves the line that standard models make. On the shifted test ({test}) it scores "
    "{ood:.1%}, which is {points:.1f} points more than its clean accuracy of {clean:.1%} predicts.",
)
BELOW = effect(
    "adversarial.below-line",
    "{method} falls below the line that standard models make. On the shifted test ({test}) it "
    "scores {ood:.1%}, which is {points:.1f} points less than its clean accuracy of {clean:.1%} "
    "predicts.",
)
ON = no_effect(
    "adversarial.on-line",
    "Every method stays on the line that standard models make: on the shifted test ({test}), none "
    "does better or worse than its clean accuracy predicts. {method} is the furthest from it, at "
    "{points:+z.1f} points.",
)
NEAR = unclear(
    "adversarial.near-line",
    "No method clearly leaves the line that standard models make under this shift ({test}). "
    "{method} is the furthest from it, at {points:+z.1f} points, which could be chance.",
)
NO_LINE = note(
    "adversarial.no-line",
    "Standard models of several sizes make no clear line here: their clean accuracy says little "
    "about the shifted test ({test}). So there is no line to leave.",
)
ONLY_LINE = note(
    "adversarial.only-line",
    "Standard models of several sizes make a line (R² = {r2:.2f}). No other method has a score to "
    "compare with it.",
)


def _sizes(rows: Sequence[Row]) -> list[Series]:
    """The repeats of each standard model that makes the line, the largest last."""
    by_size = Series.of(rows).where(baseline=True).by("n_train", "hidden")
    return [by_size[size] for size in sorted(by_size)]


def _means(some: Sequence[Series]) -> Vector:
    return np.reshape([[one.mean(CLEAN), one.mean(OOD)] for one in some], (-1, 2))


def fitted(rows: Sequence[Row]) -> tuple[list[Row], Json, FitDetails]:
    """The rows with their effective robustness, and the line for the summary and for the chart."""
    scored = Series.of(rows)
    models = np.reshape([[row[CLEAN], row[OOD]] for row in scored], (-1, 2))
    line, details, heights = fit_and_score(SCALE, _means(_sizes(rows)), models)
    known = dict(zip(scored.rows, heights, strict=True))
    return [row | {ROBUSTNESS: known.get(index)} for index, row in enumerate(rows)], line, details


def _rise(arm: Series, standard: Series, slope: float) -> Differences:
    """How much higher above the line an arm is than a standard model of the same repeat."""
    if not len(heights := arm.minus(standard, ROBUSTNESS)):
        return heights
    by_fold = arm.minus(standard, OOD) - slope * arm.minus(standard, CLEAN)
    rise: Differences = heights + by_fold - by_fold.mean(axis=1, keepdims=True)
    return rise


def judged_heights(
    arms: Sequence[Defence], compared: Sequence[Defence], rows: Sequence[Row], line: Json
) -> dict[Defence, Comparison]:
    """Each arm's height above the line. The rivals among those `compared` are one family.

    The largest standard model may itself stray from the line, as when the line is really a curve.
    So a rival's margin is that of its rise over that model, widened by as much as the model strays.
    """
    if line["slope"] is None:
        return {}
    found = {arm: compare({arm: arm.values(ROBUSTNESS)}, NOTABLE)[arm] for arm in arms}
    standard = _sizes(rows)[-1]
    # On logit axes, this many points of OOD accuracy go with one of clean accuracy.
    clean, ood = np.clip(_means([standard])[0], 0.01, 0.99)
    slope = line["slope"] * ood * (1 - ood) / (clean * (1 - clean))
    rises = compare({arm: _rise(arm, standard, slope) for arm in rivals(compared)}, NOTABLE)
    for arm, rise in rises.items():
        height = arm.mean(ROBUSTNESS)
        found[arm] = replace(rise, mean=height, margin=rise.margin + abs(height - rise.mean))
    return found


def findings(
    params: AdversarialSettings,
    arms: Sequence[Defence],
    line: Json,
    heights: Mapping[Defence, Comparison],
) -> Findings:
    home, test = names_of_tests(params)
    if line["r2"] is None or line["r2"] < LOOSE:
        yield NO_LINE(test=test)
        return
    if line["slope"] <= 0:
        yield FALLING_LINE(r2=line["r2"], id=home, ood=test)
        return
    if not (others := rivals(arms)):
        yield ONLY_LINE(r2=line["r2"])
        return
    others.sort(key=lambda arm: -abs(heights[arm].mean))
    for say, side in (ABOVE, 1), (BELOW, -1):
        if arm := next((arm for arm in others if heights[arm].sign == side), None):
            scores = arm.means(ood=OOD, clean=CLEAN)
            yield say(method=arm, test=test, points=100 * abs(heights[arm].mean), **scores)
    if not any(heights[arm].sign for arm in others):
        say = ON if all(heights[arm].verdict == "none" for arm in others) else NEAR
        yield say(method=others[0], test=test, points=100 * heights[others[0]].mean)


def chart(result: AdversarialResult, arms: Sequence[Defence]) -> list[Chart]:
    """The list is empty until a model has scores."""
    sizes = _sizes(result.rows)
    if not (sizes or arms):
        return []
    scale = drawn_axis(SCALE.scale, SCALE.margin, _means([*sizes, *arms]))

    def marks(name: str, some: Sequence[Series], look: Json) -> Json:
        hovers = [
            [
                name,
                _("{rows:,} labelled rows, {units} hidden units").format(
                    rows=one.first["n_train"] or result.params.labelled,
                    units=one.first["hidden"] or result.params.hidden,
                ),
                *hover_lines(one.mean(CLEAN), one.mean(OOD), _height(one)),
            ]
            for one in some
        ]
        # A probe offers only the methods, so only their marks can be clicked.
        rows = {} if some is sizes else of_rows([one.index for one in some])
        return scatter_marks(name, scale, _means(some), hovers, marker=look, **rows)

    points = [marks(arm.name, [arm], marker(arm.look, 15)) for arm in arms]
    if sizes:
        name = _("Standard models of several sizes")
        points.insert(0, marks(name, sizes, marker(Style(GREY), 9)))
    tests = [shortened([worded(name)])[0] for name in names_of_tests(result.params)]
    caption = _(
        "Each mark is a mean over the repeats. A method above the line does better under the shift "
        "than a standard model of the same clean accuracy would."
    )
    line = result.summary["line"]
    drawn = scatter(scale, line, result.details["line"], points, tests, caption)
    return [replace(drawn, id="line")]


def _height(models: Series) -> float | None:
    height = Series(models.rows).estimate(ROBUSTNESS)  # An arm insists on a value.
    return height.mean if height else None
