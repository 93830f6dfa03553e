"""A run outlives the back end of the server that made it."""

import io
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np

from shiftlab import kernels
from shiftlab.engine.runs import models
from tests.application import application

# LLR follows the sign of a residual that is as small as rounding, so the back ends part ways.
CHAOTIC = {"dataset": "toy_reviews", "methods": ["llr"], "updates": 60, "attack": "pgd"}
CALM = {"sizes": [40], "steps": 20}


@contextmanager
def server_on(backend, folder):
    """An application that has no model in its cache."""
    for path in folder.glob("trials.db*"):
        path.unlink()
    kernels.backend.cache_clear()
    try:
        with (
            patch.object(kernels, "why_numpy", lambda: "of a test" if backend == "numpy" else None),
            application(folder) as app,
            app.http() as http,
        ):
            assert http.get("/healthz").json()["backend"] == backend
            yield http
    finally:
        kernels.backend.cache_clear()


def stored(backend, folder, lab, settings):
    with server_on(backend, folder) as http:
        run = http.post(f"/api/v1/experiments/{lab}/runs?wait=60", json={"repeats": 1, **settings})
    return f"/api/v1/runs/{run.json()['id']}", run.json()["result"]["rows"]


def test_a_run_from_numpy_is_replayed_in_numpy_by_a_server_with_kernels(tmp_path):
    url, rows = stored("numpy", tmp_path / "old", "adversarial", CHAOTIC)
    _, compiled = stored("numba", tmp_path / "new", "adversarial", CHAOTIC)
    assert compiled[-1]["adversarial_loss"] != rows[-1]["adversarial_loss"]
    with server_on("numba", tmp_path / "old") as http:
        weights = http.get(f"{url}/weights.npz", params={"row": len(rows) - 1})
        replay = http.get(f"{url}/replay", params={"row": len(rows) - 1})
    with server_on("numpy", tmp_path / "old") as http:
        assert http.get(replay.url).raise_for_status().json() == replay.json()
        assert arrays(http.get(weights.url)) == arrays(weights)


def arrays(answer):
    file = np.load(io.BytesIO(answer.raise_for_status().content))
    return {name: file[name].tolist() for name in file}


def test_a_run_from_the_kernels_is_replayed_and_probed_by_a_server_without_them(tmp_path):
    url, (row,) = stored("numba", tmp_path, "sample-size", CALM)
    with server_on("numpy", tmp_path) as http:
        curves = http.get(f"{url}/replay", params={"row": 0}).json()["curves"]
        assert curves["test_accuracy"][-1] == row["test_accuracy"]
        assert http.post(f"{url}/probe", json={"row": 0}).status_code == 200


def test_a_server_without_kernels_gives_out_no_model_that_misses_its_row(tmp_path, monkeypatch):
    url, _rows = stored("numba", tmp_path, "sample-size", CALM)
    # How far the back ends part depends on the processor, so here no model is near enough.
    monkeypatch.setattr(models, "reproduces", lambda *scores: False)
    with server_on("numpy", tmp_path) as http:
        refusal = http.get(f"{url}/weights.npz", params={"row": 0})
    assert refusal.status_code == 409
    assert "compiled kernels" in refusal.text
