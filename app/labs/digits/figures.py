"""The charts of the digit experiments."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from ...data.synthetic.digit_images import CLASSES
from ...i18n import N_, _, term
from ...kit.charts import (
    POSITIVE,
    REFERENCE,
    SHARE,
    Chart,
    Marks,
    Style,
    area,
    axis,
    dumbbells,
    error_bars,
    figure,
    heatmap,
    hover,
    on_request,
    plain,
    rows_axis,
    style,
    trace,
    with_intervals,
)
from ...kit.intervals import Estimate
from ...kit.marks import Curves, Dots, Score
from ...kit.methods import CLEANERS
from ...kit.series import Arm, Series
from ...kit.trial import Json
from .analysis import (
    OWN,
    RAW,
    STEPS,
    TEST,
    TRAIN,
    AugmentationResult,
    LabelNoiseResult,
    PreprocessingResult,
    Recipe,
    SampleSizeResult,
    all_arms,
    always_learns,
    by_remedy,
    by_size,
    extreme_sizes,
    fullest_recipes,
    made_by,
    remedy_name,
    transform_name,
    transforms,
    unaugmented,
)
from .methods import NAMES, SHIFT_AND_FLIP
from .settings import AugmentationSettings
from .trial import History, checkpoints

REMEDY_LOOKS = {"noisy": style(1), "cleaned": style(0), "wider": style(2)}


def _during_training(
    steps: int, runs: Mapping[str, tuple[History, Style]], caption: str
) -> list[Chart]:
    """Test accuracy as a solid line and training accuracy as a dotted one, for each named run."""
    traces = [
        trace(
            mode,
            label.format(name=name),
            checkpoints(steps),
            values,
            line=replace(look, dash=dash).line(),
            marker=look.marker(7),
            **hover("%{x}: %{y:.1%}"),
        )
        for name, (history, look) in runs.items()
        for values, label, dash, mode in (
            (history["test"], _("{name}: test"), "solid", "lines+markers"),
            (history["train"], _("{name}: training"), "dot", "lines"),
        )
    ]
    x = axis(_("Training steps"), POSITIVE, zeroline=False)
    y = axis(_("Accuracy"), SHARE, range=[0, 1], zeroline=False)
    chart = Chart("history", _("Accuracy during training"), figure(traces, x, y), caption)
    return [chart] if runs else []


# sample-size


def _gap(result: SampleSizeResult) -> list[Json]:
    sizes = by_size(result.rows)
    train, test = ([one.mean(column) for one in sizes.values()] for column in (TRAIN, TEST))
    return [area(list(sizes), train, test, name=_("Gap"), legendrank=2000)]


_LEARNING_CURVE = Curves(
    "n_train",
    [Score(TRAIN, look=style(1)), Score(TEST, look=style(0))],
    log=True,
    whole=True,
    behind=_gap,
    id="accuracy",
    title=N_("Accuracy against the number of training images"),
    caption=N_("The shaded gap is what training accuracy overstates."),
)


def sample_size_figures(result: SampleSizeResult) -> list[Chart]:
    ends = sorted(extreme_sizes(result.rows), reverse=True)
    runs = {
        _("{size} images").format(size=size): (result.details["history"][str(size)], style(look))
        for look, size in enumerate(ends, 2)
    }
    caption = _("For the smallest and the largest training set, averaged over repeats.")
    charts = [*_LEARNING_CURVE(result), *_during_training(result.params.steps, runs, caption)]
    return [*charts, _confusion(result.details["confusion"], ends[0])] if ends else charts


def _confusion(shares: list[list[float]], size: int) -> Chart:
    digits = [str(digit) for digit in range(CLASSES)]
    text = [[f"{100 * s:.0f}" if s >= 0.005 else "" for s in row] for row in shares]
    drawn = heatmap(digits, digits, shares, text, zmin=0, zmax=1)
    drawn["colorscale"].insert(1, [0.1, "#c5def2"])  # It is steep at first, so that errors show.
    drawn["hovertemplate"] = "%{y} → %{x}: %{z:.1%}<extra></extra>"
    cells: Json = {"type": "category", "dtick": 1, "showgrid": False}
    x, y = axis(_("Read as"), **cells), axis(_("True digit"), autorange="reversed", **cells)
    return Chart(
        "confusion",
        _("Which digits are confused?"),
        figure([drawn], x, y, height=440),
        _(
            "How each digit's test images were read, in percent, with a training set of {size}. "
            "Anything off the diagonal is a mistake."
        ).format(size=size),
        axes=None,
    )


# augmentation


def _transforms(result: AugmentationResult) -> list[Arm]:
    """The default transforms keep their looks; any others take the next free ones."""
    scored, asked = Series.of(result.rows), transforms(result.params)
    order = list(dict.fromkeys([*transforms(AugmentationSettings()), *asked]))
    looks = [replace(style(order.index(one)), dash="solid") for one in asked]
    return [
        Arm(made_by(one, scored).rows, "", "", plain(transform_name(one)), look)
        for one, look in zip(asked, looks, strict=True)
    ]


def _level(result: AugmentationResult) -> list[Json]:
    """The accuracy without augmentation, as a line and a band across the chart."""
    if not (level := unaugmented(result.rows).estimate(TEST)):
        return []
    ends = [min(result.params.copies) / 1.15, max(result.params.copies) * 1.15]
    look = {"line": REFERENCE.line(), "legendgroup": "plain", **hover("%{y:.1%}")}
    line = trace("lines", _("No augmentation"), ends, [level.mean] * 2, **look)
    if level.low is None or level.high is None:
        return [line]
    low, high = [max(level.low, 0)] * 2, [min(level.high, 1)] * 2
    band = area(ends, low, high, legendgroup="plain", showlegend=False, **on_request("intervals"))
    return [band, line]


def _gains(result: AugmentationResult) -> list[Chart]:
    arms = dict(zip(transforms(result.params), _transforms(result), strict=True))
    stored = {Recipe(*map(e.get, Recipe._fields)): e["gain"] for e in result.summary["by_recipe"]}
    gains = {
        arms[recipe.transform]: Estimate(**stored[recipe])
        for recipe in fullest_recipes(result.rows)
        if stored[recipe]
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": _("Change in test accuracy"),
        "showlegend": False,
        "x": [gain.mean for gain in gains.values()],
        "y": [arm.name for arm in gains],
        "error_x": error_bars([*gains.values()], REFERENCE.colour) | {"thickness": 2, "width": 4},
        "marker": {"color": [arm.look.tint(0.75) for arm in gains]},
        "hovertemplate": "%{y}: %{x:+.1%}<extra></extra>",
    }
    x = axis(_("Change in test accuracy"), (-1, 1), tickformat="+~%", zerolinewidth=2)
    caption = _(
        "Each transform with its most copies, minus no augmentation on the same images. The 95% "
        "intervals allow for trying several transforms."
    )
    picture = figure([bars], x, rows_axis())
    return [Chart("gain", _("What each transform adds"), picture, caption)] if gains else []


_COPIES = Curves(
    "copies",
    TEST,
    _transforms,
    log=True,
    across=N_("Copies of each image"),
    behind=_level,
    id="accuracy",
    title=N_("Test accuracy against the number of copies"),
    caption=N_("Augmentation helps above the grey line and hurts below it."),
    intervals=N_("Thin lines and the band are 95% intervals."),
)


def augmentation_figures(result: AugmentationResult) -> list[Chart]:
    curves = _COPIES
    if SHIFT_AND_FLIP in result.params.methods:
        terms = _("Shift moves a copy, and flips invert single pixels.")
        curves = replace(curves, caption=f"{terms} {_(curves.caption)}")
    return [*curves(result), *_gains(result)]


# label-noise


def _remedies(result: LabelNoiseResult) -> list[Arm]:
    arms = []
    for id, one in by_remedy(result.params, Series.of(result.rows)).items():
        look = REMEDY_LOOKS.get(id) or style(CLEANERS.place(id.removeprefix(OWN)) + 1)
        arms.append(Arm(one.rows, id, "", plain(remedy_name(id)), look))
    return arms


_NOISE = Curves(
    "rate",
    TEST,
    _remedies,
    id="accuracy",
    title=N_("Test accuracy against label noise"),
    caption=N_("Only training labels are redrawn: test labels are right."),
)
_FLAGS = Curves(
    "rate",
    [Score("flag_precision", look=style(6)), Score("flag_recall", look=style(4))],
    # The built-in cleaner's curves go by their scores' names and looks.
    lambda result: [replace(a, name="") if a.id == "cleaned" else a for a in _remedies(result)],
    axis=N_("Share of images"),
    whole=True,
    id="flags",
    title=N_("Does cleaning drop the right images?"),
    caption=N_(
        "Precision is the share of dropped images that were mislabelled. Recall is the share of "
        "mislabelled images that were dropped."
    ),
)


def _at_one_rate(result: LabelNoiseResult) -> list[Chart]:
    """Each remedy has a row in its own look, on an axis that zooms in."""
    arms, traces = [arm for arm in _remedies(result) if arm], []
    for arm in arms:
        mark = Marks(arm.name, arm.look, [arm.estimate(TEST)], "top center", indices=[arm.index])
        traces += dumbbells([arm.name], [mark])
    x, y = axis(_("Test accuracy"), SHARE), rows_axis(len(arms))
    picture, [rate] = figure(traces, x, y, showlegend=False), result.params.rates
    title = _("Test accuracy with {rate:.0%} of the labels redrawn").format(rate=rate)
    return [with_intervals(Chart("accuracy", title, picture, _(_NOISE.caption), axes="remedies"))]


def label_noise_figures(result: LabelNoiseResult) -> list[Chart]:
    accuracy = _NOISE if len(result.params.rates) > 1 else _at_one_rate
    history = result.details.get("history", {})
    runs = {arm.name: (history[arm.id], arm.look) for arm in _remedies(result) if arm.id in history}
    caption = _(
        "With {rate:.0%} of the labels redrawn. Training accuracy, dotted, is measured against the "
        "labels as they were given, wrong ones included."
    ).format(rate=result.details.get("rate", 0))
    return [
        *accuracy(result),
        *_FLAGS(result),
        *_during_training(result.params.steps, runs, caption),
    ]


# preprocessing


def _methods(wanted: Callable[[Arm], bool]) -> Callable[[PreprocessingResult], list[Arm]]:
    """A row for each method, which holds its `wanted` networks, with copies and without."""

    def rows(result: PreprocessingResult) -> list[Arm]:
        kept = {
            i: row for arm in filter(wanted, all_arms(result.rows)) for i, row in arm.rows.items()
        }
        by_id = Series(kept).by("method")
        return [Arm(by_id[id].rows, id, "", _(NAMES[id]), REFERENCE) for id in NAMES if id in by_id]

    return rows


def _without_and_with_copies(column: str) -> list[Score]:
    return [
        Score(column, term(N_("No augmentation")), side="top", where={"augmented": False}),
        Score(column, term(N_("With copies")), side="bottom", where={"augmented": True}),
    ]


ROADS = Dots(
    _methods(bool),
    _without_and_with_copies(TEST),
    axis=N_("Test accuracy"),
    whole=True,
    id="accuracy",
    title=N_("Remove the variation, or teach it?"),
    caption=N_("Copies are made first and preprocessed afterwards."),
)
SPEED = Dots(
    _methods(always_learns),
    _without_and_with_copies(STEPS),
    axis=N_("Steps to learn"),
    within=POSITIVE,
    written=".0f",
    id="speed",
    title=N_("How soon does it learn?"),
    caption=N_(
        "Steps until 95% of the training images are right. A mark is left out if any repeat never "
        "got there."
    ),
)
MISTAKE = Dots(
    _methods(lambda arm: arm.id in NAMES and arm.id != "none"),
    [
        Score(TEST, term(N_("Test preprocessed too")), side="top"),
        Score(RAW, term(N_("Raw test images")), side="bottom"),
    ],
    axis=N_("Test accuracy"),
    whole=True,
    id="mistake",
    title=N_("Forgetting to preprocess the test"),
    caption=N_("Each network, trained without copies, is tested twice."),
)
