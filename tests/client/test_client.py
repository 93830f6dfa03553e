import socket
import subprocess
import sys
from types import SimpleNamespace

import httpx
import numpy as np
import plotly.graph_objects as go
import pytest

import shiftlab
from shiftlab import ApiError, Client, RunFailed, Unreachable
from tests.proxies import HOST, campus_certificate, proxy, set_proxies
from tests.serving import environment, serve

SMALL = {"repeats": 2, "sizes": [20, 40], "steps": 30}


@pytest.fixture
def client(server):
    with Client(server.url) as connected:
        yield connected


def test_the_public_names_load_and_nothing_else_does():
    assert all(getattr(shiftlab, name).__name__ == name for name in shiftlab.__all__)
    assert not hasattr(shiftlab, "Runs")


def test_a_run_has_rows_summary_figures_and_exports(client, http):
    seen = []
    run = client.run("sample-size", **SMALL, seed=301, progress=lambda *now: seen.append(now))
    stored = http.get(f"/api/v1/runs/{run.id}").json()
    assert (run.rows, run.summary) == (stored["result"]["rows"], stored["result"]["summary"])
    assert (seen[0], seen[-1]) == ((0, 4), (4, 4))
    assert isinstance(run.figure, go.Figure)
    assert run.figure.layout.title.text
    assert len(run.csv().splitlines()) == 5
    assert run.id in run.report()
    assert client.get(run.id) == run


def test_a_run_stays_usable_after_its_client_is_closed(server):
    with Client(server.url) as client:
        run = client.run("sample-size", **SMALL)
    assert len(run.probe(0, pixels=np.zeros(64))["probabilities"]) == 10


def test_settings_may_be_numpy_values_ranges_and_tuples(client):
    given = {"repeats": np.int64(2), "sizes": range(20, 41, 20), "steps": 30}
    assert client.run("sample-size", **given) == client.run("sample-size", **SMALL)


def test_a_sweep_gives_one_table_and_one_curve(client):
    sweep = client.sweep("sample-size", "hidden", np.array([4, 16]), **SMALL)
    assert [row["hidden"] for row in sweep.rows] == [4] * 4 + [16] * 4
    assert sweep.figure.data[0].x == (4, 16)
    assert sweep.setting == "hidden"
    assert any("“Hidden units” from 4 to 16" in finding for finding in sweep.findings)
    assert sweep.csv().startswith("hidden,")


def test_a_sweep_with_one_bad_value_trains_nothing(client, http):
    with pytest.raises(ApiError, match="hidden must be"):
        client.sweep("sample-size", "hidden", [5, 0], **SMALL)
    unstarted = client.resolve("sample-size", hidden=5, **SMALL)["run"]
    assert http.get(f"/api/v1/runs/{unstarted}").status_code == 404


def test_a_refusal_carries_the_servers_message_in_the_clients_language(server):
    with Client(server.url, lang="zh") as client, pytest.raises(ApiError, match="整数") as caught:
        client.run("line", repeats=0)
    assert (caught.value.status, list(caught.value.errors)) == (422, ["repeats"])


def test_a_timeout_withdraws_the_run(client, http):
    slow = {"repeats": 20, "steps": 2000, "seed": 302}
    with pytest.raises(TimeoutError):
        client.run("sample-size", timeout=0.1, **slow)
    id = client.resolve("sample-size", **slow)["run"]
    assert http.get(f"/api/v1/runs/{id}").json()["status"] == "cancelled"


def test_a_key_is_sent_and_a_failed_run_raises_its_reason(tmp_path):
    with serve(tmp_path, "--access-key", "k") as server:
        with Client(server.url, "wrong") as client, pytest.raises(ApiError, match="access key"):
            client.experiments()
        with Client(server.url, "k") as client, pytest.raises(RunFailed, match="data fetch"):
            client.run("model-table")


def test_a_full_queue_is_waited_out_for_as_long_as_the_server_says(server, monkeypatch):
    pauses = []
    monkeypatch.setattr(
        "shiftlab.client.client.time", SimpleNamespace(sleep=pauses.append, monotonic=lambda: 0)
    )

    class Busy(httpx.HTTPTransport):
        def handle_request(self, request):
            if len(pauses) < 2:
                return httpx.Response(429, headers={"retry-after": "7"})
            return super().handle_request(request)

    with Client(server.url, transport=Busy()) as client:
        with pytest.raises(TimeoutError):
            client.run("sample-size", timeout=5, **SMALL)
        assert len(client.run("sample-size", **SMALL).rows) == 4
    assert pauses == [7, 7]


def test_an_absent_server_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with Client(url) as client, pytest.raises(Unreachable, match=url):
            client.experiments()


@pytest.mark.parametrize(("variable", "scheme"), [("all_proxy", "socks5"), ("http_proxy", "http")])
def test_a_proxy_carries_requests_to_another_machine_but_never_to_this_one(
    server, monkeypatch, variable, scheme
):
    with proxy(scheme, server.port) as relay:
        set_proxies(monkeypatch, **{variable: relay.url})
        with Client(server.url, "secret") as client:
            direct = client.experiment("line")
        assert relay.asked == []
        with Client(f"http://{HOST}") as client:
            assert client.experiment("line") == direct
        assert HOST in relay.asked[0]


def test_an_unusable_proxy_setting_is_named_and_does_not_affect_this_machine(server, monkeypatch):
    set_proxies(monkeypatch, all_proxy="socks4://ann:password@127.0.0.1:1")
    with Client(f"http://{HOST}") as client, pytest.raises(Unreachable) as caught:
        client.experiments()
    assert "The proxy set in all_proxy cannot be used" in str(caught.value)
    assert "password" not in str(caught.value)
    with Client(server.url) as client:
        assert client.experiments()


def test_a_certificate_that_is_not_trusted_is_named_as_the_cause(tmp_path):
    with (
        campus_certificate(tmp_path) as site,
        Client(site.url) as client,
        pytest.raises(Unreachable, match=r"cannot be reached\. The TLS certificate"),
    ):
        client.experiments()


@pytest.mark.parametrize(
    "call",
    ["run = go()", "async def cell(): return go()\nrun = asyncio.run(cell())"],
    ids=["unguarded script", "inside an event loop"],
)
def test_run_needs_no_server_gives_the_same_rows_and_exits_quietly(client, tmp_path, call):
    script = tmp_path / "script.py"
    script.write_text(
        f"import asyncio, shiftlab\ngo = lambda: shiftlab.run('sample-size', **{SMALL})\n{call}\n"
        "assert run.figure.data and run.probe(0) and go() == run\nprint(run.rows)"
    )
    env = environment(SHIFTLAB_DATA_DIR=tmp_path)
    done = subprocess.run(
        [sys.executable, script], env=env, capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == f"{client.run('sample-size', **SMALL).rows}\n"
