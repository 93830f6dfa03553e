"""For each kind: a small run, and a published method as a student would write it."""

from typing import NamedTuple

from shiftlab.ml.adversarial import attacks, defences
from shiftlab.ml.augmentation import shift_and_flip
from shiftlab.ml.cleaning import credible
from shiftlab.ml.debiasing.losses import bias_product


class Case(NamedTuple):
    """`twin` picks the row of the run that `published` stands for."""

    lab: str
    settings: dict
    published: object
    twin: dict


_ADVERSARIAL = {"methods": ["standard", "pgd"], "pgd_steps": 2, "updates": 60, "hidden": 16}
CASES = {
    "attack": Case(
        "adversarial", _ADVERSARIAL | {"attack": "pgd", "epsilon": 0.05}, attacks.pgd, {}
    ),
    "defence": Case(
        "adversarial",
        _ADVERSARIAL | {"epsilon": 0.05, "learning_rate": 0.03},
        lambda batches: defences.pgd(batches, steps=2, add_clean=False),
        {"method": "pgd"},
    ),
    "augmentation": Case(
        "augmentation",
        {"copies": [1, 3], "transforms": [{"shift": 1, "flips": 0}], "steps": 40},
        shift_and_flip,
        {"copies": 3},
    ),
    "cleaner": Case(
        "label-noise", {"rates": [0.1, 0.4], "steps": 40}, credible, {"rate": 0.4, "cleaned": True}
    ),
    "loss": Case(
        "debias",
        {"methods": ["none", "bias_product"], "steps": 100, "train_size": 500},
        bias_product,
        {"method": "bias_product"},
    ),
}


def run_for(client, kind, **changes):
    return client.run(CASES[kind].lab, **CASES[kind].settings | {"repeats": 1} | changes)
