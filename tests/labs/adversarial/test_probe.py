import numpy as np
import pytest

from shiftlab.errors import SettingsError
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from tests.labs.compute import compute

PROBE = ADVERSARIAL.probe


def standard(dataset):
    return compute(ADVERSARIAL, dataset=dataset, methods=["standard"], updates=200, repeats=1)


def shown(answer):
    return PROBE.show(answer)[0].cards[0]


def test_dragging_epsilon_flips_a_digit():
    run = standard("handwritten")
    still, moved = (run.probe(0, digit=7, example=2, epsilon=e) for e in (0, 0.3))
    assert still["attacked_prediction"] == still["label"] == 7 != moved["attacked_prediction"]
    assert (np.abs(still["perturbation"]).max(), np.abs(moved["perturbation"]).max()) == (0, 0.3)
    assert (shown(still).tone, shown(moved).tone) == ("good", "bad")
    assert [block.kind for block in shown(moved).blocks] == ["pixels"] * 3 + ["bars"]
    assert run.probe(0, digit=7, example=3)["input"] != still["input"]


@pytest.mark.parametrize("dataset", ["handwritten", "toy_reviews", "moons"])
def test_the_probe_opens_on_the_example_in_the_gallery_and_gives_the_same_answer(dataset):
    run = standard(dataset)
    form, specimen = PROBE.form(run.result), run.result.details["specimens"]["standard"]
    answer = run.probe(0, **form.input, **form.fixed)
    for key in specimen.keys() - {"question", "words"}:
        assert answer[key] == pytest.approx(specimen[key], abs=2e-4)


def test_a_model_uses_its_own_test_images_unless_it_is_given_another_repeats():
    run = compute(ADVERSARIAL, methods=["standard"], updates=50, repeats=2, attack="fgsm")
    first, own, lent = run.probe(0), run.probe(1), run.probe(1, repeat=0)
    assert first["input"] == lent["input"] != own["input"]
    assert not own["trained_on"]
    assert any(run.probe(1, repeat=0, digit=digit)["trained_on"] for digit in range(10))


def test_a_review_is_attacked_on_its_known_words_only():
    answer = standard("toy_reviews").probe(0, text="The <b>zesty</b> soup was tasty!", epsilon=0.8)
    assert answer["known"] == [True, False, True, True, True]
    assert answer["word_shifts"] == pytest.approx([0.4, 0, 0.4, 0.4, 0.4], abs=0.01)
    assert answer["clean_prediction"] == 1
    spans = shown(answer).blocks[0].spans
    assert (spans[1].text, spans[1].mark) == ("<b>zesty</b> ", "unseen")


def test_a_review_with_no_known_word_cannot_be_moved():
    answer = standard("toy_reviews").probe(0, text="很好吃 !!!", epsilon=2)
    assert answer["attacked_probabilities"] == answer["clean_probabilities"]


def test_a_run_without_an_attack_is_still_probed_with_the_strong_one():
    unattacked = compute(ADVERSARIAL, methods=["standard"], updates=200, repeats=1, epsilon=0)
    assert unattacked.probe(0, epsilon=0.1) == standard("handwritten").probe(0, epsilon=0.1)


def test_an_empty_review_is_refused():
    with pytest.raises(SettingsError, match="at least one word"):
        standard("toy_reviews").probe(0, text="  ")


@pytest.mark.parametrize("epsilon", [0, 0.6, 2])
def test_a_point_is_moved_within_its_ball_and_the_picture(epsilon):
    answer = standard("moons").probe(0, x=0, y=1, epsilon=epsilon)
    assert np.linalg.norm(answer["perturbation"]) <= epsilon + 0.001
    assert answer["clean_prediction"] == answer["nearby"][7][7] == 0
    assert answer["attacked_probabilities"][0] <= answer["clean_probabilities"][0]
    assert all(0 <= s.x <= 1 and 0 <= s.y <= 1 for s in shown(answer).blocks[0].shapes)
