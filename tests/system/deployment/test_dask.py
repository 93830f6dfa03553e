"""A real ``dask scheduler`` and real ``dask worker`` processes, on loopback."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

import psutil
import pytest

import shiftlab
from shiftlab.engine.runs.service import Runs
from shiftlab.engine.storage.storage import Storage
from shiftlab.engine.workers.cluster_pool import ClusterPool
from shiftlab.engine.workers.source import code_version
from shiftlab.i18n import say
from shiftlab.labs.registry import LABS
from shiftlab.settings import ServerSettings
from tests.commands import run_command
from tests.engine.plugins.examples import copied, edit
from tests.engine.rigged import Rig, declare, log
from tests.labs.compute import compute
from tests.serving import COMMAND, environment, eventually, serve

ROOT = Path(__file__).parents[3]
# With --no-dashboard alone, Dask still serves HTTP on every interface.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SERVER_DISK = "server-disk"
NO_SHARED_DISK = f"""
import sys
def refuse(event, args):
    if event == "open" and "{SERVER_DISK}" in str(args[0]):
        raise FileNotFoundError(args[0])
sys.addaudithook(refuse)
"""
LINE = {"repeats": 1, "models": ["bow_logreg", "mlp"], "mixture_models": ["bow_logreg"]}
MANY_BATCHES = LINE | {"repeats": 5}  # One repeat is so short that a single worker may get it all.


def without(module, folder):
    """A folder that, first on the path, makes `module` look as if it were not installed."""
    folder.mkdir(exist_ok=True)
    (folder / f"{module}.py").write_text(f"raise ModuleNotFoundError('absent', name={module!r})")
    return folder


class Node:
    def __init__(self, folder, path, *args):
        folder.mkdir()
        self._log = folder / "log"
        env = environment(PYTHONPATH=os.pathsep.join(map(str, path)), TMPDIR=folder)
        with self._log.open("w") as out:
            command = [sys.executable, "-m", "dask", *map(str, args), *LOOPBACK]
            self.process = subprocess.Popen(
                command, stdout=out, stderr=out, env=env, cwd=folder, start_new_session=True
            )

    def logged(self, pattern):
        assert self.process.poll() is None, self._log.read_text()
        return re.findall(pattern, self._log.read_text())

    def signal(self, number):
        """To the worker's nanny too."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        if self.process.returncode is None:
            self.signal(signal.SIGKILL)
            self.process.wait()


class Cluster:
    """Its scheduler has no Shiftlab, and its workers cannot open the server's files."""

    def __init__(self, folder):
        self._folder, self._nodes = folder, []
        (folder / "no_shared_disk.py").write_text(NO_SHARED_DISK)
        self.start_scheduler()

    def _start(self, path, *args):
        self._nodes.append(Node(self._folder / f"node-{len(self._nodes)}", path, *args))
        return self._nodes[-1]

    def start_scheduler(self, port=0):
        path = [without("shiftlab", self._folder / "bare")]
        self.scheduler = self._start(path, "scheduler", "--port", port)
        self.address = eventually(lambda: self.scheduler.logged(r"Scheduler at: +(\S+)\n"))[0]

    def add_workers(self, count, *flags, path=()):
        flags = "--nthreads", 1, "--preload", self._folder / "no_shared_disk.py", *flags
        added = [self._start([*path, ROOT], "worker", self.address, *flags) for _ in range(count)]
        eventually(lambda: all(worker.logged("Registered to") for worker in added))
        return added

    def close(self):
        for node in self._nodes:
            node.kill()


