"""The same PGD-7 training in Shiftlab, JAX, eager PyTorch and ART, each on one core.

    pip install -e ".[fast,peers]"
    python -m benchmarks.pgd

All start from the same weights on the same 1,297 digits, and make 1,000 Adam updates on batches
of 64. Only training is timed, in CPU seconds, with no compiling. One attack (ours) judges them all.
ART's own attack then judges our weights. The exit status is 1 if a target is missed.
"""

import argparse
import contextlib
import io
import os
import time
from functools import partial
from statistics import fmean, median

import numpy as np
import torch
from art.attacks.evasion import ProjectedGradientDescent
from art.defences.trainer import AdversarialTrainerMadryPGD
from art.estimators.classification import PyTorchClassifier
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

from benchmarks.jax_pgd import with_jax
from benchmarks.torch_models import copy_back, to_torch
from shiftlab.kernels import backend, using
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.plan import plan
from shiftlab.labs.adversarial.tasks import split, untrained
from shiftlab.labs.adversarial.trial import hyperparameters
from shiftlab.ml.adversarial import attacks
from shiftlab.ml.adversarial.norms import L_INF
from shiftlab.ml.adversarial.training import shuffled_batches, train_with_defence
from shiftlab.ml.train import final_model

K = 7
TARGETS = {"JAX": 1, "PyTorch": 5, "ART": 10}
AGREEMENT = 0.02


def falling_adam(module, hyper):
    """Adam whose rate falls to zero by itself, since ART's trainer steps no scheduler."""
    adam = torch.optim.Adam(module.parameters(), hyper.learning_rate)
    rates = (hyper.learning_rate * (1 - update / hyper.steps) for update in range(hyper.steps))
    adam.register_step_pre_hook(lambda *_: adam.param_groups[0].update(lr=next(rates)))
    return adam


def classifier(module, optimiser=None):
    loss = torch.nn.CrossEntropyLoss()
    return PyTorchClassifier(
        module, loss, (64,), 10, optimiser, clip_values=(0, 1), device_type="cpu"
    )


def with_shiftlab(model, x, y, hyper, rng):
    with using(backend()):
        with_numpy(model, x, y, hyper, rng)


def with_numpy(model, x, y, hyper, rng):
    final_model(train_with_defence(model, x, y, hyper, rng))


def with_pytorch(model, x, y, hyper, rng):
    module, loss = to_torch(model), torch.nn.functional.cross_entropy
    adam, epsilon = falling_adam(module, hyper), hyper.radius
    x, y = torch.tensor(x), torch.tensor(y)
    for _, rows in zip(
        range(hyper.steps), shuffled_batches(len(y), hyper.batch_size, rng), strict=False
    ):
        clean, labels = x[rows], y[rows]
        low, high = (clean - epsilon).clamp(min=0), (clean + epsilon).clamp(max=1)
        moved = (clean + torch.empty_like(clean).uniform_(-epsilon, epsilon)).clamp(low, high)
        for _ in range(K):
            (g,) = torch.autograd.grad(loss(module(moved.requires_grad_()), labels), moved)
            moved = (moved.detach() + 2.5 * epsilon / K * g.sign()).clamp(low, high)
        adam.zero_grad()
        loss(module(moved), labels).backward()
        adam.step()
    copy_back(module, model)


def with_art(model, x, y, hyper, rng):
    module = to_torch(model)
    trainer = AdversarialTrainerMadryPGD(
        classifier(module, falling_adam(module, hyper)),
        nb_epochs=1,
        batch_size=hyper.batch_size,
        eps=hyper.radius,
        eps_step=2.5 * hyper.radius / K,
        max_iter=K,
    )
    trainer.attack.set_params(batch_size=hyper.batch_size)  # or it would attack in halves
    # ART counts in epochs, so give it one that is exactly as long as our training.
    batches = shuffled_batches(len(y), hyper.batch_size, rng)
    rows = np.concatenate([next(batches) for _ in range(hyper.steps)])
    with contextlib.redirect_stderr(io.StringIO()):  # its progress bars
        trainer.fit(x[rows], np.eye(10, dtype=np.float32)[y[rows]])
    copy_back(module, model)


def robust_under_art(model, x, y, epsilon):
    judged = classifier(to_torch(model))
    attack = ProjectedGradientDescent(
        judged,
        eps=epsilon,
        eps_step=epsilon * attacks.PGD_PATH / attacks.PGD_STEPS,
        max_iter=attacks.PGD_STEPS,
        num_random_init=1,
        batch_size=len(x),
        verbose=False,
    )
    right = [judged.predict(rows).argmax(axis=1) == y for rows in (x, attack.generate(x, y))]
    return float(np.mean(right[0] & right[1]))


TRAINERS = {
    "Shiftlab": with_shiftlab,
    "JAX": partial(with_jax, attack_steps=K),
    "NumPy": with_numpy,
    "PyTorch": with_pytorch,
    "ART": with_art,
}


def measure(repeats, seed, peers):
    """The libraries take turns, so that a busy spell on the machine slows them alike."""
    runs, under_art = {name: [] for name in ["Shiftlab", *peers]}, []
    settings = ADVERSARIAL.settings(methods=["pgd"], pgd_steps=K, repeats=repeats, seed=seed)
    torch.manual_seed(seed)
    for trial in plan(settings, None):
        inputs = trial.inputs
        (x, y), test = split(inputs)
        for name in runs:
            train = TRAINERS[name]
            if not runs[name]:
                # A first run pays for imports and cold caches. JAX compiles for the full length.
                first = inputs if name == "JAX" else inputs.model_copy(update={"updates": 10})
                train(untrained(inputs), x, y, hyperparameters(first), inputs.stream("training"))
            model, started = untrained(inputs), time.process_time()
            train(model, x, y, hyperparameters(inputs), inputs.stream("training"))
            seconds = time.process_time() - started
            target = attacks.Target(model, *test)
            judged = target.attack(L_INF, inputs.epsilon, inputs.stream("attack"))
            runs[name].append((seconds, judged.clean_accuracy, judged.robust_accuracy))
            if name == "Shiftlab":
                under_art.append(robust_under_art(model, *test, inputs.epsilon))
    return runs, under_art


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    peers = list(TRAINERS)[1:]
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    options = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):  # JAX starts a thread for each core that it may use.
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    torch.set_num_threads(1)
    with threadpool_limits(1):
        runs, under_art = measure(options.repeats, options.seed, options.peers)

    table = Table("Library", "Median CPU seconds", "Times ours", "Target", "Clean", "Under attack")
    our_seconds, _, ours = zip(*runs["Shiftlab"], strict=True)
    met = True
    for name, results in runs.items():
        seconds, clean, robust = zip(*results, strict=True)
        ratio = median(seconds) / median(our_seconds)
        met &= ratio >= TARGETS.get(name, 0)
        cells = f"{median(seconds):.2f}", f"{ratio:.2f}", str(TARGETS.get(name, ""))
        table.add_row(name, *cells, f"{fmean(clean):.1%}", f"{fmean(robust):.1%}")
    Console().print(table)
    print(f"Shiftlab ran on its {backend()} back end. NumPy is Shiftlab without the kernels.")
    gap = max(abs(a - b) for a, b in zip(ours, under_art, strict=True))
    print(
        f"Our weights score {fmean(ours):.1%} under our attack and {fmean(under_art):.1%} under "
        f"ART's. The widest gap is {100 * gap:.1f} points; {100 * AGREEMENT:.0f} are allowed."
    )
    raise SystemExit(0 if met and gap <= AGREEMENT else 1)


if __name__ == "__main__":
    main()
