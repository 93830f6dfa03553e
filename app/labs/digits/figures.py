"""The charts of the digit experiments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...data.synthetic.digit_images import CLASSES
from ...i18n import _
from ...kit.charts import (
    POSITIVE,
    REFERENCE,
    SHARE,
    Bounds,
    Chart,
    Marks,
    Style,
    area,
    axis,
    dumbbells,
    error_bars,
    figure,
    hover,
    led_by,
    plain,
    rows_axis,
    style,
    trace,
)
from ...kit.intervals import Estimate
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
    Transform,
    always_learns,
    by_method,
    by_remedy,
    extreme_sizes,
    fullest_recipes,
    made_by,
    remedy_name,
    transform_name,
    transforms,
    unaugmented,
)
from .methods import NAMES
from .settings import AugmentationSettings
from .trial import LEARNT, History, checkpoints

REMEDY_LOOKS = {"noisy": style(1), "cleaned": style(0), "wider": style(2)}


def _accuracy_axis(title: str) -> Json:
    return axis(title, SHARE, range=[0, 1], zeroline=False)


def _doubling_axis(title: str, values: Iterable[int]) -> Json:
    """Ticks go on doubling past the last value, for a lesson that holds the axis wider."""
    ticks = sorted(set(values))
    return axis(title, type="log", tickvals=[*ticks, *(ticks[-1] * 2**k for k in range(1, 6))])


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
    x, y = axis(_("Training steps"), POSITIVE, zeroline=False), _accuracy_axis(_("Accuracy"))
    chart = Chart("history", _("Accuracy during training"), figure(traces, x, y), caption)
    return [chart] if runs else []


# sample-size


def sample_size_figures(result: SampleSizeResult) -> list[Chart]:
    ends = sorted(extreme_sizes(result.rows), reverse=True)
    runs = {
        _("{size} images").format(size=size): (result.details["history"][str(size)], style(look))
        for look, size in enumerate(ends, 2)
    }
    caption = _("For the smallest and the largest training set, averaged over repeats.")
    charts = [_learning_curve(result), *_during_training(result.params.steps, runs, caption)]
    return [*charts, _confusion(result.details["confusion"], ends[0])] if ends else charts


def _learning_curve(result: SampleSizeResult) -> Chart:
    scored = Series.of(result.rows)
    train = scored.curve(_("Training accuracy"), "n_train", TRAIN, style(1))
    test = scored.curve(_("Test accuracy"), "n_train", TEST, style(0))
    gap = area(train["x"], train["y"], test["y"], name=_("Gap"), legendrank=2000)
    x = _doubling_axis(_("Training images"), result.params.sizes)
    return Chart(
        "accuracy",
        _("Accuracy against the number of training images"),
        figure([gap, train, test], x, _accuracy_axis(_("Accuracy"))),
        _("The shaded gap is what training accuracy overstates. Bars are 95% intervals."),
    )


def _confusion(shares: list[list[float]], size: int) -> Chart:
    digits = [str(digit) for digit in range(CLASSES)]
    heatmap = {
        "type": "heatmap",
        "x": digits,
        "y": digits,
        "z": shares,
        "text": [[f"{100 * s:.0f}" if s >= 0.005 else "" for s in row] for row in shares],
        "texttemplate": "%{text}",
        "textfont": {"color": "#10202e"},
        # Light throughout, so that dark figures read on it; steep at first, so that errors show.
        "colorscale": [[0, "#f3f6f9"], [0.1, "#c5def2"], [1, "#56a6e3"]],
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": "%{y} → %{x}: %{z:.1%}<extra></extra>",
    }
    cells: Json = {"type": "category", "dtick": 1, "showgrid": False}
    x, y = axis(_("Read as"), **cells), axis(_("True digit"), autorange="reversed", **cells)
    return Chart(
        "confusion",
        _("Which digits are confused?"),
        figure([heatmap], x, y, height=440),
        _(
            "How each digit's test images were read, in percent, with a training set of {size}. "
            "Anything off the diagonal is a mistake."
        ).format(size=size),
        axes=None,
    )


# augmentation


def augmentation_figures(result: AugmentationResult) -> list[Chart]:
    scored, looks = Series.of(result.rows), _looks(result.params)
    traces = [
        own.curve(plain(transform_name(one)), "copies", TEST, looks[one])
        for one in transforms(result.params)
        if (own := made_by(one, scored))
    ]
    copies = result.params.copies
    level = _level(unaugmented(result.rows), copies)
    x = _doubling_axis(_("Copies of each image"), copies)
    curves = Chart(
        "accuracy",
        _("Test accuracy against the number of copies"),
        figure([*level, *traces], x, _accuracy_axis(_("Test accuracy"))),
        _(
            "Shift moves a copy, and flips invert single pixels. Augmentation helps above the grey "
            "line and hurts below it. Bars and the band are 95% intervals."
        ),
    )
    return [curves, *_gains(result)]


def _looks(params: AugmentationSettings) -> dict[Transform, Style]:
    """The default transforms keep their looks; any others take the next free ones."""
    order = dict.fromkeys([*transforms(AugmentationSettings()), *transforms(params)])
    return {transform: style(place) for place, transform in enumerate(order)}


def _level(control: Series, copies: Sequence[int]) -> list[Json]:
    """The accuracy without augmentation, as a line and a band across the chart."""
    if not (level := control.estimate(TEST)):
        return []
    ends = [min(copies) / 1.15, max(copies) * 1.15]
    look = {"line": REFERENCE.line(), "legendgroup": "plain", **hover("%{y:.1%}")}
    line = trace("lines", _("No augmentation"), ends, [level.mean] * 2, **look)
    if level.low is None or level.high is None:
        return [line]
    low, high = [max(level.low, 0)] * 2, [min(level.high, 1)] * 2
    return [area(ends, low, high, legendgroup="plain", showlegend=False), line]


def _gains(result: AugmentationResult) -> list[Chart]:
    looks = _looks(result.params)
    stored = {Recipe(*map(e.get, Recipe._fields)): e["gain"] for e in result.summary["by_recipe"]}
    gains = {
        recipe.transform: Estimate(**stored[recipe])
        for recipe in fullest_recipes(result.rows)
        if stored[recipe]
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": _("Change in test accuracy"),
        "showlegend": False,
        "x": [gain.mean for gain in gains.values()],
        "y": [plain(transform_name(transform)) for transform in gains],
        "error_x": error_bars([*gains.values()], REFERENCE.colour) | {"thickness": 2, "width": 4},
        "marker": {"color": [looks[transform].tint(0.75) for transform in gains]},
        "hovertemplate": "%{y}: %{x:+.1%}<extra></extra>",
    }
    x = axis(_("Change in test accuracy"), (-1, 1), tickformat="+~%", zerolinewidth=2)
    caption = _(
        "Each transform with its most copies, minus no augmentation on the same images. The 95% "
        "intervals allow for trying several transforms."
    )
    picture = figure([bars], x, rows_axis())
    return [Chart("gain", _("What each transform adds"), picture, caption)] if gains else []


# label-noise


def _remedy(remedy: str) -> tuple[str, Style]:
    look = REMEDY_LOOKS.get(remedy) or style(CLEANERS.place(remedy.removeprefix(OWN)) + 1)
    return plain(remedy_name(remedy)), look


def _against_rate(curves: list[Json], y: str) -> Json:
    drawn = [curve | hover("%{x:.0%}: %{y:.1%}") for curve in curves if curve["x"]]
    x = axis(_("Labels redrawn"), SHARE, zeroline=False)
    return figure(drawn, x, _accuracy_axis(y))


def _by_remedy(result: LabelNoiseResult, remedies: Mapping[str, Series]) -> Chart:
    """Curves against the rate. With one rate, each remedy has a row on an axis that zooms in."""
    caption = _("Only training labels are redrawn: test labels are right. Bars are 95% intervals.")
    series = [(*_remedy(key), one) for key, one in remedies.items()]
    if len(rates := result.params.rates) > 1:
        curves = [one.curve(name, "rate", TEST, look) for name, look, one in series]
        picture = _against_rate(curves, _("Test accuracy"))
        return Chart("accuracy", _("Test accuracy against label noise"), picture, caption)
    traces = [
        drawn
        for name, look, one in series
        if (mean := one.estimate(TEST))
        for drawn in dumbbells([name], [one.index], [Marks(name, look, [mean], "top center")])
    ]
    x, y = axis(_("Test accuracy"), SHARE), rows_axis(len(series))
    picture = figure(traces, x, y, showlegend=False)
    title = _("Test accuracy with {rate:.0%} of the labels redrawn").format(rate=rates[0])
    return Chart("accuracy", title, picture, caption, axes="remedies")


def label_noise_figures(result: LabelNoiseResult) -> list[Chart]:
    scored = Series.of(result.rows)
    remedies = by_remedy(result.params, scored)
    charts, cleaned = [_by_remedy(result, remedies)], remedies["cleaned"]
    flags = [
        cleaned.curve(_("Precision"), "rate", "flag_precision", style(6)),
        cleaned.curve(_("Recall"), "rate", "flag_recall", style(4)),
    ]
    for key in (key for key in remedies if key.startswith(OWN)):
        name, look = _remedy(key)
        for label, column, dash in (
            (_("{name}: precision"), "flag_precision", "solid"),
            (_("{name}: recall"), "flag_recall", "dot"),
        ):
            own = label.format(name=name), "rate", column, replace(look, dash=dash)
            flags.append(remedies[key].curve(*own))
    if any(curve["x"] for curve in flags):
        caption = _(
            "Precision is the share of dropped images that were mislabelled. Recall is the share "
            "of mislabelled images that were dropped."
        )
        picture = _against_rate(flags, _("Share of images"))
        charts.append(Chart("flags", _("Does cleaning drop the right images?"), picture, caption))
    runs = {
        _remedy(name)[0]: (history, _remedy(name)[1])
        for name, history in result.details.get("history", {}).items()
    }
    caption = _(
        "With {rate:.0%} of the labels redrawn. Training accuracy, dotted, is measured against the "
        "labels as they were given, wrong ones included."
    ).format(rate=result.details.get("rate", 0))
    return charts + _during_training(result.params.steps, runs, caption)


# preprocessing

Side = tuple[str, Mapping[str, Arm], str]  # A name, the networks by their method, and a column.


def _by_method(sides: Sequence[Side], x: Json, within: Bounds = SHARE) -> Json:
    """A row for each method, with a mark for each side that it has, and a bar if it has both."""
    traces, means = [], {}
    for k, (name, arms, column) in enumerate(sides):
        values = [arm.estimate(column) for arm in arms.values()]
        marks = Marks(name, style(k), values, ("top center", "bottom center")[k])
        names, rows = [_(NAMES[id]) for id in arms], [arm.index for arm in arms.values()]
        written = ".0%" if within == SHARE else ".0f"
        traces += dumbbells(names, rows, [marks], within=within, label_format=written)[1:]
        means[name] = dict(zip(arms, values, strict=True))
    methods = [id for id in NAMES if any(id in side for side in means.values())]
    paired = [id for id in methods if all(id in side for side in means.values())]
    ends = [Marks("", REFERENCE, [side[id] for id in paired]) for side in means.values()]
    joins = dumbbells([_(NAMES[id]) for id in paired], [], ends)[0]
    y = rows_axis(len(methods), categoryarray=[_(NAMES[id]) for id in methods])
    return figure([joins, *(one for one in traces if one["x"])], x, y)


def preprocessing_figures(result: PreprocessingResult) -> list[Chart]:
    uncopied, copied = (by_method(result.rows, augmented=on) for on in (False, True))
    both = {_("No augmentation"): uncopied, _("With copies"): copied}
    tested = [(name, arms, TEST) for name, arms in both.items()]
    timed = [
        (name, {id: arm for id, arm in arms.items() if always_learns(arm)}, STEPS)
        for name, arms in both.items()
    ]
    processed = {id: arm for id, arm in uncopied.items() if id != "none"}
    forgotten = [
        (_("Test preprocessed too"), processed, TEST),
        (_("Raw test images"), processed, RAW),
    ]
    caption = _("Copies are made first and preprocessed afterwards. Bars are 95% intervals.")
    picture = _by_method(tested, _accuracy_axis(_("Test accuracy")))
    charts = [Chart("accuracy", _("Remove the variation, or teach it?"), picture, caption)]
    if any(arms for name, arms, column in timed):
        caption = _(
            "Steps until {learnt:.0%} of the training images are right. A mark is left out if any "
            "repeat never got there. Bars are 95% intervals."
        ).format(learnt=LEARNT)
        picture = _by_method(timed, axis(_("Steps to learn"), POSITIVE), POSITIVE)
        charts.append(Chart("speed", _("How soon does it learn?"), picture, caption))
    if processed:
        caption = _(
            "Each network, trained without copies, is tested twice. Bars are 95% intervals."
        )
        picture = _by_method(forgotten, _accuracy_axis(_("Test accuracy")))
        charts.append(Chart("mistake", _("Forgetting to preprocess the test"), picture, caption))
    return led_by(charts, result.params.focus)
