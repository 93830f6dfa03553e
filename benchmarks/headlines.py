"""The headline that each default and preset is there to show. `model-table` has no seed."""

# Each headline is one or more codes, without their lab's prefix, and the verdicts that count.
EFFECT, NONE, NOTE = {"effect"}, {"none"}, {"note"}
NO_EFFECT_CLAIMED = {"none", "unclear"}
LIFTED = ("raised raised_range", EFFECT)
HELPS = ("helps helps-in-measure", EFFECT)
HELD = ("held held-together", EFFECT)

HEADLINES = {
    "shift": {
        "default": ("none", NO_EFFECT_CLAIMED),
        "covariate": ("covariate", EFFECT),
        "label": ("label", EFFECT),
        "concept": ("concept", EFFECT),
        "apart": ("covariate", EFFECT),
        "no-labels": ("inputs_alike", NO_EFFECT_CLAIMED),
        "switzerland": ("unknown", EFFECT),
        "zeros": ("mixed covariate", EFFECT),
        "reviews": ("covariate mixed", EFFECT),
    },
    "line": {
        "default": LIFTED,
        "more-data": ("climbs levels_off", NOTE | NONE),
        "variety": ("not_raised", NONE),
        "little-coverage": LIFTED,
        "dilution": ("raised_range", EFFECT),
        "no-new-words": ("not_raised", NO_EFFECT_CLAIMED),
        # The question is whether there is a line, which each of these sentences says.
        "real-reviews": ("raised change_on_line", EFFECT | NO_EFFECT_CLAIMED),
        "pretrained": ("pretraining_lifts", EFFECT),
        "pretrained-phones": ("pretraining_height", NO_EFFECT_CLAIMED),
        "pretrained-toy": ("pretraining_lifts", EFFECT),
        "no-labels": ("no_estimate", NOTE),
        "labels-revealed": ("revealed", NOTE),
        "no-estimate": ("agreement_fails", NOTE),
    },
    "sample-size": {
        "default": ("rises", EFFECT),
        "handwritten": ("rises", EFFECT),
        "noiseless-test": ("copies", NOTE),
        "wider-shift": ("wider-shift", NOTE),
        "no-shift": ("narrower-shift", NOTE),
        "levelling-off": ("level", NONE),
        "noisy-labels": ("rises", EFFECT),
    },
    "augmentation": {
        "default": HELPS,
        "hurts": ("hurts-by-shift", EFFECT),
        "shifted-handwriting": HELPS,
        "stronger": ("helps-in-measure", EFFECT),
        "wider-shift": HELPS,
        "noiseless-test": HELPS,
        "identical": ("identical", NONE),
        "noisy-labels": HELPS,
    },
    "label-noise": {
        "default": ("recovers", EFFECT),
        "handwritten": ("recovers", EFFECT),
        "memorising": ("memorised", NOTE),
        "wider-network": ("cleaning-beats-width", EFFECT),
        "already-clean": ("needless", EFFECT),
        "mostly-wrong": ("overwhelmed", EFFECT),
        "all-three": ("recovers", EFFECT),
    },
    "preprocessing": {
        "default": ("remove", EFFECT),
        # Deskewing gains about four points, which five repeats seldom settle.
        "handwritten": ("best remove", EFFECT | NO_EFFECT_CLAIMED),
        "rescaling": ("teach", EFFECT),
        "speed": ("speed", EFFECT),
        "forgotten": ("forgotten", EFFECT),
    },
    "debias": {
        "default": ("recovered", EFFECT),
        "excluder": ("reweight-fails", EFFECT),
        "dependent": ("trusts", EFFECT),
        "pictures": ("recovered", EFFECT),
        "gate": ("reopened", EFFECT),
        "too-much": ("overshoots", EFFECT),
        "good-prior": ("good-prior", EFFECT),
        "smoothing": ("prior-kept", NOTE),
        "clear-evidence": ("little-fall", NONE),
        "overlap": ("recovered", EFFECT),
        "distractor": ("recovered", EFFECT),
        "answer-type": ("recovered", EFFECT),
        "planted": ("recovered", EFFECT),
        "unaided": ("latched", NOTE),
        "real-signal": ("real-signal", EFFECT),
        "audit": ("suspects", EFFECT),
        "validation": ("validated", NOTE),
        "worst-group": ("worst-group", EFFECT),
    },
    "adversarial": {
        "default": HELD,
        "text": HELD,
        "moons": ("boundary", EFFECT),
        "same-cost": ("unbeaten", NO_EFFECT_CLAIMED),
        "yopo": ("cheaper", NO_EFFECT_CLAIMED),
        "one-step": ("flattered", EFFECT),
        "few-digits": ("gain", EFFECT),
        "all-digits": ("gain", EFFECT),
        "few-labels": ("gain", EFFECT),
        "rescale": ("rescaled", EFFECT),
        "shift": ("shift", NO_EFFECT_CLAIMED),
        "swaps": ("gain-both-ways", EFFECT),
        "dropout": ("switched", EFFECT),
        "table": ("switched", EFFECT | NO_EFFECT_CLAIMED),
        "strong": HELD,
        "masking": ("masked", EFFECT),
        "trades": ("traded", EFFECT),
        "real-line": ("near-line on-line", NO_EFFECT_CLAIMED),
    },
}


def holds(experiment, preset, claim):
    codes, verdicts = HEADLINES[experiment][preset]
    return claim["code"].partition(".")[2] in codes.split() and claim["verdict"] in verdicts
