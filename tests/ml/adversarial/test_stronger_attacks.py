from dataclasses import dataclass
from functools import partial

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad

from shiftlab.ml.adversarial.attacks import Target, pgd
from shiftlab.ml.adversarial.inputs import PADDING
from shiftlab.ml.adversarial.network_models import VectorModel
from shiftlab.ml.adversarial.norms import L2, L_INF
from shiftlab.ml.adversarial.stronger_attacks import (
    margin_gradient,
    random_search,
    strong,
    targeted,
    transfer,
    worst_of,
)
from shiftlab.ml.network import Network
from tests.ml.adversarial.cases import Case, N, Seen

KINDS = ["pixels", "points", "words", "raw words"]
PARTS = [pgd, targeted, transfer, random_search]


def own_answers(sizes, kind=VectorModel):
    """A random network, and examples that are labelled as it answers them."""
    rng = np.random.default_rng(1)
    net = Network.random(sizes, rng)
    net = net.with_theta(net.theta.astype(np.float64))
    x = rng.normal(size=(200, sizes[0]))
    return Target(kind(net), x, Target(VectorModel(net), x, None).logits().argmax(axis=1))


def survivors(target, search, norm=L_INF, radius=0.1):
    return target.attack(norm, radius, np.random.default_rng(0), search).robust


@pytest.mark.parametrize("kind", KINDS)
def test_the_margins_gradient_agrees_with_autograd(kind):
    case = Case(kind)
    target, wrong = Target(case.model, case.rows, case.labels), (case.labels + 1) % 3
    delta = case.ball(target.clean).uniform()

    def margin(delta):
        log_p = case.log_p(case.model.theta, Seen(case.rows, delta, []))
        return anp.sum(log_p[np.arange(N), wrong] - log_p[np.arange(N), case.labels])

    expected = grad(margin)(delta)
    assert np.abs(expected).max() > 1e-3
    np.testing.assert_allclose(margin_gradient(target, delta, wrong), expected, atol=1e-9)


@pytest.mark.parametrize("search", [targeted, transfer, random_search, strong])
@pytest.mark.parametrize("norm", [L_INF, L2], ids=["Linf", "L2"])
@pytest.mark.parametrize("kind", ["pixels", "words"])
@pytest.mark.parametrize("radius", [0, 0.3])
def test_an_attack_stays_within_the_ball_and_the_legal_inputs(search, norm, kind, radius):
    case = Case(kind)
    target = Target(case.model, case.rows, case.labels)
    delta = target.attack(norm, radius, case.rng, partial(search, steps=3)).delta
    assert norm.length(delta).max() == pytest.approx(radius, rel=0.05)
    assert norm.length(delta).max() <= radius * (1 + 1e-6)
    if case.text:
        assert not delta[case.rows == PADDING].any()
    else:
        np.testing.assert_array_equal((case.rows + delta).clip(0, 1), case.rows + delta)


@pytest.mark.parametrize(("norm", "dual", "radius"), [(L_INF, 1, 0.1), (L2, 2, 0.3)])
def test_on_a_linear_model_of_many_classes_the_targeted_attack_is_exact(norm, dual, radius):
    target = own_answers((12, 6))
    z, W, y = target.logits(), target.model.net.W[0].T, target.labels
    reach = radius * np.linalg.norm(W[None] - W[y][:, None], dual, axis=2)
    worst = target.wrong_logits(z + reach).max(axis=1) - z[np.arange(len(y)), y]
    settled = np.abs(worst) > 0.01
    found = survivors(target, targeted, norm, radius)
    np.testing.assert_array_equal(found[settled], worst[settled] < 0)
    assert 0.2 < found.mean() < 0.8


def test_the_strong_attack_is_the_worst_case_for_each_example():
    target = own_answers((12, 30, 6))
    each = [survivors(target, partial(search, steps=2)) for search in PARTS]
    together = survivors(target, partial(strong, steps=2))
    np.testing.assert_array_equal(together, np.all(each, axis=0))
    assert 0 < together.sum() < each[0].sum()


def test_another_start_only_ever_lowers_the_accuracy():
    target, once = own_answers((12, 30, 6)), partial(pgd, steps=1)
    first, all_five = (survivors(target, partial(worst_of, searches=[once] * n)) for n in (1, 5))
    assert (all_five <= first).all()
    assert all_five.sum() < first.sum()


@dataclass
class Masked(VectorModel):
    """It predicts as its network does, and its gradients point the wrong way."""

    def input_gradient(self, clean, first_error):
        return -super().input_gradient(clean, first_error)


@pytest.mark.parametrize(
    ("search", "slack"), [(transfer, 0.2), (random_search, 0.05), (strong, 0.05)]
)
def test_masked_gradients_stop_pgd_but_not_the_attacks_that_do_without_them(search, slack):
    honest, masked = own_answers((12, 3)), own_answers((12, 3), Masked)
    truth = survivors(honest, targeted, radius=0.2).mean()
    assert survivors(masked, pgd, radius=0.2).mean() > truth + 0.4
    assert truth <= survivors(masked, search, radius=0.2).mean() < truth + slack
