"""Preparing a lesson or a link, through the API and on a data folder."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

import shiftlab
from shiftlab.settings import server_settings
from shiftlab.teaching.lessons import store
from shiftlab.teaching.publishing.preparing import KEPT_DAYS
from shiftlab.web.application import running
from shiftlab.web.server import in_background
from tests.application import application, call_command, without_workers
from tests.teaching.lessons.sample import SAMPLE, WITH_REPLAY

PREPARATIONS = "/api/v1/preparations"


def jobs_done(http):
    counts = re.findall(r"^shiftlab_trial_seconds_count\S* (\S+)", http.get("/metrics").text, re.M)
    return sum(map(float, counts))


def test_the_cost_comes_first_and_then_every_stop_is_ready(http):
    lesson = http.post("/api/v1/lessons", content=WITH_REPLAY.replace("=60", "=61")).json()
    asked, before = {"target": lesson["url"]}, jobs_done(http)
    cost = http.post(f"{PREPARATIONS}/estimate", json=asked).json()
    assert (cost["status"], cost["runs"], cost["share"], cost["stored"]) == ("planned", 3, 1, 0)
    assert cost["seconds"] > 0
    assert "all 3 runs" in cost["summary"]
    assert jobs_done(http) == before
    assert http.get(f"{PREPARATIONS}/{cost['id']}").status_code == 404

    started = http.post(PREPARATIONS, json=asked)
    assert started.status_code == 202
    done = http.get(started.headers["location"], params={"wait": 60, "lang": "zh"}).json()
    assert (done["id"], done["status"], done["done"], done["seconds"]) == (cost["id"], "done", 3, 0)
    assert done["kept_until"] == pytest.approx(time.time() + KEPT_DAYS * 86400, abs=600)
    assert "已可用于上课" in done["summary"]
    for step in lesson["steps"]:
        stops = [{name: stop["value"]} for name in step["stops"] for stop in step["stops"][name]]
        for stop in stops:
            path = f"/api/v1/experiments/{step['experiment']}/runs"
            assert http.post(path, json=step["settings"] | stop).json()["status"] == "done"


def test_a_link_to_a_run_is_prepared_like_the_link_to_its_settings(http):
    settings = {"repeats": 1, "sizes": [20], "steps": 10}
    run = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=settings).json()
    by_run, by_settings = (
        http.post(f"{PREPARATIONS}/estimate", json={"target": target}).json()
        for target in (
            f"{run['url']}?view.controls=train_shift&key=k",
            "/lab/sample-size?repeats=1&sizes=20&steps=10&view.controls=train_shift",
        )
    )
    assert by_run == by_settings
    assert by_run["runs"] == 4


@pytest.mark.parametrize(
    ("asked", "status", "words"),
    [
        ({"target": "lines"}, 422, "Give one of shift, line, digits"),
        ({"target": "https://example.edu/?key=secret"}, 422, "“https://example.edu/” is neither"),
        ({"target": "/lab/lime"}, 422, "sample-size"),
        ({"target": "/lab/line?repeats=0"}, 422, "repeats must be"),
        ({"target": "line", "minutes": 61}, 422, "minutes must be a number from 0 to 60"),
        ({"target": "/r/" + "0" * 32}, 404, "no run with that id"),
        ({"target": "0" * 32}, 404, "no such lesson"),
    ],
)
def test_what_cannot_be_prepared_is_refused_with_its_reason(http, asked, status, words):
    answer = http.post(PREPARATIONS, json=asked)
    assert answer.status_code == status
    assert words in answer.json()["detail"]


def test_preparing_leaves_a_part_of_the_quota_to_visitors(tmp_path):
    link = "/lab/sample-size?repeats=1&sizes=20&steps=10&view.controls=test_flips,train_shift"
    with application(tmp_path, quota_mb=0.08) as app, app.client() as client:
        with pytest.raises(shiftlab.RunFailed, match="75% of the server's quota"):
            client.prepare(link)
        assert client.estimate(link)["stored"] > 0
        assert client.run("sample-size", repeats=1, sizes=[20], steps=10, seed=1).rows


def test_the_command_prepares_a_file_in_the_data_folder_and_protects_its_replays(tmp_path):
    file, data = tmp_path / "lesson.md", tmp_path / "data"
    file.write_text(WITH_REPLAY)
    flags = "--data-dir", data
    cost = call_command("prepare", file, "--dry-run", *flags)
    assert cost.returncode == 0
    assert "all 3 runs that the controls can reach (100%). It will take about" in cost.stdout
    assert "Ready" not in cost.stdout

    done = call_command("prepare", file, *flags)
    assert done.stdout.splitlines()[0] == cost.stdout.strip()
    assert "Ready for a class" in done.stdout
    with closing(sqlite3.connect(data / "trials.db")) as cache:
        query = "SELECT count(*) FROM uses WHERE used > ?"
        assert cache.execute(query, [time.time() + 86400]).fetchone() == (2,)

    missing = call_command("prepare", tmp_path / "gone.md", *flags)
    assert missing.returncode == 1
    assert "gone.md: No such file" in missing.stderr


@pytest.mark.anyio
async def test_warming_up_prepares_the_built_in_lessons_and_downloads_nothing(
    tmp_path, monkeypatch
):
    source = f"{SAMPLE}\n## Pretrained\n\n```step\nlink: /lab/line?models=pretrained\n```\n"
    monkeypatch.setattr(store, "BUILT_IN", ["line"])
    monkeypatch.setattr(store, "built_in_source", lambda id, code: source)
    settings = server_settings(data_dir=tmp_path, no_warm=False)
    with without_workers():
        async with running(settings) as app:
            monkeypatch.setattr("shiftlab.web.server.LABS", {})
            await in_background(app, settings)
            coverage = await app.state.preparations.coverage("line", 10)
            runs = {point.run: point.params for point in coverage.points}
            offline = {run for run, params in runs.items() if "models" not in params}
            assert set() < app.state.runs.storage.runs.finished(runs) == offline < set(runs)
            [mistake] = app.state.preparations.preparer.find(coverage.id).mistakes["en"]
    assert not (tmp_path / "public").exists()
    assert "does not make unasked" in mistake.reason
