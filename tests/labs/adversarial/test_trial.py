import numpy as np
import pytest

from shiftlab.data.synthetic.toy_reviews import ADJECTIVES, WORDS
from shiftlab.engine.requests.request import request
from shiftlab.labs.adversarial.evaluation import swap_accuracy
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.tasks import split, untrained
from shiftlab.labs.adversarial.trial import train
from shiftlab.ml.adversarial.attacks import Target
from tests.labs.compute import NO_DATASETS


def inputs(**settings):
    quick = settings | {"attack": "fgsm"}
    return [trial.inputs for trial in request(ADVERSARIAL, quick, NO_DATASETS).trials]


@pytest.mark.parametrize("dataset", ["handwritten", "toy_reviews", "moons"])
def test_every_method_trains_in_single_precision_and_repeatably(dataset):
    for one in inputs(dataset=dataset, updates=10, hidden=8, dropout=0.1, repeats=1):
        outcome = train(one)
        assert outcome.weights["theta"].dtype == np.float32
        assert outcome.scores["robust_accuracy"] <= outcome.scores["clean_accuracy"]
    assert train(one).scores == outcome.scores


def test_methods_share_their_data_and_initial_weights_within_a_repeat():
    standard, llr, next_repeat, _ = inputs(methods=["standard", "llr"], repeats=2)
    np.testing.assert_array_equal(untrained(standard).theta, untrained(llr).theta)
    np.testing.assert_array_equal(split(standard)[0][0], split(llr)[0][0])
    assert (split(standard)[1][1] != split(next_repeat)[1][1]).any()


def test_no_test_digit_is_trained_on():
    (images, _), (test_images, _) = split(inputs()[0])
    assert (len(images), len(test_images)) == (1297, 500)
    assert not {image.tobytes() for image in images} & {image.tobytes() for image in test_images}


@pytest.mark.parametrize("train_size", [6, 60])
def test_swap_accuracy_agrees_with_trying_every_swap(train_size):
    settings = {"train_size": train_size, "updates": 40, "label_noise": 0.1}
    one = inputs(dataset="toy_reviews", methods=["standard"], **settings)[0]
    model = untrained(one).with_theta(train(one).weights["theta"])
    tokens, labels = (part[:60] for part in split(one)[1])
    neutral = [i for i, word in enumerate(WORDS) if word not in ADJECTIVES[0] + ADJECTIVES[1]]

    def holds(review, label):
        swapped = [
            [*review[:place], word, *review[place + 1 :]]
            for place, old in enumerate(review)
            for word in neutral
            if old in neutral and model.frequency[word] > 0
        ]
        logits = Target(model, np.array([review, *swapped]), None).logits()
        return (logits.argmax(axis=1) == label).all()

    expected = np.mean([holds(*example) for example in zip(tokens, labels, strict=True)])
    assert 0 < swap_accuracy(model, tokens, labels) == expected < 1
