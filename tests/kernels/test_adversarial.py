from dataclasses import astuple
from functools import partial

import numpy as np
import pytest

from shiftlab.kernels import using
from shiftlab.ml.adversarial import attacks, defences, stronger_attacks
from shiftlab.ml.adversarial.attacks import Target
from shiftlab.ml.adversarial.ball import Ball, TableBall
from shiftlab.ml.adversarial.batch import Batch, Context, Dropout, PassCounts
from shiftlab.ml.adversarial.inputs import PADDING
from shiftlab.ml.adversarial.network_models import TextModel, VectorModel
from shiftlab.ml.adversarial.norms import L2, L_INF
from tests.kernels.twins import assert_twins, examples, network, normal, on_both

KINDS = ["pixels", "points", "words"]


def case(kind, rng):
    """A model's examples, and the ball around them."""
    net = network(rng, (1, 2))
    rows, labels = examples(rng, net)
    if kind == "words":
        model = TextModel.random(net, np.full(9, 1 / 9, np.float32), rng, normalised=True)
        rows = np.where(rng.random((len(rows), 4)) < 0.8, rng.integers(9, size=(len(rows), 4)), 0)
        rows[:, -1] = np.where(rows[:, -1] < 4, PADDING, rows[:, -1])
    else:
        model = VectorModel(net, (0, 1) if kind == "pixels" else (-np.inf, np.inf))
    target = Target(model, rows, labels)
    return target, Ball(target.clean, L_INF if kind == "pixels" else L2, 0.2, rng)


def batch_of(target, ball, dropout=0):
    context = Context(target.model, lambda _: ball, Dropout(dropout, True, ball.rng), PassCounts())
    return Batch(context, target.rows, target.labels)


@pytest.mark.parametrize("kind", KINDS)
def test_a_balls_steps(kind, seed):
    def work(rng):
        _, ball = case(kind, rng)
        delta, g = ball.uniform(), normal(rng, *ball.mask.shape) * 10.0 ** (-3 * (seed % 11))
        g[0] = 0
        steps = ball.ascend(delta, g, 0.4), ball.sign_step(g), ball.gaussian(0.5)
        return ball.low, ball.high, ball.mask, delta, *steps

    linf = ["box", "spread_over_box", "ascend_linf"]
    assert_twins(work, seed, *(linf if kind == "pixels" else ["ascend_l2"]))


def test_a_ball_on_the_table_keeps_its_own_steps(seed):
    def work(rng):
        ball = TableBall(case("words", rng)[0].clean, L2, 0.2, rng)
        return [ball.ascend(ball.uniform(), normal(rng, *ball.mask.shape), 0.4)]

    assert_twins(work, seed)


@pytest.mark.parametrize("kind", KINDS)
def test_a_batchs_gradients(kind, seed):
    def work(rng):
        target, ball = case(kind, rng)
        batch, delta = batch_of(target, ball), ball.uniform() if seed % 3 else None
        output = batch.forward(delta)
        both = batch.gradients(delta), batch.backward(output, batch.loss_gradient(output))
        return *(getattr(one, name) for one in both for name in "gGq"), astuple(batch.passes)

    assert_twins(work, seed, "both_passes", "add_gradient", "multiply", "cross_entropy_gradient")


@pytest.mark.parametrize("kind", KINDS)
def test_what_an_attack_sees(kind, seed):
    def work(rng):
        target, ball = case(kind, rng)
        delta, wrong = ball.uniform(), rng.integers(2, size=len(target.labels))
        aimed = stronger_attacks.margin_gradient(target, delta, wrong)
        near = target.margin(delta), target.loss_gradient(delta)
        return aimed, *near, target.margin(), target.loss_gradient()

    assert_twins(work, seed, "margins", "attack_gradient")


@pytest.mark.parametrize(
    ("search", "kernel"),
    [
        (attacks.pgd, "climb_linf"),
        (partial(stronger_attacks.towards, rank=0), "climb_linf"),
        (stronger_attacks.random_search, "random_search_linf"),
    ],
)
def test_a_whole_search_ends_at_the_same_margins(search, kernel, seed):
    def work(rng):
        target, ball = case("pixels", rng)
        delta = search(target, ball, steps=3)
        assert ((ball.low <= delta) & (delta <= ball.high)).all()
        return target.margin(delta), rng.random()

    (ours, our_draw), (plain, plain_draw) = on_both(work, seed, [kernel])
    # Rounding can decide a sign or a tie, which sends that one example another way.
    assert (~np.isclose(ours, plain, atol=1e-4)).sum() <= 1
    assert our_draw == plain_draw


@pytest.mark.parametrize(("kind", "dropout"), [("pixels", 0), ("pixels", 0.3), ("points", 0)])
def test_pgd_training_gives_the_same_gradients_at_the_same_cost(kind, dropout, seed):
    def work(rng):
        batch = batch_of(*case(kind, rng), dropout)
        gradients = defences.pgd(iter([batch] * 2), steps=3, add_clean=bool(seed % 2))
        return *gradients, astuple(batch.passes)

    assert_twins(work, seed, *(["climb_linf"] if kind == "pixels" and not dropout else []))


def test_an_empty_delta_is_not_taken_for_no_delta():
    target, ball = case("pixels", np.random.default_rng(3))
    for ask in target.margin, target.loss_gradient, batch_of(target, ball).gradients:
        with using("numba"), pytest.raises(ValueError, match="broadcast"):
            ask(ball.uniform()[:0])


def test_a_subclass_of_a_batch_or_a_target_keeps_its_own_passes():
    class Unmoved(Batch):
        def forward(self, delta=None):
            return super().forward()

    class Doubled(Target):
        def logits(self, delta=None):
            return 2 * super().logits(delta)

    def work(rng):
        target, ball = case("pixels", rng)
        batch = Unmoved(batch_of(target, ball).context, target.rows, target.labels)
        trained = next(defences.pgd(iter([batch]), steps=1, add_clean=False))
        doubled = Doubled(target.model, target.rows, target.labels)
        return batch.gradients(ball.uniform()).G, trained, doubled.margin()

    assert_twins(work, 3)
