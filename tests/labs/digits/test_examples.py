import numpy as np

from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE
from tests.labs.compute import compute


def test_the_gallery_shows_copies_of_the_original_beside_it():
    run = compute(AUGMENTATION, copies=[4], transforms=[{"shift": 0, "flips": 3}], repeats=1)
    cards = AUGMENTATION.examples(run.result)[0].cards
    original, *copies = (np.array(card.blocks[0].values) for card in cards)
    assert [(copy != original).sum() for copy in copies] == [3] * 4


def test_on_right_labels_every_dropped_image_is_a_false_alarm():
    run = compute(LABEL_NOISE, rates=[0], threshold=1, repeats=1)
    cards = LABEL_NOISE.examples(run.result)[0].cards
    assert {(card.tone, card.caption.split(". ")[1]) for card in cards} == {("bad", "False alarm.")}
