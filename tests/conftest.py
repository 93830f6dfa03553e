import gc
import os
from pathlib import Path

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.errors import Refusal
from tests.serving import KEY, serve

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODEL_DATA = Path(__file__).resolve().parents[1] / ".trial_cache" / "data"
MARKERS = {
    "browser": "drives Chromium",
    "cluster": "starts a Dask scheduler",
    "results": "checks the accuracies that a lab is meant to show, over many trained models",
}
# Parallel processes take whole files in this order, and then the rest. With the long ones first,
# no process is left to finish one of them alone.
LONGEST_FIRST = [
    "test_results.py",
    "test_conformance.py",
    "test_cluster.py",
    "browser/*",
    "test_docs.py",
    "test_openapi.py",
    "test_wheel.py",
    "released/*",
    "web/*",
    "engine/*",
]


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def _turn(item):
    turns = (turn for turn, pattern in enumerate(LONGEST_FIRST) if item.path.match(pattern))
    return next(turns, len(LONGEST_FIRST))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """A test's fixtures and file say what it needs, so no marker has to be written by hand."""
    for item in items:
        if "profile" in item.fixturenames:
            item.add_marker("browser")
        if {"cluster", "pair"} & set(item.fixturenames) and item.path.name == "test_cluster.py":
            item.add_marker("cluster")
        if item.path.name == "test_results.py":
            item.add_marker("results")
    if hasattr(config, "workerinput"):  # pytest-xdist gives this to each parallel process.
        items.sort(key=_turn)


def pytest_collection_finish():
    # The imported libraries live to the end, so the garbage collector need not walk them again.
    gc.freeze()


@pytest.fixture(scope="session")
def mirror():
    """A folder that holds the public data sets, laid out for SHIFTLAB_DATA_MIRROR."""
    if not PUBLIC_DATA.is_dir():
        reason = f"the public data sets are not at {PUBLIC_DATA}"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def with_model():
    """A data folder with the real pretrained model, which is the only download from the internet.

    The folder outlives the tests, so all their processes share the model and its embeddings.
    """
    datasets = Datasets(MODEL_DATA, str(PUBLIC_DATA))
    try:
        datasets.fetch("pretrained")
    except Refusal as refusal:
        pytest.fail(str(refusal)) if os.environ.get("CI") else pytest.skip(str(refusal))
    return datasets


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for the tests that leave it as they found it. It has the public data if we do."""
    env = {"SHIFTLAB_DATA_MIRROR": PUBLIC_DATA}
    with serve(tmp_path_factory.mktemp("data"), "--workers", 2, env=env) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """A server of this file's own, which asks for the access key `KEY`."""
    with serve(tmp_path_factory.mktemp("locked"), "--access-key", KEY) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def http(server):
    with server.http() as client:
        yield client


@pytest.fixture
def anyio_backend():
    return "asyncio"