@pytest.fixture
def cluster(tmp_path):
    with closing(Cluster(tmp_path)) as started:
        yield started


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two workers, for the tests that leave two. Yields the address and the workers."""
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as started:
        yield started.address, started.add_workers(2)


@pytest.fixture
def remote(pair, tmp_path):
    """A client of a server that trains on the pair, and whose mirror is ``disk/mirror``."""
    disk = tmp_path / SERVER_DISK
    disk.mkdir()
    env = {"SHIFTLAB_DATA_MIRROR": disk / "mirror"}
    with serve(disk / "data", "--scheduler", pair[0], env=env) as server, server.http() as http:
        eventually(lambda: workers(http) == 2)
        assert server.workers() == []
        yield http
    assert server.process.returncode == 0


def workers(http):
    return http.get("/healthz").json()["workers"]


def start(http, experiment="line", **settings):
    answer = http.post(f"/api/v1/experiments/{experiment}/runs", json=settings)
    return f"/api/v1/runs/{answer.raise_for_status().json()['id']}"


def ended(http, url):
    eventually(lambda: http.get(f"{url}?wait=5").json()["status"] not in ("queued", "running"))
    return http.get(url).json()


def rows(http, experiment="line", **settings):
    run = ended(http, start(http, experiment, **settings))
    assert run["status"] == "done", run["error"]
    return run["result"]["rows"]


def refusal(*flags, folder, path=None):
    """Only a new interpreter can be given a `path` to import from."""
    arguments = ["serve", "--no-browser", "--port", "0", "--data-dir", folder / "data", *flags]
    if path:
        env = environment(PYTHONPATH=path)
        done = subprocess.run(
            [*COMMAND, *arguments], env=env, capture_output=True, text=True, timeout=120
        )
    else:
        done = run_command(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("experiment", "settings", "question"),
    [
        ("line", LINE, {"text": "a great film"}),
        ("sample-size", {"repeats": 1, "steps": 60, "sizes": [20, 80]}, {}),
        ("adversarial", {"repeats": 1, "methods": ["standard", "pgd"], "updates": 50}, {}),
    ],
)
def test_rows_and_probes_equal_those_of_the_local_pool(
    remote, http, experiment, settings, question
):
    def outcome(client):
        url = start(client, experiment, **settings)
        result = ended(client, url)["result"]
        probe = client.post(f"{url}/probe", json={"row": 1, "input": question})
        return result, probe.raise_for_status().json()

    assert outcome(remote) == outcome(http)


@pytest.mark.parametrize("source", ["uploaded", "downloaded"])
def test_data_reaches_each_worker_once(request, pair, remote, http, tmp_path, source):
    def deliveries():
        return [len(worker.logged("Shiftlab received")) for worker in pair[1]]

    def dataset(client):
        if source == "downloaded":
            return "real_reviews"
        texts = (ROOT / "static/samples/texts.csv").read_bytes()
        return client.post("/api/v1/datasets?kind=texts", content=texts).json()["id"]

    if source == "downloaded":
        (tmp_path / SERVER_DISK / "mirror").symlink_to(request.getfixturevalue("mirror"))
    before = deliveries()
    for seed in (0, 1):
        ours, local = (
            rows(c, **MANY_BATCHES, dataset=dataset(c), seed=seed) for c in (remote, http)
        )
        assert ours == local
    url = start(remote, **MANY_BATCHES, dataset=dataset(remote))
    assert remote.post(f"{url}/probe", json={"row": 0, "input": {}}).status_code == 200
    assert deliveries() == [count + 1 for count in before]


def test_the_pretrained_model_reaches_the_workers(remote, with_model, tmp_path):
    (tmp_path / SERVER_DISK / "mirror").symlink_to(with_model.folder / "public")
    settings = {"models": ["pretrained"], "sizes": [8], "test_size": 20, "repeats": 1}
    settings |= {"mixtures": [{"A": 1}], "mixture_sizes": [8]}
    assert rows(remote, **settings) == compute(LABS["line"], with_model, **settings).rows


def test_plugins_reach_the_workers_and_so_does_an_edit_between_two_servers(pair, tmp_path):
    disk = tmp_path / SERVER_DISK
    folder = copied(disk)

    def trained():
        flags = "--scheduler", pair[0], "--plugins", folder
        with serve(disk / "data", *flags) as server, server.http() as http:
            eventually(lambda: workers(http) == 2)
            [row] = rows(http, "debias", methods=["half_product"], steps=50, repeats=1)
            return rows(http, "backgrounds")[0]["moved_accuracy"], row["ood_accuracy"]

    before = trained()
    edit(folder / "backgrounds.py", "rng.normal(y, 1)", "rng.normal(y, 0.1)")
    edit(folder / "methods.py", "batch.log_b / 2", "-batch.log_b")
    after = trained()
    assert before[0] < 0.8 < after[0]
    assert before[1] != after[1]


def test_a_worker_killed_mid_run_changes_no_row(cluster, http, tmp_path):
    doomed, _ = cluster.add_workers(2)
    with serve(tmp_path / "data", "--scheduler", cluster.address) as server, server.http() as ours:
        eventually(lambda: workers(ours) == 2)
        doomed.signal(signal.SIGSTOP)  # so that it is sure to die holding a trial
        url = start(ours, **MANY_BATCHES)
        eventually(lambda: ours.get(url).json()["progress"]["done"])
        doomed.kill()
        assert ended(ours, url)["result"]["rows"] == rows(http, **MANY_BATCHES)
        assert "shiftlab_trial_retries_total 1.0" in ours.get("/metrics").text
        assert workers(ours) == 1
        assert "Traceback" not in server.log


def test_without_its_scheduler_the_server_says_so_and_recovers(cluster, http, tmp_path):
    [worker] = cluster.add_workers(1)
    with serve(tmp_path / "data", "--scheduler", cluster.address) as server, server.http() as ours:
        finished = rows(ours, **LINE)
        worker.signal(signal.SIGSTOP)
        under_way = start(ours, **LINE, seed=1)
        cluster.close()
        for url in (under_way, start(ours, **LINE, seed=2)):
            error = ended(ours, url)["error"]
            assert (error["status"], "cannot be reached" in error["detail"]) == (503, True)
        assert "集群" in ours.get(f"{under_way}?lang=zh").json()["error"]["detail"]
        eventually(lambda: workers(ours) == 0)
        assert rows(ours, **LINE) == finished

        cluster.start_scheduler(cluster.address.rpartition(":")[2])
        cluster.add_workers(1)
        eventually(lambda: workers(ours) == 1)
        assert rows(ours, **LINE, seed=1) == rows(http, **LINE, seed=1)
        assert server.log.splitlines()[4:] == [
            f"The Dask scheduler at {cluster.address} is gone. Waiting for it.",
            f"The Dask scheduler at {cluster.address} is back.",
        ]


def test_a_scheduler_that_is_absent_at_the_start_gives_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        line = refusal("--scheduler", address, folder=tmp_path)
    assert f"No Dask scheduler answers at {address}" in line


@pytest.mark.parametrize("address", ["tcp://127.0.0.1", "http://127.0.0.1:0", "tcp://127.0.0.1:x"])
def test_a_malformed_address_gives_one_line_with_the_right_form(tmp_path, address):
    assert "tcp://HOST:PORT" in refusal("--scheduler", address, folder=tmp_path)


def test_without_dask_one_line_says_how_to_install_it(tmp_path):
    path = without("distributed", tmp_path / "path")
    line = refusal("--scheduler", "tcp://127.0.0.1:0", folder=tmp_path, path=path)
    assert 'pip install ".[cluster]"' in line


def test_only_workers_with_the_same_shiftlab_are_used(cluster, http, tmp_path):
    older, edited = tmp_path / "older/shiftlab-0.0.1.dist-info", tmp_path / "edited/shiftlab"
    older.mkdir(parents=True)
    (older / "METADATA").write_text("Name: shiftlab\nVersion: 0.0.1\n")
    shutil.copytree(Path(shiftlab.__file__).parent, edited)
    with (edited / "ml/optimisers.py").open("a") as source:
        source.write("EDITED = True\n")

    with serve(tmp_path / "data", "--scheduler", cluster.address) as server, server.http() as ours:
        assert "has no workers" in ended(ours, start(ours, **LINE))["error"]["detail"]
        for folder in (older.parent, edited.parent, without("shiftlab", tmp_path / "none")):
            cluster.add_workers(1, path=[folder])
        cluster.add_workers(1, path=[without("llvmlite", tmp_path / "plain")])
        eventually(lambda: server.log.count("is not used") == 4)
        assert "without the server's compiled kernels" in server.log
        release = code_version().partition("+")[0]
        for theirs in ("Shiftlab 0.0.1+", f"Shiftlab {release}+", "no Shiftlab"):
            assert f"it has {theirs}" in server.log
        assert code_version() in ended(ours, start(ours, **LINE))["error"]["detail"]

        cluster.add_workers(1, "--nthreads", 4)
        eventually(lambda: workers(ours) == 1)
        assert rows(ours, **LINE) == rows(http, **LINE)
        assert "--nworkers 4 --nthreads 1" in server.log
        assert "shiftlab_trial_retries_total 0.0" in ours.get("/metrics").text


@asynccontextmanager
async def rigged_on(address, folder, base_time_limit=60):
    experiment = declare()
    with closing(Storage(ServerSettings(data_dir=folder / "data"), {"rigged": experiment})) as kept:
        runs = Runs(kept, ClusterPool(address), base_time_limit=base_time_limit)
        async with runs.serving():
            yield Rig(runs, folder, experiment)


@pytest.mark.anyio
@pytest.mark.parametrize(
    ("act", "tries", "reason"),
    [("die", 3, "worker died"), ("raise", 3, "ValueError: no good"), ("hang", 2, "did not finish")],
)
async def test_a_trial_that_keeps_failing_fails_its_own_run_only(
    pair, tmp_path, act, tries, reason
):
    async with rigged_on(pair[0], tmp_path, base_time_limit=6 if act == "hang" else 60) as rig:
        bad = await rig.start(act)
        good = await rig.start("ok:1", "ok:2", client="bo")
        assert reason in say((await rig.end(bad)).failure.message)
        assert (await rig.end(good)).status == "done"
        pids = [int(pid) for name, _, pid in log(tmp_path) if name == act]
        assert len(pids) == tries
        if act != "raise":
            await rig.until(lambda: not any(map(psutil.pid_exists, pids)))
        await rig.until(lambda: rig.runs.pool.ready == 2)
        assert (await rig.run("ok:3", "ok:4")).status == "done"


@pytest.mark.anyio
async def test_a_late_worker_with_no_nanny_is_shut_down_and_the_rest_go_on(cluster, tmp_path):
    nodes = cluster.add_workers(3, "--no-nanny")
    async with rigged_on(cluster.address, tmp_path, base_time_limit=6) as rig:
        assert "did not finish" in say((await rig.run("hang")).failure.message)
        await rig.until(lambda: sum(node.process.poll() is not None for node in nodes) == 2)
        assert (await rig.run("ok")).status == "done"
        assert rig.runs.pool.ready == 1
