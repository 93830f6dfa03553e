"""The declaration of `debias`."""

from collections.abc import Callable
from functools import partial

from ...data.datasets import Datasets
from ...i18n import N_
from ...kit.changed_shares import BALANCED_COLUMNS
from ...kit.corpus import REAL
from ...kit.lab import Lab
from ...kit.parts import Arms, Column, Training
from ...kit.questions import Question, presets
from ...kit.trial import Json
from ...ml.debiasing import bias_only, losses
from ...ml.primitives import source_of
from . import figures, findings
from .analysis import measures
from .examples import examples
from .exercises import LOSS
from .methods import LOSSES
from .plan import plan, resolve
from .probe import PROBE
from .replay import REPLAY
from .settings import DebiasSettings
from .trial import DebiasInputs, export, train

_VQA = {"task": "vqa"}
_SHARED = {**_VQA, "shared_answers": True, "methods": ["none", "bias_product", "unbiased"]}
_FEW = {"methods": ["none", "reweight", "bias_product", "unbiased"]}
_UNAIDED = {"methods": ["none", "bias_product"], "bias_model": "learned"}
_WEIGHTS = {**_VQA, "entropy_weights": [0.1, 0.3, 1.0, 3.0, 10.0]}
_MIXINS = ["learned_mixin", "learned_mixin_h"]
_WHERE_METHODS_FAIL = N_("Where methods fail")
_THE_GATE = N_("The gate")
_OTHER_TASKS = N_("Other tasks")
_FINDING_THE_SHORTCUT = N_("Finding the shortcut")

QUESTIONS = (
    Question(
        N_("Can a model be taught not to take the easy way out?"),
        id="accuracy",
        label=N_("Accuracy"),
        say=findings.accuracy,
        chart=figures.accuracy,
    ),
    Question(
        N_("When does reweighting fail?"),
        {"task": "excluder", **_FEW},
        id="excluder",
        group=_WHERE_METHODS_FAIL,
    ),
    Question(
        N_("Can the gate learn when to trust a shortcut?"),
        {"task": "dependent", "methods": ["none", "bias_product", "learned_mixin"]},
        id="dependent",
        group=_THE_GATE,
        focus="gate",
        label=N_("The gate"),
        say=findings.gate,
        chart=figures.gate,
    ),
    Question(N_("Does it work on pictures?"), _VQA, id="pictures", group=_OTHER_TASKS),
    Question(
        N_("Can the penalty reopen a closed gate?"),
        {**_VQA, "methods": ["none", *_MIXINS]},
        id="gate",
        group=_THE_GATE,
        focus="gate",
    ),
    Question(
        N_("Can there be too much penalty?"),
        {**_WEIGHTS, "methods": [*_MIXINS, "unbiased"], "repeats": 5},
        id="too-much",
        group=_THE_GATE,
        focus="penalty",
        label=N_("The penalty"),
        say=findings.penalty,
        chart=figures.penalty,
    ),
    Question(
        N_("Is every prior worth removing?"), _SHARED, id="good-prior", group=_WHERE_METHODS_FAIL
    ),
    Question(
        N_("Can smoothing save the good prior?"),
        {**_SHARED, "bias_smoothing": 0.05},
        id="smoothing",
        group=_WHERE_METHODS_FAIL,
    ),
    Question(
        N_("Is the shortcut taken if the evidence is clear?"),
        {"signal_noise": 0.1, "methods": ["none", "bias_product", "unbiased"]},
        id="clear-evidence",
        group=_WHERE_METHODS_FAIL,
    ),
    Question(
        N_("Do shared words mean that it follows?"),
        {"task": "overlap", **_FEW},
        id="overlap",
        group=_OTHER_TASKS,
    ),
    Question(
        N_("Can one added sentence fool a reader?"),
        {"task": "distractor", **_FEW},
        id="distractor",
        group=_OTHER_TASKS,
    ),
    Question(
        N_("Is the answer always a person?"),
        {"task": "answer_type", **_FEW},
        id="answer-type",
        group=_OTHER_TASKS,
    ),
    Question(
        N_("Can one word spoil real reviews?"),
        {"task": "texts", **_FEW},
        id="planted",
        group=_OTHER_TASKS,
    ),
    Question(
        N_("Can a weak model find the shortcut?"),
        {"task": "texts", **_UNAIDED},
        id="unaided",
        group=_FINDING_THE_SHORTCUT,
        focus="bias",
        label=N_("What was found unaided"),
        say=findings.unaided,
        chart=figures.unaided,
    ),
    Question(
        N_("What if the weak model finds the real signal?"),
        {"task": "answer_type", **_UNAIDED},
        id="real-signal",
        group=_FINDING_THE_SHORTCUT,
        focus="bias",
    ),
    Question(
        N_("Which words work in only one source?"),
        {"task": "texts", "planted_word": "", "methods": ["none", "bias_product"]},
        id="audit",
        group=_FINDING_THE_SHORTCUT,
    ),
    Question(
        N_("How much does choosing on the test flatter?"),
        {**_WEIGHTS, "methods": _MIXINS},
        id="validation",
        group=_THE_GATE,
        label=N_("Choosing the weight"),
        say=findings.validation,
        chart=figures.penalty,
    ),
    Question(
        N_("Who pays for a good average?"),
        {"methods": ["none", "bias_product", "group_dro", "unbiased"]},
        id="worst-group",
        group=_WHERE_METHODS_FAIL,
        focus="worst_group",
        label=N_("The worst group"),
        say=findings.worst_group,
        chart=figures.worst_group,
    ),
)


