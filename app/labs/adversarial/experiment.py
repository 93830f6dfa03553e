"""The declaration of `adversarial`."""

from inspect import getsource

from ...i18n import N_
from ...labkit.experiment import Column, Experiment, Training
from ...labkit.trial import Json
from ...ml.adversarial import regularisers
from ...ml.adversarial.ball import Ball
from .analysis import measures, summarise
from .examples import examples
from .figures import figures
from .methods import ATTACKS, METHODS, NAMES
from .plan import plan, resolve
from .presets import PRESETS
from .probe import PROBE
from .settings import AdversarialSettings
from .tasks import AdversarialInputs
from .trial import train
from .variants import VARIANT_NAMES


def explanation() -> Json:
    """The code that the page shows is the code that trained its models."""
    sources = {key: getsource(method.defence) for key, method in METHODS.items()}
    sources["smart"] += "\n\n" + getsource(regularisers.symmetric_kl)
    sources["llr"] += "\n\n" + getsource(regularisers.slope_gradient)
    return {"sources": sources | {"ball": getsource(Ball)}}


ADVERSARIAL = Experiment(
    id="adversarial",
    title=N_("Adversarial training"),
    question=N_("Can a model learn to withstand the worst small change to its input?"),
    blurb=N_(
        "A change too small to matter can flip a model's answer. Compare eleven ways to train "
        "against it, on pixels, words and points."
    ),
    settings=AdversarialSettings,
    resolve=resolve,
    training=Training("adversarial", AdversarialInputs, plan, train, revision=1, probe=PROBE),
    summarise=summarise,
    revision=1,
    figures=figures,
    examples=examples,
    measures=measures,
    columns={
        "method": Column(N_("Method"), labels=NAMES),
        "variant": Column(N_("Trained with"), labels=VARIANT_NAMES),
        "clean_accuracy": Column(N_("Clean accuracy"), "percent"),
        **{key: Column(attack.name, "percent") for key, attack in ATTACKS.items()},
        "swap_accuracy": Column(N_("Worst swap"), "percent"),
        "source_b_accuracy": Column(N_("Source B"), "percent"),
        "rescaled_robust_accuracy": Column(N_("Attacked after rescaling"), "percent"),
        "clean_loss": Column(N_("Clean loss"), "number"),
        "adversarial_loss": Column(N_("Loss under attack"), "number"),
        "train_norm": Column(N_("Training norm"), labels={"Linf": N_("L∞"), "L2": N_("L2")}),
        "train_epsilon": Column(N_("Training radius"), "number"),
        "updates": Column(N_("Updates"), "integer"),
        "forward_passes": Column(N_("Forward passes"), "integer"),
        "backward_passes": Column(N_("Backward passes"), "integer"),
        "first_layer_steps": Column(N_("First-layer steps"), "integer"),
    },
    presets=PRESETS,
    explanation=explanation,
)
