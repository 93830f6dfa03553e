import autograd.numpy as anp
import numpy as np
import pytest
from autograd import value_and_grad
from autograd.scipy.special import logsumexp

from shiftlab.ml.debiasing import losses
from shiftlab.ml.debiasing.ensemble import Ensemble, ensemble_update, train_ensemble
from shiftlab.ml.train import final_model

N, D, H = 24, 5, 7


def problem(classes, seed=0):
    rng = np.random.default_rng(seed)
    theta = rng.normal(size=(D + 1) * H + (H + 1) * classes + H + 1)
    log_b = np.log(rng.dirichlet(np.ones(classes), N))
    model = Ensemble.of((D, H, classes), theta)
    return model, rng.normal(size=(N, D)), rng.integers(classes, size=N), log_b


def textbook(theta, method, w, x, y, log_b, decay):
    """The loss from its definition alone, with and without the weight decay."""
    classes = log_b.shape[1]
    W1, W2, a1, a2, u, c = anp.split(theta, np.cumsum([D * H, H * classes, H, classes, H]))
    h = anp.maximum(x @ W1.reshape(D, H) + a1, 0)
    z = h @ W2.reshape(H, classes) + a2
    g = anp.log(1 + anp.exp(h @ u + c))[:, None]
    scores = z + {"bias_product": log_b, "learned_mixin": g * log_b}.get(method, 0)
    each = logsumexp(scores, axis=1) - scores[np.arange(N), y]
    r = 1 - np.exp(log_b)[np.arange(N), y] if method == "reweight" else np.ones(N)
    q = anp.exp(g * log_b) / anp.sum(anp.exp(g * log_b), axis=1, keepdims=True)
    loss = anp.sum(r * each) / r.sum() - w * anp.sum(q * anp.log(q)) / N
    squares = anp.sum(W1**2) + anp.sum(W2**2) + (method == "learned_mixin") * anp.sum(u**2)
    return loss + decay * squares / 2


@pytest.mark.parametrize("classes", [3, 12])
@pytest.mark.parametrize("decay", [0, 0.1])
@pytest.mark.parametrize(
    ("method", "w"),
    [
        ("plain", 0),
        ("reweight", 0),
        ("bias_product", 0),
        ("learned_mixin", 0),
        ("learned_mixin", 0.7),
    ],
)
def test_each_loss_and_its_gradient_match_autograd(method, w, decay, classes):
    model, *batch = problem(classes)
    options = {"w": w} if w else {}
    gradient, value = ensemble_update(
        model, lambda rows: getattr(losses, method)(rows, **options), *batch, decay
    )
    assert value == pytest.approx(textbook(model.theta, method, w, *batch, 0), rel=1e-10)
    expected = value_and_grad(textbook)(model.theta, method, w, *batch, decay)[1]
    np.testing.assert_allclose(gradient, expected, atol=1e-10)


def test_group_dro_follows_its_definition_and_autograd_from_one_batch_to_the_next():
    model, x, y, log_b = problem(3)
    b, eta = np.exp(log_b), 0.5
    groups = [(y == c) & ((b[:, c] > b[:, c].mean()) == side) for c in range(3) for side in (0, 1)]

    def group_losses(theta, batch):
        W1, W2, a1, a2, _gate = anp.split(theta, np.cumsum([D * H, H * 3, H, 3]))
        z = anp.maximum(x @ W1.reshape(D, H) + a1, 0) @ W2.reshape(H, 3) + a2
        each = logsumexp(z, axis=1) - z[np.arange(N), y]
        return anp.array([anp.sum((each * g)[batch]) / (g.mean() * len(batch)) for g in groups])

    q, loss = np.ones(6), losses.group_dro(y, log_b, eta)
    for batch in np.arange(N), np.arange(4), np.arange(9, N):  # The second misses some groups.
        q = q * np.exp(eta * group_losses(model.theta, batch))
        q /= q.sum()
        weighted = value_and_grad(lambda theta, q, batch: anp.dot(q, group_losses(theta, batch)))
        expected_value, expected = weighted(model.theta, q, batch)
        gradient, value = ensemble_update(model, loss, x[batch], y[batch], log_b[batch])
        assert value == pytest.approx(expected_value, rel=1e-10)
        np.testing.assert_allclose(gradient, expected, atol=1e-10)


def trained(objective):
    _, x, y, log_b = problem(3)
    model = Ensemble.random((D, H, 3), np.random.default_rng(1))
    rows = x.astype(np.float32), y, log_b.astype(np.float32)
    options = {"steps": 150, "learning_rate": 0.01, "weight_decay": 0.001}
    states = train_ensemble(model, objective, *rows, **options, rng=np.random.default_rng(2))
    return final_model(states).net.theta


@pytest.mark.parametrize(
    ("gate", "same", "other"),
    [(1, losses.bias_product, losses.plain), (0, losses.plain, losses.bias_product)],
)
def test_a_gate_fixed_at_one_is_the_product_and_at_zero_is_plain_training(gate, same, other):
    def fixed(batch):
        g = np.full_like(batch.g, gate)
        loss = losses.learned_mixin(losses.LossInputs(batch.z, batch.y, batch.log_b, g))
        return losses.Loss(loss.value, loss.d_z)

    np.testing.assert_array_equal(trained(fixed), trained(same))
    assert not np.allclose(trained(fixed), trained(other), atol=0.01)


def test_the_gate_starts_at_one_and_is_never_negative():
    h = np.random.default_rng(0).normal(size=(100, H)) * 1000
    np.testing.assert_allclose(
        Ensemble.random((D, H, 3), np.random.default_rng(0)).gate(h), 1, 1e-6
    )
    gates = problem(3)[0].gate(h)
    assert gates.min() == 0
    assert 100 < gates.max() < np.inf


@pytest.mark.parametrize("seed", range(5))
def test_the_penalty_only_ever_opens_the_gate_and_is_heaviest_when_it_is_closed(seed):
    _, x, y, log_b = problem(3, seed)

    def penalty(g):
        batch = losses.LossInputs(x[:, :3], y, log_b, g)
        with_it, without = losses.learned_mixin(batch, 1), losses.learned_mixin(batch)
        return with_it.value - without.value, with_it.d_g - without.d_g

    entropy, slope = penalty(np.abs(x[:, 3:4]))
    assert (slope < 0).all()
    assert entropy < penalty(np.zeros((N, 1)))[0] == pytest.approx(np.log(3))
