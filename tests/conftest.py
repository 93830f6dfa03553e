import gc
import os
from pathlib import Path
from unittest.mock import patch

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.data.public import pretrained
from shiftlab.data.public.download import DownloadError
from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.errors import Refusal
from shiftlab.kit.methods import TABLES
from tests.application import application
from tests.libraries import provide
from tests.serving import KEY, serve

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MODEL_DATA = Path(__file__).resolve().parents[1] / ".trial_cache" / "data"
# A test has the marker of each of these folders that it is in. The Makefile chooses by them.
MARKERS = {
    "browser": "drives a browser",
    "system": "needs real sockets, signals or interpreters",
    "results": "checks the accuracies that a lab is meant to show, over many trained models",
    "deployment": "runs nginx, Dask, pdflatex or the installed wheel",
    "other_browsers": "drives Firefox or WebKit",
}
# Parallel processes take whole files in this order, and then the rest. With the long ones first,
# no process is left to finish one of them alone.
LONGEST_FIRST = ["results", "test_conformance.py", "browser", "system", "released", "web", "engine"]


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


def _turn(item):
    turns = (turn for turn, name in enumerate(LONGEST_FIRST) if name in _place(item))
    return next(turns, len(LONGEST_FIRST))


def _place(item):
    return item.nodeid.partition("::")[0].split("/")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        for folder in MARKERS.keys() & _place(item):
            item.add_marker(folder)
    if hasattr(config, "workerinput"):  # pytest-xdist gives this to each parallel process.
        items.sort(key=_turn)


def pytest_collection_finish():
    # The imported libraries live to the end, so the garbage collector need not walk them again.
    gc.freeze()


@pytest.fixture(scope="module", autouse=True)
def _only_built_in_methods():
    """Plug-ins and own functions last as long as the process, and the next file must see none."""
    yield
    load(Plugins())
    for table in TABLES.values():
        for id in [id for id in table if table[id].is_own]:
            table.remove(id)


@pytest.fixture(scope="session")
def mirror():
    """A folder that holds the public data sets, laid out for SHIFTLAB_DATA_MIRROR."""
    if not PUBLIC_DATA.is_dir():
        reason = f"the public data sets are not at {PUBLIC_DATA}"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def datasets(tmp_path_factory, mirror):
    """A data folder that takes uploads, and fetches the public data sets from the mirror."""
    return Datasets(tmp_path_factory.mktemp("data"), str(mirror))


@pytest.fixture(scope="session", autouse=True)
def _from_hub():
    """Cuts this process off from Hugging Face, and yields the function that would reach it."""
    real, offline = pretrained._from_hub, DownloadError(pretrained.OFFLINE)
    with patch.object(pretrained, "_from_hub", side_effect=offline):
        yield real


@pytest.fixture(scope="session")
def with_model(_from_hub):
    """A data folder with the real pretrained model.

    The folder outlives the tests, so all their processes share the model and its embeddings.
    """
    datasets = Datasets(MODEL_DATA, str(PUBLIC_DATA))
    try:
        with patch.object(pretrained, "_from_hub", _from_hub):
            datasets.fetch("pretrained")
    except Refusal as refusal:
        pytest.fail(str(refusal)) if os.environ.get("CI") else pytest.skip(str(refusal))
    return datasets


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """One application in this process, for the tests that leave it as they found it."""
    with application(tmp_path_factory.mktemp("app"), data_mirror=str(PUBLIC_DATA)) as running:
        yield running


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The same as a real server, with two real workers."""
    env = {"SHIFTLAB_DATA_MIRROR": PUBLIC_DATA}
    with serve(tmp_path_factory.mktemp("data"), "--workers", 2, env=env) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture(scope="session")
def python_server(server):
    """The same server, once it has the real Pyodide and NumPy for exercises."""
    provide(server.data_dir, "pyodide")
    return server


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """An application of this file's own, which asks for the access key `KEY`."""
    with application(tmp_path_factory.mktemp("locked"), access_key=KEY) as running:
        yield running


@pytest.fixture
def http(request, caplog):
    """A client of `app`, or of `server` where the test or its folder calls for a real one."""
    is_real = "server" in request.fixturenames or {"browser", "system"} & {*_place(request.node)}
    with request.getfixturevalue("server" if is_real else "app").http() as client:
        yield client
    assert [entry.exc_text for entry in caplog.get_records("call") if entry.exc_info] == []


@pytest.fixture
def anyio_backend():
    return "asyncio"
