"""Each defence against `autograd`: the points that its search visits, and the gradient of its
stated objective there. Only the random start and the dropout masks are taken from the defence.
"""

from itertools import pairwise

import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad

from shiftlab.ml.adversarial import defences, inputs, regularisers
from tests.ml.adversarial.cases import KINDS, Case, N

DROPOUTS = {"no dropout": (0, True), "shared mask": (0.3, True), "fresh masks": (0.3, False)}


@pytest.fixture(params=[(k, d) for k in KINDS for d in DROPOUTS], ids=", ".join)
def case(request):
    kind, dropout = request.param
    return Case(kind, 0.2, *DROPOUTS[dropout])


def same(ours, theirs):
    assert np.abs(theirs).max() > 1e-4
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def is_gradient(G, case, objective):
    same(G, grad(lambda theta: anp.mean(objective(theta)))(case.model.theta))


def g_of(case, seen, theta=None):
    theta = case.model.theta if theta is None else theta
    at = case.zero() if seen.delta is None else seen.delta
    return grad(lambda delta: anp.sum(case.loss(theta, seen, delta)))(at)


def kl(log_p, log_q):
    return anp.sum(anp.exp(log_p) * (log_p - log_q), axis=1)


def symmetric(log_p, log_q):
    return kl(log_p, log_q) + kl(log_q, log_p)


def test_standard_descends_the_clean_loss(case, monkeypatch):
    G = next(defences.standard(case.batches(monkeypatch)))
    (clean,) = case.seen
    assert clean.delta is None
    is_gradient(G, case, lambda theta: case.loss(theta, clean))


def test_noise_descends_the_loss_at_a_random_point_on_the_edge(case, monkeypatch):
    G = next(defences.noise(case.batches(monkeypatch)))
    (moved,) = case.seen
    assert np.max(case.length(moved.delta)) == pytest.approx(case.radius, rel=1e-6)
    is_gradient(G, case, lambda theta: case.loss(theta, moved))


@pytest.mark.parametrize(("drop_clean", "share"), [(False, 0.5), (True, 0)])
def test_fgsm_mixes_the_clean_loss_with_one_sign_step(case, monkeypatch, drop_clean, share):
    G = next(defences.fgsm(case.batches(monkeypatch), drop_clean=drop_clean))
    clean, moved = case.seen
    same(moved.delta, case.project(case.radius * case.unit(np.sign(case.tied(g_of(case, clean))))))
    is_gradient(G, case, lambda t: share * case.loss(t, clean) + (1 - share) * case.loss(t, moved))


def test_fgm_adds_the_loss_after_one_normalised_step(case, monkeypatch):
    G = next(defences.fgm(case.batches(monkeypatch), weight=0.7))
    clean, moved = case.seen
    same(moved.delta, case.ascend(0, g_of(case, clean), 1))
    is_gradient(G, case, lambda theta: case.loss(theta, clean) + 0.7 * case.loss(theta, moved))


@pytest.mark.parametrize("add_clean", [False, True])
def test_pgd_descends_the_loss_where_its_search_ends(case, monkeypatch, add_clean):
    G = next(defences.pgd(case.batches(monkeypatch), steps=4, add_clean=add_clean))
    for before, after in zip(case.seen[:4], case.seen[1:5], strict=True):
        same(after.delta, case.ascend(before.delta, g_of(case, before), 2.5 / 4))
    assert [seen.delta for seen in case.seen[5:]] == [None] * add_clean
    is_gradient(G, case, lambda theta: sum(case.loss(theta, seen) for seen in case.seen[4:]))


@pytest.mark.parametrize("reset", [False, True])
def test_free_at_updates_on_every_pass_with_a_stale_perturbation(case, monkeypatch, reset):
    updates = defences.free_at(case.batches(monkeypatch, case.rows), replays=2, reset=reset)
    expected = case.zero()
    for update in range(4):
        G = next(updates)
        seen = case.seen[update]
        np.testing.assert_allclose(seen.delta, expected * (update != 2 or not reset), atol=1e-9)
        is_gradient(G, case, lambda theta, seen=seen: case.loss(theta, seen))
        expected = case.ascend(seen.delta, g_of(case, seen), 1)
        case.model.theta[:] -= 0.1 * G


def test_yopo_steps_through_the_first_layer_with_q_frozen(case, monkeypatch):
    G = next(defences.yopo(case.batches(monkeypatch), passes=3, inner_steps=2, step=0.4))
    theta, right = case.model.theta, (np.arange(N), case.labels)

    def inner_loop(seen):
        delta = seen.delta
        h = case.first_layer(theta, case.rows, delta)
        q = grad(lambda h: -anp.sum(case.rest(theta, h, seen.dropout_masks)[right]))(h)
        for _ in range(2):
            g = grad(lambda d: anp.sum(q * case.first_layer(theta, case.rows, d)))(delta)
            delta = case.ascend(delta, g, 0.4)
        return delta

    first, second, third = case.seen
    same(second.delta, inner_loop(first))
    same(third.delta, inner_loop(second))
    is_gradient(G, case, lambda t: sum(case.loss(t, seen) for seen in case.seen) / 3)


