"""Watching a digit classifier learn: its answers on the same few images, step after step."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...data.content import Content
from ...data.synthetic.digit_images import Digits
from ...i18n import _
from ...kit.replay import CurveChart, Layout, Observation, Panel, classified, sampled
from ...kit.trial import Row
from ...ml.losses import accuracy, cross_entropy
from ...ml.network import forward
from .settings import DigitSettings, PreprocessingSettings
from .tasks import DigitInputs, drawn, preprocessing, training_set
from .trial import cleaned, training_states

SHOWN = 8


def observe(inputs: DigitInputs, content: Content | None) -> Iterator[Observation]:
    data, test = training_set(inputs), drawn(inputs.draw)[1]
    wrong, rest = data.wrong, data.kept(cleaned(inputs)[0])
    preprocess = preprocessing(inputs, rest)
    x, x_test = preprocess(data.images), preprocess(test.images)
    kept = Digits(preprocess(rest.images), rest.given)
    # These include images that cleaning dropped, so a cleaned network shows the same ones.
    shown = np.flatnonzero(wrong)[:SHOWN] if wrong.any() else np.arange(len(wrong))[:SHOWN]

    for state in sampled(training_states(inputs, kept), inputs.steps):
        on_train, on_test, on_shown = (
            forward(state.model, some)[-1] for some in (kept.images, x_test, x[shown])
        )
        scores = {
            "train_accuracy": accuracy(on_train, kept.labels),
            "test_accuracy": accuracy(on_test, test.labels),
            "train_loss": round(float(cross_entropy(on_train, kept.labels).mean()), 4),
            "test_loss": round(float(cross_entropy(on_test, test.labels).mean()), 4),
        }
        if inputs.method:
            on_raw = forward(state.model, test.images)[-1]
            scores["raw_test_accuracy"] = accuracy(on_raw, test.labels)
        frame = {"test": classified(test.images[:SHOWN], test.labels[:SHOWN], on_test[:SHOWN])}
        given = data.given[shown] if wrong.any() else None
        part = classified(data.images[shown], data.truth[shown], on_shown, given)
        frame["mislabelled" if wrong.any() else "train"] = part
        if wrong.any():
            on_wrong = forward(state.model, x[wrong])[-1]
            scores["wrong_labels_repeated"] = accuracy(on_wrong, data.given[wrong])
        yield Observation(state.step, scores, frame)


def layout(params: DigitSettings, rows: Sequence[Row]) -> Layout:
    accuracies = {
        "test_accuracy": _("Test accuracy"),
        "train_accuracy": _("Training accuracy"),
    }
    if isinstance(params, PreprocessingSettings):
        accuracies["raw_test_accuracy"] = _("Accuracy on raw test images")
    else:
        accuracies["wrong_labels_repeated"] = _("Wrong labels repeated")
    losses = {"test_loss": _("Test loss"), "train_loss": _("Training loss")}
    return Layout(
        [
            CurveChart(_("Accuracy"), accuracies),
            CurveChart(
                _("Loss"),
                losses,
                "number",
                _("The loss is high when the right answer gets a low probability."),
            ),
        ],
        {
            "train": Panel(
                _("Images that it trains on"), absent=_("Some of its labels are wrong.")
            ),
            "mislabelled": Panel(
                _("Training images with a wrong label"),
                absent=_("No label is known to be wrong."),
            ),
            "test": Panel(
                _("Test images, which it never trains on"),
                _("Under each image is the network's answer. The bar shows how sure it is."),
            ),
        },
    )
