"""The declaration of `debias`."""

from inspect import getsource

from ...i18n import N_
from ...labkit.experiment import Column, Experiment, Training
from ...labkit.trial import Json
from ...ml.debiasing import bias_only, losses
from .analysis import measures, summarise
from .examples import examples
from .figures import figures
from .methods import NAMES
from .plan import plan, resolve
from .presets import PRESETS
from .probe import PROBE
from .settings import DebiasSettings
from .trial import DebiasInputs, train


def explanation() -> Json:
    """The code that the page shows is the code that trained its models."""
    shown = bias_only.fit_table, losses.reweight, losses.bias_product, losses.learned_mixin
    return {"sources": {function.__name__: getsource(function) for function in shown}}


DEBIAS = Experiment(
    id="debias",
    title=N_("Shortcuts"),
    question=N_("Can a model be taught not to take the easy way out?"),
    blurb=N_(
        "A model leans on a give-away word and fails when the word stops helping. Train it beside "
        "a model that knows only the shortcut, then throw that one away."
    ),
    settings=DebiasSettings,
    resolve=resolve,
    training=Training("debias", DebiasInputs, plan, train, revision=1, probe=PROBE),
    summarise=summarise,
    revision=1,
    figures=figures,
    examples=examples,
    measures=measures,
    columns={
        "method": Column(N_("Method"), labels=NAMES),
        "entropy_weight": Column(N_("Entropy weight w"), "number"),
        "id_accuracy": Column(N_("ID accuracy"), "percent"),
        "ood_accuracy": Column(N_("OOD accuracy"), "percent"),
        "balanced_accuracy": Column(N_("Balanced test"), "percent"),
        "ensemble_accuracy": Column(N_("Both combined (ID)"), "percent"),
        "off_topic": Column(N_("Unsuited answers"), "percent"),
        "mean_gate": Column(N_("Mean gate"), "number"),
        "unflagged_gate": Column(N_("Gate, ordinary rows"), "number"),
        "flagged_gate": Column(N_("Gate, flagged rows"), "number"),
    },
    presets=PRESETS,
    explanation=explanation,
)
