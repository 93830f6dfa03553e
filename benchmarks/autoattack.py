"""`attack=strong` against AutoAttack (Croce and Hein 2020), on the same weights and digits.

    pip install -e ".[peers]" && pip install --no-deps torchattacks==3.5.1
    python -m benchmarks.autoattack [METHOD ...] [--repeats 1] [--seed 0]

AutoAttack is torchattacks' standard version: APGD, targeted APGD, targeted FAB, and Square with
5,000 queries. That package pins an old `requests`, which it never imports, hence `--no-deps`.
The exit status is 1 if a method's accuracy under our attack is over a point above AutoAttack's.
"""

import argparse
import time
from statistics import fmean

import torch
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits
from torchattacks import AutoAttack

from benchmarks.torch_models import to_torch
from shiftlab.engine.requests.request import request
from shiftlab.labs.adversarial.judging import attack
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.methods import DEFENCES
from shiftlab.labs.adversarial.tasks import split, untrained
from shiftlab.labs.adversarial.trial import train
from shiftlab.ml.adversarial.attacks import Target

ALLOWED = 0.01


def under_autoattack(model, x, y, epsilon, seed):
    module = torch.nn.Sequential(torch.nn.Flatten(), to_torch(model)).eval()
    images, labels = torch.tensor(x).reshape(-1, 1, 8, 8), torch.tensor(y)
    moved = AutoAttack(module, eps=epsilon, seed=seed)(images, labels)
    assert (moved - images).abs().max() <= epsilon + 1e-6
    right = [module(rows).argmax(dim=1) == labels for rows in (images, moved)]
    return float((right[0] & right[1]).float().mean())


def measure(inputs):
    """The accuracies under PGD, the strong attack and AutoAttack, and the last two's seconds."""
    model = untrained(inputs).with_theta(train(inputs).weights["theta"])
    target = Target(model, *split(inputs)[1])
    pgd, started = attack(inputs, target, name="pgd").robust_accuracy, time.process_time()
    ours, between = attack(inputs, target, name="strong").robust_accuracy, time.process_time()
    theirs = under_autoattack(model, target.rows, target.labels, inputs.epsilon, inputs.seed)
    return pgd, ours, theirs, between - started, time.process_time() - between


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("methods", nargs="*", default=DEFENCES.built_in)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    torch.set_num_threads(1)
    table = Table("Method", "PGD", "Strong", "AutoAttack", "Points above", "CPU seconds")
    gaps = []
    for method in given.methods:
        trials = request(ADVERSARIAL, vars(given) | {"methods": [method]}, None).trials
        with threadpool_limits(1):
            measured = [measure(trial.inputs) for trial in trials]
        pgd, ours, theirs, *seconds = map(fmean, zip(*measured, strict=True))
        gaps.append(round(ours - theirs, 6))
        shares = (f"{share:.1%}" for share in (pgd, ours, theirs))
        table.add_row(
            method, *shares, f"{100 * gaps[-1]:+z.1f}", "{:.2f} against {:.0f}".format(*seconds)
        )
    Console().print(table)
    raise SystemExit(max(gaps) > ALLOWED)


if __name__ == "__main__":
    main()
