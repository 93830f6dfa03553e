"""Each archive is a data folder, with what its server answered.

``store-off-the-line.zip`` has runs of `line` with pretrained models, with revealed labels, and on
an upload without labels. They must open on a server that lacks the pretrained model.
"""

import json
from zipfile import ZipFile

import pytest

from shiftlab.labs.registry import LABS
from tests.labs.compute import compute
from tests.released.record import HERE
from tests.serving import serve

ARCHIVES = sorted(HERE.glob("store-*.zip"))


def test_a_released_store_is_on_record():
    assert ARCHIVES


def test_released_columns_keep_their_places():
    with ZipFile(HERE / "store-0.1.0.zip") as store:
        answers = json.loads(store.read("answers.json"))
    uploads = [upload["id"] for upload in answers["uploads"]]
    for then in (run for run in answers["runs"] if run["params"].get("dataset") not in uploads):
        columns = list(then["result"]["rows"][0])
        now = compute(LABS[then["experiment"]], **then["params"])
        assert list(now.rows[0])[: len(columns)] == columns


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_what_a_release_stored_opens_whole(archive, tmp_path):
    with ZipFile(archive) as store:
        store.extractall(tmp_path)
    answers = json.loads((tmp_path / "answers.json").read_text())
    with serve(tmp_path, "--workers", 1) as server, server.as_lecturer() as http:
        for then in answers["runs"]:
            place = f"/api/v1/runs/{then['id']}"
            for lang in ("en", "zh"):
                now = http.get(place, params={"lang": lang}).json()
                assert now["params"] == then["params"]
                assert now["result"]["rows"] == then["result"]["rows"]
                assert now["result"]["summary"] == then["result"]["summary"]
                assert len(now["result"]["findings"]) == len(then["result"]["findings"])
                assert http.get(f"{place}/figures", params={"lang": lang}).json()[0]["figure"]
            for path in (f"/r/{then['id']}", f"{place}/view", f"{place}/rows.csv"):
                assert http.get(path).status_code == 200
        for then in answers["uploads"]:
            now = http.get(f"/api/v1/datasets/{then['id']}").json()
            assert all(now[part] == then[part] for part in ("row_count", "columns", "preview"))
            experiment = {"texts": "line", "accuracies": "model-table"}[then["kind"]]
            path = f"/api/v1/experiments/{experiment}/runs?wait=60"
            again = http.post(path, json={"dataset": then["id"], "scale": "linear"}).json()
            assert again["status"] == "done"
        with server.http() as stranger:
            uploads = [upload["id"] for upload in answers["uploads"]]
            for then in (run for run in answers["runs"] if run["params"].get("dataset") in uploads):
                place = f"/api/v1/runs/{then['id']}"
                assert stranger.get(place).json()["withheld"]
                assert stranger.get(f"{place}/figures").json()[0]["figure"]
                assert stranger.get(f"{place}/view").json()["examples"] == []
