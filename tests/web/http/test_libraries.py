import json
import pickle
import re
import threading
from pathlib import Path

import plotly.graph_objects as go
import pytest

import shiftlab.static
from shiftlab.data.datasets import Datasets
from shiftlab.web import sandbox
from shiftlab.web.http import libraries
from tests.application import application
from tests.libraries import provide
from tests.teaching.lessons.exercises import LESSON

SMALL = {"repeats": 1, "steps": 20, "sizes": [20, 40]}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """An application whose mirror is empty."""
    folder = tmp_path_factory.mktemp("libraries")
    with application(folder, data_mirror=str(folder / "none")) as running, running.http() as http:
        yield folder, http


def plotly_of(http):
    data = re.search(r'id="page-data">(.*?)</script>', http.get("/").text)[1]
    return http.get(json.loads(data)["plotly"])


def test_pages_and_reports_take_the_small_plotly_once_the_server_has_it(own):
    folder, http = own
    whole = plotly_of(http)
    provide(folder, "plotly")
    small = plotly_of(http)
    assert small.num_bytes_downloaded < 0.5e6 < 1e6 < whole.num_bytes_downloaded
    assert http.get(whole.url).content == whole.content
    run = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=SMALL).json()
    report = http.get(f"/api/v1/runs/{run['id']}/report.html").text
    assert "plotly.js (cartesian" in report
    assert len(report) < 2e6
    # Another process writes a large run's report.
    copy = pickle.loads(pickle.dumps(libraries.Libraries(Datasets(folder))))
    assert copy.plotly([{"data": [{"type": "surface"}]}]).size > 4e6 > copy.plotly().size


def test_our_code_names_no_type_of_trace_that_the_small_plotly_lacks():
    root = Path(shiftlab.static.__file__).parents[1]
    paths = [
        *root.glob("app/**/*.py"),
        *root.glob("static/**/*.js"),
        *root.glob("examples/**/*.py"),
    ]
    source = " ".join(path.read_text(encoding="utf-8") for path in paths)
    named = set(re.findall(r'\btype"?(?:: |=)"(\w+)"', source))
    traces = {name for name in named if hasattr(go.Figure, f"add_{name}")}
    assert {"scatter", "bar"} <= traces <= set(libraries.CARTESIAN_TRACES)


def test_preparing_an_exercise_fetches_python_or_says_why_not(tmp_path, monkeypatch):
    monkeypatch.setattr(libraries, "PAUSE_SECONDS", -1)
    folder, mirror = tmp_path / "data", tmp_path / "stick"
    with application(folder, data_mirror=str(mirror / "public")) as app, app.http() as http:
        asked = {"target": http.post("/api/v1/lessons", content=LESSON).json()["url"]}
        first = http.post("/api/v1/preparations?wait=60", json=asked).json()
        assert first["status"] == "done"
        assert "`shiftlab data fetch pyodide`" in first["summary"]
        provide(mirror, "pyodide")
        assert "pyodide" not in http.post("/api/v1/preparations?wait=60", json=asked).text
    assert Datasets(folder).has("pyodide")


def test_visitors_share_one_download_of_python_and_are_told_why_it_failed(own, monkeypatch):
    _folder, http = own
    real, go_on, fetched = Datasets.library, threading.Event(), []

    def slow(datasets, name):
        fetched.append(name)
        go_on.wait()
        return real(datasets, name)

    monkeypatch.setattr(Datasets, "library", slow)
    monkeypatch.setattr(libraries, "PAUSE_SECONDS", 1000)
    monkeypatch.setattr(sandbox, "WAIT_SECONDS", 0.01)
    assert [http.get("/static/sandbox/files.json").status_code for _ in range(2)] == [202, 202]
    monkeypatch.setattr(sandbox, "WAIT_SECONDS", 60)
    go_on.set()
    for _visitor in range(2):
        assert "data fetch pyodide" in http.get("/static/sandbox/files.json").json()["detail"]
    assert fetched == ["pyodide"]

    monkeypatch.setattr(libraries, "PAUSE_SECONDS", -1)
    monkeypatch.setattr(Datasets, "library", lambda datasets, name: {"pyodide.mjs": b"export {}"})
    first, *_rest = http.get("/static/sandbox/files.json").json()
    assert http.get(first["url"]).content == b"export {}"
