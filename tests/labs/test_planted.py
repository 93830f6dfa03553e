"""The helper that reads sentences back from rows must itself notice what is wrong."""

import pytest

from shiftlab.labs.digits.lab import SAMPLE_SIZE
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted


def runs():
    template = compute(SAMPLE_SIZE, sizes=[20], steps=20, repeats=1)
    for seed in range(12):
        world = World(seed)

        def scores(row, world=world):
            test = world.accuracy(row, "test_accuracy", "n_train")
            return {"test_accuracy": test, "train_accuracy": 1.0, "gap": 1 - test}

        sizes = world.some(20, 40, 80, fewest=2)
        yield planted(template, scores, sizes=sizes, steps=20, repeats=world.pick(3, 5))


def reading_growth_as(sign):
    readings = Readings("sample-size.rises")

    @readings.of("sample-size.rises")
    def _(run, said):
        few, many = (run.mean("test_accuracy", n_train=n) for n in (said.few, said.many))
        assert sign * (many - few) > 0

    return readings


def test_a_reading_passes_only_in_the_direction_of_the_rows():
    reading_growth_as(1).check(runs())
    with pytest.raises(AssertionError):
        reading_growth_as(-1).check(runs())


def test_a_sentence_with_a_verdict_needs_a_reading():
    with pytest.raises(AssertionError, match="no reading"):
        Readings("sample-size.").check([])


def test_a_reading_needs_a_run_that_says_its_sentence():
    with pytest.raises(AssertionError, match="No run said"):
        reading_growth_as(1).check([])
