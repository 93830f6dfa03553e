"""Attacking a trained model as the settings ask, and measuring it for the checklist."""

from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ...ml.adversarial.attacks import AttackResult, Search, Target, guess
from ...ml.adversarial.stronger_attacks import worst_of
from .methods import ATTACKS
from .tasks import AdversarialInputs, Judge

Hits = NDArray[np.bool_]  # It says which examples of a test are answered correctly.

RADII = (0, 1 / 3, 2 / 3, 1, 1.5, 2)  # These are shares of the attack's radius.
GUESSES = 50
CHECK_SCORES = (
    "gradient_accuracy", "transfer_accuracy", "search_accuracy",
    "sampled_accuracy", "doubled_accuracy", "unbounded_accuracy",
)  # fmt: skip


def passes(judge: Judge) -> float:
    """About how many passes over the test one attack takes."""
    return max(1, ATTACKS[judge.attack].work * judge.steps * judge.restarts)


def searched(
    inputs: AdversarialInputs, target: Target, search: Search, radius: float | None = None
) -> AttackResult:
    radius = inputs.attack_radius if radius is None else radius
    return target.attack(inputs.attack_norm, radius, inputs.stream("attack"), search)


def attack(
    inputs: AdversarialInputs, target: Target, radius: float | None = None, name: str = ""
) -> AttackResult:
    """The run's attack, or the one with this `name`, with the run's steps and restarts."""
    method = ATTACKS[name := name or inputs.judge.attack]
    search = partial(method.function, steps=inputs.judge.steps) if method.work else method.function
    if inputs.judge.restarts > 1 and name != "fgsm":  # FGSM has no random start.
        search = partial(worst_of, searches=[search] * inputs.judge.restarts)
    return searched(inputs, target, search, radius)


def quick_attack(inputs: AdversarialInputs, target: Target) -> AttackResult:
    return attack(inputs.model_copy(update={"judge": inputs.judge.quick}), target)


def by_radius(inputs: AdversarialInputs, target: Target, attacked: AttackResult) -> list[float]:
    """Accuracy under the run's attack at each of `RADII`. `attacked` is its result at 1.

    A costly attack spares the examples that the next radius has settled: one that holds within a
    larger ball holds within this one, and one that falls within a smaller ball falls here too.
    """

    def holding(share: float, among: Hits) -> Hits:
        held, radius = among.copy(), share * inputs.attack_radius
        # The strong attack includes PGD, which fells most examples at a tenth of the cost.
        for name in ("pgd", "strong") if inputs.judge.attack == "strong" else ("",):
            if len(places := np.flatnonzero(held)):
                held[places] = attack(inputs, target.subset(places), radius, name).robust
        return held

    hits: dict[float, Hits] = {0: attacked.correct, 1: attacked.robust}
    if inputs.judge.quick == inputs.judge:
        hits = {r: holding(r, attacked.correct) for r in RADII if r not in hits} | hits
    else:
        for wider, share in pairwise(r for r in reversed(RADII) if 0 < r <= 1):
            hits[share] = hits[wider] | holding(share, attacked.correct & ~hits[wider])
        for narrower, share in pairwise(r for r in RADII if r >= 1):
            hits[share] = holding(share, hits[narrower])
    return [float(hits[share].mean()) for share in RADII]


def checked(inputs: AdversarialInputs, target: Target, survivors: Hits) -> dict[str, Hits]:
    """For each of `CHECK_SCORES`, which examples survive. `survivors` are the run's attack's."""
    # Twice the longest input reaches from any example to any other.
    no_limit = 2 * float(inputs.attack_norm.length(target.clean.x).max())
    sampled = searched(inputs, target, partial(worst_of, searches=[guess] * GUESSES))
    found = (
        survivors,
        attack(inputs, target, name="transfer").robust,
        attack(inputs, target, name="random_search").robust,
        survivors & sampled.robust,
        attack(inputs, target, 2 * inputs.attack_radius).robust,
        attack(inputs, target, no_limit).robust,
    )
    return dict(zip(CHECK_SCORES, found, strict=True))
