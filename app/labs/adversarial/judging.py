"""Attacking a trained model as the settings ask, and measuring it for the checklist."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...ml.adversarial.attacks import AttackResult, Search, Target, guess
from ...ml.adversarial.stronger_attacks import worst_of
from .methods import JUDGES
from .tasks import AdversarialInputs, Judge

GUESSES = 50
CHECK_SCORES = (
    "gradient_accuracy", "transfer_accuracy", "search_accuracy",
    "sampled_accuracy", "doubled_accuracy", "unbounded_accuracy",
)  # fmt: skip


def passes(judge: Judge) -> float:
    """About how many passes over the test one attack takes."""
    return max(1, JUDGES[judge.attack].work * judge.steps * judge.restarts)


def searched(
    inputs: AdversarialInputs, target: Target, search: Search, radius: float | None = None
) -> AttackResult:
    radius = inputs.attack_radius if radius is None else radius
    return target.attack(inputs.attack_norm, radius, inputs.stream("attack"), search)


def attack(
    inputs: AdversarialInputs, target: Target, radius: float | None = None, name: str = ""
) -> AttackResult:
    """The run's attack, or the one with this `name`, with the run's steps and restarts."""
    judge = JUDGES[name or inputs.judge.attack]
    if not judge.work:
        return searched(inputs, target, judge.search, radius)
    search: Search = partial(judge.search, steps=inputs.judge.steps)
    if inputs.judge.restarts > 1:
        search = partial(worst_of, searches=[search] * inputs.judge.restarts)
    return searched(inputs, target, search, radius)


def quick_attack(inputs: AdversarialInputs, target: Target, share: float = 1) -> AttackResult:
    quick = inputs.model_copy(update={"judge": inputs.judge.quick})
    return attack(quick, target, share * inputs.attack_radius)


def checked(inputs: AdversarialInputs, target: Target) -> dict[str, NDArray[np.bool_]]:
    """For each of `CHECK_SCORES`, which examples survive."""
    by_gradient = partial(attack, inputs, target, name=inputs.judge.by_gradient.attack)
    # Twice the longest input reaches from any example to any other.
    no_limit = 2 * float(inputs.attack_norm.length(target.clean.x).max())
    sampled = searched(inputs, target, partial(worst_of, searches=[guess] * GUESSES))
    survivors = by_gradient().robust
    found = (
        survivors,
        attack(inputs, target, name="transfer").robust,
        attack(inputs, target, name="random_search").robust,
        survivors & sampled.robust,
        by_gradient(2 * inputs.attack_radius).robust,
        by_gradient(no_limit).robust,
    )
    return dict(zip(CHECK_SCORES, found, strict=True))
