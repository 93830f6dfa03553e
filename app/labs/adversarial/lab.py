"""The declaration of `adversarial`."""

from functools import partial

from ...data.datasets import Datasets
from ...i18n import N_
from ...kit import on_the_line
from ...kit.changed_shares import BALANCED_COLUMNS
from ...kit.corpus import REAL
from ...kit.lab import Lab
from ...kit.parts import Arms, Column, Training
from ...kit.questions import Question, presets
from ...kit.trial import Json
from ...ml.adversarial import regularisers, stronger_attacks
from ...ml.adversarial.ball import Ball
from ...ml.primitives import source_of
from . import figures, findings
from .analysis import measures
from .checklist import CHECKS
from .evaluation import ROBUST_BALANCED
from .examples import examples
from .exercises import EXERCISES
from .methods import ATTACKS, DEFENCES, NORM_NAMES, VARIANT_NAMES
from .plan import plan, resolve, roles
from .probe import PROBE
from .replay import REPLAY
from .settings import DATASETS, AdversarialSettings
from .tasks import AdversarialInputs
from .trial import export, score, train

_PAIR = ["standard", "pgd"]
_TEXT = {"dataset": "toy_reviews"}
_OF_THE_DATA = ("dataset", "label_noise")
# Labelled digits alone gain only a point or so, which is too near the least that counts.
_FEW_DIGITS = {"methods": ["standard", "noise", "pgd", "vat"], "labelled": 100, "epsilon": 0.1}
_DROPOUT = {"methods": ["freelb"], "compare": "shared_dropout_mask", "repeats": 10}
_BEYOND_PIXELS = N_("Beyond pixels")
_WHAT_IT_COSTS = N_("What it costs")
_FALSE_ROBUSTNESS = N_("False robustness")
_OTHER_GAINS = N_("Other gains")

