import numpy as np
import pytest

from shiftlab.ml.adversarial.norms import L2
from shiftlab.ml.adversarial.training import Hyperparameters, shuffled_batches, train_with_defence
from tests.ml.adversarial.cases import Case


def run(defence, case, labelled=6, **more):
    hyper = Hyperparameters(
        defence, L2, radius=0.8, steps=8, batch_size=2, learning_rate=0.1, **more
    )
    yield from train_with_defence(
        case.model, case.rows, case.labels[:labelled], hyper, np.random.default_rng(0)
    )


def watching(seen, what):
    def defence(batches):
        for batch in batches:
            seen.append(what(batch))
            yield np.ones_like(batch.model.theta)

    return defence


def test_the_radius_rises_over_the_warm_up():
    radii = []
    list(run(watching(radii, lambda batch: batch.ball.radius), Case("words"), warm_up=0.5))
    assert radii == pytest.approx([0.2, 0.4, 0.6, 0.8, 0.8, 0.8, 0.8, 0.8])


def test_the_rate_falls_linearly_to_zero():
    first = []
    list(run(watching(first, lambda batch: batch.model.theta[0]), Case("points")))
    assert -np.diff(first) == pytest.approx(0.1 * np.arange(8, 1, -1) / 8)


def test_the_order_of_batches_does_not_depend_on_what_else_a_defence_draws():
    plain, drawing = [], []
    list(run(watching(plain, lambda batch: batch.rows), Case("points")))
    defence = watching(drawing, lambda batch: (batch.ball.uniform(), batch.rows)[1])
    list(run(defence, Case("points"), dropout=0.5))
    np.testing.assert_array_equal(plain, drawing)


def test_rows_without_a_label_appear_in_unlabelled_batches_only():
    case, seen = Case("points"), []
    list(run(watching(seen, lambda batch: (batch.rows, batch.unlabelled().rows)), case, labelled=2))
    labelled, unlabelled = (np.concatenate(rows) for rows in zip(*seen, strict=True))
    np.testing.assert_array_equal(np.unique(labelled, axis=0), np.unique(case.rows[:2], axis=0))
    np.testing.assert_array_equal(np.unique(unlabelled, axis=0), np.unique(case.rows, axis=0))


@pytest.mark.parametrize(("count", "size"), [(10, 4), (3, 3)])
def test_batches_all_have_one_size(count, size):
    batches = shuffled_batches(count, 4, np.random.default_rng(0))
    assert {len(set(next(batches))) for _ in range(7)} == {size}
