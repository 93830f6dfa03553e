"""The settings of `line`, and what its models and sources are called."""

from typing import Annotated, get_args

from pydantic import Field

from ...i18n import N_
from ...kit.corpus import REAL, REAL_TITLE, SITE_LABELS, source_name
from ...kit.fields import (
    TrainingSettings,
    count,
    label_noise_setting,
    setting,
    several,
    share,
    source_setting,
)
from ...kit.on_the_line import scale_setting
from ...ml.line_fit import Scale
from .embedded import EMBEDDING_MODELS
from .tasks import TOY
from .trial import ModelName, OodLabels

MODELS: tuple[ModelName, ...] = get_args(ModelName)
WORD_MODELS = tuple(model for model in MODELS if model not in EMBEDDING_MODELS)
MODEL_NAMES = {
    "bow_logreg": N_("Word regression"),
    "char3_logreg": N_("Trigram regression"),
    "naive_bayes": N_("Naive Bayes"),
    "centroid": N_("Nearest centroid"),
    "mlp": N_("Neural network"),
    "pretrained": N_("Pretrained model"),
    "pretrained_shuffled": N_("Pretrained, words shuffled"),
}
DATASETS = {TOY: N_("Made-up reviews"), REAL: REAL_TITLE}
SOURCE_LABELS = {
    TOY: {
        "A": N_("Everyday reviews: common words"),
        "B": N_("Foodie reviews: rare and new words"),
        "C": N_("Critics' reviews: every word"),
        "D": N_("Texted reviews: common words, terse"),
    },
    REAL: SITE_LABELS,
}

MAX_SIZE = 50_000
MIN_TEST_SIZE, MAX_TEST_SIZE = 4, 10_000

Size = Annotated[int, Field(ge=2, le=MAX_SIZE)]
Share = Annotated[float, Field(ge=0, le=1)]
Mixture = Annotated[dict[str, Share], Field(min_length=1, max_length=8)]

_DATA, _LINE, _MIXTURES = N_("The reviews"), N_("Models on the line"), N_("Mixed training sets")


class LineSettings(TrainingSettings):
    dataset: str = setting(
        TOY,
        N_("Texts"),
        N_("Made-up reviews, real ones, or your own table with a text, a label and a source."),
        main=True,
        labels=DATASETS,
        upload="texts",
        resets=("train_source", "test_source", "mixtures"),
        max_length=32,
    )
    train_source: str = source_setting("train", "A", main=True)
    test_source: str = source_setting("test", "B", main=True)
    models: list[ModelName] = several(
        list(WORD_MODELS),
        N_("Kinds of model"),
        N_(
            "Each is trained at every size, on the training source alone. All but the pretrained "
            "ones make the line."
        ),
        group=_LINE,
        labels=MODEL_NAMES,
    )
    sizes: list[Size] = several(
        [8, 16, 32, 64, 128, 256, 1024],
        N_("Training set sizes"),
        N_("How many texts each of those models learns from."),
        group=_LINE,
        max_length=12,
    )
    test_size: int = count(
        2000,
        N_("Texts in each test"),
        N_("Smaller tests give noisier points."),
        group=_DATA,
        ge=MIN_TEST_SIZE,
        le=MAX_TEST_SIZE,
    )
    ood_labels: OodLabels = setting(
        "used",
        N_("Labels of the OOD test"),
        N_(
            "Without them, only the models' agreement can be counted. Reveal them to see how far "
            "an estimate from that agreement is out."
        ),
        group=_DATA,
        labels={
            "used": N_("Use them"),
            "hidden": N_("Hide them"),
            "revealed": N_("Estimate, then reveal them"),
        },
    )
    label_noise: float = label_noise_setting(_DATA)
    unseen_share: float = share(
        0.5,
        N_("New words in Foodie reviews"),
        N_("The share of Foodie reviews whose adjective never occurs in Everyday reviews."),
        main=True,
        step=0.05,
    )
    mixtures: list[Mixture] = several(
        [
            {"A": 1.0},
            {"A": 0.5, "D": 0.5},
            {"A": 0.9, "C": 0.1},
            {"A": 0.75, "C": 0.25},
            {"A": 0.5, "C": 0.5},
            {"C": 1.0},
        ],
        N_("Mixtures"),
        N_("Training sets that draw a share from each source. Do they leave the line?"),
        group=_MIXTURES,
        max_length=10,
    )
    mixture_sizes: list[Size] = several(
        [256, 1024, 4096],
        N_("Mixture sizes"),
        N_("How many texts a mixture holds in all."),
        group=_MIXTURES,
        max_length=6,
    )
    mixture_models: list[ModelName] = several(
        ["bow_logreg", "mlp"],
        N_("Models for mixtures"),
        N_("Each is trained on every mixture, at every mixture size."),
        group=_MIXTURES,
        labels=MODEL_NAMES,
    )
    scale: Scale = scale_setting()

    @property
    def is_pretrained(self) -> bool:
        """Whether the run needs the pretrained model."""
        return any(model in EMBEDDING_MODELS for model in (*self.models, *self.mixture_models))

    def named(self, source: str) -> str:
        return source_name(self.dataset, source)