QUESTIONS = (
    Question(
        N_("Can a model learn to withstand the worst small change to its input?"),
        id="attack",
        label=N_("The attack"),
        say=findings.attack,
        chart=figures.attack,
    ),
    Question(N_("Does it work on words?"), _TEXT, id="text", group=_BEYOND_PIXELS),
    Question(
        N_("What happens to the decision boundary?"),
        {"dataset": "moons", "methods": ["standard", "noise", "fgsm", "pgd"]},
        id="moons",
        group=_BEYOND_PIXELS,
        focus="boundary",
        label=N_("Decision boundaries"),
        say=findings.attack,
        chart=figures.boundaries,
    ),
    Question(
        N_("Do the cheap methods beat a short PGD?"),
        {"methods": ["pgd", "free_at", "yopo", "freelb"], "pgd_steps": 2},
        id="same-cost",
        group=_WHAT_IT_COSTS,
        focus="cost",
        label=N_("The cost"),
        say=findings.cost,
        chart=figures.cost,
    ),
    Question(
        N_("Can YOPO-5-3 stand in for PGD-15?"),
        {"methods": ["pgd", "yopo"], "pgd_steps": 15, "yopo_passes": 5},
        id="yopo",
        group=_WHAT_IT_COSTS,
        focus="cost",
    ),
    Question(
        N_("Can a one-step attack be trusted?"),
        {"methods": ["fgsm", "pgd"], "fgsm_drop_clean": True, "epsilon": 0.3},
        id="one-step",
        group=_FALSE_ROBUSTNESS,
        focus="one_step",
        label=N_("A one-step attack"),
        say=findings.one_step,
        chart=figures.accuracies,
    ),
    Question(
        N_("With 100 labelled digits, does clean accuracy gain too?"),
        {**_FEW_DIGITS, "pgd_steps": 3, "updates": 400, "repeats": 8},
        id="few-digits",
        group=_OTHER_GAINS,
        focus="clean",
        label=N_("Clean accuracy"),
        say=findings.gain,
        chart=figures.clean,
    ),
    Question(
        N_("With all the digits, does a large ε cost clean accuracy?"),
        {"methods": _PAIR, "pgd_steps": 3, "epsilon": 0.25, "repeats": 5},
        id="all-digits",
        group=_WHAT_IT_COSTS,
        focus="clean",
    ),
    Question(
        N_("Can VAT learn from 8 labels?"),
        {
            "dataset": "moons",
            "methods": ["standard", "vat"],
            "train_size": 1008,
            "labelled": 8,
            "epsilon": 0.2,
            "repeats": 5,
        },
        id="few-labels",
        group=_OTHER_GAINS,
        focus="clean",
    ),
    Question(
        N_("Can a model fake robustness?"),
        {
            **_TEXT,
            "methods": ["standard"],
            "normalize_embeddings": False,
            "compare": "normalize_embeddings",
        },
        id="rescale",
        group=_FALSE_ROBUSTNESS,
        label=N_("A rescaled table"),
        say=findings.rescale,
        chart=figures.rescale,
    ),
    Question(
        N_("Does it help when the data shifts?"),
        # With flipped labels PGD gains a little anywhere, since it memorises fewer of them.
        {
            **_TEXT,
            "methods": _PAIR,
            "pgd_steps": 2,
            "updates": 300,
            "label_noise": 0.0,
            "repeats": 15,
        },
        id="shift",
        group=_OTHER_GAINS,
        label=N_("The shifted test"),
        say=findings.shift,
        chart=figures.shift,
    ),
    Question(
        N_("Does it help against real word swaps?"),
        {**_TEXT, "methods": _PAIR, "compare": "label_noise", "repeats": 5},
        id="swaps",
        group=_BEYOND_PIXELS,
        label=N_("Word swaps"),
        say=findings.gain,
        chart=figures.SWAPS,
    ),
    Question(
        N_("Should FreeLB share its dropout mask?"),
        {**_DROPOUT, "dropout": 0.5},
        id="dropout",
        group=_BEYOND_PIXELS,
    ),
    Question(
        N_("Is perturbing the table the same thing?"),
        {**_TEXT, "methods": _PAIR, "compare": "perturb_table"},
        id="table",
        group=_BEYOND_PIXELS,
    ),
    Question(
        N_("What is left under the strong attack?"),
        {"methods": ["standard", "fgm", "pgd"]},
        id="strong",
        group=_FALSE_ROBUSTNESS,
    ),
    Question(
        N_("Can a defence pass a weak attack and fail the checks?"),
        {
            "methods": ["fgsm"],
            "fgsm_drop_clean": True,
            "epsilon": 0.3,
            "attack": "fgsm",
        },
        id="masking",
        group=_FALSE_ROBUSTNESS,
        label=N_("Checks for masked gradients"),
        say=findings.masking,
        chart=figures.masking,
    ),
    Question(
        N_("What does robustness cost in clean accuracy?"),
        {"methods": ["standard", "trades"], "epsilon": 0.2, "repeats": 5},
        id="trades",
        group=_WHAT_IT_COSTS,
        focus="trade_off",
        label=N_("Clean against attacked"),
        say=findings.trade_off,
        chart=figures.trade_off,
    ),
    Question(
        N_("On real texts, does adversarial training leave the line?"),
        {"dataset": REAL, "methods": ["standard", "fgm", "freelb"], "repeats": 5},
        id="real-line",
        group=_OTHER_GAINS,
        focus="line",
        label=N_("The line of standard models"),
        say=findings.line,
        chart=figures.line,
    ),
)


def explanation() -> Json:
    """The code that the page shows is the code that trained its models."""
    sources = {key: source_of(DEFENCES[key].function) for key in DEFENCES.built_in}
    sources["smart"] += "\n\n" + source_of(regularisers.symmetric_kl)
    sources["llr"] += "\n\n" + source_of(regularisers.slope_gradient)
    strong = (
        "worst_of",
        "towards",
        "margin_gradient",
        "targeted",
        "transfer",
        "random_search",
        "keep_what_helps",
        "strong",
    )
    sources["strong"] = "\n\n".join(source_of(getattr(stronger_attacks, name)) for name in strong)
    return {"sources": sources | {"ball": source_of(Ball)}}


