import os
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing

import httpx
import psutil
import pytest

from tests.commands import COMMAND, environment, run_command
from tests.serving import eventually, serve

RUNS = "/api/v1/experiments/sample-size/runs"
SMALL = {"repeats": 1, "sizes": [20], "steps": 10}
LONG = {"repeats": 6, "steps": 1500, "sizes": [100, 200]}


def alive(processes):
    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [process for process in processes if is_alive(process)]


def under_way(http):
    place = http.post(RUNS, json=LONG).headers["location"]
    eventually(lambda: http.get(place).json()["progress"]["done"])
    return place


def finish(http, place):
    return eventually(lambda: (r := http.get(f"{place}?wait=20").json())["status"] == "done" and r)


@pytest.fixture(scope="module")
def undisturbed(server):
    with server.http() as http:
        id = http.post(RUNS, json=LONG).json()["id"]
        return finish(http, f"/api/v1/runs/{id}")["result"]


def refusal(*flags):
    done = run_command("serve", "--no-browser", "--port", 0, *flags)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    return line


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_ctrl_c_stops_the_server_and_its_workers_despite_work_and_open_streams(tmp_path):
    with serve(tmp_path, "--workers", 2) as server, server.http() as http:
        place, children = under_way(http), server.children()
        with http.stream("GET", f"{place}/events") as stream:
            os.killpg(server.process.pid, signal.SIGINT)  # as a terminal does
            assert "event: end" not in stream.read().decode()
        assert server.process.wait(60) == 0
        eventually(lambda: not alive(children))
        assert len(server.log.splitlines()) == 4, "only the greeting"


@pytest.mark.parametrize("presses", [1, 2])
def test_requests_that_outlast_ctrl_c_are_dropped_without_a_traceback(tmp_path, presses):
    with serve(tmp_path) as server, socket.create_connection(("127.0.0.1", server.port)) as slow:
        greeting = eventually(lambda: "Sign in" in server.log and server.log)
        head = "POST /api/v1/lessons HTTP/1.1", "host: localhost", "content-length: 9"
        slow.sendall("\r\n".join([*head, "expect: 100-continue", "", ""]).encode())
        assert b"100 Continue" in slow.recv(100)
        for _press in range(presses):
            os.killpg(server.process.pid, signal.SIGINT)
            time.sleep(0.2)
        assert server.process.wait(60) == 0
        assert server.log == greeting


def test_after_sigkill_no_worker_is_left_and_runs_open_or_resume(tmp_path, undisturbed):
    with serve(tmp_path, "--workers", 2) as server, server.http() as http:
        finished = http.post(f"{RUNS}?wait=60", json=SMALL).json()
        figures = http.get(f"/api/v1/runs/{finished['id']}/figures").json()
        place, children = under_way(http), server.children()
        assert len(server.workers()) == 2
        server.process.kill()
        eventually(lambda: not alive(children))
    with serve(tmp_path, "--port", server.port) as server, server.http() as http:
        assert http.get(f"/api/v1/runs/{finished['id']}").json() == finished
        assert http.get(f"/api/v1/runs/{finished['id']}/figures").json() == figures
        assert http.get(finished["url"]).status_code == 200
        eventually(lambda: "trial_seconds_count" in http.get("/metrics").text)  # unasked
        resumed = finish(http, place)
    assert resumed["progress"]["cached"] > 0
    assert resumed["result"] == undisturbed


def test_killing_every_worker_mid_run_changes_no_row(tmp_path, undisturbed):
    with serve(tmp_path, "--workers", 2) as server, server.http() as http:
        place = under_way(http)
        for worker in server.workers():
            worker.kill()
        assert finish(http, place)["result"] == undisturbed
        assert "shiftlab_trial_retries_total 0.0" not in http.get("/metrics").text


def test_warming_up_computes_the_defaults_unasked_and_downloads_nothing(tmp_path, mirror):
    with serve(tmp_path, warm=True, env={"SHIFTLAB_DATA_MIRROR": mirror}) as server:
        for experiment in ("line", "sample-size"):
            resolved = httpx.post(f"{server.url}/api/v1/experiments/{experiment}/resolve", json={})
            place = f"{server.url}/api/v1/runs/{resolved.json()['run']}"
            eventually(lambda place=place: httpx.get(place).json()["status"] == "done")
    assert not (tmp_path / "public").exists()


def test_without_the_public_data_a_run_says_how_to_get_it_and_a_later_try_succeeds(
    tmp_path, mirror
):
    link = tmp_path / "mirror"
    with (
        serve(tmp_path / "data", env={"SHIFTLAB_DATA_MIRROR": link}) as server,
        server.http() as http,
    ):
        needy = [("model-table", {}), ("line", {"dataset": "real_reviews", "repeats": 1})]

        def runs():
            path = "/api/v1/experiments/{}/runs?wait=60"
            return [http.post(path.format(id), json=settings).json() for id, settings in needy]

        for run in runs():
            assert (run["status"], run["error"]["status"]) == ("failed", 503)
            assert "shiftlab data fetch" in run["error"]["detail"]
        assert http.post(f"{RUNS}?wait=60", json=SMALL).json()["status"] == "done"
        link.symlink_to(mirror)
        assert [run["status"] for run in runs()] == ["done", "done"]


def test_a_port_in_use_is_one_line_and_creates_no_store(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", port, "--data-dir", tmp_path)
    assert not contents(tmp_path)


def test_an_unusable_data_folder_is_one_line(tmp_path):
    # A file in the folder's place stops root too, which permissions would not.
    (tmp_path / "file").write_text("mine")
    assert "Cannot use the data folder" in refusal("--data-dir", tmp_path / "file" / "data")
    (tmp_path / "runs.db").write_text("not a database, but somebody's file" * 10)
    before = contents(tmp_path)
    assert "runs.db: file is not a database" in refusal("--data-dir", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["runs.db", "trials.db"])
def test_a_store_from_a_newer_version_is_one_line_and_stays_untouched(tmp_path, name):
    run_command("prune", "--data-dir", tmp_path).check_returncode()
    with closing(sqlite3.connect(tmp_path / name)) as db:
        db.execute("PRAGMA user_version = 99")
    before = contents(tmp_path)
    assert "newer Shiftlab" in refusal("--data-dir", tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--workers", 0), ("--port", 70000), ("--public-url", "example.edu"), ("--access-key", "a b")],
)
def test_a_bad_flag_is_one_line_that_names_it(tmp_path, flag, value):
    assert flag in refusal("--data-dir", tmp_path, flag, value)


def test_the_bare_command_reads_variables_and_opens_a_browser(tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    variables = {"PORT": 0, "WORKERS": 1, "NO_WARM": 1, "DATA_DIR": tmp_path, "ACCESS_KEY": "k"}
    env = environment(BROWSER=browser, **{f"SHIFTLAB_{k}": v for k, v in variables.items()})
    with subprocess.Popen(COMMAND, env=env, stdout=subprocess.DEVNULL) as process:
        try:
            address = eventually(lambda: opened.exists() and opened.read_text().strip())
            with httpx.Client(follow_redirects=True) as http:
                assert http.get(address).status_code == 200
                assert http.get(httpx.URL(address).join("/healthz")).json()["workers"] == 1
            assert httpx.get(address).status_code == 403, "the browser's link works only once"
        finally:
            process.terminate()
