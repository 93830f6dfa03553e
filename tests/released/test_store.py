"""Stored runs open whole. Each ``store-NAME.zip`` is a data folder, with what its server answered.

0.1.0: the oldest runs, which lack many settings, scores and details.
off-the-line: `line` with pretrained models, which must open on a server that lacks them.
7de04a0: the release, with a run of every lab and focus.
format-N: a run of each lab in that format, and one of a plug-in that has gone.
folders.py says how to add one. Change none.
"""

import io
from dataclasses import dataclass

import httpx
import numpy as np
import pytest

from shiftlab.engine.storage.run_store import FORMAT
from shiftlab.labs.registry import LABS
from tests.application import Application, application
from tests.harness.methods import CASES
from tests.labs.documented import reproduces
from tests.labs.line.own_model import predictions
from tests.released.folders import HERE, unpacked

ARCHIVES = sorted(HERE.glob("store-*.zip"))


@dataclass
class Opened:
    server: Application
    http: httpx.Client
    runs: list
    uploads: list

    def get(self, run, path="", **query):
        reply = self.http.get(f"/api/v1/runs/{run['id']}{path}", params=query)
        assert reply.status_code == 200, (run["experiment"], run["params"], path, reply.text)
        return reply

    def on_upload(self, run):
        return run["params"].get("dataset") in [upload["id"] for upload in self.uploads]


@pytest.fixture(scope="module", params=ARCHIVES, ids=lambda path: path.stem)
def store(request, tmp_path_factory):
    answers = unpacked(request.param, folder := tmp_path_factory.mktemp("store"))
    with application(folder) as server, server.as_lecturer() as http:
        yield Opened(server, http, **answers)


def test_todays_format_is_on_record():
    assert HERE / f"store-format-{FORMAT}.zip" in ARCHIVES


def has_all(now, then):
    """Whether `now` holds `then`, with its members in their places. It may have gained more."""
    if isinstance(then, dict):
        return [*now][: len(then)] == [*then] and all(has_all(now[k], v) for k, v in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(has_all, now, then))
    return now == then


def test_a_run_keeps_its_settings_rows_numbers_and_findings(store):
    for then in store.runs:
        for lang in "zh", "en":
            now = store.get(then, lang=lang).json()
            assert len(now["result"]["findings"]) == len(then["result"]["findings"])
        assert then["params"].items() <= now["params"].items()
        if lab := LABS.get(then["experiment"]):
            assert now["params"].keys() == lab.settings.model_fields.keys()
        kept = {part: then["result"][part] for part in ("rows", "summary")}
        assert all(has_all(now["result"][part], was) for part, was in kept.items())
        assert now["result"]["claims"] == then["result"].get("claims", now["result"]["claims"])


def test_a_run_has_its_charts_examples_page_and_table(store):
    for then in store.runs:
        assert store.get(then, "/figures", lang="zh").json()[0]["figure"]
        charts = [chart["id"] for chart in store.get(then, "/figures").json()]
        assert set(then.get("charts", ())) <= set(charts), then["params"]
        assert len(store.get(then, "/view").json()["examples"]) >= then.get("galleries", 1)
        assert store.http.get(f"/r/{then['id']}").status_code == 200
        assert len(store.get(then, "/rows.csv").text.splitlines()) > len(then["result"]["rows"])


@pytest.mark.results
def test_a_run_of_each_lab_has_its_report(store):
    for then in {run["experiment"]: run for run in store.runs}.values():
        assert then["id"] in store.get(then, "/report.html").text


def test_a_run_can_be_compared_with_others(store):
    for then in (run for run in store.runs if "seed" in run["params"]):
        grid = store.http.get("/api/v1/grids", params={"settings": "seed", "runs": then["id"]})
        assert grid.status_code == 200, grid.text