def own_presets(params: AdversarialSettings, datasets: Datasets) -> dict[str, Json | None]:
    """A question about texts is asked of the upload. One about digits or moons cannot be."""
    if params.dataset in DATASETS:
        return {}
    given = {preset.id: preset.settings for preset in presets(QUESTIONS)}
    kept = {
        id: {name: value for name, value in given[id].items() if name not in _OF_THE_DATA}
        for id in ("shift", "table", "real-line")
    }
    return kept | dict.fromkeys(["few-digits", "all-digits"])


ADVERSARIAL = Lab(
    id="adversarial",
    title=N_("Adversarial training"),
    blurb=N_(
        "A change too small to matter can flip a model's answer. Compare twelve ways to train "
        "against it, on pixels, words and points."
    ),
    settings=AdversarialSettings,
    resolve=resolve,
    training=Training("adversarial", AdversarialInputs, plan, train, revision=3, score=score),
    probe=PROBE,
    replay=REPLAY,
    export=export,
    exercises=EXERCISES,
    summarise=partial(findings.summarise, QUESTIONS),
    revision=5,
    figures=partial(figures.figures, QUESTIONS),
    examples=examples,
    arms=Arms(
        "robust_accuracy", ["method", "variant", "trades_weight", "n_train", "hidden"], roles=roles
    ),
    arrows=[("robust", "best"), ("one", "many"), ("clean", "robust")],
    measures=measures,
    public_keys=("method", "variant", "train_norm", "attack", *CHECKS),
    columns={
        "method": Column(N_("Method"), labels=DEFENCES.labels),
        "variant": Column(N_("Trained with"), labels=VARIANT_NAMES),
        "trades_weight": Column(N_("TRADES's β"), "number"),
        "clean_accuracy": Column(N_("Clean accuracy"), "percent"),
        "fgsm_accuracy": Column(N_("One-step attack"), "percent"),
        "robust_accuracy": Column(N_("Accuracy under attack"), "percent"),
        "ood_accuracy": Column(N_("Shifted test"), "percent"),
        **BALANCED_COLUMNS,
        ROBUST_BALANCED: Column(N_("Balanced accuracy under attack"), "percent"),
        "pgd_accuracy": Column(N_("Under PGD"), "percent"),
        "gradient_accuracy": Column(N_("Under the examined attack"), "percent"),
        "transfer_accuracy": Column(N_("Transfer from a substitute"), "percent"),
        "search_accuracy": Column(N_("Random search"), "percent"),
        "sampled_accuracy": Column(N_("With random points too"), "percent"),
        "doubled_accuracy": Column(N_("At twice the radius"), "percent"),
        "unbounded_accuracy": Column(N_("With no limit"), "percent"),
        **{name: on_the_line.COLUMNS[name] for name in ("baseline", on_the_line.ROBUSTNESS)},
        "n_train": Column(N_("Labelled rows"), "integer"),
        "hidden": Column(N_("Hidden units"), "integer"),
        "swap_accuracy": Column(N_("Worst swap"), "percent"),
        "rescaled_robust_accuracy": Column(N_("Attacked after rescaling"), "percent"),
        "clean_loss": Column(N_("Clean loss"), "number"),
        "adversarial_loss": Column(N_("Loss under attack"), "number"),
        "train_norm": Column(N_("Training norm"), labels=NORM_NAMES),
        "train_epsilon": Column(N_("Training radius"), "number"),
        "attack": Column(N_("Kind of attack"), labels=ATTACKS.labels, shown=False),
        "updates": Column(N_("Updates"), "integer"),
        "forward_passes": Column(N_("Forward passes"), "integer"),
        "backward_passes": Column(N_("Backward passes"), "integer"),
        "first_layer_steps": Column(N_("First-layer steps"), "integer"),
    },
    questions=QUESTIONS,
    own_presets=own_presets,
    downloads=lambda params: [REAL] if params.dataset == REAL else [],
    explanation=explanation,
)
