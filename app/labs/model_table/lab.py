"""The declaration of `model-table`."""

from functools import partial

from ...i18n import N_
from ...kit.lab import Lab
from ...kit.on_the_line import COLUMNS
from ...kit.parts import Arms, Column
from ...kit.questions import Question
from .analysis import fitted_line, measures, typed_models
from .examples import examples
from .figures import figures
from .findings import findings, summarise
from .plan import own_presets, resolve
from .settings import GROUP_NAMES, IMAGENET, SPLIT_NAMES, TableSettings

_OTHER_TESTS = N_("Other tests")
_WHY_CLIP_DIFFERS = N_("Why CLIP differs")
_YOUR_OWN_MODEL = N_("Your own model")

QUESTIONS = [
    Question(N_("Do real image models fall on a line too?"), say=findings, chart=figures),
    Question(
        N_("What if the shift is only new photographs?"),
        {"ood_column": "v2"},
        id="new-photographs",
        group=_OTHER_TESTS,
    ),
    Question(
        N_("What about paintings and cartoons?"),
        {"ood_column": "r"},
        id="renditions",
        group=_OTHER_TESTS,
    ),
    Question(
        N_("Is it still a line on ordinary axes?"),
        {"scale": "linear"},
        id="linear",
        group=_OTHER_TESTS,
    ),
    Question(
        N_("Does CLIP have a line of its own?"),
        {"baseline_group": "zero_shot"},
        id="own-line",
        group=_WHY_CLIP_DIFFERS,
    ),
    Question(
        N_("Does it matter what CLIP was trained on?"),
        {"group_column": "pretraining"},
        id="by-data",
        group=_WHY_CLIP_DIFFERS,
    ),
    Question(
        N_("Or is it the architecture that matters?"),
        {"group_column": "architecture"},
        id="by-architecture",
        group=_WHY_CLIP_DIFFERS,
    ),
    Question(
        N_("Where would a model of my own fall?"),
        {"own_id_accuracy": 0.76, "own_ood_accuracy": 0.35},
        id="own-model",
        group=_YOUR_OWN_MODEL,
    ),
]

MODEL_TABLE = Lab(
    id="model-table",
    title=N_("Real models on the line"),
    blurb=N_(
        "Over a thousand published ImageNet models, tested on sketches and paintings. Most keep to "
        "one line; CLIP does not. Or bring your own table."
    ),
    settings=TableSettings,
    resolve=resolve,
    summarise=partial(summarise, QUESTIONS),
    revision=5,
    examples=examples,
    arms=Arms("ood_accuracy", conditions=["group"]),
    measures=measures,
    public_keys=("id", "ood"),
    fit=fitted_line,
    typed_models=typed_models,
    columns={
        "model": Column(N_("Model")),
        "group": Column(N_("Group"), labels=GROUP_NAMES | SPLIT_NAMES),
        **COLUMNS,
    },
    questions=QUESTIONS,
    own_presets=own_presets,
    downloads=lambda params: [IMAGENET] if params.dataset == IMAGENET else [],
)
