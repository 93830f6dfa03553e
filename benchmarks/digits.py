"""The figures in docs/labs/digits.md for `preprocessing`, and for the three roads together.

    python -m benchmarks.digits

Each is a mean over ten seeds of three repeats, with the lowest and highest seed's in brackets.
"""

import tempfile
from pathlib import Path
from statistics import fmean

from benchmarks.honesty import FIRST_SEED, HANDWRITTEN, outcome
from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import request
from shiftlab.labs.digits.lab import LABEL_NOISE, PREPROCESSING

SEEDS = range(FIRST_SEED, FIRST_SEED + 10)
PREPARED = ["method", "augmented"], ["test_accuracy", "raw_test_accuracy", "steps_to_learn"]
CLEANED = ["cleaned"], ["test_accuracy"]
CASES = [
    (PREPROCESSING, {}, *PREPARED),
    (PREPROCESSING, HANDWRITTEN, *PREPARED),
    (PREPROCESSING, {**HANDWRITTEN, "train_size": 400, "copies": 0}, *PREPARED),
    *(
        (LABEL_NOISE, {"rates": [0.4], "train_size": size, "copies": copies}, *CLEANED)
        for size in (100, 400)
        for copies in (0, 4)
    ),
]


def described(by_seed):
    if any(None in values for values in by_seed):
        return "not always reached"
    means = [fmean(values) for values in by_seed]
    return f"{fmean(means):.3g} ({min(means):.3g} to {max(means):.3g})"


def measure(experiment, settings, arms, columns, datasets):
    scores = {}
    for seed in SEEDS:
        for trial in request(experiment, settings | {"seed": seed, "repeats": 3}, datasets).trials:
            arm = scores.setdefault(" ".join(f"{name}={trial.labels[name]}" for name in arms), {})
            arm.setdefault(seed, []).append(outcome(experiment.training, trial.inputs, None).scores)
    print(experiment.id, settings)
    for arm, seeds in scores.items():
        found = (described([[row[c] for row in rows] for rows in seeds.values()]) for c in columns)
        print(f"  {arm}:", *map("{} {};".format, columns, found), flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            measure(*case, Datasets(Path(folder)))


if __name__ == "__main__":
    main()
