"""Somebody's own model, from the texts that it gets to its mark on the chart."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from shiftlab import ApiError, ShiftlabError
from shiftlab.data.tables import MAX_BYTES
from shiftlab.engine.runs.entries import USUAL_BYTES
from tests.labs.drawn import check_against_plotly
from tests.labs.line.own_model import SMALL, everyday, lexicon, predictions, rows_of

API = "/api/v1"


@pytest.fixture(scope="module")
def client(app):
    with app.client() as connected:
        yield connected


@pytest.fixture(scope="module")
def run(client):
    return client.run("line", **SMALL)


def test_the_texts_are_the_first_repeats_with_both_tests_shuffled_and_no_labels(http, run):
    archive = http.get(f"{API}/runs/{run.id}/data.zip").content
    train, test = rows_of(archive, "train.csv"), rows_of(archive, "test.csv")
    assert (list(train[0]), len(train)) == (["text", "label"], 256)
    assert (list(test[0]), len({row["id"] for row in test})) == (["id", "text"], 800)
    at_home = [row["text"].startswith("The ") for row in test]
    assert sum(at_home) == 400
    assert 150 < sum(at_home[:400]) < 250


def test_one_of_the_runs_own_models_gets_its_rows_scores_as_an_entry(run):
    index, row = next((i, row) for i, row in enumerate(run.rows) if row["n_train"] == 256)
    file = run.weights(index)
    counter = CountVectorizer(vocabulary=file["words"].item().splitlines(), token_pattern=r"\w+")
    entry = run.evaluate(
        lambda texts: file["classes"][
            (counter.transform(texts) @ file["W0"] + file["b0"]).argmax(1)
        ]
    )
    for column in "id_accuracy", "ood_accuracy", "effective_robustness":
        assert entry[column] == pytest.approx(row[column], abs=0.003)


def test_the_scores_and_their_intervals_agree_with_scipy(run):
    entry = run.evaluate(lexicon)
    for column in "id_accuracy", "ood_accuracy":
        wilson = binomtest(round(400 * entry[column]), 400).proportion_ci(method="wilson")
        assert entry["intervals"][column] == pytest.approx(list(wilson))
    expected = expit(run.summary["slope"] * logit(entry["id_accuracy"]) + run.summary["intercept"])
    assert entry["effective_robustness"] == pytest.approx(entry["ood_accuracy"] - expected)
    low, high = entry["intervals"]["effective_robustness"]
    assert 0.1 < low < entry["effective_robustness"] < high
    assert high - low > np.ptp(entry["intervals"]["ood_accuracy"])
    low, high = run.evaluate(everyday)["intervals"]["effective_robustness"]
    assert low < 0 < high


def test_an_entry_is_drawn_only_for_someone_who_names_it(http, client, run):
    place, name = f"{API}/runs/{run.id}", "<b>%{x}</b>"
    others = [
        place,
        f"{place}/figures",
        f"{place}/rows.csv",
        f"{place}/report.html",
        f"/r/{run.id}",
    ]
    before = [http.get(path).content for path in others]
    body = predictions(http.get(f"{place}/data.zip").content)
    first, again = (
        http.post(f"{place}/entries", params={"name": name}, content=body) for _ in "12"
    )
    entry = first.json()
    assert (first.status_code, again.status_code, again.json()) == (201, 200, entry)
    assert (entry["name"], entry["url"]) == (name, f"{run.url}?view.entry={entry['id']}")
    assert client.entry(entry["id"]) == entry

    scatter, heights, *_ = http.get(f"{place}/figures?entry={entry['id']}").json()
    mark = scatter["figure"]["data"][-1]
    at = logit([entry["id_accuracy"], entry["ood_accuracy"]])
    assert [*mark["x"], *mark["y"]] == pytest.approx(at, abs=1e-3)
    assert mark["name"] == "&lt;b&gt;&#37;{x}&lt;/b&gt;"
    assert heights["figure"]["data"][-1]["x"] == [round(100 * entry["effective_robustness"], 1)]
    check_against_plotly(scatter["figure"])
    assert (
        "hexagram"
        in http.get(f"{place}/report.html?entry={entry['id']}").text.rpartition("The line")[2]
    )
    assert [http.get(path).content for path in others] == before


def test_an_entry_belongs_to_one_run_and_its_test(http, client, run):
    other, entry = client.run("line", **SMALL, unseen_share=0.9), run.evaluate(lexicon)
    assert http.get(f"{API}/runs/{other.id}/figures?entry={entry['id']}").status_code == 422
    body = predictions(http.get(f"{API}/runs/{run.id}/data.zip").content)
    refused = http.post(f"{API}/runs/{other.id}/entries", content=body)
    assert "None of the file's ids" in refused.json()["detail"]
    for path in (
        "entries/" + "0" * 32,
        "entries/x",
        f"datasets/{entry['id']}",
        f"lessons/{entry['id']}",
    ):
        assert http.get(f"{API}/{path}").status_code == 404


def test_faults_are_named_and_nothing_is_stored(app, http, run):
    place, stored = f"{API}/runs/{run.id}", set(app.data_dir.glob("uploads/*"))
    header, first, *rest = predictions(http.get(f"{place}/data.zip").content).splitlines()
    refused = http.post(f"{place}/entries?lang=zh", content="\n".join([header, *rest]))
    assert refused.status_code == 422
    assert f"缺少的 id（1 个）：{first.partition(',')[0]}" in refused.json()["detail"]
    with pytest.raises(ApiError, match="at most 120 characters"):
        run.evaluate(lexicon, name="x" * 121)
    with pytest.raises(ApiError, match=r"Unknown classes .*“1”"):
        run.enter(np.ones(800, int))
    with pytest.raises(ShiftlabError, match=r"800 texts.* gave 1"):
        run.evaluate(lambda text: "good")
    with pytest.raises(ShiftlabError, match="not a str"):
        run.evaluate("bert")
    assert set(app.data_dir.glob("uploads/*")) == stored


def test_a_long_file_is_read_or_refused_like_a_short_one(http, run):
    place = f"{API}/runs/{run.id}"
    short = predictions(http.get(f"{place}/data.zip").content)
    long = short.replace("\n", f",{'x' * (USUAL_BYTES // 700)}\n")
    first, second = (http.post(f"{place}/entries", content=body).json() for body in (short, long))
    assert first["id"] == second["id"]
    assert "“fine”" in http.post(f"{place}/entries", content=long.replace("good", "fine")).text
    assert http.post(f"{place}/entries", content=bytes(MAX_BYTES + 1)).status_code == 413


def test_an_estimator_is_fitted_as_a_copy_with_or_without_a_pipeline(run):
    pipeline = make_pipeline(CountVectorizer(), LinearSVC(random_state=0))
    entries = run.evaluate(pipeline), run.evaluate(NearestCentroid(), name="Bare")
    assert [entry["name"] for entry in entries] == ["LinearSVC", "Bare"]
    assert all(entry["id_accuracy"] > 0.8 > entry["ood_accuracy"] for entry in entries)
    assert not hasattr(pipeline[-1], "coef_")


@pytest.mark.parametrize(
    ("change", "null", "why"),
    [
        ({"ood_labels": "hidden"}, {"ood_accuracy", "effective_robustness"}, "no OOD labels"),
        ({"sizes": [256], "models": ["bow_logreg"]}, {"effective_robustness"}, "no line"),
    ],
)
def test_a_number_that_the_run_cannot_give_is_null_with_the_reason(client, change, null, why):
    run = client.run("line", **SMALL | change)
    entry = run.evaluate(lexicon)
    assert {name for name, value in entry.items() if value is None} == null | {"row"}
    assert why in entry["warnings"][0]
    assert run.figures_with(entry=entry)
    with pytest.raises(ApiError, match="no fitted line"):
        run.fit_csv()


def test_an_uploads_formulas_stay_text_and_its_texts_go_when_it_does(app, http, client):
    labels = {"-1": "awful", "=up": "great"}
    rows = [
        f"=cmd {word} {s}{n},{y},{s}" for s in "ab" for y, word in labels.items() for n in range(20)
    ]
    table = "\n".join(["text,label,source", *rows])
    upload = http.post(f"{API}/datasets?kind=texts&share_rows=true", content=table).json()["id"]
    run = client.run("line", dataset=upload, repeats=1, models=["centroid"])
    train, test = run.data()
    assert all(row["text"].startswith("'=cmd") for row in [*train, *test])
    assert {row["label"] for row in train} == {"-1", "'=up"}
    perfect = run.evaluate(lambda texts: ["'=up" if "great" in text else -1 for text in texts])
    assert (perfect["id_accuracy"], perfect["ood_accuracy"]) == (1, 1)
    assert run.figures_with(entry=perfect)

    (app.data_dir / "uploads" / f"{upload}.zip").unlink()
    for name in "data.zip", "weights.npz":
        assert "no longer on the server" in http.get(f"{API}/runs/{run.id}/{name}").json()["detail"]


@pytest.fixture(scope="module")
def reviews(client, tmp_path_factory):
    """A run on an upload whose labels follow one word only loosely, and that upload's rows."""
    rng, rows = np.random.default_rng(0), []
    for n in range(800):
        word = n % 2 ^ (rng.random() < 0.25)
        rows.append((f"Sign{word} text{n}!", "ab"[n % 2], "train" if n < 400 else "prod"))
    file = tmp_path_factory.mktemp("reviews") / "reviews.csv"
    file.write_text("\n".join(["text,label,source", *map(",".join, rows)]))
    upload = client.upload(file, "texts")["id"]
    given = {"sizes": [2, 4, 8, 256], "mixtures": [{"train": 1}], "repeats": 1}
    return client.run("line", dataset=upload, **given), rows


