import csv
import io

import numpy as np
import pytest

from shiftlab import ApiError, ShiftlabError
from shiftlab.i18n import Rounded

SMALL = {"sizes": [20, 80], "steps": 20, "repeats": 2}
VARY = {"hidden": np.array([8, 4]), "dataset": ["seven_segment", "handwritten"]}


@pytest.fixture(scope="module")
def client(app):
    with app.client() as client:
        yield client


@pytest.fixture(scope="module")
def grid(client):
    return client.grid("sample-size", VARY, **SMALL)


def plan(http, vary, **settings):
    return http.post(
        "/api/v1/experiments/sample-size/grid", json={"vary": vary, "settings": settings}
    )


def test_two_settings_give_a_heat_map_with_every_arm_of_every_run(grid):
    assert list(grid.figures) == ["score-map", "score", "gain-map", "gain"]
    (heat_map,) = grid.figure.data
    assert heat_map.x == ("4", "8")
    assert heat_map.y[1] == "Training images 20 · Digits = Handwritten"
    place = {"hidden": 8, "dataset": "handwritten", "n_train": 20}
    scores = [row["test_accuracy"] for row in grid.rows if place.items() <= row.items()]
    assert heat_map.z[1][1] == pytest.approx(np.mean(scores))
    assert len(grid.means) == 8
    assert len(grid.contrasts) == 4 + 4 + 4
    assert len(grid.claims) == len(grid.findings)


def test_the_table_comes_in_three_formats_with_the_same_means(grid):
    rows = list(csv.DictReader(io.StringIO(grid.table())))
    assert [float(row["mean"]) for row in rows] == [row["mean"] for row in grid.means]
    for format in ("markdown", "latex"):
        table = grid.table(format)
        assert all(f" {Rounded(100 * row['mean']):.1f} " in table for row in grid.means)
    assert grid.csv().startswith("hidden,dataset,n_train,")
    assert grid.findings[0] in grid.report()
    with pytest.raises(ShiftlabError, match="csv, markdown or latex"):
        grid.table("xlsx")


def test_another_score_needs_no_other_runs(grid):
    trained = grid.scored("train_accuracy")
    assert trained.means[0]["score"] == "train_accuracy"
    assert trained.means[0]["mean"] != grid.means[0]["mean"]
    with pytest.raises(ApiError, match="test_accuracy, train_accuracy"):
        grid.scored("n_train").table()


def test_lists_can_be_varied_and_progress_counts_the_whole_grid(client):
    seen = []
    lists = {"sizes": [[20], range(80, 81)]}
    grid = client.grid(
        "sample-size", lists, steps=20, repeats=2, hidden=4, progress=lambda *p: seen.append(p)
    )
    assert grid.figure.data[0].x == ("20", "80")
    assert (seen[-1], sorted(seen)) == ((4, 4), seen)
    assert grid.findings[0].startswith("Changing “Training set sizes” from 20 to 80")


def test_sixty_four_runs_are_planned_from_lists_or_from_text(http):
    planned = plan(http, {"seed": [*range(8), 0], "hidden": "2,3,4,5,6,7,8,9"}, **SMALL).json()
    assert len({one["run"] for one in planned["runs"]}) == 64
    assert planned["cost"]["trials"] == 64 * 4
    assert planned["texts"]["seed"] == "0,1,2,3,4,5,6,7"


@pytest.mark.parametrize(
    ("vary", "settings", "why"),
    [
        ({}, {}, "one setting, or two"),
        ({"seed": [1], "hidden": [2], "steps": [3]}, {}, "one setting, or two"),
        ({"colour": [1]}, {}, "no setting called colour"),
        ({"seed": 1}, {}, "a list of values"),
        ({"seed": []}, {}, "would have 0"),
        ({"seed": [*range(13)], "hidden": [2, 3, 4, 5, 6]}, {}, "would have 65"),
        ({"hidden": [4, 0]}, {}, "hidden must be a whole number"),
        ({"decay": "0,nan"}, {}, "decay must be a number"),
        ({"seed": [*range(64)]}, {"repeats": 20, "steps": 1000}, "the limit for a grid is 400"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(http, vary, settings, why):
    answer = plan(http, vary, **settings)
    assert answer.status_code == 422
    assert why in answer.json()["detail"]


def test_runs_that_make_no_grid_are_refused(http, grid):
    runs = ",".join(run.id for run in grid.runs)
    for query, status in [
        ({"settings": "hidden", "runs": runs}, 422),
        ({"settings": "hidden,hidden", "runs": runs}, 422),
        ({"settings": "hidden", "runs": ",".join(map(str, range(65)))}, 422),
        ({"settings": "hidden", "runs": "0" * 32}, 404),
    ]:
        assert http.get("/api/v1/grids", params=query).status_code == status


def test_a_grid_with_runs_to_come_describes_and_judges_nothing(http, grid):
    runs = ",".join(run.id for run in grid.runs[:3])
    query = {"settings": "hidden,dataset", "runs": runs}
    whole, part = (http.get("/api/v1/grids", params=query | {"planned": n}).json() for n in (3, 4))
    assert (whole["partial"], part["partial"]) == (False, True)
    assert part["findings"][0].startswith("So far 3 of 4 runs")
    assert [claim["verdict"] for claim in part["claims"]] == ["note"]
    assert [row["mean"] for row in part["means"]] == [row["mean"] for row in whole["means"]]
    assert (part["contrasts"], {row["verdict"] for row in part["means"]}) == ([], {None})


def test_a_setting_that_does_nothing_says_so_in_a_sweep_and_under_a_pin(client, http):
    sweep = client.sweep("sample-size", "copy_shift", [1, 2], **SMALL)
    assert sweep.claims[0] == {"code": "grid.idle", "verdict": "none"}
    ours, pinned = (run.id for run in sweep.runs)
    lead = http.get(f"/api/v1/runs/{ours}/figures", params={"pin": pinned}).json()[0]
    assert lead["caption"].startswith("The pinned run has the very same models")


def test_a_runs_report_can_hold_a_grid(http, grid):
    query = {"grid_settings": "hidden,dataset", "grid_runs": ",".join(run.id for run in grid.runs)}
    report = http.get(f"/api/v1/runs/{grid.runs[0].id}/report.html", params=query).text
    assert grid.findings[0] in report
    assert "Gain over the control" in report
