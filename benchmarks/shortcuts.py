"""The figures in docs/labs/debias.md that are measured over ten seeds.

    python -m benchmarks.shortcuts [TASK ...]

Each seed is one repeat at the task's defaults. The real reviews are downloaded if need be.
"""

import sys
import tempfile

import numpy as np

from benchmarks.honesty import FIRST_SEED, analysis_of, scratch
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.debias.tasks import TASKS, WORDED

SEEDS = range(FIRST_SEED, FIRST_SEED + 10)
SCORES = "id_accuracy", "ood_accuracy", "balanced_accuracy", "worst_group_accuracy"
WEIGHTS = [0.1, 0.3, 1.0, 3.0, 10.0]


def runs(datasets, **settings):
    return [analysis_of("debias", settings | {"repeats": 1}, seed, datasets) for seed in SEEDS]


def scores(datasets, method, **settings):
    """In percent, with a row for each seed and a column for each of `SCORES`."""
    found = runs(datasets, methods=[method], **settings)
    return 100 * np.array([[run.rows[0][column] for column in SCORES] for run in found])


def spread(values):
    return f"{np.mean(values):.1f} ({np.min(values):.1f} to {np.max(values):.1f})"


def compare_methods(datasets, task):
    methods = LOSSES.built_in if task in WORDED else ["none", "bias_product", "group_dro"]
    found = {method: scores(datasets, method, task=task) for method in methods}
    found["weak model's product"] = scores(
        datasets, "bias_product", task=task, bias_model="learned"
    )
    print(f"\n{task}: ID / OOD / balanced / worst group")
    for name, values in found.items():
        print(f"  {name}:", " / ".join(f"{mean:.0f}" for mean in values.mean(axis=0)))
    at_home, shifted = found["none"].T[:2]
    won = 100 * (found["bias_product"][:, 1] - shifted) / (at_home - shifted)
    print(f"  plain loses {spread(at_home - shifted)}; the product wins back {spread(won)}%")


def compare_choices(datasets, task):
    methods = ["learned_mixin", "learned_mixin_h"]
    found = runs(datasets, task=task, methods=methods, entropy_weights=WEIGHTS)
    for split in ("validation", "ood"):
        weights = [run.summary["chosen_weight"][split] for run in found]
        chosen = [run.rows[[0, *WEIGHTS].index(w)] for run, w in zip(found, weights, strict=True)]
        means = (100 * np.mean([row[column] for row in chosen]) for column in SCORES)
        print(f"  {split} chooses {sorted(weights)}:", " / ".join(f"{m:.0f}" for m in means))
    print("  flattery:", spread([100 * run.summary["flattery"]["mean"] for run in found]))


def main():
    with tempfile.TemporaryDirectory() as folder:
        for task in sys.argv[1:] or TASKS:
            compare_methods(scratch(folder), task)
            if task in ("vqa", "texts"):
                compare_choices(scratch(folder), task)


if __name__ == "__main__":
    main()
