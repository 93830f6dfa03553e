import numpy as np
import pytest

from shiftlab.ml.network import Network
from shiftlab.ml.optimisers import constant, linear_decay
from shiftlab.ml.train import Update, final_model, train


def training(steps=4, **options):
    """With a gradient of 1 everywhere, Adam moves each parameter by exactly the learning rate."""
    net = Network.of((2, 2), np.zeros(6))

    def updates():
        while True:
            yield Update(np.ones(6), loss=net.theta[0])

    return train(net, updates(), steps=steps, learning_rate=1, **options)


def test_the_loop_reports_before_the_first_step_and_after_each():
    assert [state.step for state in training()] == [0, 1, 2, 3, 4]
    assert [state.step for state in training(steps=0)] == [0]


def test_a_method_works_at_the_parameters_that_its_last_update_led_to():
    assert [state.loss for state in training()] == pytest.approx([None, 0, -1, -2, -3])


@pytest.mark.parametrize(
    ("schedule", "path"),
    [(constant, [0, -1, -2, -3, -4]), (linear_decay, [0, -1, -1.75, -2.25, -2.5])],
)
def test_snapshots_keep_each_step_of_the_schedule(schedule, path):
    snapshots = [state.snapshot() for state in training(schedule=schedule)]
    assert [net.W[0][0, 0] for net in snapshots] == pytest.approx(path)


def test_watching_does_not_change_where_training_ends():
    watched = [state.snapshot() for state in training()][-1]
    np.testing.assert_array_equal(final_model(training()).theta, watched.theta)
