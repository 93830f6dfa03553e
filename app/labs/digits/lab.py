"""The declarations of the digit experiments."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from ...data.datasets import Datasets
from ...i18n import N_, _
from ...kit.lab import Lab
from ...kit.methods import AUGMENTATIONS, CLEANERS
from ...kit.parts import Arms, Column, Probe, Training, Trial
from ...kit.questions import Question
from ...kit.replay import Replay
from ...kit.trial import Row
from . import analysis, examples, exercises, figures, plan, probe, settings, suspects
from .findings import augmentation, label_noise, preprocessing, sample_size
from .methods import BUILT_IN, NAMES
from .replay import layout, observe
from .suspects import either
from .tasks import DigitInputs
from .trial import TrialDetails, export, score, train

S = TypeVar("S", bound=settings.DigitSettings)

SCORES = {
    "n_train": Column(N_("Training images"), "integer"),
    "train_accuracy": Column(N_("Training accuracy"), "percent"),
    "test_accuracy": Column(N_("Test accuracy"), "percent"),
}
HANDWRITTEN = {"dataset": "handwritten"}


REPLAY = Replay[Any, DigitInputs](observe, layout, start=("repeat", "hidden"))


def _training(
    trials: Callable[[S, Datasets], Sequence[Trial[DigitInputs]]],
) -> Training[S, DigitInputs, TrialDetails]:
    return Training("digits", DigitInputs, trials, train, revision=1, score=score)


def _method(row: Row) -> Row:
    """A grid names a built-in method's arms by their other columns."""
    return {"method": None} if row["method"] in BUILT_IN else {}


_REAL_HANDWRITING = N_("Real handwriting")
_OTHER_TESTS = N_("Other tests")
_LIMITS = N_("Limits")
_OTHER_RECIPES = N_("Other recipes")
_OTHER_DATA = N_("Other data")
_OTHER_REMEDIES = N_("Other remedies")

SAMPLE_SIZE = Lab(
    id="sample-size",
    title=N_("More data"),
    blurb=N_("A network that scores 100% in training may have learnt very little. Give it more."),
    settings=settings.SampleSizeSettings,
    resolve=plan.resolve,
    training=_training(plan.sample_size),
    probe=Probe(probe.Drawing, probe.ask, probe.show, probe.sample_size_form),
    replay=REPLAY,
    export=export,
    analysis=analysis.sample_size,
    revision=2,
    examples=examples.sample_size_examples,
    arms=Arms(analysis.TEST, ["n_train"]),
    arrows=[("low", "high")],
    measures=analysis.sample_size_measures,
    columns={**SCORES, "gap": Column(N_("Gap"), "points")},
    questions=[
        Question(
            N_("How much does more training data help?"),
            say=sample_size.findings,
            chart=figures.sample_size_figures,
        ),
        Question(
            N_("Does more data help on real handwriting?"),
            HANDWRITTEN,
            id="handwritten",
            group=_REAL_HANDWRITING,
        ),
        Question(
            N_("What if the test images have no noise?"),
            {"test_flips": 0},
            id="noiseless-test",
            group=_OTHER_TESTS,
        ),
        Question(
            N_("What if the training images move further?"),
            {"train_shift": 2},
            id="wider-shift",
            group=_OTHER_TESTS,
        ),
        Question(
            N_("Can more data cover positions that it never shows?"),
            {"train_shift": 0},
            id="no-shift",
            group=_OTHER_TESTS,
        ),
        Question(
            N_("Do the last fifty images still help?"),
            {"sizes": [350, 400], "repeats": 20},
            id="levelling-off",
            group=_LIMITS,
        ),
        Question(
            N_("Does more data help when labels are wrong?"),
            {**HANDWRITTEN, "label_noise": 0.3, "repeats": 5},
            id="noisy-labels",
            group=_REAL_HANDWRITING,
        ),
    ],
)

