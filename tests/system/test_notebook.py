"""The exported notebook, run by a real Jupyter kernel."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from tempfile import TemporaryDirectory
from threading import Thread

import nbformat
import pytest
from nbclient import NotebookClient
from traitlets.config import Config

from shiftlab import Client
from tests.labs.line.own_model import SMALL, lexicon

PLOTLY = "application/vnd.plotly.v1+json"


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as connected:
        yield connected


@pytest.fixture(autouse=True)
def _no_files_at_home(tmp_path, monkeypatch):
    for name in "IPYTHONDIR", "JUPYTER_DATA_DIR", "SHIFTLAB_DATA_DIR":
        monkeypatch.setenv(name, str(tmp_path))


def executed(text, folder, missing=()):
    """What the notebook prints, and the series of each chart that it draws.

    missing: the packages that its kernel cannot import.
    """
    notebook = nbformat.reads(text, 4)
    nbformat.validate(notebook)
    hide = f"import sys; sys.modules.update(dict.fromkeys({missing!r}))"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(hide))
    # A port that Jupyter has chosen could be taken by another test before the kernel binds it.
    with TemporaryDirectory() as sockets:
        config = Config(KernelManager={"transport": "ipc", "ip": f"{sockets}/kernel"})
        NotebookClient(notebook, config=config, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    charts = [output.data[PLOTLY] for output in outputs if PLOTLY in output.get("data", {})]
    return "".join(output.get("text", "") for output in outputs), [*map(points, charts)]


def points(figure):
    return [(trace.get("name"), trace["x"], trace["y"]) for trace in figure["data"]]


@pytest.fixture(scope="module")
def view(server, client):
    """The notebook of a run with a pin, an entry and a grid, its run, and the charts on screen."""
    run, pinned = client.run("line", **SMALL), client.run("line", **SMALL, unseen_share=0.9)
    drawn_in = {"pin": pinned.id, "entry": run.evaluate(lexicon)["id"]}
    grid = {"settings": "unseen_share", "runs": f"{run.id},{pinned.id}"}
    words = {f"grid_{name}": value for name, value in grid.items()}
    words |= {"title": "<script>'\"", "question": "[a](b)"}

    def get(path, query):
        return client._request("GET", path, query=query)

    lead, *others = get(f"/runs/{run.id}/figures", drawn_in).json()
    charts = [lead, *get("/grids", grid).json()["figures"], *others]
    text = get(f"/runs/{run.id}/notebook.ipynb", drawn_in | words).text
    return text, run, [points(chart["figure"]) for chart in charts]


@pytest.mark.parametrize("missing", [["shiftlab"], ["shiftlab", "plotly"]], ids="+".join)
def test_without_shiftlab_the_notebook_draws_the_whole_view(view, tmp_path, missing):
    text, _run, on_screen = view
    assert not {*"<["} & {*json.loads(text)["cells"][0]["source"]}
    assert "%pip install PATH" in text
    assert "install shiftlab" not in text
    printed, charts = executed(text, tmp_path, missing)
    assert charts == on_screen
    assert "Shiftlab is not installed" in printed


def test_with_its_server_the_notebook_runs_the_view_again(view, tmp_path):
    text, run, on_screen = view
    printed, charts = executed(text, tmp_path)
    assert all(finding in printed for finding in run.findings)
    assert "trained here" not in printed
    assert charts[:-1] == on_screen


class BadGateway(BaseHTTPRequestHandler):
    """nginx answers so for a server that has stopped."""

    def do_GET(self):
        self.send_error(502)

    def log_message(self, *_parts):
        pass


@pytest.mark.parametrize("has_proxy", [False, True], ids=["stopped", "behind a proxy"])
def test_without_its_server_it_trains_by_itself(server, client, tmp_path, monkeypatch, has_proxy):
    monkeypatch.setenv("SHIFTLAB_WORKERS", "1")
    run = client.run("line", **SMALL)
    with HTTPServer(("127.0.0.1", 0), BadGateway, bind_and_activate=False) as gone:
        gone.server_bind()
        if has_proxy:
            gone.server_activate()
            Thread(target=gone.handle_request, daemon=True).start()
        text = run.notebook().replace(server.url, f"http://127.0.0.1:{gone.server_port}")
        printed, charts = executed(text, tmp_path)
    assert ("502" in printed) == has_proxy
    assert "trained here" in printed
    assert run.findings[0] in printed
    assert charts[-1] == charts[0]
