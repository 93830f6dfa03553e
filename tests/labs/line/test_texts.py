import json
from dataclasses import asdict

import numpy as np
import pytest
from scipy.sparse import issparse

from shiftlab.data.duplicates import folded
from shiftlab.data.public.reviews import presentable
from shiftlab.data.tables import Texts
from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.kit.corpus import REAL_PER_CLASS
from shiftlab.labs.line import probe, tasks
from shiftlab.labs.line.lab import LINE
from tests.labs.compute import compute
from tests.labs.drawn import drawn
from tests.labs.presets import assert_headline_holds, presets_of

REAL = "real_reviews"


@pytest.fixture(scope="module")
def real(datasets):
    return compute(LINE, datasets, **presets_of(LINE)["real-reviews"], seed=101)


def upload(datasets, rows):
    lines = ["text,label,source", *(",".join(row) for row in rows)]
    columns = {"source_column": "source"}
    return datasets.upload("\n".join(lines).encode(), "texts", "mine.csv", columns=columns)[0].id


def table(counts):
    """`counts` gives each source's texts of each class. One word tells the class."""
    return [
        (f"text {source}x{row} sign{label}", f"class{label}", f"site{source}")
        for source, by_class in enumerate(counts)
        for label, count in enumerate(by_class)
        for row in range(count)
    ]


def test_real_reviews_fall_on_a_line_and_the_test_site_is_no_longer_ood_once_mixed_in(real):
    assert real.summary["r2"] >= 0.88
    assert real.mean("id_accuracy", n_train=700, baseline=True) == pytest.approx(0.74, abs=0.025)
    assert real.mean("ood_accuracy", n_train=700, baseline=True) == pytest.approx(0.67, abs=0.025)
    assert 0.05 <= real.summary["by_mixture"]["50% IMDb + 50% Yelp"]["mean"] <= 0.10
    assert real.summary["not_ood"][-1] == "Yelp"
    assert "line.not_ood" in real.codes
    assert "% Yelp" not in real.findings[0]
    assert list(drawn(real)) == ["scatter", "robustness", "coverage", "gains", "words"]


def test_the_presets_headline_answers_its_question(real):
    assert_headline_holds(real, "real-reviews")


def test_each_site_holds_out_280_balanced_rows_and_trains_sparsely_on_700(real, datasets):
    content = datasets.content(REAL)
    texts = Texts.decode(content)
    assert min(min(c.values()) for c in texts.counts().values()) >= REAL_PER_CLASS
    inputs = real.request.trials[34].inputs
    for site in "imdb", "yelp":
        tested, trained = tasks.split(texts, inputs.draw, site)
        assert np.bincount(texts.labels[tested]).tolist() == [140, 140]
        assert len(trained) >= 700
        assert not set(tested) & set(trained)
    matrix = tasks.training_set(inputs.draw, inputs.parts, content).counts.matrix
    assert issparse(matrix)
    assert matrix.shape[0] == 700


@pytest.mark.parametrize(
    ("given", "pair"),
    [
        ({"train_source": "yelp"}, ("yelp", "imdb")),
        ({"test_source": "imdb"}, ("yelp", "imdb")),
        ({"train_source": "amazon"}, ("amazon", "yelp")),
    ],
)
def test_the_default_mixtures_follow_the_pair_of_sites(datasets, given, pair):
    params = request(LINE, {"dataset": REAL, **given}, datasets).params
    assert (params["train_source"], params["test_source"]) == pair
    assert dict.fromkeys(pair, 0.5) in params["mixtures"]


def test_no_coarse_review_is_shown(real, monkeypatch):
    monkeypatch.setattr(probe, "OOD_MISTAKES", 280)
    shifted = real.probe(0)["tests"][0]
    assert len(shifted["mistakes"]) < shifted["wrong"]
    assert all(presentable(mistake["text"]) for mistake in shifted["mistakes"])
    assert presentable(json.dumps(real.result.details))


