"""`sample-size`: test accuracy against the number of training images."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from ...data.datasets import Datasets
from ...data.digit_images import CLASSES
from ...i18n import Message, _, phrase
from ...labkit.cards import Card, Gallery
from ...labkit.charts import REFERENCE, Chart, axis, figure, style
from ...labkit.experiment import Analysis, Measure, ProbeForm, Result, Trained
from ...labkit.spread import grouped
from ...labkit.trial import Json, Row
from . import evidence, probe
from .evidence import TEST, TRAIN, mean, models, scored, verdict
from .examples import filled, pixels, training_and_test
from .figures import TESTING, TRAINING, accuracy_axis, doubling_axis, during_training, series
from .settings import SampleSizeSettings

ONE_SIZE = phrase(
    "sample-size.one-size",
    "With a training set of {many}, the network scores {train:.0%} on the images that it trained "
    "on and {high:.0%} on new ones. More sizes would show a trend.",
)
TREND = {
    1: phrase(
        "sample-size.rises",
        "As the training set grows from {few} to {many} images, test accuracy rises from {low:.0%} "
        "to {high:.0%}. The gap to training accuracy goes from {wide:.0f} points to {narrow:.0f}.",
    ),
    0: phrase(
        "sample-size.flat",
        "Growing the training set from {few} to {many} images makes no clear difference: test "
        "accuracy goes from {low:.0%} to {high:.0%}.",
    ),
    -1: phrase(
        "sample-size.falls",
        "As the training set grows from {few} to {many} images, test accuracy falls from {low:.0%} "
        "to {high:.0%}.",
    ),
}
COPIES = phrase(
    "sample-size.copies",
    "With no noise in the test set, a training set of {many} scores {high:.0%}. But {seen:.0%} of "
    "the test images are exact copies of training images, so that score mostly measures memory.",
)
WIDER = phrase(
    "sample-size.wider-shift",
    "The training images move further than the test images, so only about {useful:.0%} of them sit "
    "where a test image can. A training set of {many} scores {high:.0%}.",
)
NARROWER = phrase(
    "sample-size.narrower-shift",
    "About {unseen:.0%} of the test images sit where no training image does, however many are "
    "drawn. From {few} to {many} training images, test accuracy goes from {low:.0%} to {high:.0%}.",
)
PERFECT = phrase(
    "sample-size.perfect",
    "Perfect training accuracy is not good news in itself: with a training set of {few}, the "
    "network gets every training image right and {low:.0%} of the test images.",
)
LEVELS_OFF = phrase(
    "sample-size.distinct",
    "Only about {distinct:.0f} of the {many} training images differ from one another. The rest are "
    "repeats, which teach nothing new.",
)
CONFUSED = phrase(
    "sample-size.confused",
    "With the most images, the commonest mistake is to read {truth} as {predicted}. It happens to "
    "{share:.0%} of the test images of that digit.",
)


def _gap(row: Row) -> float | None:
    return None if row["diverged"] else row[TRAIN] - row[TEST]


def _sizes(rows: Sequence[Row]) -> list[int]:
    return sorted(grouped(scored(rows), "n_train"))


def summarise(
    params: SampleSizeSettings, trained: Sequence[Trained], datasets: Datasets
) -> Analysis:
    rows = [
        {**evidence.without(model.row, "flag_precision", "flag_recall"), "gap": _gap(model.row)}
        for model in trained
    ]
    sizes = _sizes(rows)
    by_size = [
        {"n_train": n, **evidence.spreads(scored(rows, n_train=n), TRAIN, TEST, "gap")}
        for n in sizes
    ]
    most = max(trained, key=lambda model: model.row["n_train"])
    details = {name: most.details[name] for name in ("train", "test")}
    if not sizes:
        return Analysis(rows, {"by_size": by_size}, [], details)
    largest = models(trained, n_train=sizes[-1])
    counts = np.sum([model.details["confusion"] for model in largest], axis=0)
    details |= {
        "confusion": (counts / counts.sum(axis=1, keepdims=True)).round(3).tolist(),
        "drawing": evidence.telling_image(models(trained, n_train=n) for n in _ends(sizes)),
        "mistakes": largest[0].details["mistakes"],
        "history": {str(n): evidence.history(models(trained, n_train=n)) for n in _ends(sizes)},
    }
    findings = _findings(params, rows, largest)
    findings[1:1] = evidence.caveats(trained)
    return Analysis(rows, {"by_size": by_size}, findings + _confused(details), details)


def _ends(sizes: Sequence[int]) -> list[int]:
    return sorted({*sizes[:1], *sizes[-1:]})


def _findings(
    params: SampleSizeSettings, rows: Sequence[Row], largest: Sequence[Trained]
) -> list[Message]:
    sizes = _sizes(rows)
    few, many = sizes[0], sizes[-1]
    small, large = scored(rows, n_train=few), scored(rows, n_train=many)
    span = {"few": few, "many": many, "low": mean(small), "high": mean(large)}
    seen, distinct = (fmean(m.details[name] for m in largest) for name in ("seen", "distinct"))
    # The positions of the test images, as a multiple of those of the training images.
    overlap = ((2 * params.test_shift + 1) / (2 * params.train_shift + 1)) ** 2

    found = []
    if params.test_flips == 0 and seen > 0.5 and mean(large) >= 0.9 * seen:
        found.append(COPIES(seen=seen, **span))
    if overlap < 1:
        found.append(WIDER(useful=overlap, **span))
    if few == many:
        found.append(ONE_SIZE(train=mean(large, TRAIN), **span))
    elif overlap > 1:
        found.append(NARROWER(unseen=1 - 1 / overlap, **span))
    else:
        gaps = {"wide": 100 * mean(small, "gap"), "narrow": 100 * mean(large, "gap")}
        found.append(TREND[verdict(large, small)](**span, **gaps))
    if mean(small, TRAIN) == 1 and mean(small) < 0.8:
        found.append(PERFECT(**span))
    if distinct < many / 2:
        found.append(LEVELS_OFF(distinct=distinct, many=many))
    return found


def _confused(details: Json) -> list[Message]:
    errors = np.array(details["confusion"]) * (1 - np.eye(CLASSES))
    truth, predicted = divmod(int(errors.argmax()), CLASSES)
    share = float(errors.max())
    return [CONFUSED(truth=truth, predicted=predicted, share=share)] if share >= 0.01 else []


def _name(row: Row) -> str:
    return _("Training set of {n_train}").format(**row)


def figures(result: Result[SampleSizeSettings]) -> list[Chart]:
    sizes = _sizes(result.rows)
    runs = {
        _("{size} images").format(size=n): (result.details["history"][str(n)], style(look))
        for n, look in zip(reversed(_ends(sizes)), (2, 3), strict=False)
    }
    caption = _("For the smallest and the largest training set, averaged over repeats.")
    charts = [_curves(result), *during_training(result.params.steps, runs, caption)]
    return [*charts, _confusion(result.details["confusion"], sizes[-1])] if sizes else charts


def _curves(result: Result[SampleSizeSettings]) -> Chart:
    rows = result.rows
    train = series(_("Training accuracy"), rows, rows, "n_train", TRAIN, TRAINING)
    test = series(_("Test accuracy"), rows, rows, "n_train", TEST, TESTING)
    gap = {
        "type": "scatter",
        "mode": "none",
        "name": _("Gap"),
        "x": train["x"] + test["x"][::-1],
        "y": train["y"] + test["y"][::-1],
        "fill": "toself",
        "fillcolor": REFERENCE.tint(0.2),
        "hoverinfo": "skip",
        "legendrank": 2000,
    }
    x = doubling_axis(_("Training images"), result.params.sizes)
    return Chart(
        "accuracy",
        _("Accuracy against the number of training images"),
        figure([gap, train, test], x, accuracy_axis(_("Accuracy"))),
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


def examples(result: Result[SampleSizeSettings]) -> list[Gallery]:
    title, caption = _("Read as {predicted}"), _("It is really {truth}.")
    mistakes = [
        Card([pixels(picture)], title.format(**picture), caption.format(**picture), "bad")
        for picture in result.details.get("mistakes", [])
    ]
    missed = Gallery(_("Mistakes made with the most images"), mistakes)
    return filled([*training_and_test(result.details), missed])


def measures(result: Result[SampleSizeSettings]) -> list[Measure]:
    small, large = (scored(result.rows, n_train=end(result.params.sizes)) for end in (min, max))
    return evidence.measured(
        ("most", _("Test accuracy with the most images"), large, TEST),
        ("fewest", _("Test accuracy with the fewest images"), small, TEST),
        ("train", _("Training accuracy with the most images"), large, TRAIN),
    )


def bench(result: Result[SampleSizeSettings]) -> ProbeForm | None:
    ends = _ends(_sizes(result.rows))
    return probe.bench(result, _name, [scored(result.rows, n_train=n)[0] for n in ends])
