"""An upload is tested as it came, and the headline says whatever was done to it."""

import random

import pytest
from sklearn.metrics import balanced_accuracy_score

from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.trial import export
from shiftlab.ml.network import predict
from tests.labs.compute import compute, content_of
from tests.labs.drawn import drawn
from tests.labs.trained_models import outcome_of

PAIR = {"task": "texts", "methods": ["none", "bias_product"], "steps": 60}


def reviews(datasets, shares=(0.85, 0.15), telling=0.5, padding=""):
    """In each source, that share of 400 is positive. A `telling` share has a word that says so."""
    rng, lines = random.Random(0), ["text,label,source"]
    for source, share in zip(("train", "prod"), shares, strict=True):
        for i in range(400):
            is_positive = i < 400 * share
            word = ("good" if is_positive else "bad") if rng.random() < telling else "so"
            lines.append(f"{word} {source}{i}{padding},{'pos' if is_positive else 'neg'},{source}")
    table = datasets.upload("\n".join(lines).encode(), "texts")[0]
    return {"dataset": table.id, "train_source": "train"}


def test_nothing_is_planted_and_the_headline_gives_the_drop_with_the_changed_shares(datasets):
    run = compute(DEBIAS, datasets, task="texts", steps=60, **reviews(datasets))
    assert run.result.params.planted_word == ""
    assert "unbiased" not in run.result.params.methods
    home, away = (run.mean(f"{test}_accuracy", method="none") for test in ("id", "ood"))
    assert home - away > 0.25
    assert run.findings[0] == (
        f"Plain training scores {home:.0%} on train, where it trained, and {away:.0%} on prod: a "
        "clear loss. The class shares change: “pos” is 85% of train and 15% of prod."
    )
    charts = drawn(run)
    assert "shortcut" not in f"{charts['accuracies'].title} {charts['accuracies'].caption}"
    assert not [one for one in DEBIAS.measures(run.result) if "shortcut" in one.label]


def test_tests_keep_their_class_shares_and_chance_is_the_commonest_class(datasets):
    run = compute(DEBIAS, datasets, **PAIR, **reviews(datasets, (0.85, 0.3)))
    trial = run.request.trials[0]
    content = content_of(trial, datasets)
    model = export(
        trial.inputs, content, outcome_of(DEBIAS.training, trial.inputs, content).weights
    )
    for test, share, chance in (("id", 0.85, 0.85), ("ood", 0.3, 0.7)):
        x, y = model.tests[f"{test}_accuracy"]
        assert y.mean() == pytest.approx(share)
        assert run.summary["chance"][f"{test}_accuracy"]["mean"] == pytest.approx(chance)
        expected = balanced_accuracy_score(y, predict(model.net, x))
        assert run.rows[0][f"{test}_balanced_accuracy"] == pytest.approx(expected)
    assert "would score 85% on the ID test and 70% on the OOD test" in " ".join(run.findings)
    assert "Commonest class" in drawn(run)["accuracies"].figure["data"][-1]["y"]


@pytest.mark.parametrize(("telling", "guesses"), [(0, True), (0.5, False)])
def test_a_high_score_from_the_commonest_class_is_no_skill(telling, guesses, datasets):
    run = compute(DEBIAS, datasets, **PAIR, **reviews(datasets, telling=telling))
    assert ("the commonest class, which scores 85%" in run.findings[0]) == guesses
    assert "The class shares change" in run.findings[0]


@pytest.mark.parametrize("focus", ["accuracy", "gate", "bias", "worst_group"])
@pytest.mark.parametrize("own", [True, False])
def test_every_headline_names_what_was_planted(focus, own, datasets):
    data = {**reviews(datasets, (0.5, 0.5)), "planted_word": "Frankly"} if own else {}
    run = compute(DEBIAS, datasets, **PAIR, **data, focus=focus, repeats=1)
    word, label = ("Frankly", "pos") if own else ("Honestly", "Positive review")
    assert f"“{word}” was put before 90% of the texts of the class “{label}”" in run.findings[0]
    trial = run.request.trials[0]
    rows = trial.inputs.draw("train", 999, content_of(trial, datasets))
    assert rows.keys[rows.y == 1].mean() == pytest.approx(0.9, abs=0.07)


def test_a_headline_names_a_second_shift_and_texts_that_were_cut(datasets):
    data = reviews(datasets, padding=" and so on" * 50)
    run = compute(DEBIAS, datasets, **PAIR, **data, planted_word="Frankly", test_source="prod")
    assert "also changes the source, from train to prod" in run.findings[0]
    assert "first 450 characters of a text, and 100% of the test texts" in run.findings[0]
