"""One's own model or method stays through a change of view, and is in all that is taken away."""

import csv
import io

import pytest

from shiftlab.i18n import Rounded
from tests.harness.methods import CASES, run_for
from tests.labs.line.own_model import SMALL, lexicon

API = "/api/v1"
NAME = "=<b>mine"
# For each kind of method, a change that leaves its test as it was, and one that does not.
CHANGES = {
    "attack": ({"focus": "cost"}, {"epsilon": 0.1}),
    "defence": ({"focus": "clean"}, {"epsilon": 0.1}),
    "augmentation": ({"copies": [3]}, {"steps": 41}),
    "cleaner": ({"rates": [0.4]}, {"rates": [0.3]}),
    "loss": ({"focus": "worst_group"}, {"seed": 1}),
}


@pytest.fixture(scope="module")
def client(app):
    with app.client() as connected:
        yield connected


def assert_taken_away(http, run, scores, **query):
    place = f"{API}/runs/{run.id}"
    [own] = http.get(f"{place}/view", params=query).json()["own_rows"]
    assert own.items() >= scores.items()
    assert NAME in own.values()
    *rows, last = csv.DictReader(io.StringIO(http.get(f"{place}/rows.csv", params=query).text))
    assert (len(rows), last["own"], rows[0]["own"]) == (len(run.rows), "True", "")
    assert f"'{NAME}" in last.values()
    assert {column: float(last[column]) for column in scores} == scores
    report = http.get(f"{place}/report.html", params=query).text.partition("<h2>=&lt;b&gt;mine")[2]
    for column, score in scores.items():
        assert f"<td>{Rounded(score):.1%}" in report or not column.endswith("accuracy")
    assert NAME in http.get(f"{place}/notebook.ipynb", params=query).text


def test_on_other_axes_an_entry_has_the_scores_that_it_would_get_there(client, http):
    run, linear = client.run("line", **SMALL), client.run("line", **SMALL, scale="linear")
    entry, anew = run.evaluate(lexicon, name=NAME), linear.evaluate(lexicon, name=NAME)
    carried = http.get(f"{API}/entries/{entry['id']}", params={"run": linear.id}).json()
    scores = {column: anew[column] for column in anew["intervals"]}
    assert carried.items() >= (scores | {"intervals": anew["intervals"], "run": linear.id}).items()
    assert carried["effective_robustness"] != entry["effective_robustness"]
    assert_taken_away(http, linear, scores, entry=entry["id"])

    for change in {"unseen_share": 0.9}, {"ood_labels": "hidden"}:
        other = client.run("line", **SMALL | change)
        assert http.get(f"{API}/entries/{entry['id']}", params={"run": other.id}).status_code == 422


@pytest.mark.parametrize("kind", CHANGES)
def test_a_method_stays_for_as_long_as_its_test_does(client, http, kind):
    entry = run_for(client, kind).evaluate(CASES[kind].published, kind=kind, name=NAME)
    same, other = (run_for(client, kind, **change) for change in CHANGES[kind])
    query, chief = {"entry": entry["id"]}, next(iter(entry["intervals"]))
    assert http.get(f"{API}/runs/{same.id}/figures", params=query).json()[0]["id"].endswith(kind)
    assert_taken_away(http, same, {chief: entry[chief]}, **query)
    assert http.get(f"{API}/runs/{other.id}/figures", params=query).status_code == 422


@pytest.mark.usefixtures("mirror")
def test_a_typed_in_model_is_taken_away_and_leaves_another_question_its_headline(client, http):
    own = {"own_name": NAME, "own_id_accuracy": 0.8, "own_ood_accuracy": 0.4}
    run = client.run("model-table", **own, group_column="pretraining")
    assert_taken_away(http, run, {"id_accuracy": 0.8, "ood_accuracy": 0.4})
    assert [NAME in finding for finding in run.findings[:2]] == [False, True]
