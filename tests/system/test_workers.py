"""A server's real workers give the rows that this process gives."""

import sys

import psutil

from shiftlab import Client
from shiftlab.data.datasets import Datasets
from shiftlab.data.public.embeddings import FILE
from shiftlab.kernels import backend
from shiftlab.labs.line.lab import LINE
from tests.application import application
from tests.labs.compute import compute
from tests.labs.line.test_pretrained import TINY
from tests.serving import serve


def test_rows_are_identical_with_one_worker_or_two_and_after_the_cache_is_wiped(server, tmp_path):
    small = {
        "line": {"sizes": [8, 64], "mixture_sizes": [256]},
        "sample-size": {"steps": 30},
        "augmentation": {"steps": 30},
        "label-noise": {"steps": 30, "rates": [0.2]},
        "debias": {"steps": 50},
        "adversarial": {"updates": 24, "attack_steps": 2},
    }

    with application(tmp_path) as empty, empty.client() as fresh, Client(server.url) as pair:
        for id, given in small.items():
            assert fresh.run(id, repeats=2, **given).rows == pair.run(id, repeats=2, **given).rows


def test_a_server_says_how_to_get_the_model_and_then_its_workers_use_it(tmp_path, with_model):
    settings = TINY | {"models": ["pretrained"], "mixtures": [{"A": 1}], "sizes": [8], "repeats": 1}
    path = "/api/v1/experiments/line/runs?wait=60"
    with serve(tmp_path) as server, server.http() as http:
        assert "shiftlab data fetch" in http.post(path, json=settings).json()["error"]["detail"]
        Datasets(tmp_path, str(with_model.folder / "public")).fetch("pretrained")
        run = http.post(path, json=settings).json()
        assert run["result"]["rows"] == compute(LINE, with_model, **settings).rows
        question = {"row": 0, "input": {"text": "Divine soup"}}
        assert http.post(f"/api/v1/runs/{run['id']}/probe", json=question).is_success
    assert (tmp_path / FILE).exists()


def test_a_server_names_its_back_end_and_only_its_workers_load_the_kernels(server, http):
    def libraries(process):
        return " ".join(region.path for region in process.memory_maps())

    assert http.get("/healthz").json()["backend"] == backend()
    assert ("Models train on kernels" in server.log) == (backend() == "numba")
    if sys.platform == "linux" and backend() == "numba":
        assert "llvmlite" not in libraries(psutil.Process(server.process.pid))
        assert any("llvmlite" in libraries(worker) for worker in server.workers())
        assert not any("/numba/" in libraries(worker) for worker in server.workers())


def test_without_the_kernels_a_server_says_why_and_trains_in_numpy(tmp_path):
    with serve(tmp_path, env={"SHIFTLAB_NO_KERNELS": 1}) as server, server.http() as http:
        assert "in NumPy, which is slower, because SHIFTLAB_NO_KERNELS is set" in server.log
        assert http.get("/healthz").json()["backend"] == "numpy"
        small = {"repeats": 1, "sizes": [20], "steps": 20}
        run = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=small)
        assert run.json()["status"] == "done"