def fitted(rows):
    texts, labels = [row[0] for row in rows], [row[1] for row in rows]
    return make_pipeline(CountVectorizer(), LinearSVC(random_state=0)).fit(texts, labels), texts


@pytest.mark.parametrize("part", [slice(400), slice(400, None), slice(None)])
def test_a_model_that_learnt_the_tests_texts_is_refused_or_gets_no_height(client, reviews, part):
    run, rows = reviews
    model, texts = fitted(rows[part])
    with pytest.raises(ShiftlabError, match=r"trained on \d+ of the test's 228 texts"):
        run.evaluate(model.predict, trained_on=[text.lower().strip("!") for text in texts])
    entry = run.evaluate(model.predict)
    assert entry["effective_robustness"] is entry["intervals"]["effective_robustness"] is None
    assert ["trained on texts of the test" in warning for warning in entry["warnings"]] == [True]
    assert client.entry(entry["id"]) == entry


def test_a_model_that_never_saw_the_test_gets_a_height_however_good_it_is(reviews):
    run, rows = reviews
    model, texts = fitted([(row["text"], row["label"]) for row in run.data()[0]])
    answers = {text: label for text, label, _source in rows}
    for entry in (
        run.evaluate(model),
        run.evaluate(model.predict),
        run.evaluate(model.predict, trained_on=texts),
        run.evaluate(lambda texts: map(answers.get, texts), trained_on=[]),
    ):
        assert entry["effective_robustness"] is not None
        assert entry["warnings"] == []
    with pytest.raises(ShiftlabError, match="a list of texts"):
        run.evaluate(model.predict, trained_on="train")


def test_another_lab_takes_no_entries(client):
    with pytest.raises(ApiError, match="sample-size cannot test a model"):
        client.run("sample-size", sizes=[20], repeats=1, steps=60).evaluate(lexicon)
