"""The exported notebook, run by a real Jupyter kernel."""

import json
import socket
from tempfile import TemporaryDirectory

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

from shiftlab import Client
from tests.labs.line.own_model import SMALL, lexicon

API = "/api/v1"


PLOTLY = "application/vnd.plotly.v1+json"


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as connected:
        yield connected


@pytest.fixture(autouse=True)
def _no_files_at_home(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR", "SHIFTLAB_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path))


def executed(text, folder):
    """What the notebook prints, and the series of each chart that it draws."""
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    # A port that Jupyter has chosen could be taken by another test before the kernel binds it.
    with TemporaryDirectory() as sockets:
        config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
        NotebookClient(notebook, config=config, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    charts = [output.data[PLOTLY]["data"] for output in outputs if PLOTLY in output.get("data", {})]
    return "".join(output.get("text", "") for output in outputs), charts


def test_the_notebook_reruns_the_whole_view_and_redraws_its_charts(http, client, tmp_path):
    run, pinned = client.run("line", **SMALL), client.run("line", **SMALL, unseen_share=0.9)
    drawn_in = {"pin": pinned.id, "entry": run.evaluate(lexicon)["id"]}
    grid = {"settings": "unseen_share", "runs": f"{run.id},{pinned.id}"}
    words = {f"grid_{name}": value for name, value in grid.items()}
    words |= {"title": "<script>'\"", "question": "[a](b)"}
    text = http.get(f"{API}/runs/{run.id}/notebook.ipynb", params=drawn_in | words).text
    assert not {*"<["} & {*json.loads(text)["cells"][0]["source"]}

    printed, charts = executed(text, tmp_path)
    assert all(finding in printed for finding in run.findings)
    on_screen = http.get(f"{API}/runs/{run.id}/figures", params=drawn_in).json()
    on_screen += http.get(f"{API}/grids", params=grid).json()["figures"]

    def points(traces):
        return [(trace.get("name"), trace["x"], trace["y"]) for trace in traces]

    assert [*map(points, charts)] == [points(chart["figure"]["data"]) for chart in on_screen]


def test_without_its_server_the_notebook_trains_by_itself(server, client, tmp_path, monkeypatch):
    monkeypatch.setenv("SHIFTLAB_WORKERS", "1")
    run = client.run("line", **SMALL)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        gone = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        printed, charts = executed(run.notebook().replace(server.url, gone), tmp_path)
    assert "trained here" in printed
    assert run.findings[0] in printed
    assert len(charts) == len(run.figures)