@pytest.mark.results
def test_a_runs_models_can_be_probed_replayed_and_downloaded(store):
    """They are trained again from the stored inputs, so one run of each data set will do."""
    kinds = {(r["experiment"], r["params"].get("dataset")): r for r in store.runs}
    for (id, dataset), then in kinds.items():
        lab, rows = LABS.get(id), then["result"]["rows"]
        if not (lab and lab.probe):
            continue
        # The last row is furthest from the control. rows.py says why some methods will not do.
        last = max(
            n for n, row in enumerate(rows) if row.get("method") not in ("smart", "vat", "llr")
        )
        row = rows[last]
        probed = store.http.post(f"/api/v1/runs/{then['id']}/probe", json={"row": last})
        assert probed.status_code == 200, (then["params"], probed.text)
        file = np.load(io.BytesIO(store.get(then, "/weights.npz", row=last).content))
        assert all(reproduces(file, t, row[t]) for t in file["tests"] if row.get(t) is not None), id
        if lab.own_models and dataset == "toy_reviews":
            body = predictions(store.get(then, "/data.zip").content)
            entry = store.http.post(f"/api/v1/runs/{then['id']}/entries", content=body).json()
            assert store.get(then, "/figures", entry=entry["id"]).json()
        if lab.replay:
            curves = store.get(then, "/replay", row=last).json()["curves"]
            ends = {name: values[-1] for name, values in curves.items() if name in row}
            assert ends, id
            assert ends.items() <= row.items(), id


def test_a_model_that_rounding_has_moved_still_answers_and_says_so(tmp_path):
    """How far the oldest LLR model on text lands from its row depends on the processor."""
    runs = unpacked(HERE / "store-0.1.0.zip", tmp_path)["runs"]
    [then] = (
        r for r in runs if r["experiment"] == "adversarial" and "toy" in r["params"]["dataset"]
    )
    row = [row["method"] for row in then["result"]["rows"]].index("llr")
    with application(tmp_path) as server, server.http() as http:
        place = f"/api/v1/runs/{then['id']}"
        answer = http.post(f"{place}/probe", json={"row": row}).json()
        is_exact = http.get(f"{place}/weights.npz", params={"row": row}).is_success
    assert answer["galleries"]
    assert answer["warning"] is None if is_exact else "not quite the model" in answer["warning"]


def test_an_upload_opens_runs_again_and_keeps_its_rows_from_strangers(store):
    for then in store.uploads:
        now = store.http.get(f"/api/v1/datasets/{then['id']}").json()
        assert all(now[part] == then[part] for part in ("row_count", "columns", "preview"))
        lab = {"texts": "line", "accuracies": "model-table"}[then["kind"]]
        settings = {"dataset": then["id"]} | ({"repeats": 1} if lab == "line" else {})
        again = store.http.post(f"/api/v1/experiments/{lab}/runs?wait=60", json=settings)
        assert again.json()["status"] == "done"
    with store.server.http() as stranger:
        for then in filter(store.on_upload, store.runs):
            place = f"/api/v1/runs/{then['id']}"
            assert stranger.get(place).json()["withheld"]
            assert stranger.get(f"{place}/figures").json()[0]["figure"]
            assert stranger.get(f"{place}/view").json()["examples"] == []


def test_a_stored_run_scores_a_method_beside_its_own_or_says_why_not(store):
    """For each kind, the cheapest run stands for all."""
    kinds = {}
    for run in store.runs:
        for kind in LABS[run["experiment"]].exercises if run["experiment"] in LABS else ():
            reply = store.http.get(f"/api/v1/runs/{run['id']}/exercises/{kind}")
            assert reply.status_code in (200, 409), reply.text
            if reply.is_success:
                kinds.setdefault(kind, []).append((reply.json()["seconds"], run["id"]))
    with store.server.client(store.server.lecturer_key) as client:
        for kind, runs in kinds.items():
            run = client.get(min(runs)[1])
            entry = run.evaluate(CASES[kind].published, kind=kind)
            assert len(run.figures_with(entry=entry)[f"entries-{kind}"].data) > 1
