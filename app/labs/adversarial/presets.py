"""Questions that one run answers."""

from ...i18n import N_
from ...labkit.experiment import Preset

_PAIR = ["standard", "pgd"]
_TEXT = {"dataset": "toy_reviews"}
# The gain is about as large as its spread between repeats, so five would miss it half the time.
_REGULARISING = {
    "methods": ["standard", "noise", "pgd", "smart"],
    "epsilon": 0.1,
    "focus": "clean",
    "repeats": 10,
}
_DROPOUT = {"methods": ["freelb"], "compare": "shared_dropout_mask", "repeats": 5}

PRESETS = (
    Preset("text", N_("Does it work on words?"), _TEXT),
    Preset(
        "moons",
        N_("What happens to the decision boundary?"),
        {"dataset": "moons", "methods": ["standard", "noise", "fgsm", "pgd"], "focus": "boundary"},
    ),
    Preset(
        "same-cost",
        N_("Do the cheap methods beat a short PGD?"),
        {"methods": ["pgd", "free_at", "yopo", "freelb"], "pgd_steps": 2, "focus": "cost"},
    ),
    Preset(
        "yopo",
        N_("Can YOPO-5-3 stand in for PGD-15?"),
        {"methods": ["pgd", "yopo"], "pgd_steps": 15, "yopo_passes": 5, "focus": "cost"},
    ),
    Preset(
        "one-step",
        N_("Can a one-step attack be trusted?"),
        {"methods": ["fgsm", "pgd"], "fgsm_drop_clean": True, "epsilon": 0.3, "focus": "one_step"},
    ),
    Preset(
        "few-digits",
        N_("With 100 digits, does clean accuracy gain too?"),
        {**_REGULARISING, "train_size": 100},
    ),
    Preset("all-digits", N_("With all the digits, does clean accuracy still gain?"), _REGULARISING),
    Preset(
        "few-labels",
        N_("Can VAT learn from 8 labels?"),
        {
            "dataset": "moons",
            "methods": ["standard", "vat"],
            "train_size": 1008,
            "labelled": 8,
            "epsilon": 0.2,
            "focus": "clean",
            "repeats": 5,
        },
    ),
    Preset(
        "rescale",
        N_("Can a model fake robustness?"),
        {
            **_TEXT,
            "methods": ["standard"],
            "normalize_embeddings": False,
            "compare": "normalize_embeddings",
            "focus": "rescale",
        },
    ),
    Preset(
        "shift",
        N_("Does it help when the data shifts?"),
        {**_TEXT, "methods": _PAIR, "focus": "shift", "repeats": 5},
    ),
    Preset(
        "swaps",
        N_("Does it help against real word swaps?"),
        {**_TEXT, "methods": _PAIR, "compare": "label_noise", "focus": "swaps", "repeats": 5},
    ),
    Preset("dropout", N_("Should FreeLB share its dropout mask?"), {**_DROPOUT, "dropout": 0.5}),
    Preset(
        "table",
        N_("Is perturbing the table the same thing?"),
        {**_TEXT, "methods": _PAIR, "compare": "perturb_table"},
    ),
)
