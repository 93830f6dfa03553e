"""What somebody's loss, defence or attack may return, and what it cannot spoil."""

import traceback

import numpy as np
import pytest

from shiftlab.errors import MethodError
from shiftlab.harness import returns
from shiftlab.kit import Loss, LossInputs
from shiftlab.ml.adversarial.attacks import Target
from shiftlab.ml.adversarial.network_models import VectorModel
from shiftlab.ml.adversarial.norms import L2, L_INF
from shiftlab.ml.adversarial.training import Hyperparameters, train_with_defence
from shiftlab.ml.network import Network
from shiftlab.ml.train import final_model


def target():
    rng = np.random.default_rng(0)
    model = VectorModel(Network.random((4, 5, 3), rng), bounds=(0, 1))
    return Target(model, rng.integers(2, size=(6, 4)).astype(np.float32), np.arange(6) % 3)


def call_loss(function):
    z = np.zeros((2, 3), np.float32)
    return returns.of_loss(function, MethodError)(LossInputs(z, np.arange(2), z, z[:, :1]))


def call_attack(function):
    return target().attack(
        L_INF, 0.1, np.random.default_rng(0), returns.of_attack(function, MethodError)
    )


def call_defence(function):
    test, hyper = (
        target(),
        Hyperparameters(returns.of_defence(function, MethodError), L_INF, 0.1, 3, 2, 0.01),
    )
    rng = np.random.default_rng(0)
    return final_model(train_with_defence(test.model, test.rows, test.labels, hyper, rng))


@pytest.mark.parametrize(
    ("call", "function", "words"),
    [
        (call_loss, lambda batch: None, "is a `return` missing"),
        (call_loss, lambda batch: Loss(batch.z[0], batch.z), "one number as its value"),
        (call_loss, lambda batch: Loss(0, batch.z[:1]), r"d_z .* \(2, 3\), but .* \(1, 3\)"),
        (call_loss, lambda batch: Loss(0, batch.z, batch.g[:, 0]), r"d_g .* \(2, 1\)"),
        (call_attack, lambda target, ball: ball.uniform()[0], r"δ .* \(6, 4\), but .* \(4,\)"),
        (call_attack, lambda target, ball: 0.2 * ball.mask, "length 0.2, and the radius is 0.1"),
        (call_attack, lambda target, ball: 0.1 * ball.mask, "0.1 past the values"),
        (call_attack, lambda target, ball: np.nan * ball.mask, "NaN"),
        (call_defence, lambda batches: next(batches).gradients().G, "must `yield`"),
        (call_defence, lambda batches: (b.gradients().g for b in batches), "each gradient"),
        (call_defence, lambda batches: iter([next(batches).gradients().G]), "stopped before"),
    ],
)
def test_a_slip_is_reported_at_the_function(call, function, words):
    with pytest.raises(MethodError, match=words) as raised:
        call(function)
    last = traceback.extract_tb(raised.tb)[-1]
    assert (last.filename, last.lineno) == (__file__, function.__code__.co_firstlineno)


def test_an_attack_cannot_widen_its_ball():
    def widens(target, ball):
        ball.radius = 1
        return ball.mask - target.clean.x

    with pytest.raises(MethodError, match=r"the radius is 0\.1"):
        call_attack(widens)


def test_an_attack_edits_only_copies_and_draws_afresh_at_each_start():
    def vandal(target, ball):
        for array in (target.clean.x, target.labels, target.model.net.W[0], ball.mask[:1]):
            array[:] = 0
        return ball.uniform()

    ours, rng, search = target(), np.random.default_rng(0), returns.of_attack(vandal, MethodError)
    first, second = (ours.attack(L2, 0.1, rng, search).delta for _ in range(2))
    assert not np.array_equal(first, second)
    assert np.array_equal(ours.logits(), target().logits())
    assert np.array_equal(ours.labels, target().labels)


def test_a_stateful_loss_gets_copies_and_what_it_makes_is_checked():
    def make(y, log_b):
        y[:] = 9
        return lambda batch: None

    y, z = np.arange(2), np.zeros((2, 3))
    loss = returns.of_loss(make, MethodError)(y, z)
    assert y.tolist() == [0, 1]
    with pytest.raises(MethodError, match="must return a Loss"):
        loss(LossInputs(z, y, z, z))
