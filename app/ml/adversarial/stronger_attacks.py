"""Attacks that succeed where PGD fails, and the worst case over all of them.

The recipe is that of AutoAttack (Croce and Hein 2020): an example counts as robust only if it
survives several attacks, which fail for different reasons.
"""

from functools import partial

import numpy as np

from ..arrays import Array, Labels
from ..full_batch import full_batch
from ..losses import one_hot
from ..network import Network
from ..primitives import primitive
from ..train import final_model, train
from .attacks import PGD_STEPS, Search, Target, pgd
from .ball import Ball
from .network_models import VectorModel
from .norms import divide

QUERIES_PER_STEP = 10  # A query tells far less than a gradient does.
SUBSTITUTE_WIDTH, SUBSTITUTE_ROWS, SUBSTITUTE_UPDATES = 32, 500, 40


def worst_of(target: Target, ball: Ball, *, searches: list[Search]) -> Array:
    """For each example, the first δ that fools the model, or else the one that comes nearest."""
    delta = searches[0](target, ball)
    margin, correct = target.margin(delta), target.margin() < 0
    for search in searches[1:]:
        if not len(standing := np.flatnonzero(correct & (margin < 0))):
            break
        rest = target.subset(standing)
        tried = search(rest, Ball(rest.clean, ball.norm, ball.radius, ball.rng))
        reached = rest.margin(tried)
        better = reached > margin[standing]
        delta[standing[better]], margin[standing[better]] = tried[better], reached[better]
    return delta


@primitive
def towards(target: Target, ball: Ball, *, rank: int, steps: int) -> Array:
    """Ascend z[t] − z[y], where t is the wrong class that the clean example ranks at `rank`.

    The loss pulls towards whichever class is nearest now, which need not be the easiest to reach.
    """
    wrong = np.argsort(-target.wrong_logits(target.logits()), axis=1)[:, rank]
    delta = ball.uniform()
    for step in range(steps):
        # Long steps cross the ball, and the short ones at the end settle on a ridge.
        delta = ball.ascend(delta, margin_gradient(target, delta, wrong), (1 - step / steps) ** 2)
    return delta


@primitive
def margin_gradient(target: Target, delta: Array, wrong: Labels) -> Array:
    """The gradient of z[wrong] − z[y] for x. No softmax is involved, so nothing saturates."""
    output = target.model.forward(target.clean, delta)
    as_rows = partial(one_hot, classes=output.z.shape[1], dtype=output.z.dtype)
    return target.model.backward(output, as_rows(wrong) - as_rows(target.labels)).g


def targeted(target: Target, ball: Ball, *, steps: int = PGD_STEPS) -> Array:
    """The margin attack, aimed at every wrong class in turn."""
    ranks = range(target.logits().shape[1] - 1)
    return worst_of(target, ball, searches=[partial(towards, rank=r, steps=steps) for r in ranks])


def transfer(target: Target, ball: Ball, *, steps: int = PGD_STEPS) -> Array:
    """Fit a substitute to the model's answers near the examples, and attack that instead.

    The substitute reads what the model's network reads, so for text it shares the embeddings.
    """
    clean = target.clean
    nearby = [ball.gaussian(1) for _ in range(max(1, SUBSTITUTE_ROWS // len(target.labels)))]
    x = np.concatenate([clean.features + clean.pool(delta) for delta in nearby])
    z = np.concatenate([target.logits(delta) for delta in nearby])
    net = Network.random((x.shape[1], SUBSTITUTE_WIDTH, z.shape[1]), ball.rng)
    updates = full_batch(net, x, z.argmax(axis=1), weight_decay=0)
    substitute = final_model(train(net, updates, steps=SUBSTITUTE_UPDATES, learning_rate=0.03))
    return pgd(target.judged_by(VectorModel(substitute)), ball, steps=steps)


def random_search(target: Target, ball: Ball, *, steps: int = PGD_STEPS) -> Array:
    """Use no gradient: push a few random coordinates, and keep the change where it helps.

    This is the search of the Square attack (Andriushchenko et al. 2020), without its squares.
    """
    queries, width = QUERIES_PER_STEP * steps, ball.mask.shape[-1]
    delta = ball.gaussian(1)
    counts = [max(1, round(width / 4 * (1 - query / queries) ** 4)) for query in range(queries)]
    # Each query draws its signs and then their coordinates. One call for all is much faster.
    is_sign = np.tile([True, False], queries).repeat(np.repeat(counts, 2))
    draws = ball.rng.integers(np.where(is_sign, 2, width))
    signs = np.zeros((queries, width), delta.dtype)
    signs[np.arange(queries).repeat(counts), draws[~is_sign]] = 2 * draws[is_sign] - 1
    return keep_what_helps(target, ball, delta, signs)


@primitive
def keep_what_helps(target: Target, ball: Ball, delta: Array, signs: Array) -> Array:
    """Push δ across the ball by each row of `signs` in turn, and keep the pushes that do harm."""
    across = 2 * ball.radius * divide(ball.mask, ball.norm.length(ball.mask))
    margin = target.margin(delta)
    for push in signs:
        tried = ball.project(delta + across * push)
        reached = target.margin(tried)
        better = reached > margin
        delta[better], margin[better] = tried[better], reached[better]
    return delta


def strong(target: Target, ball: Ball, *, steps: int = PGD_STEPS) -> Array:
    """For each example, the δ of whichever of four attacks does the most harm."""
    # Each draws the random numbers that it would draw alone, so none can beat the four together.
    others = [
        attack(target, ball.forked(), steps=steps) for attack in (targeted, transfer, random_search)
    ]
    deltas = np.stack([pgd(target, ball, steps=steps), *others])
    worst = np.argmax([target.margin(delta) for delta in deltas], axis=0)
    delta: Array = deltas[worst, np.arange(len(worst))]
    return delta