AUGMENTATION = Lab(
    id="augmentation",
    title=N_("Made data"),
    blurb=N_("Shift and speckle a few images to make many. Some recipes help, and some do harm."),
    settings=settings.AugmentationSettings,
    resolve=plan.resolve_augmentation,
    training=_training(plan.augmentation),
    probe=Probe(probe.Drawing, probe.ask, probe.show, probe.augmentation_form),
    replay=REPLAY,
    export=export,
    exercises={"augmentation": exercises.AUGMENTATION},
    analysis=analysis.augmentation,
    revision=4,
    examples=examples.augmentation_examples,
    arms=Arms(
        analysis.TEST,
        analysis.Recipe._fields,
        names={analysis.Recipe(): N_("No augmentation")},
        roles=lambda params, row: _method(row),
    ),
    arrows=[("plain", "made")],
    measures=analysis.augmentation_measures,
    columns={
        "method": Column(N_("Method"), labels=AUGMENTATIONS.labels),
        "copies": Column(N_("Copies"), "integer"),
        "shift": Column(N_("Shift"), "integer"),
        "flips": Column(N_("Flips"), "integer"),
        **SCORES,
    },
    questions=[
        Question(
            N_("Can altered copies stand in for real data?"),
            say=augmentation.findings,
            chart=figures.augmentation_figures,
        ),
        Question(
            N_("When does augmentation hurt?"), HANDWRITTEN, id="hurts", group=_REAL_HANDWRITING
        ),
        Question(
            N_("And if the handwritten test digits move too?"),
            {**HANDWRITTEN, "test_shift": 1},
            id="shifted-handwriting",
            group=_REAL_HANDWRITING,
        ),
        Question(
            N_("Is stronger augmentation better?"),
            {"transforms": [{"shift": 1, "flips": flips} for flips in (0, 4, 8, 16)]},
            id="stronger",
            group=_OTHER_RECIPES,
        ),
        Question(
            N_("Does it still help if the training images move further?"),
            {"train_shift": 2},
            id="wider-shift",
            group=_OTHER_DATA,
        ),
        Question(
            N_("Does it help on test images without noise?"),
            {"test_flips": 0},
            id="noiseless-test",
            group=_OTHER_DATA,
        ),
        Question(
            N_("Do identical copies help?"),
            {"transforms": [{"shift": 0, "flips": 0}]},
            id="identical",
            group=_OTHER_RECIPES,
        ),
        Question(
            N_("Do copies help when labels are wrong?"),
            {"label_noise": 0.2},
            id="noisy-labels",
            group=_OTHER_DATA,
        ),
    ],
)

