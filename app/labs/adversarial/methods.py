"""The table of training methods, and the table of attacks that judge them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from ...i18n import N_
from ...ml.adversarial import attacks, defences, regularisers, stronger_attacks
from ...ml.arrays import Array

Options = Mapping[str, bool | int | float]


@dataclass(frozen=True)
class Method:
    """The setting behind each of a defence's keyword `options` is called ``<method>_<option>``.

    work: about how many plain passes one update takes as long as, to estimate a run's cost.
    counts: the options that are written after its name, as in PGD-7.
    l2: it trains in an L2 ball whatever norm the attack uses.
    one_pass: whether it makes one pass for each update, and so has no dropout mask to share.
    """

    name: str
    defence: Callable[..., defences.ParameterGradients]
    work: Callable[[Options], float]
    options: tuple[str, ...] = ()
    counts: tuple[str, ...] = ()
    l2: bool = False
    one_pass: Callable[[Options], bool] = lambda options: False


METHODS: dict[str, Method] = {
    "standard": Method(N_("Standard"), defences.standard, lambda o: 1, one_pass=lambda o: True),
    "noise": Method(N_("Random noise"), defences.noise, lambda o: 1.7, one_pass=lambda o: True),
    "fgsm": Method(N_("FGSM"), defences.fgsm, lambda o: 2.5, ("drop_clean",)),
    "fgm": Method(N_("FGM"), defences.fgm, lambda o: 2.6, ("weight",), l2=True),
    "pgd": Method(
        N_("PGD"),
        defences.pgd,
        lambda o: o["steps"] + 1.5 + o["add_clean"],
        ("steps", "add_clean"),
        counts=("steps",),
    ),
    "free_at": Method(
        N_("FreeAT"),
        defences.free_at,
        lambda o: 1.7,
        ("replays", "reset"),
        counts=("replays",),
        one_pass=lambda o: True,
    ),
    "yopo": Method(
        N_("YOPO"),
        defences.yopo,
        lambda o: 1.2 * o["passes"] + 0.55 * (o["passes"] - 1) * o["inner_steps"] + 0.5,
        ("passes", "inner_steps", "step"),
        counts=("passes", "inner_steps"),
        one_pass=lambda o: o["passes"] == 1,
    ),
    "freelb": Method(
        N_("FreeLB"),
        defences.freelb,
        lambda o: 1.4 * o["steps"] + 0.3,
        ("steps", "start", "unprojected"),
        counts=("steps",),
        one_pass=lambda o: o["steps"] == 1,
    ),
    "smart": Method(
        N_("SMART"),
        regularisers.smart,
        lambda o: o["steps"] + 3.2 + o["proximal"],
        ("steps", "weight", "proximal"),
    ),
    "vat": Method(N_("VAT"), regularisers.vat, lambda o: 4.5, ("weight",), l2=True),
    "llr": Method(
        N_("LLR"),
        regularisers.llr,
        lambda o: 1.3 * o["steps"] + 5,
        ("steps", "weight", "slope_weight"),
    ),
    # Its `weight` is not among the options, since the plan trains a model for each of several.
    "trades": Method(N_("TRADES"), regularisers.trades, lambda o: o["steps"] + 3, ("steps",)),
}
NAMES = {key: method.name for key, method in METHODS.items()}

if TYPE_CHECKING:
    MethodId = str
else:
    MethodId = Literal[tuple(METHODS)]


@dataclass(frozen=True)
class Attack:
    """A way to search the ball.

    work: about how many passes over the test each step takes, to estimate a run's cost. It is 0
        for a search that takes no `steps`.
    """

    name: str
    search: Callable[..., Array]
    work: float = 0


# The choices of the setting `attack`, which decides `robust_accuracy`.
JUDGES: dict[str, Attack] = {
    "fgsm": Attack(N_("FGSM"), attacks.fgsm),
    "pgd": Attack(N_("PGD"), attacks.pgd, 1),
    "targeted": Attack(N_("Targeted margins"), stronger_attacks.targeted, 7),
    "transfer": Attack(N_("Transfer from a substitute"), stronger_attacks.transfer, 2),
    "random_search": Attack(N_("Random search"), stronger_attacks.random_search, 7),
    "strong": Attack(N_("Strong: the worst of four"), stronger_attacks.strong, 17),
}
if TYPE_CHECKING:
    JudgeId = str
else:
    JudgeId = Literal[tuple(JUDGES)]

# Every model also faces these, whatever `attack` is. Each key is a column of the rows.
ATTACKS: dict[str, Attack] = {
    "fgsm_accuracy": Attack(N_("One-step attack"), attacks.fgsm),
}
NORM_NAMES = {"Linf": N_("L∞"), "L2": N_("L2")}
USUAL_NORM = "usual"

# For each switch, the `variant` of a row that was trained with it off, and with it on.
VARIANTS = {
    "fgsm_drop_clean": ("clean_term", "no_clean_term"),
    "pgd_add_clean": ("no_clean_term", "clean_term"),
    "free_at_reset": ("carried", "reset"),
    "freelb_unprojected": ("projected", "unprojected"),
    "smart_proximal": ("no_proximal_term", "proximal_term"),
    "shared_dropout_mask": ("fresh_masks", "shared_mask"),
    "perturb_table": ("vectors", "table"),
    "normalize_embeddings": ("raw", "normalised"),
    "label_noise": ("no_label_noise", "label_noise"),
}
VARIANT_NAMES = {
    "clean_term": N_("a clean term"),
    "no_clean_term": N_("no clean term"),
    "carried": N_("δ carried over"),
    "reset": N_("δ reset"),
    "projected": N_("projection"),
    "unprojected": N_("no projection"),
    "no_proximal_term": N_("no proximal term"),
    "proximal_term": N_("a proximal term"),
    "fresh_masks": N_("fresh masks"),
    "shared_mask": N_("a shared mask"),
    "vectors": N_("δ on the vectors"),
    "table": N_("δ on the table"),
    "raw": N_("raw vectors"),
    "normalised": N_("normalised vectors"),
    "no_label_noise": N_("no label noise"),
    "label_noise": N_("label noise"),
}
