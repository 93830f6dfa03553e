import csv
import gzip
import io
import json

import pandas as pd
import pytest

from shiftlab.labs.registry import LABS
from tests.serving import eventually

SMALL = {"repeats": 2, "sizes": [20, 40], "steps": 30}
SLOW = {"repeats": 20, "steps": 2000, "sizes": [100, 200, 300]}


def start(http, settings, experiment="sample-size", wait=60, **options):
    path = f"/api/v1/experiments/{experiment}/runs"
    return http.post(path, params={"wait": wait}, json=settings, **options)


def finished(http, settings, experiment="sample-size"):
    run = start(http, settings, experiment).json()
    assert run["status"] == "done", run
    return run


def events(text):
    blocks = [block.split("\n") for block in text.split("\n\n") if block.startswith("event")]
    return [(name.removeprefix("event: "), json.loads(data[6:])) for name, data in blocks]


def test_experiments_are_listed_with_schema_defaults_and_presets(http):
    listed = http.get("/api/v1/experiments").json()
    assert [info["id"] for info in listed] == list(LABS)
    for info in listed:
        assert info["defaults"].keys() == info["schema"]["properties"].keys()
        assert all(preset.keys() == {"id", "title", "settings"} for preset in info["presets"])
        assert http.get(f"/api/v1/experiments/{info['id']}").json() == info


def test_resolve_fills_in_defaults_by_data_set_and_trains_nothing(http):
    path = "/api/v1/experiments/adversarial/resolve"
    answer = http.post(path, json={"dataset": "moons", "repeats": 3, "seed": 987}).json()
    assert answer["params"]["epsilon"] == 0.35
    assert answer["query"] == "seed=987&dataset=moons"
    assert answer["cost"]["trials"] == 3 * len(answer["params"]["methods"])
    assert http.get(f"/api/v1/runs/{answer['run']}").status_code == 404


def test_a_finished_run_has_the_documented_shape(http, app):
    run = finished(http, {**SMALL, "seed": 101})
    assert run["progress"] == {"done": 4, "total": 4, "cached": 0}
    assert run["url"] == f"{app.url}/r/{run['id']}"
    assert (len(run["id"]), run["error"], run["result"]["partial"]) == (32, None, False)
    frame = pd.DataFrame(run["result"]["rows"])
    assert frame["test_accuracy"].between(0, 1).all()
    assert http.get(f"/api/v1/runs/{run['id']}").json() == run
    table = pd.read_csv(io.StringIO(http.get(f"/api/v1/runs/{run['id']}/rows.csv").text))
    pd.testing.assert_frame_equal(table, frame)


def test_equal_settings_however_spelled_are_one_run(http):
    spelled = {"learning_rate": 1, "seed": 0, **SMALL}
    assert finished(http, spelled)["id"] == finished(http, {**SMALL, "learning_rate": 1.0})["id"]


def test_adding_a_size_trains_only_the_new_models_and_leaves_the_rest_unchanged(http):
    settings = {"repeats": 2, "seed": 102, "sizes": [8, 64]}
    before = finished(http, settings, "line")
    after = finished(http, {**settings, "sizes": [8, 20, 64]}, "line")
    assert after["progress"]["total"] - after["progress"]["cached"] == 5 * 2

    def accuracies(run):
        rows = run["result"]["rows"]
        return [(row["id_accuracy"], row["ood_accuracy"]) for row in rows if row["n_train"] != 20]

    assert accuracies(after) == accuracies(before)
    rescaled = finished(http, {**settings, "scale": "probit"}, "line")["progress"]
    assert rescaled["cached"] == rescaled["total"]


def test_an_unfinished_run_is_202_with_a_location_and_no_exports_until_it_is_dropped(http):
    ann, bo = ({"Shiftlab-Client": name} for name in ("ann", "bo"))
    answer = start(http, SLOW, wait=0, headers=ann)
    place = answer.headers["location"]
    assert (answer.status_code, place) == (202, f"/api/v1/runs/{answer.json()['id']}")
    start(http, SLOW, wait=0, headers=bo)
    for part in ("rows.csv", "report.html"):
        assert http.get(f"{place}/{part}").status_code == 409
    assert http.post(f"{place}/probe", json={"row": 0}).status_code == 409

    partial = eventually(lambda: http.get(place, headers=bo).json()["result"])
    assert partial["partial"]
    assert partial["claims"] == [{"code": "unfinished", "verdict": "note"}]
    assert http.get(f"{place}/figures").json()
    assert http.delete(place, headers=ann).status_code == 204
    assert http.get(place, headers=bo).json()["status"] == "running"
    http.delete(place, headers=bo)
    assert http.get(place).json()["status"] == "cancelled"


def test_a_finished_run_outlasts_delete(http):
    run = finished(http, SMALL)
    assert http.delete(f"/api/v1/runs/{run['id']}").status_code == 204
    assert http.get(f"/api/v1/runs/{run['id']}").json() == run


