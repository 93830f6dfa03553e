"""The declarations of the three digit experiments."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...data.datasets import Datasets
from ...i18n import N_
from ...labkit.experiment import (
    Column,
    Experiment,
    Preset,
    Probe,
    ProbeForm,
    Result,
    Training,
    Trial,
)
from ...labkit.replay import Replay
from . import analysis, examples, figures, plan, probe, settings
from .findings import augmentation, label_noise, sample_size
from .replay import layout, observe
from .tasks import DigitInputs
from .trial import TrialDetails, score, train

S = TypeVar("S", bound=settings.DigitSettings)

SCORES = {
    "n_train": Column(N_("Training images"), "integer"),
    "train_accuracy": Column(N_("Training accuracy"), "percent"),
    "test_accuracy": Column(N_("Test accuracy"), "percent"),
}
HANDWRITTEN = {"dataset": "handwritten"}


def _training(
    trials: Callable[[S, Datasets], Sequence[Trial[DigitInputs]]],
    form: Callable[[Result[S, analysis.Details]], ProbeForm | None],
) -> Training[S, DigitInputs, TrialDetails]:
    drawing = Probe(probe.Drawing, probe.ask, probe.show, form)
    replay = Replay[S, DigitInputs](observe, layout, start=("repeat", "hidden"))
    return Training(
        "digits", DigitInputs, trials, train, revision=1, probe=drawing, replay=replay, score=score
    )


SAMPLE_SIZE = Experiment(
    id="sample-size",
    title=N_("More data"),
    question=N_("How much does more training data help?"),
    blurb=N_("A network that scores 100% in training may have learnt very little. Give it more."),
    settings=settings.SampleSizeSettings,
    resolve=plan.resolve,
    training=_training(plan.sample_size, probe.sample_size_form),
    summarise=sample_size.summarise,
    revision=2,
    figures=figures.sample_size_figures,
    examples=examples.sample_size_examples,
    measures=analysis.sample_size_measures,
    columns={**SCORES, "gap": Column(N_("Gap"), "points")},
    presets=[
        Preset("handwritten", N_("Does more data help on real handwriting?"), HANDWRITTEN),
        Preset("noiseless-test", N_("What if the test images have no noise?"), {"test_flips": 0}),
        Preset("wider-shift", N_("What if the training images move further?"), {"train_shift": 2}),
        Preset(
            "no-shift",
            N_("Can more data cover positions that it never shows?"),
            {"train_shift": 0},
        ),
        Preset(
            "levelling-off",
            N_("Do the last fifty images still help?"),
            {"sizes": [350, 400], "repeats": 20},
        ),
    ],
)

AUGMENTATION = Experiment(
    id="augmentation",
    title=N_("Made data"),
    question=N_("Can altered copies stand in for real data?"),
    blurb=N_("Shift and speckle a few images to make many. Some recipes help, and some do harm."),
    settings=settings.AugmentationSettings,
    resolve=plan.resolve,
    training=_training(plan.augmentation, probe.augmentation_form),
    summarise=augmentation.summarise,
    revision=2,
    figures=figures.augmentation_figures,
    examples=examples.augmentation_examples,
    measures=analysis.augmentation_measures,
    columns={
        "copies": Column(N_("Copies"), "integer"),
        "shift": Column(N_("Shift"), "integer"),
        "flips": Column(N_("Flips"), "integer"),
        **SCORES,
    },
    presets=[
        Preset("hurts", N_("When does augmentation hurt?"), HANDWRITTEN),
        Preset(
            "shifted-handwriting",
            N_("And if the handwritten test digits move too?"),
            {**HANDWRITTEN, "test_shift": 1},
        ),
        Preset(
            "stronger",
            N_("Is stronger augmentation better?"),
            {"transforms": [{"shift": 1, "flips": flips} for flips in (0, 4, 8, 16)]},
        ),
        Preset(
            "wider-shift",
            N_("Does it still help if the training images move further?"),
            {"train_shift": 2},
        ),
        Preset(
            "noiseless-test", N_("Does it help on test images without noise?"), {"test_flips": 0}
        ),
        Preset(
            "identical",
            N_("Do identical copies help?"),
            {"transforms": [{"shift": 0, "flips": 0}]},
        ),
    ],
)

LABEL_NOISE = Experiment(
    id="label-noise",
    title=N_("Cleaner data"),
    question=N_("What do wrong labels cost, and can we find them?"),
    blurb=N_("Spoil some of the labels, then hunt them down without knowing the right answers."),
    settings=settings.LabelNoiseSettings,
    resolve=plan.resolve_label_noise,
    training=_training(plan.label_noise, probe.label_noise_form),
    summarise=label_noise.summarise,
    revision=2,
    figures=figures.label_noise_figures,
    examples=examples.label_noise_examples,
    measures=analysis.label_noise_measures,
    columns={
        "rate": Column(N_("Labels redrawn"), "percent"),
        "cleaned": Column(N_("Cleaned"), "boolean"),
        "hidden": Column(N_("Hidden units"), "integer"),
        **SCORES,
        "flag_precision": Column(N_("Precision"), "percent"),
        "flag_recall": Column(N_("Recall"), "percent"),
    },
    presets=[
        Preset("handwritten", N_("Does cleaning work on real handwriting?"), HANDWRITTEN),
        Preset(
            "memorising",
            N_("Does a network correct wrong labels by itself?"),
            {**HANDWRITTEN, "clean": False},
        ),
        Preset(
            "wider-network",
            N_("Does a wider network help as much as cleaning?"),
            {**HANDWRITTEN, "widen": 4},
        ),
        Preset(
            "already-clean",
            N_("Is cleaning free when the labels are right?"),
            {"rates": [0.0], "repeats": 10},
        ),
        Preset(
            "mostly-wrong",
            N_("Can cleaning cope when most labels are wrong?"),
            {**HANDWRITTEN, "rates": [0.0, 0.2, 0.4, 0.6, 0.8]},
        ),
    ],
)
