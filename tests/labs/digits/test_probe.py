import numpy as np
import pytest

from shiftlab.data.synthetic.digit_images import glyphs
from shiftlab.errors import SettingsError
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, SAMPLE_SIZE
from shiftlab.labs.digits.probe import show
from shiftlab.labs.digits.tasks import drawn
from tests.labs.compute import compute


def trained():
    return compute(SAMPLE_SIZE, sizes=[320], repeats=1)


def test_the_probe_asks_the_very_network_that_was_scored():
    run = trained()
    test = drawn(run.request.trials[0].inputs.draw)[1]
    answers = [run.probe(0, pixels=image.tolist())["prediction"] for image in test.images]
    assert np.mean(answers == test.labels) == run.rows[0]["test_accuracy"]


def test_a_drawn_digit_is_shown_with_its_ten_probabilities():
    answer = trained().probe(0, pixels=glyphs()[4].tolist())
    (card,) = show(answer)[0].cards
    assert card.title.startswith("Reads it as 4")
    assert np.argmax(card.blocks[0].values) == 4
    assert card.blocks[0].names == list("0123456789")


def test_a_full_grid_gets_probabilities_and_an_empty_one_gets_none():
    probabilities = trained().probe(0, pixels=[1] * 64)["probabilities"]
    assert sum(probabilities) == pytest.approx(1, abs=1e-4)
    empty = trained().probe(0, pixels=[0] * 64)
    assert empty == {"prediction": None, "probabilities": None}
    assert show(empty)[0].cards[0].title == "No answer"


@pytest.mark.parametrize("pixels", [[0] * 63, [0] * 65, [2] * 64, [float("nan")] * 64, "3"])
def test_anything_but_64_shades_is_refused(pixels):
    with pytest.raises(SettingsError, match="pixels must be"):
        trained().probe(0, pixels=pixels)


@pytest.mark.parametrize(
    ("experiment", "names"),
    [
        (SAMPLE_SIZE, ["Training set of 20", "Training set of 320"]),
        (AUGMENTATION, ["No augmentation", "Shift 1, flips 0, copies 8"]),
        (LABEL_NOISE, ["Not cleaned, 40% redrawn", "Cleaned, 40% redrawn"]),
    ],
)
def test_the_page_opens_on_a_test_image_that_only_the_better_network_reads(experiment, names):
    run = compute(experiment)
    form = experiment.probe.form(run.result)
    assert [form.models[row] for row in form.rows] == names
    assert len(form.models) == len(run.rows) / run.result.params.repeats
    test = drawn(run.request.trials[0].inputs.draw)[1]
    truth = test.labels[test.images.tolist().index(form.input["pixels"])]
    worse, better = (run.probe(row, **form.input)["prediction"] for row in form.rows)
    assert worse != truth == better
    assert f"the digit {truth}." in form.example
