"""The conformance suite checks each lab's weights. These check the routes and the notebook."""

import csv
import io
import json
import socket
from tempfile import TemporaryDirectory

import nbformat
import pytest
from nbclient import NotebookClient
from scipy.special import logit
from scipy.stats import linregress
from traitlets.config import Config

from shiftlab import ApiError, Client
from tests.labs.documented import reproduces
from tests.labs.line.own_model import SMALL, lexicon

API = "/api/v1"
PLOTLY = "application/vnd.plotly.v1+json"


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as connected:
        yield connected


def test_every_trained_row_has_its_weights_and_no_other(client):
    run = client.run("line", **SMALL)
    for index, row in enumerate(run.rows):
        file = run.weights(index)
        assert file["tests"].tolist() == ["id_accuracy", "ood_accuracy"]
        assert all(reproduces(file, test, row[test]) for test in file["tests"])
        assert not reproduces(file, "id_accuracy", row["ood_accuracy"])
    for row in -1, len(run.rows):
        with pytest.raises(ApiError) as refusal:
            run.weights(row)
        assert "row" in refusal.value.errors
    with pytest.raises(ApiError, match="diverged"):
        client.run("debias", methods=["none"], repeats=1, steps=20, learning_rate=100).weights(0)


def test_hidden_labels_stay_out_of_the_weights(client):
    file = client.run("line", **SMALL, ood_labels="hidden").weights(0)
    assert [name for name in file if name.startswith("ood")] == []


def test_the_fit_is_scipys_line_through_the_rows(http, client):
    table = "model,=in,out\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}{n}\n" for n in range(4))
    upload = http.post(f"{API}/datasets?kind=accuracies&ood_column=out", content=table).json()["id"]
    listed = client.run("model-table", dataset=upload, id_column="=in", ood_column="out")
    for run in client.run("line", **SMALL), listed:
        [fit] = csv.DictReader(io.StringIO(run.fit_csv()))
        points = [(row["id_accuracy"], row["ood_accuracy"]) for row in run.rows if row["baseline"]]
        line = linregress(*logit(points).T)
        found = [float(fit[name]) for name in ("slope", "intercept", "r2", "points")]
        assert found == pytest.approx([line.slope, line.intercept, line.rvalue**2, len(points)])
    assert (fit["id_test"], fit["ood_test"], fit["scale"]) == ("'=in", "out", "logit")
    with pytest.raises(ApiError, match="trains no model"):
        listed.weights(0)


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