@pytest.mark.parametrize(("encoding", "seed"), [("gzip", 103), ("identity", 104)])
def test_events_report_progress_and_then_end_once(app, http, encoding, seed):
    headers = {"accept-encoding": encoding}
    with app.training_held():
        id = start(http, {"seed": seed, "steps": 100}, wait=0).json()["id"]
        asked = http.build_request("GET", f"/api/v1/runs/{id}/events", headers=headers)
        stream = http.send(asked, stream=True)
    assert stream.headers["content-type"].startswith("text/event-stream")
    raw = b"".join(stream.iter_raw())
    # The standard library checks the gzip trailer, which httpx does not.
    *progress, end = events((gzip.decompress(raw) if encoding == "gzip" else raw).decode())
    assert {name for name, _ in progress} == {"progress"}
    done = [run["progress"]["done"] for _, run in progress]
    assert done == sorted(done)
    assert end == ("end", http.get(f"/api/v1/runs/{id}").json())


@pytest.mark.parametrize("part", ["", "/events", "/figures", "/view", "/rows.csv", "/report.html"])
def test_an_unknown_run_is_a_404_problem(http, part):
    answer = http.get(f"/api/v1/runs/nothing{part}")
    assert answer.headers["content-type"] == "application/problem+json"
    assert answer.json()["status"] == answer.status_code == 404


def test_a_stored_run_reads_in_either_language(http):
    run = finished(http, SMALL)
    path = f"/api/v1/runs/{run['id']}"
    asked = http.get(path, params={"lang": "zh"}).json()
    assert asked == http.get(path, headers={"accept-language": "fr, zh-CN;q=0.9, en;q=0.8"}).json()
    assert "准确率" in asked["result"]["findings"][0]
    assert asked["result"]["rows"] == run["result"]["rows"]
    assert "准确率" in http.get(f"{path}/figures", params={"lang": "zh"}).text
    assert http.get(f"{path}?lang=en", headers={"accept-language": "zh"}).json() == run


def test_a_pinned_run_is_drawn_into_the_same_chart(http):
    ours, pinned = finished(http, SMALL), finished(http, {**SMALL, "sizes": [30, 80]})
    alone = http.get(f"/api/v1/runs/{pinned['id']}/figures").json()[0]["figure"]["data"]
    both = http.get(f"/api/v1/runs/{ours['id']}/figures", params={"pin": pinned["id"]}).json()
    drawn = [(trace["x"], trace["y"]) for trace in both[0]["figure"]["data"]]
    assert all((trace["x"], trace["y"]) in drawn for trace in alone)
    assert any(x == [20, 40] for x, _ in drawn)
    other = finished(http, {"repeats": 1}, "line")
    assert http.get(f"/api/v1/runs/{ours['id']}/figures?pin={other['id']}").status_code == 422


def test_a_sweep_gives_one_curve_and_one_csv(http):
    runs = [finished(http, {**SMALL, "hidden": width}) for width in (16, 4)]
    query = {"setting": "hidden", "runs": ",".join(run["id"] for run in runs)}
    (chart,) = http.get("/api/v1/sweeps/figures", params=query).json()
    headline = http.get(f"/api/v1/runs/{runs[1]['id']}/view").json()["measures"][0]
    curve = chart["figure"]["data"][-1]
    assert (curve["x"], curve["y"][0]) == ([4, 16], headline["estimate"]["mean"])
    rows = csv.DictReader(io.StringIO(http.get("/api/v1/sweeps/rows.csv", params=query).text))
    assert [row["hidden"] for row in rows] == ["16"] * 4 + ["4"] * 4
    assert "from 4 to 16" in http.get("/api/v1/sweeps/report.html", params=query).text
    assert (
        "from 4 to 16" in http.get(f"/api/v1/runs/{runs[0]['id']}/report.html", params=query).text
    )
    for setting in ("sizes", "seed", "nothing"):
        answer = http.get("/api/v1/sweeps/figures", params={**query, "setting": setting})
        assert answer.status_code == 422


def test_a_probe_answers_and_names_what_is_wrong_with_a_question(http):
    path = f"/api/v1/runs/{finished(http, SMALL)['id']}/probe"
    answer = http.post(path, json={"row": 0, "input": {"pixels": [0.5] * 64}}).json()
    assert sum(answer["output"]["probabilities"]) == pytest.approx(1, abs=1e-3)
    for question, setting in [
        ({"row": 4}, "row"),
        ({}, "row"),
        ({"row": 0, "input": []}, "input"),
        ({"row": 0, "input": {"pixels": [0.5]}}, "pixels"),
    ]:
        assert [e["setting"] for e in http.post(path, json=question).json()["errors"]] == [setting]


def test_exported_names_are_never_formulas_or_markup(http):
    names = ["=1+1", "@SUM(A1)", "</script><b>x</b>", "-2", "模型"]
    table = "model,id,ood\n" + "".join(f"{n},0.{i + 4},0.{i + 2}\n" for i, n in enumerate(names))
    upload = http.post("/api/v1/datasets?kind=accuracies&filename=a.csv", content=table).json()
    path = f"/api/v1/runs/{finished(http, {'dataset': upload['id']}, 'model-table')['id']}"
    rows = csv.DictReader(io.StringIO(http.get(f"{path}/rows.csv").content.decode("utf-8-sig")))
    assert [row["model"] for row in rows] == ["'=1+1", "'@SUM(A1)", names[2], "'-2", "模型"]
    assert "<b>x</b>" not in http.get(f"{path}/report.html").text


def test_metrics_give_queue_depth_cache_hits_and_trial_times(http):
    finished(http, SMALL)
    text = http.get("/metrics").text
    assert "\nshiftlab_queue_depth " in text
    assert "\nshiftlab_cache_hits_total " in text
    assert '\nshiftlab_trial_seconds_count{experiment="sample-size"} ' in text