@pytest.mark.parametrize("unprojected", [False, True])
def test_freelb_averages_the_losses_along_its_search(case, monkeypatch, unprojected):
    G = next(
        defences.freelb(case.batches(monkeypatch), steps=3, start=0.1, unprojected=unprojected)
    )
    for before, after in zip(case.seen[:2], case.seen[1:], strict=True):
        free = before.delta + case.radius * case.direction(g_of(case, before))
        same(after.delta, free if unprojected else case.project(free))
    assert (np.max(case.length(case.seen[-1].delta)) > 1.01 * case.radius) == unprojected
    is_gradient(G, case, lambda t: sum(case.loss(t, seen) for seen in case.seen) / 3)


@pytest.mark.parametrize("proximal", [False, True])
def test_smart_penalises_the_symmetric_divergence(case, monkeypatch, proximal):
    batches = case.batches(monkeypatch, case.rows)
    updates = regularisers.smart(batches, steps=2, weight=0.7, proximal=proximal)
    theta, start = case.model.theta, case.model.theta.copy()
    theta -= 0.3 * next(updates)  # so that the model and its moving average differ
    G = next(updates)
    clean, *search = case.seen[4:]
    log_p = case.log_p(theta, clean)
    for before, after in pairwise(search):
        ascent = grad(lambda d, at: anp.sum(symmetric(case.log_p(theta, at, d), log_p)))
        same(after.delta, case.ascend(before.delta, ascent(before.delta, before), 1))
    average = 0.99 * start + 0.01 * theta
    teacher = case.rest(average, case.first_layer(average, case.rows, None), [])

    def objective(t):
        smooth = symmetric(case.log_p(t, search[-1]), case.log_p(t, clean))
        near = symmetric(case.log_p(t, clean), teacher)
        return case.loss(t, clean) + 0.7 * smooth + proximal * near

    is_gradient(G, case, objective)


@pytest.mark.parametrize("semi_supervised", [False, True])
def test_vat_penalises_the_divergence_from_a_frozen_prediction(case, monkeypatch, semi_supervised):
    others = case.draw()
    batches = case.batches(monkeypatch, unlabelled=(lambda: others) if semi_supervised else None)
    G = next(regularisers.vat(batches, weight=0.7))
    labelled, (clean, near, moved) = case.seen[0], case.seen[-3:]
    assert (moved.rows is others) == semi_supervised
    theta, case.rows = case.model.theta, moved.rows
    frozen = case.log_p(theta, clean)
    g = grad(lambda delta: anp.sum(kl(frozen, case.log_p(theta, near, delta))))(near.delta)
    same(moved.delta, case.ascend(0, g, 1))
    is_gradient(G, case, lambda t: case.loss(t, labelled) + 0.7 * kl(frozen, case.log_p(t, moved)))


def test_trades_penalises_the_divergence_through_both_predictions(case, monkeypatch):
    G = next(regularisers.trades(case.batches(monkeypatch), steps=3, weight=6))
    theta, (clean, *search) = case.model.theta, case.seen
    log_p = case.log_p(theta, clean)
    assert len(search) == 4
    for before, after in pairwise(search):
        ascent = grad(lambda d, at: anp.sum(kl(log_p, case.log_p(theta, at, d))))
        same(after.delta, case.ascend(before.delta, ascent(before.delta, before), 2.5 / 3))

    def objective(t):
        return case.loss(t, clean) + 6 * kl(case.log_p(t, clean), case.log_p(t, search[-1]))

    is_gradient(G, case, objective)


def test_a_large_vocabulary_is_summed_another_way_to_the_same_gradient(case, monkeypatch):
    monkeypatch.setattr(inputs, "SMALL_VOCABULARY", 0)
    test_fgm_adds_the_loss_after_one_normalised_step(case, monkeypatch)


def test_llr_differentiates_through_the_input_gradient(case, monkeypatch):
    G = next(regularisers.llr(case.batches(monkeypatch), steps=2, weight=2, slope_weight=0.6))
    clean, *search = case.seen

    def terms(theta, seen, delta):
        s = anp.sum(anp.reshape(delta * g_of(case, clean, theta), (N, -1)), axis=1)
        return case.loss(theta, seen, delta) - case.loss(theta, clean) - s, s

    for before, after in pairwise(search):
        ascent = grad(lambda d, at: anp.sum(anp.abs(terms(case.model.theta, at, d)[0])))
        same(after.delta, case.ascend(before.delta, ascent(before.delta, before), 1))

    def objective(theta):
        e, s = terms(theta, search[-1], search[-1].delta)
        return case.loss(theta, clean) + 2 * anp.abs(e) + 0.6 * anp.abs(s)

    is_gradient(G, case, objective)


@pytest.mark.parametrize("shared", [True, False])
def test_the_dropout_mask_is_shared_within_an_update_only_if_asked(monkeypatch, shared):
    case = Case("pixels", dropout=0.5, shared=shared)
    batches = case.batches(monkeypatch, case.rows)
    assert len(list(defences.freelb(batches, steps=3, start=0.1, unprojected=False))) == 2
    assert len({seen.dropout_masks[0].tobytes() for seen in case.seen}) == (2 if shared else 6)
    assert set(case.seen[0].dropout_masks[0].ravel()) == {0, 2}
