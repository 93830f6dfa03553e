"""How often `model-table`'s intervals hold the truth when models come in related families.

    python -m benchmarks.families [--tables 1000] [--first-seed 60001]

Each made-up table has a group that makes the line and three that lie on it too, so every true
height is zero. The three intervals should hold together for 95% of a case's tables. The exit status
is 1 under 93%, which is three standard errors lower.
"""

import argparse
import sys
from dataclasses import dataclass

import numpy as np

from shiftlab.data.tables import Accuracies
from shiftlab.labs.model_table.analysis import measured
from shiftlab.labs.model_table.settings import TableSettings

LEAST_HELD, SCATTER, DROP = 0.93, 0.03, 0.25


@dataclass(frozen=True)
class Case:
    """line, group: the numbers of families that make the line, and in each other group.
    shared: the share of a model's variance about the line that its family has in common.
    wider: how many times further the other groups scatter than the line's own models.
    """

    line: int
    group: int
    sizes: tuple[int, ...]
    shared: float
    wider: float = 1


CASES = {
    "unrelated models": Case(20, 8, (1,), 0),
    "many families": Case(40, 15, (1, 2, 4, 8), 0.7),
    "few families": Case(5, 3, (3, 6), 0.7),
    "two families in a group": Case(10, 2, (5,), 0.9),
    "very unequal families": Case(20, 8, (1, 1, 1, 2, 30), 0.7),
    "groups that scatter twice as far": Case(20, 6, (2, 4), 0.7, wider=2),
}


def table_of(case, rng, *, named=True):
    """Unless they are `named`, the models' names hide their families."""
    names, groups, at_home, shifted = [], [], [], []
    counts = {"line": case.line, "a": case.group, "b": case.group, "c": case.group}
    for group, count in counts.items():
        scatter = SCATTER * (1 if group == "line" else case.wider)
        for _ in range(count):
            family, size = "".join(rng.choice(list("bcdfghklmn"), 9)), rng.choice(case.sizes)
            x = rng.uniform(0.6, 0.85) + rng.uniform(-0.05, 0.05, size)
            error = case.shared**0.5 * rng.normal() + (1 - case.shared) ** 0.5 * rng.normal(
                size=size
            )
            names += [f"{family if named else 'model'}{len(names) + k}" for k in range(size)]
            groups += [group] * size
            at_home += x.tolist()
            shifted += (x - DROP + scatter * error).tolist()
    return Accuracies(
        len(names), {"model": names, "group": groups}, {"id": at_home, "ood": shifted}, {}, {}
    )


def held(case, seed, *, named=True):
    """Whether every group's interval holds zero, and how much of the band holds the line."""
    table = table_of(case, np.random.default_rng(seed), named=named)
    params = TableSettings(
        dataset="made-up", id_column="id", ood_column="ood", baseline_group="line", scale="linear"
    )
    _rows, summary, details, _models = measured(params, table, [True] * len(table.text["model"]))
    groups = [summary["by_mixture"][group] for group in "abc"]
    x, low, high = (np.array(details["band"][part]) for part in ("x", "low", "high"))
    in_band = (low <= x - DROP) & (x - DROP <= high)
    return all(one["low"] <= 0 <= one["high"] for one in groups), in_band.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=60_001)
    given, rates = parser.parse_args(), []
    seeds = range(given.first_seed, given.first_seed + given.tables)
    for name, case in CASES.items():
        groups, band = np.mean([held(case, seed) for seed in seeds], axis=0)
        blind, _band = np.mean([held(case, seed, named=False) for seed in seeds], axis=0)
        print(f"{name}: groups {groups:.1%}, band {band:.1%}; without families, groups {blind:.1%}")
        rates.append(groups)
    sys.exit(int(min(rates) < LEAST_HELD))


if __name__ == "__main__":
    main()