def test_chinese_without_spaces_is_learnt_in_three_classes(datasets):
    rng, rows = np.random.default_rng(0), []
    # The classes use the same characters, so only pairs can tell them apart.
    for label, sign in ("好评", "甲乙丙"), ("中评", "乙丙甲"), ("差评", "丙乙甲"):
        for source in "外卖", "酒店":
            for _ in range(150):
                filler = "".join(chr(0x5000 + code) for code in rng.integers(40, size=8))
                rows.append((filler[:4] + sign + filler[4:], label, source))
    run = compute(LINE, datasets, dataset=upload(datasets, rows), repeats=1)
    largest = {"n_train": max(run.request.params["sizes"]), "baseline": True}
    for model in run.request.params["models"]:
        assert run.mean("ood_accuracy", model=model, **largest) > 0.9
    answer = run.probe(len(run.rows) - 2, text="丙乙甲")
    assert answer["prediction"] == answer["towards"] == "差评"
    assert [word["word"] for word in answer["words"]] == list("丙乙甲")
    assert sum(word["pull"] for word in answer["words"]) > 1
    assert "words" in drawn(run)


def test_a_duplicate_is_never_on_both_sides_of_a_split(datasets):
    rows = table([[30, 30], [30, 30]])
    rows += [(text.upper().replace(" ", "  "), label, "site1") for text, label, _ in rows]
    dataset = upload(datasets, rows)
    texts = Texts.decode(datasets.content(dataset))
    draw = request(LINE, {"dataset": dataset}, datasets).trials[0].inputs.draw
    sides = zip(*(tasks.split(texts, draw, site) for site in ("site0", "site1")), strict=True)
    tested, trained = ({folded(texts.texts[row]) for row in np.concatenate(s)} for s in sides)
    assert len(tested) + len(trained) == 120
    assert not tested & trained


@pytest.mark.parametrize(
    "counts",
    [
        [[10, 10], [10, 10]],
        [[900, 900], [12, 12]],
        [[12, 12], [900, 900], [1, 0]],
        [[3, 2], [200, 3], [50, 0], [40, 40]],
        [[4] * 20, [3] * 20],
    ],
)
def test_the_defaults_fit_whatever_the_table_holds(datasets, counts):
    dataset = upload(datasets, table(counts))
    run = compute(LINE, datasets, dataset=dataset, repeats=1)
    content = datasets.content(dataset)
    for trial in run.request.trials:
        draw = trial.inputs.draw
        made = tasks.training_set(draw, trial.inputs.parts, content)
        assert len(made.labels) == trial.labels["n_train"]
        assert len(tasks.held_out(draw, draw.test_source, content).labels) == draw.test_size
    assert len(run.request.params["sizes"]) >= 3
    assert len(run.request.params["mixtures"]) >= 3
    assert "scatter" in drawn(run)


@pytest.mark.parametrize(
    ("counts", "words"),
    [([[50, 50]], "one source, site0"), ([[50, 50], [4, 4]], "site0 (100), site1 (8)")],
)
def test_a_table_that_cannot_show_a_shift_says_why(datasets, counts, words):
    with pytest.raises(SettingsError) as refused:
        request(LINE, {"dataset": upload(datasets, table(counts))}, datasets)
    assert words in refused.value.errors["dataset"]


def test_texts_without_any_word_give_a_result(datasets):
    rows = [("!" * (n + 1) + "?", "ab"[n % 2], "xy"[n // 30]) for n in range(60)]
    run = compute(LINE, datasets, dataset=upload(datasets, rows), repeats=1)
    assert {row["ood_accuracy"] for row in run.rows} == {0.5}
    assert list(drawn(run)) == ["scatter", "gains"]
    assert run.probe(1, text="hello")["words"][0]["pull"] == 0


def test_users_names_stay_text_in_charts(datasets):
    names = {"site0": "<b>x</b>", "site1": "<i>%{y}{0}"}
    rows = [(text, label, names[site]) for text, label, site in table([[60, 60], [60, 60]])]
    run = compute(LINE, datasets, dataset=upload(datasets, rows), repeats=2)
    figures = json.dumps([asdict(chart)["figure"] for chart in drawn(run).values()])
    assert "&lt;b&gt;x" in figures
    assert not [raw for raw in ("<b>x", "<i>", "%{y}{0}") if raw in figures]
