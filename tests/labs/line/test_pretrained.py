"""These use the real model. Its 8-bit arithmetic varies by processor, so margins are wide."""

import numpy as np
import pytest

from benchmarks.honesty import uploaded
from shiftlab.data.datasets import Datasets
from shiftlab.data.public.embeddings import FILE
from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.line.embedded import embedder
from shiftlab.labs.line.lab import LINE
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import drawn

WORDS = ["bow_logreg", "naive_bayes"]
BOTH = ["pretrained", "pretrained_shuffled"]
TINY = {"sizes": [8, 32, 128], "test_size": 60, "mixture_sizes": [128], "repeats": 2}


@pytest.fixture(scope="module")
def films(with_model, mirror):
    settings = {"dataset": "real_reviews", "train_source": "yelp", "test_source": "imdb"}
    settings |= {"sizes": [16, 32, 64, 128], "test_size": 120, "mixtures": [{"yelp": 1}]}
    return lambda models: compute(LINE, with_model, **settings, models=models, mixture_sizes=[16])


@pytest.fixture
def own_folder(tmp_path, with_model):
    return Datasets(tmp_path, model_dir=with_model.folder / "public" / "pretrained")


def test_embeddings_are_as_similar_as_those_of_sentence_transformers(with_model):
    """These cosines are widely published for the network at full precision."""
    reader = embedder(with_model.content("+pretrained").model, "pretrained")
    others = ["That is a happy dog", "That is a very happy person", "Today is a sunny day"]
    vectors = reader.embed(["That is a happy person", *others])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors[1:] @ vectors[0] == pytest.approx([0.695, 0.943, 0.257], abs=0.07)


def test_the_network_knows_english_and_its_control_does_not(with_model):
    model = with_model.content("+pretrained").model
    pairs = [("delicious", "tasty"), ("terrible", "awful"), ("doctor", "physician")]
    closeness = []
    for name in BOTH:
        vectors = [embedder(model, name).embed(side) for side in zip(*pairs, strict=True)]
        similar = np.corrcoef(*vectors)[:3, 3:]
        closeness.append(similar.diagonal().mean() - similar[~np.eye(3, dtype=bool)].mean())
    assert closeness[0] > 0.3 > 0.15 > closeness[1]


def test_a_texts_embedding_is_the_same_alone_among_others_and_from_the_store(own_folder):
    reader = embedder(own_folder.content("+pretrained").model, "pretrained")
    texts = ["Zesty soup.", "", "A long and winding review. " * 500]
    alone = np.concatenate([reader.embed([text], keep=False) for text in texts])
    assert not (own_folder.folder / FILE).exists()
    for _first_then_stored in range(2):
        np.testing.assert_array_equal(reader.embed(texts), alone)


def test_pretraining_gains_on_films_where_its_control_does_not_and_neither_moves_the_line(films):
    run, without = films(WORDS + BOTH), films(WORDS)
    accuracy = {model: run.mean("ood_accuracy", model=model) for model in WORDS + BOTH}
    assert accuracy["pretrained"] > accuracy["bow_logreg"] + 0.1
    assert accuracy["pretrained"] > accuracy["pretrained_shuffled"] + 0.1
    assert not any(row["baseline"] for row in run.rows if row["model"] in BOTH)
    assert run.summary["by_model"].keys() == {*WORDS, *BOTH}
    for part in "slope", "intercept", "by_mixture":
        assert run.summary[part] == without.summary[part]
    assert "Pretrained model" in [one["name"] for one in drawn(run)["scatter"].figure["data"]]


@pytest.mark.parametrize(
    ("id_gain", "ood_gain", "code", "verdict"),
    [
        (0, 0.1, "line.pretraining_lifts", "effect"),
        (0.1, 0.05, "line.pretraining_height", "none"),
        (-0.1, 0, "line.pretraining_no_gain", "none"),
    ],
)
def test_only_a_height_with_a_raw_gain_is_called_a_lift(
    with_model, id_gain, ood_gain, code, verdict
):
    def on_one_line(row):
        at_home, ours = 0.6 + row["n_train"] / 640, row["model"] == "pretrained"
        shifted = 0.25 + at_home / 2
        return {"id_accuracy": at_home + ours * id_gain, "ood_accuracy": shifted + ours * ood_gain}

    settings = TINY | {"repeats": 3, "mixtures": [{"A": 1}], "scale": "linear"}
    run = compute(LINE, with_model, **settings, models=[*WORDS, "pretrained"]).rescored(on_one_line)
    assert (run.codes[0], run.verdicts[0]) == (code, verdict)


