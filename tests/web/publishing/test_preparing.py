"""Preparing a lesson or a link, on a real server and on a data folder."""

import re
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import shiftlab
from shiftlab.i18n import say
from shiftlab.settings import server_settings
from shiftlab.teaching.publishing.preparing import KEPT_DAYS, MAX_AT_ONCE
from shiftlab.web.application import running
from shiftlab.web.server import in_background
from tests.commands import run_command
from tests.serving import eventually, serve
from tests.teaching.lessons.sample import WITH_REPLAY

PREPARATIONS = "/api/v1/preparations"


def slow_link(seed, updates=300):
    settings = f"methods=pgd&repeats=1&updates={updates}&seed={seed}"
    return f"/lab/adversarial?{settings}&view.controls=epsilon"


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
        ({"target": "lines"}, 422, "Give one of line, digits"),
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


def test_the_lecturers_preparation_goes_first_and_nobody_else_stops_it(tmp_path):
    with serve(tmp_path) as server, server.http() as http, server.as_lecturer() as lecturer:
        others = [
            http.post(PREPARATIONS, json={"target": slow_link(n, 40)}).headers["location"]
            for n in range(MAX_AT_ONCE)
        ]
        own = lecturer.post(PREPARATIONS, json={"target": slow_link(9, 40)}).headers["location"]
        before = [http.get(place).json()["done"] for place in others]
        eventually(lambda: http.get(own).json()["done"] >= 3)
        # Each may finish the one run that it had under way.
        after = [http.get(place).json()["done"] for place in others]
        assert all(now <= then + 1 for now, then in zip(after, before, strict=True))
        assert http.delete(own).status_code == 403
        assert http.delete(others[0], headers={"shiftlab-client": "another"}).status_code == 403
        for place in own, others[0]:
            assert lecturer.delete(place).json()["status"] == "stopped"
        eventually(lambda: http.get(others[1]).json()["done"] > after[1])


def test_preparations_are_few_yield_to_a_visitor_stop_and_resume_after_a_restart(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        *started, refused = (
            http.post(PREPARATIONS, json={"target": slow_link(n)}) for n in range(MAX_AT_ONCE + 1)
        )
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "10")
        assert http.post(PREPARATIONS, json={"target": slow_link(0)}).status_code == 202

        small = {"repeats": 1, "sizes": [20], "steps": 10}
        visitor = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=small).json()
        assert visitor["status"] == "done"
        first, *others = (answer.headers["location"] for answer in started)
        assert [http.delete(place).json()["status"] for place in others] == ["stopped"] * 2
        eventually(lambda: http.get(first).json()["done"])
        stopped = http.delete(first).json()
        assert 0 < stopped["stored"] < stopped["runs"]
        eventually(lambda: "shiftlab_unfinished_runs 0.0" in http.get("/metrics").text)
        assert "Traceback" not in server.log

    with serve(tmp_path) as server, server.http() as http:
        assert "restarted" in http.get(first).json()["detail"]
        resumed = http.post(PREPARATIONS, json={"target": slow_link(0)}).json()
        # A run may finish as it is stopped, or between the start and the reply.
        assert resumed["id"] == stopped["id"]
        assert stopped["stored"] <= resumed["stored"] < resumed["runs"]
        assert resumed["seconds"] <= stopped["seconds"] < started[0].json()["seconds"]

        with ThreadPoolExecutor() as threads:
            watching = threads.submit(http.get, first, params={"wait": 60})
            eventually(lambda: http.get(first).json()["stored"] > resumed["stored"])
            server.process.send_signal(signal.SIGTERM)
            assert watching.result().json()["status"] in ("running", "stopped")


def test_preparing_leaves_a_part_of_the_quota_to_visitors(tmp_path):
    link = "/lab/sample-size?repeats=1&sizes=20&steps=10&view.controls=test_flips,train_shift"
    flags = "--quota-mb", "0.08"
    with serve(tmp_path, *flags) as server, shiftlab.Client(server.url) as client:
        with pytest.raises(shiftlab.RunFailed, match="75% of the server's quota"):
            client.prepare(link)
        assert client.estimate(link)["stored"] > 0
        assert client.run("sample-size", repeats=1, sizes=[20], steps=10, seed=1).rows


def test_the_command_prepares_a_file_in_the_data_folder_and_protects_its_replays(tmp_path):
    file, data = tmp_path / "lesson.md", tmp_path / "data"
    file.write_text(WITH_REPLAY)
    flags = "--data-dir", data
    cost = run_command("prepare", file, "--dry-run", *flags)
    assert cost.returncode == 0
    assert "all 3 runs that the controls can reach (100%). It will take about" in cost.stdout
    assert "Ready" not in cost.stdout

    done = run_command("prepare", file, *flags)
    assert done.stdout.splitlines()[0] == cost.stdout.strip()
    assert "Ready for a class" in done.stdout
    with closing(sqlite3.connect(data / "trials.db")) as cache:
        query = "SELECT count(*) FROM uses WHERE used > ?"
        assert cache.execute(query, [time.time() + 86400]).fetchone() == (2,)

    missing = run_command("prepare", tmp_path / "gone.md", *flags)
    assert missing.returncode == 1
    assert "gone.md: No such file" in missing.stderr


@pytest.mark.anyio
async def test_warming_up_prepares_the_built_in_lessons(tmp_path, monkeypatch):
    monkeypatch.setattr("shiftlab.web.server.LABS", {})
    monkeypatch.setattr("shiftlab.web.publishing.preparations.BUILT_IN", ["line"])
    settings = server_settings(data_dir=tmp_path, workers=1, no_warm=False)
    async with running(settings) as app:
        await in_background(app, settings)
        coverage = await app.state.preparations.coverage("line", 10)
        runs = {point.run: point.params["mixture_models"][0] for point in coverage.points}
        offline = {run for run, model in runs.items() if not model.startswith("pretrained")}
        assert app.state.runs.storage.runs.finished(runs) == offline < set(runs)
        assert not (tmp_path / "public").exists()
        assert "does not make unasked" in say(
            app.state.preparations.preparer.find(coverage.id).failure.message
        )
