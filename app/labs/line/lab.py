"""The declaration of `line`."""

from functools import partial

from ...data.content import PRETRAINED
from ...i18n import N_, _
from ...kit.changed_shares import BALANCED_COLUMNS
from ...kit.corpus import REAL
from ...kit.lab import Lab
from ...kit.on_the_line import COLUMNS
from ...kit.parts import Arms, Column, Training
from ...kit.questions import Question
from .analysis import fitted_line, measures
from .entries import OWN_MODELS
from .estimates import ESTIMATE
from .examples import examples
from .figures import figures
from .findings import findings, summarise
from .names import marked_texts, mixtures_text
from .plan import plan, resolve
from .presets import own_presets
from .probe import PROBE
from .settings import MODEL_NAMES, MODELS, LineSettings
from .trial import LineInputs, export, score, train

_REAL = {"dataset": REAL, "repeats": 5}
_FROM_YELP = {**_REAL, "train_source": "yelp", "models": list(MODELS), "mixtures": [{"yelp": 1}]}
_OTHER_DATA = N_("Other data")
_BETTER_MODELS = N_("Better models")
_REAL_REVIEWS = N_("Real reviews")
_WITHOUT_LABELS = N_("Without labels")

QUESTIONS = (
    Question(N_("What makes a model hold up when its data changes?"), say=findings, chart=figures),
    Question(
        N_("Can a better model or more data escape the line?"),
        {"sizes": [8, 16, 32, 64, 128, 256, 1024, 4096, 16384], "mixtures": [{"A": 1}]},
        id="more-data",
        group=_BETTER_MODELS,
    ),
    Question(
        N_("Does variety alone help?"),
        {"mixtures": [{"A": 1}, {"A": 0.5, "D": 0.5}, {"D": 1}], "repeats": 10},
        id="variety",
        group=_OTHER_DATA,
    ),
    Question(
        N_("How little of the right data is enough?"),
        {
            "mixtures": [
                {"A": 1},
                {"A": 0.99, "C": 0.01},
                {"A": 0.98, "C": 0.02},
                {"A": 0.95, "C": 0.05},
                {"A": 0.9, "C": 0.1},
            ]
        },
        id="little-coverage",
        group=_OTHER_DATA,
    ),
    Question(
        N_("Does a poorer source dilute a good one?"),
        {
            "mixtures": [
                {"A": 1},
                {"A": 0.75, "C": 0.25},
                {"A": 0.5, "C": 0.5},
                {"A": 0.25, "C": 0.75},
                {"C": 1},
            ],
            "mixture_sizes": [128, 256],
        },
        id="dilution",
        group=_OTHER_DATA,
    ),
    Question(
        N_("Does other data help if no word is new?"),
        {"unseen_share": 0.0},
        id="no-new-words",
        group=_OTHER_DATA,
    ),
    Question(N_("Does it hold for real reviews?"), _REAL, id="real-reviews", group=_REAL_REVIEWS),
    Question(
        N_("Does pretraining lift a model off the line?"),
        {**_FROM_YELP, "test_source": "imdb"},
        id="pretrained",
        group=_BETTER_MODELS,
    ),
    Question(
        N_("Does pretraining always lift a model?"),
        {**_FROM_YELP, "test_source": "amazon"},
        id="pretrained-phones",
        group=_BETTER_MODELS,
    ),
    Question(
        N_("Does a pretrained model know the new words?"),
        {
            "models": list(MODELS),
            "sizes": [16, 32, 64, 128, 256],
            "mixtures": [{"A": 1}],
            "test_size": 350,
            "repeats": 8,
        },
        id="pretrained-toy",
        group=_BETTER_MODELS,
    ),
    Question(
        N_("Can accuracy be told without labels?"),
        {**_REAL, "ood_labels": "hidden"},
        id="no-labels",
        group=_WITHOUT_LABELS,
    ),
    Question(
        N_("How close was the estimate?"),
        {**_REAL, "ood_labels": "revealed"},
        id="labels-revealed",
        group=_WITHOUT_LABELS,
    ),
    Question(
        N_("When does agreement say nothing?"),
        {"ood_labels": "revealed"},
        id="no-estimate",
        group=_WITHOUT_LABELS,
    ),
)


def downloads(params: LineSettings) -> list[str]:
    needs = {REAL: params.dataset == REAL, PRETRAINED: params.is_pretrained}
    return [name for name, is_needed in needs.items() if is_needed]


LINE = Lab(
    id="line",
    title=N_("Accuracy on the line"),
    blurb=N_(
        "Train dozens of review classifiers and test them on a different source. Better models and "
        "more data slide along one line; only the right data lifts them off it."
    ),
    settings=LineSettings,
    resolve=resolve,
    training=Training("line", LineInputs, plan, train, revision=1, score=score),
    probe=PROBE,
    export=export,
    summarise=partial(summarise, QUESTIONS),
    revision=4,
    examples=examples,
    arms=Arms(
        "ood_accuracy",
        ["mixture"],
        conditions=["model", "n_train"],
        roles=lambda params, row: (
            {"mixture": _("The training source alone")}
            if row["mixture"] == params.named(params.train_source)
            else {}
        ),
    ),
    measures=measures,
    public_keys=("shares", "mixture", "not_ood"),
    columns={
        "model": Column(N_("Model"), labels=MODEL_NAMES),
        "n_train": Column(N_("Training texts"), "integer"),
        "mixture": Column(N_("Trained on")),
        "shares": Column(N_("Shares"), shown=False),
        **COLUMNS,
        ESTIMATE: Column(N_("OOD estimate"), "percent"),
        "ood_gain": Column(N_("OOD gain"), "points"),
        "id_gain": Column(N_("ID gain"), "points"),
        **BALANCED_COLUMNS,
    },
    questions=QUESTIONS,
    own_presets=own_presets,
    setting_texts={"mixtures": mixtures_text},
    downloads=downloads,
    own_models=OWN_MODELS,
    fit=fitted_line,
    row_labels=lambda result: {"mixture": marked_texts(result.params, result.summary)},
)
