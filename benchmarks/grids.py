"""How often a grid claims an effect that is not there.

    python -m benchmarks.grids [--runs 100] [--first-seed 880001]

Each case has nothing to find, and a grid counts if any of its contrasts or claims is an `effect`.
The exit status is 1 if over 5% of a case's grids do.
"""

import argparse
import sys
import tempfile

from shiftlab.client.local import local_client
from shiftlab.settings import ServerSettings

from .honesty import MOST_FALSE, UNSEEN_SEED

BRIEF = {"steps": 40, "hidden": 16}
IDENTICAL = {**BRIEF, "copies": [2], "transforms": [{"shift": 0, "flips": 0}]}
# Each case's experiment, its further varied setting, and the settings that its runs share.
NULLS = {
    "four seeds, identical copies": ("augmentation", {}, IDENTICAL),
    "four seeds by two sizes, random labels": (
        "augmentation",
        {"base_size": [20, 40]},
        {
            **BRIEF,
            "dataset": "handwritten",
            "label_noise": 1.0,
            "copies": [2],
            "transforms": [{"shift": 1, "flips": 0}],
        },
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=UNSEEN_SEED)
    given, rates = parser.parse_args(), []
    count = given.runs
    with (
        tempfile.TemporaryDirectory() as folder,
        local_client(ServerSettings(data_dir=folder, workers=1)) as client,
    ):
        for name, (id, vary, settings) in NULLS.items():
            false = 0
            for seed in range(given.first_seed, given.first_seed + 4 * count, 4):
                grid = client.grid(id, {"seed": range(seed, seed + 4), **vary}, **settings)
                false += any(one["verdict"] == "effect" for one in grid.contrasts + grid.claims)
            print(f"{name}: a false claim in {false} of {count}", flush=True)
            rates.append(false / count)
    sys.exit(max(rates) > MOST_FALSE)


if __name__ == "__main__":
    main()
