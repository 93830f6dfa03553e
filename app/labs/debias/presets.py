"""Questions that one run answers."""

from ...i18n import N_
from ...labkit.experiment import Preset

_VQA = {"task": "vqa"}
_SHARED = {**_VQA, "shared_answers": True, "methods": ["none", "bias_product", "unbiased"]}

PRESETS = (
    Preset(
        "excluder",
        N_("When does reweighting fail?"),
        {"task": "excluder", "methods": ["none", "reweight", "bias_product", "unbiased"]},
    ),
    Preset(
        "dependent",
        N_("Can the gate learn when to trust a shortcut?"),
        {
            "task": "dependent",
            "methods": ["none", "bias_product", "learned_mixin"],
            "focus": "gate",
        },
    ),
    Preset("pictures", N_("Does it work on pictures?"), _VQA),
    Preset(
        "gate",
        N_("Can the penalty reopen a closed gate?"),
        {**_VQA, "methods": ["none", "learned_mixin", "learned_mixin_h"], "focus": "gate"},
    ),
    Preset(
        "too-much",
        N_("Can there be too much penalty?"),
        {
            **_VQA,
            "methods": ["learned_mixin", "learned_mixin_h", "unbiased"],
            "entropy_weights": [0.1, 0.3, 1.0, 3.0, 10.0],
            "repeats": 5,
        },
    ),
    Preset("good-prior", N_("Is every prior worth removing?"), _SHARED),
    Preset(
        "smoothing", N_("Can smoothing save the good prior?"), {**_SHARED, "bias_smoothing": 0.05}
    ),
    Preset(
        "clear-evidence",
        N_("Is the shortcut taken if the evidence is clear?"),
        {"signal_noise": 0.1, "methods": ["none", "bias_product", "unbiased"]},
    ),
)