LABEL_NOISE = Lab(
    id="label-noise",
    title=N_("Cleaner data"),
    blurb=N_("Spoil some of the labels, then hunt them down without knowing the right answers."),
    settings=settings.LabelNoiseSettings,
    resolve=either(plan.resolve_label_noise, suspects.resolve),
    training=_training(either(plan.label_noise, suspects.plan)),
    probe=Probe(
        probe.Drawing, probe.ask, probe.show, either(probe.label_noise_form, lambda _: None)
    ),
    replay=REPLAY,
    export=export,
    exercises={"cleaner": exercises.CLEANER},
    suspects=either(lambda result: None, suspects.listed),
    analysis=either(analysis.label_noise, suspects.analysis),
    revision=4,
    examples=either(examples.label_noise_examples, suspects.examples),
    arms=Arms(
        analysis.TEST,
        ["cleaned", "method", "hidden"],
        conditions=["rate"],
        roles=lambda params, row: {
            "hidden": _("Wider network") if row["hidden"] > params.hidden else None,
            **_method(row),
        },
    ),
    arrows=[("noisy", "cleaned"), ("right", "noisy")],
    measures=either(analysis.label_noise_measures, suspects.measures),
    columns={
        "rate": Column(N_("Labels redrawn"), "percent"),
        "method": Column(N_("Method"), labels=CLEANERS.labels),
        "cleaned": Column(N_("Cleaned"), "boolean"),
        "hidden": Column(N_("Hidden units"), "integer"),
        **SCORES,
        "flag_precision": Column(N_("Precision"), "percent"),
        "flag_recall": Column(N_("Recall"), "percent"),
    },
    questions=[
        Question(
            N_("What do wrong labels cost, and can we find them?"),
            say=either(label_noise.findings, suspects.findings),
            chart=either(figures.label_noise_figures, suspects.figures),
        ),
        Question(
            N_("Does cleaning work on real handwriting?"),
            HANDWRITTEN,
            id="handwritten",
            group=_REAL_HANDWRITING,
        ),
        Question(
            N_("Does a network correct wrong labels by itself?"),
            {**HANDWRITTEN, "clean": False},
            id="memorising",
            group=_REAL_HANDWRITING,
        ),
        Question(
            N_("Does a wider network help as much as cleaning?"),
            {**HANDWRITTEN, "widen": 4},
            id="wider-network",
            group=_OTHER_REMEDIES,
        ),
        Question(
            N_("Is cleaning free when the labels are right?"),
            {"rates": [0.0], "repeats": 10},
            id="already-clean",
            group=_LIMITS,
        ),
        Question(
            N_("Can cleaning cope when most labels are wrong?"),
            {**HANDWRITTEN, "rates": [0.0, 0.2, 0.4, 0.6, 0.8]},
            id="mostly-wrong",
            group=_LIMITS,
        ),
        Question(
            N_("Does cleaning still help once the images are copied?"),
            {
                **HANDWRITTEN,
                "train_size": 200,
                "copies": 4,
                "copy_shift": 0,
                "copy_flips": 2,
                "rates": [0.0, 0.4],
            },
            id="all-three",
            group=_OTHER_REMEDIES,
        ),
    ],
)

PREPROCESSING = Lab(
    id="preprocessing",
    title=N_("Prepared data"),
    blurb=N_("Centre, straighten or rescale every image before the network sees it."),
    settings=settings.PreprocessingSettings,
    resolve=plan.resolve,
    training=_training(plan.preprocessing),
    probe=Probe(probe.PreprocessedDrawing, probe.ask, probe.show, probe.preprocessing_form),
    replay=REPLAY,
    export=export,
    analysis=analysis.preprocessing,
    notes=preprocessing.notes,
    revision=3,
    examples=examples.preprocessing_examples,
    arms=Arms(analysis.TEST, ["method", "augmented"]),
    arrows=[("plain", "removed")],
    measures=analysis.preprocessing_measures,
    columns={
        "method": Column(N_("Method"), labels=NAMES),
        "augmented": Column(N_("With copies"), "boolean"),
        **SCORES,
        "raw_test_accuracy": Column(N_("Accuracy on raw test images"), "percent"),
        "steps_to_learn": Column(N_("Steps to learn"), "integer"),
    },
    questions=[
        Question(
            N_("Is it better to remove a variation, or to teach it?"),
            say=preprocessing.accuracy,
            chart=figures.ROADS,
            focus="accuracy",
            label=N_("Accuracy"),
        ),
        Question(
            N_("Does it help on handwriting, which is centred?"), HANDWRITTEN, id="handwritten"
        ),
        Question(
            N_("Can rescaling the pixels stand in for copies?"),
            {"methods": ["none", "standardise", "whiten"]},
            id="rescaling",
        ),
        Question(
            N_("Which method learns in the fewest steps?"),
            {**HANDWRITTEN, "train_size": 400, "copies": 0},
            id="speed",
            say=preprocessing.speed,
            chart=figures.SPEED,
            label=N_("Steps to learn"),
        ),
        Question(
            N_("What if we forget to preprocess the test?"),
            {"copies": 0},
            id="forgotten",
            say=preprocessing.mistake,
            chart=figures.MISTAKE,
            focus="mistake",
            label=N_("Raw test images"),
        ),
    ],
)