def explanation() -> Json:
    """The code that the page shows is the code that trained its models."""
    shown: list[Callable[..., object]] = [bias_only.fit_table, bias_only.fit_weak]
    shown += [losses.reweight, losses.bias_product, losses.learned_mixin, losses.group_dro]
    return {"sources": {function.__name__: source_of(function) for function in shown}}


def own_presets(params: DebiasSettings, datasets: Datasets) -> dict[str, Json | None]:
    """A question that needs a known shortcut plants a word in the upload."""
    if params.dataset == REAL:
        return {}
    given = {preset.id: preset.settings for preset in presets(QUESTIONS)}
    word = params.planted_word or DebiasSettings().planted_word
    planted = {"task": "texts", "planted_word": word}
    return {id: given[id] | planted for id in ("planted", "unaided", "validation", "worst-group")}


DEBIAS = Lab(
    id="debias",
    title=N_("Shortcuts"),
    blurb=N_(
        "A model leans on a give-away word and fails when the word stops helping. Train it beside "
        "a model that knows only the shortcut, then throw that one away."
    ),
    settings=DebiasSettings,
    resolve=resolve,
    training=Training("debias", DebiasInputs, plan, train, revision=3),
    probe=PROBE,
    replay=REPLAY,
    export=export,
    exercises={"loss": LOSS},
    summarise=partial(findings.summarise, QUESTIONS),
    revision=5,
    figures=partial(figures.figures, QUESTIONS),
    examples=examples,
    arms=Arms("ood_accuracy", ["method", "entropy_weight"]),
    arrows=[("ood", "best"), ("id", "ood")],
    measures=measures,
    public_keys=("kind", "method"),
    columns={
        "method": Column(N_("Method"), labels=LOSSES.labels),
        "entropy_weight": Column(N_("Entropy weight w"), "number"),
        "id_accuracy": Column(N_("ID accuracy"), "percent"),
        "ood_accuracy": Column(N_("OOD accuracy"), "percent"),
        "balanced_accuracy": Column(N_("Balanced test"), "percent"),
        "worst_group_accuracy": Column(N_("Worst group"), "percent"),
        "validation_accuracy": Column(N_("Validation"), "percent"),
        "ensemble_accuracy": Column(N_("Both combined (ID)"), "percent"),
        "off_topic": Column(N_("Unsuited answers"), "percent"),
        "mean_gate": Column(N_("Mean gate"), "number"),
        "unflagged_gate": Column(N_("Gate, ordinary rows"), "number"),
        "flagged_gate": Column(N_("Gate, flagged rows"), "number"),
        **BALANCED_COLUMNS,
    },
    questions=QUESTIONS,
    own_presets=own_presets,
    downloads=lambda params: [REAL] if (params.task, params.dataset) == ("texts", REAL) else [],
    explanation=explanation,
)
