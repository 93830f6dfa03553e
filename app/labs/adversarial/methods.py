"""The built-in defences, the attacks that judge them, and the switches that can be compared."""

from ...i18n import N_
from ...kit.methods import ATTACKS, DEFENCES
from ...ml.adversarial import attacks, defences, regularisers, stronger_attacks

__all__ = ["ATTACKS", "DEFENCES", "NORM_NAMES", "USUAL_NORM", "VARIANTS", "VARIANT_NAMES"]

DEFENCES.add(defences.standard, N_("Standard"), work=lambda o: 1, one_pass=lambda o: True)
DEFENCES.add(defences.noise, N_("Random noise"), work=lambda o: 1.7, one_pass=lambda o: True)
DEFENCES.add(defences.fgsm, N_("FGSM"), work=lambda o: 2.5, options=("drop_clean",))
DEFENCES.add(defences.fgm, N_("FGM"), work=lambda o: 2.6, options=("weight",), l2=True)
DEFENCES.add(
    defences.pgd,
    N_("PGD"),
    work=lambda o: o["steps"] + 1.5 + o["add_clean"],
    options=("steps", "add_clean"),
    counts=("steps",),
)
DEFENCES.add(
    defences.free_at,
    N_("FreeAT"),
    work=lambda o: 1.7,
    options=("replays", "reset"),
    counts=("replays",),
    one_pass=lambda o: True,
)
DEFENCES.add(
    defences.yopo,
    N_("YOPO"),
    work=lambda o: 1.2 * o["passes"] + 0.55 * (o["passes"] - 1) * o["inner_steps"] + 0.5,
    options=("passes", "inner_steps", "step"),
    counts=("passes", "inner_steps"),
    one_pass=lambda o: o["passes"] == 1,
)
DEFENCES.add(
    defences.freelb,
    N_("FreeLB"),
    work=lambda o: 1.4 * o["steps"] + 0.3,
    options=("steps", "start", "unprojected"),
    counts=("steps",),
    one_pass=lambda o: o["steps"] == 1,
)
DEFENCES.add(
    regularisers.smart,
    N_("SMART"),
    work=lambda o: o["steps"] + 3.2 + o["proximal"],
    options=("steps", "weight", "proximal"),
)
DEFENCES.add(
    regularisers.vat, N_("VAT"), work=lambda o: 4.5, options=("weight",), l2=True, unlabelled=True
)
DEFENCES.add(
    regularisers.llr,
    N_("LLR"),
    work=lambda o: 1.3 * o["steps"] + 5,
    options=("steps", "weight", "slope_weight"),
)
# Its `weight` is not among the options, since the plan trains a model for each of several.
DEFENCES.add(regularisers.trades, N_("TRADES"), work=lambda o: o["steps"] + 3, options=("steps",))

ATTACKS.add(attacks.fgsm, N_("FGSM"))
ATTACKS.add(attacks.pgd, N_("PGD"), work=1)
ATTACKS.add(stronger_attacks.targeted, N_("Targeted margins"), work=7)
ATTACKS.add(stronger_attacks.transfer, N_("Transfer from a substitute"), work=2)
ATTACKS.add(stronger_attacks.random_search, N_("Random search"), work=7)
ATTACKS.add(stronger_attacks.strong, N_("Strong: the worst of four"), work=17)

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
