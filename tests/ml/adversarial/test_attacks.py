"""One test for each mistake that attack libraries have shipped."""

from functools import partial

import numpy as np
import pytest

from shiftlab.ml.adversarial import defences, regularisers
from shiftlab.ml.adversarial.attacks import Target, fgsm, pgd
from shiftlab.ml.adversarial.inputs import PADDING
from shiftlab.ml.adversarial.network_models import VectorModel
from shiftlab.ml.adversarial.norms import L2, L_INF
from shiftlab.ml.network import Network
from tests.ml.adversarial.cases import KINDS, Case

DEFENCES = {
    "noise": defences.noise,
    "fgsm": partial(defences.fgsm, drop_clean=False),
    "fgm": partial(defences.fgm, weight=0),
    "pgd": partial(defences.pgd, steps=5, add_clean=False),
    "free_at": partial(defences.free_at, replays=3, reset=False),
    "yopo": partial(defences.yopo, passes=3, inner_steps=3, step=0.4),
    "freelb": partial(defences.freelb, steps=3, start=0.5, unprojected=False),
    "smart": partial(regularisers.smart, steps=2, weight=1, proximal=False),
    "trades": partial(regularisers.trades, steps=3, weight=6),
    "vat": partial(regularisers.vat, weight=1),
    "llr": partial(regularisers.llr, steps=2, weight=2, slope_weight=0.6),
}
each_defence = pytest.mark.parametrize("defence", DEFENCES.values(), ids=DEFENCES)
each_norm = pytest.mark.parametrize("norm", [L_INF, L2], ids=["Linf", "L2"])


def tried(case, defence, monkeypatch):
    """(rows, δ) for every point that training on two batches visits, and for both attacks."""
    assert list(defence(case.batches(monkeypatch, case.draw())))
    found = [(seen.rows, seen.delta) for seen in case.seen if seen.delta is not None]
    target = Target(case.model, case.rows, case.labels)
    ball = case.ball(target.clean)
    return [*found, (case.rows, fgsm(target, ball)), (case.rows, pgd(target, ball))]


def linear(scale=1.0, dtype=np.float64, bounds=(-np.inf, np.inf)):
    """Examples that a two-class linear model gets right, and the way towards the other class."""
    rng = np.random.default_rng(3)
    net = Network.of((10, 2), (scale * rng.normal(size=22)).astype(dtype))
    x = rng.random((50, 10)).astype(dtype)
    labels = (x @ net.W[0] + net.b[0]).argmax(axis=1)
    ascent = np.where(labels[:, None], -1.0, 1.0) * (net.W[0][:, 1] - net.W[0][:, 0])
    return Target(VectorModel(net, bounds), x, labels), ascent


@each_defence
@pytest.mark.parametrize("kind", KINDS)
def test_epsilon_zero_changes_nothing(defence, kind, monkeypatch):
    case = Case(kind, radius=0)
    clean = next(defences.standard(case.batches(monkeypatch)))
    np.testing.assert_allclose(next(defence(case.batches(monkeypatch))), clean, atol=1e-12)
    assert not any(delta.any() for _, delta in tried(case, defence, monkeypatch))


@each_defence
@pytest.mark.parametrize("kind", KINDS)
def test_the_perturbation_stays_in_the_ball_around_the_clean_input(defence, kind, monkeypatch):
    case, lengths = Case(kind), []
    for rows, delta in tried(case, defence, monkeypatch):
        case.rows = rows
        lengths.append(np.max(case.length(delta)))
    assert max(lengths) == pytest.approx(case.radius, rel=1e-6)


@each_defence
@each_norm
def test_attacked_pixels_stay_between_0_and_1(defence, norm, monkeypatch):
    case = Case("pixels", radius=0.6)
    case.norm = norm
    for rows, delta in tried(case, defence, monkeypatch):
        assert (rows + delta).min() >= 0
        assert (rows + delta).max() <= 1


@pytest.mark.parametrize("name", ["pgd", "yopo", "freelb", "smart", "trades", "vat", "llr"])
@pytest.mark.parametrize("kind", ["points", "words"])
def test_the_random_start_is_really_applied_in_training(name, kind, monkeypatch):
    case = Case(kind)
    starts = []
    for _ in range(2):
        case.seen.clear()
        with monkeypatch.context() as patch:
            next(DEFENCES[name](case.batches(patch)))
        starts.append(next(seen.delta for seen in case.seen if seen.delta is not None))
    assert (case.length(starts[0]) > 0).all()
    assert (case.length(starts[0] - starts[1]) > 0).all()


@each_norm
def test_the_attack_starts_uniformly_in_the_ball(norm):
    flat = VectorModel(Network.of((2, 2), np.zeros(6)))  # no gradient, so δ stays at its start
    target = Target(flat, np.zeros((4000, 2)), np.zeros(4000, int))
    delta = target.attack(norm, 0.5, np.random.default_rng(0)).delta
    assert np.mean(norm.length(delta) < 0.25) == pytest.approx(1 / 4, abs=0.03)
    np.testing.assert_allclose(delta.mean(axis=0), 0, atol=0.02)


