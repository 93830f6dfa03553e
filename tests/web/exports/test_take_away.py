"""The conformance suite checks each lab's weights. These check the routes."""

import csv
import io

import pytest
from scipy.special import logit
from scipy.stats import linregress

from shiftlab import ApiError
from tests.labs.documented import reproduces
from tests.labs.line.own_model import SMALL

API = "/api/v1"


@pytest.fixture(scope="module")
def client(app):
    with app.client() as connected:
        yield connected


def test_every_trained_row_has_its_weights_and_no_other(client):
    run = client.run("line", **SMALL)
    for index, row in enumerate(run.rows):
        file = run.weights(index)
        assert file["tests"].tolist() == ["id_accuracy", "ood_accuracy"]
        assert all(reproduces(file, test, row[test]) for test in file["tests"])
        assert not reproduces(file, "id_accuracy", row["ood_accuracy"])
    for row in -1, len(run.rows):
        with pytest.raises(ApiError) as refusal:
            run.weights(row)
        assert "row" in refusal.value.errors
    with pytest.raises(ApiError, match="diverged"):
        client.run("debias", methods=["none"], repeats=1, steps=20, learning_rate=100).weights(0)


def test_hidden_labels_stay_out_of_the_weights(client):
    file = client.run("line", **SMALL, ood_labels="hidden").weights(0)
    assert [name for name in file if name.startswith("ood")] == []


def test_the_fit_is_scipys_line_through_the_rows(http, client):
    table = "model,=in,out\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}{n}\n" for n in range(4))
    upload = http.post(f"{API}/datasets?kind=accuracies&ood_column=out", content=table).json()["id"]
    listed = client.run("model-table", dataset=upload, id_column="=in", ood_column="out")
    for run in client.run("line", **SMALL), listed:
        [fit] = csv.DictReader(io.StringIO(run.fit_csv()))
        points = [(row["id_accuracy"], row["ood_accuracy"]) for row in run.rows if row["baseline"]]
        line = linregress(*logit(points).T)
        found = [float(fit[name]) for name in ("slope", "intercept", "r2", "points")]
        assert found == pytest.approx([line.slope, line.intercept, line.rvalue**2, len(points)])
    assert (fit["id_test"], fit["ood_test"], fit["scale"]) == ("'=in", "out", "logit")
    with pytest.raises(ApiError, match="trains no model"):
        listed.weights(0)


def test_a_report_never_asks_for_a_click_that_only_the_lab_answers(http):
    run = http.post("/api/v1/experiments/line/runs?wait=60", json=SMALL).json()
    page = http.get(f"/api/v1/runs/{run['id']}/report.html").text
    assert "click" not in page[page.index("<main>") : page.index("</main>")].lower()


def test_the_page_a_grid_and_the_report_word_a_mixture_as_the_chart_does(client, http):
    mixtures = [[{"A": 0.975, "C": 0.025}], [{"A": 1}]]
    settings = {name: value for name, value in SMALL.items() if name != "mixtures"}
    grid = client.grid("line", {"mixtures": mixtures}, **settings)
    (run, pinned), words = grid.runs, "97.5% Everyday + 2.5% Critics"
    assert client.resolve("line", **run.params)["texts"]["mixtures"] == words
    assert words in http.get(f"{API}/runs/{run.id}/view").json()["labels"]["mixture"].values()
    assert grid.document["table"][1][0] == words
    report = http.get(f"{API}/runs/{run.id}/report.html", params={"pin": pinned.id}).text
    assert f"pinned 100% Everyday → now {words}" in report
    assert f"<td>{words}</td>" in report
