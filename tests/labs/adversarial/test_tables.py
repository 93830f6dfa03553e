"""Uploads whose classes are uneven, and texts that are longer than a model reads."""

import csv
import io

import numpy as np
import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.errors import SettingsError
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.tasks import data_of
from tests.labs.compute import compute
from tests.labs.drawn import drawn

QUICK = {"methods": ["standard"], "updates": 60, "repeats": 1, "attack": "pgd", "attack_steps": 3}
CUES = {"pos": "lovely", "neg": "awful"}


def run_on(folder, rows, **settings):
    text, datasets = io.StringIO(), Datasets(folder)
    csv.writer(text).writerows([("text", "label", "source"), *rows])
    id = datasets.upload(text.getvalue().encode(), "texts", "reviews.csv")[0].id
    return compute(ADVERSARIAL, datasets, dataset=id, **QUICK | settings)


def shown(run, text):
    [card] = ADVERSARIAL.probe.show(run.probe(0, text=text, epsilon=0.01))[0].cards
    return card


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    """85% of "train" is positive and 15% of "prod". Half of the texts give no cue."""
    counts = {"train": {"pos": 340, "neg": 60}, "prod": {"pos": 60, "neg": 340}}
    rows = [
        (
            f"it was {CUES[label] * (i % 2)} {'.' * (i + 400 * (label == 'pos'))}{source}",
            label,
            source,
        )
        for source in counts
        for label, count in counts[source].items()
        for i in range(count)
    ]
    rows = [(f"{text} u{place}", *rest) for place, (text, *rest) in enumerate(rows)]
    return run_on(tmp_path_factory.mktemp("uneven"), rows, methods=["standard", "fgm"])


def test_each_test_has_its_sources_class_shares_so_that_the_shift_shows(uneven):
    trial = uneven.request.trials[0]
    data = data_of(trial.inputs, uneven.datasets.content(trial.content))
    positive = data.classes.index("pos")
    shares = [np.mean(labels == positive) for _, labels in (data.train, data.test, data.shifted)]
    assert shares == pytest.approx([0.85, 0.85, 0.15], abs=0.005)
    standard = uneven.rows[0]
    assert standard["clean_accuracy"] > standard["ood_accuracy"] + 0.2
    assert standard["ood_balanced_accuracy"] == pytest.approx(0.75, abs=0.1)


def test_the_headline_names_the_changed_shares_and_what_the_commonest_class_scores(uneven):
    assert "“pos” is 85% of train and 15% of prod" in uneven.findings[0]
    assert "the commonest class would score 85%" in uneven.findings[0]
    assert drawn(uneven)


def test_always_giving_the_commonest_answer_is_a_collapse_however_robust_it_looks(uneven):
    columns = ("clean_accuracy", "robust_accuracy", "id_balanced_accuracy")
    scores = {"standard": (0.88, 0.3, 0.72), "fgm": (0.85, 0.85, 0.5)}
    run = uneven.rescored(lambda row: dict(zip(columns, scores[row["method"]], strict=True)))
    assert run.codes[:2] == ["adversarial.collapsed-balanced", "adversarial.attacked"]
    assert run.findings[0].startswith("FGM collapsed")


def test_a_typed_review_is_attacked_whole_though_the_training_texts_were_short(uneven):
    review = "it was " * 17 + "awful " * 6
    answer = uneven.probe(0, text=review, epsilon=0.5)
    assert len(answer["words"]) == 40
    assert min(answer["word_shifts"]) > 0
    without_its_end = uneven.probe(0, text="it was " * 17, epsilon=0.5)
    assert answer["clean_probabilities"] != without_its_end["clean_probabilities"]


@pytest.mark.parametrize("text", ["?!", "xylophone quartz"])
def test_a_text_with_no_known_word_gets_no_verdict(uneven, text):
    card = shown(uneven, text)
    assert (card.title, card.caption) == ("The model knows none of these words", None)
    assert [block.kind for block in card.blocks] == ["text"]


@pytest.mark.parametrize("text", ["", " \n", "long " * 201])
def test_an_empty_or_too_long_text_is_refused(uneven, text):
    with pytest.raises(SettingsError) as refusal:
        uneven.probe(0, text=text)
    assert "text" in refusal.value.errors


def test_texts_that_are_cut_short_are_said_to_be_and_never_hold(tmp_path):
    rows = [
        (f"{cue} " * 69 + f"{label}{source}{i}", label, source)
        for source in "ab"
        for label, cue in CUES.items()
        for i in range(30)
    ]
    run = run_on(tmp_path, rows, epsilon=0.01)
    assert "only the first 64 words of a text. That cuts 100.0%" in " ".join(run.findings)
    [card] = ADVERSARIAL.examples(run.result)[0].cards
    assert card.caption.startswith("Still")
    assert card.caption.endswith("Only the first 64 of its 70 words were read and attacked.")
    assert shown(run, rows[0][0]).caption.startswith("Holds")