@pytest.mark.parametrize("kind", ["points", "words"])
def test_norms_are_per_example(kind):
    case = Case(kind)
    ball = case.ball(case.model.read(case.rows))
    g = (case.rng.normal(size=ball.mask.shape).T * 10.0 ** np.arange(-3, 3)).T * ball.mask
    np.testing.assert_allclose(case.length(ball.ascend(0, g, 1)), case.radius)
    np.testing.assert_allclose(case.length(ball.sign_step(g)), case.radius)
    expected = np.minimum(case.length(g), case.radius)
    np.testing.assert_allclose(case.length(ball.project(g)), expected)


@pytest.mark.parametrize("size", [1e30, 1e-12, 1e-25, 1e-37, 1e-42])
def test_a_tiny_gradient_still_gives_a_full_l2_step(size):
    g = np.array([[3, -4], [0, 0]], np.float32) * np.float32(size)
    np.testing.assert_allclose(L2.direction(g), [[0.6, -0.8], [0, 0]], atol=1e-3)


@each_defence
@pytest.mark.parametrize("kind", KINDS)
def test_a_zero_gradient_gives_no_nan(defence, kind, monkeypatch):
    case = Case(kind)
    case.model.net.theta[:] = 0
    assert np.isfinite(next(defence(case.batches(monkeypatch)))).all()
    assert all(np.isfinite(delta).all() for _, delta in tried(case, defence, monkeypatch))


@each_norm
def test_a_model_cannot_hide_behind_its_confidence(norm):
    def robust(scale):
        target = linear(scale, np.float32)[0]
        return target.attack(norm, 0.15, np.random.default_rng(0)).robust_accuracy

    assert robust(1e4) == robust(1) < 1


def test_training_keeps_the_direction_when_the_right_probability_rounds_to_1(monkeypatch):
    case = Case("points")
    W = np.array([[1, 0], [0, 1], [0, 0], [0, 0]])
    case.model = VectorModel(Network.of((4, 2), np.append(W, [40, 0]).astype(np.float32)))
    case.rows, case.labels = np.zeros((1, 4), np.float32), np.array([0])
    g = next(case.batches(monkeypatch)).gradients().g
    np.testing.assert_allclose(L2.direction(g), [[-(0.5**0.5), 0.5**0.5, 0, 0]], atol=1e-6)


@each_defence
@pytest.mark.parametrize("kind", ["words", "table"])
def test_padding_is_untouched(defence, kind, monkeypatch):
    for rows, delta in tried(Case(kind), defence, monkeypatch):
        assert (rows == PADDING).any()
        assert not delta[rows == PADDING].any()


def test_padding_and_unseen_words_do_not_count_in_the_mean():
    case = Case("words")
    case.model.frequency[5] = 0
    logits = [
        Target(case.model, np.array([tokens]), np.array([0])).logits()
        for tokens in ([1, 2], [1, 2, PADDING, PADDING], [5, 1, 2])
    ]
    np.testing.assert_allclose(logits[1:], [logits[0]] * 2)


def test_on_a_linear_model_the_linf_attack_reaches_the_exact_worst_case():
    target, ascent = linear(bounds=(0, 1))
    x = target.clean.x
    attacked = target.attack(L_INF, 0.1, np.random.default_rng(0))
    np.testing.assert_allclose(x + attacked.delta, (x + 0.1 * np.sign(ascent)).clip(0, 1))


def test_on_a_linear_model_the_l2_attack_reaches_the_exact_worst_case():
    target, ascent = linear()
    attacked = target.attack(L2, 0.3, np.random.default_rng(0))
    worst = 0.3 * np.linalg.norm(ascent, axis=1)
    np.testing.assert_allclose((attacked.delta * ascent).sum(axis=1), worst, rtol=1e-3)
    margins = np.abs(np.diff(target.logits()))[:, 0]
    assert 0 < attacked.robust_accuracy == np.mean(margins > worst) < 1


def test_an_example_that_only_the_perturbation_puts_right_is_not_robust():
    target, ascent = linear()
    target.labels = 1 - target.labels
    assert (target.logits(10 * ascent).argmax(axis=1) == target.labels).all()
    assert target.evaluate(10 * ascent).robust_accuracy == 0


@pytest.mark.parametrize("kind", ["words", "raw words"])
def test_rescaling_the_table_changes_no_prediction(kind):
    case = Case(kind)
    rescaled = case.model.rescaled(10)
    before, after = (Target(m, case.rows, case.labels).logits() for m in (case.model, rescaled))
    np.testing.assert_allclose(rescaled.table, 10 * case.model.table)
    np.testing.assert_allclose(after, before, atol=1e-4)