def test_a_pretrained_mixture_is_never_compared_with_a_model_that_counts_words(with_model):
    mixed = {"mixtures": [{"A": 0.9, "B": 0.1}], "mixture_models": ["pretrained"]}
    assert compute(LINE, with_model, **TINY, **mixed, models=WORDS).summary["ood_gain"] == {}
    run = compute(LINE, with_model, **TINY, **mixed, models=[*WORDS, "pretrained"])
    assert list(run.summary["ood_gain"]) == ["90% A + 10% B"]
    drawn(run)


def test_pretrained_models_alone_get_no_estimate_and_are_told_why(with_model):
    kinds = {"models": ["pretrained"], "mixture_models": ["pretrained"]}
    run = compute(LINE, with_model, **TINY, **kinds, ood_labels="revealed")
    assert run.codes[:2] == ["line.too_few_pairs", "line.not_estimated"]
    assert {row["ood_estimate"] for row in run.rows} == {None}


def test_the_probe_shows_the_pull_of_a_word_that_training_never_met(films):
    run = films(WORDS + BOTH)
    usual, ours = LINE.probe.form(run.result).rows
    assert [run.rows[row]["model"] for row in (usual, ours)] == ["bow_logreg", "pretrained"]
    counted, embedded = (run.probe(row, text="A dreadful film") for row in (usual, ours))
    assert (counted["words"][1]["pull"], embedded["words"][1]["seen"]) == (0, False)
    assert embedded["words"][1]["pull"] < -0.5
    assert embedded["prediction"] == "negative"
    long = run.probe(ours, text="so " * 160)
    assert (len(long["words"]), long["cut"], embedded["cut"]) == (160, True, False)
    assert "ignored the rest" in LINE.probe.show(long)[0].cards[0].caption


@pytest.mark.parametrize(
    ("text", "is_foreign"),
    [
        ("Das Essen war wirklich lecker", True),
        ("这家店的菜很好吃", True),
        ("The soup was tasty", False),
    ],
)
def test_an_upload_in_another_language_is_said_to_be(own_folder, text, is_foreign):
    english = [(f"The room was quiet {n}", n % 2, "home") for n in range(20)]
    other = [(f"{text} {n}", n % 2, "away") for n in range(20)]
    table = uploaded(own_folder, "texts", ["text", "label", "source"], english + other)
    run = compute(LINE, own_folder, **table, models=["pretrained"], sizes=[8], repeats=1)
    assert ("line.not_english" in run.codes) == is_foreign
    assert any("texts of away do not look English" in said for said in run.findings) == is_foreign


def test_a_large_upload_gets_defaults_that_can_be_embedded_and_a_limit_beyond_them(datasets):
    rows = [(f"{n} " + "some words " * 20, n % 2, "ABC"[n % 3]) for n in range(9000)]
    table = uploaded(datasets, "texts", ["text", "label", "source"], rows) | {"models": BOTH}
    assert request(LINE, table | {"mixture_models": BOTH}, datasets).seconds < 120
    with pytest.raises(SettingsError, match="test_size must be at most"):
        request(LINE, table | {"test_size": 1400}, datasets)


def test_a_text_is_paid_for_once_however_many_sizes_and_repeats_read_it():
    def cost(**settings):
        given = {"dataset": "real_reviews", "models": ["pretrained"], "mixtures": [{"imdb": 1}]}
        return request(LINE, given | {"sizes": [700], "repeats": 1} | settings, NO_DATASETS).seconds

    assert cost() < cost(sizes=[100, 300, 700], repeats=5) < 2 * cost()
