import socket
from types import SimpleNamespace

import httpx
import numpy as np
import plotly.graph_objects as go
import pytest

import shiftlab
from shiftlab import ApiError, Client, RunFailed, Unreachable
from tests.application import application
from tests.proxies import campus_certificate

SMALL = {"repeats": 2, "sizes": [20, 40], "steps": 30}


@pytest.fixture
def client(app):
    with app.client() as connected:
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


def test_a_refusal_carries_the_servers_message_in_the_clients_language(app):
    with app.client(lang="zh") as client, pytest.raises(ApiError, match="整数") as caught:
        client.run("line", repeats=0)
    assert (caught.value.status, list(caught.value.errors)) == (422, ["repeats"])


def test_a_timeout_withdraws_the_run(app, client, http):
    slow = SMALL | {"seed": 302}
    with app.training_held(), pytest.raises(TimeoutError):
        client.run("sample-size", timeout=0.1, **slow)
    id = client.resolve("sample-size", **slow)["run"]
    assert http.get(f"/api/v1/runs/{id}").json()["status"] == "cancelled"


def test_a_key_is_sent_and_a_failed_run_raises_its_reason(tmp_path):
    with application(tmp_path, access_key="k") as app:
        with app.client("wrong") as client, pytest.raises(ApiError, match="access key"):
            client.experiments()
        with app.client("k") as client, pytest.raises(RunFailed, match="data fetch"):
            client.run("model-table")


def test_a_full_queue_is_waited_out_for_as_long_as_the_server_says(app, monkeypatch):
    pauses = []
    monkeypatch.setattr(
        "shiftlab.client.client.time", SimpleNamespace(sleep=pauses.append, monotonic=lambda: 0)
    )

    class Busy(httpx.BaseTransport):
        def handle_request(self, request):
            if len(pauses) < 2:
                return httpx.Response(429, headers={"retry-after": "7"})
            return app.handle_request(request)

    with Client(app.url, transport=Busy()) as client:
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


def test_a_certificate_that_is_not_trusted_is_named_as_the_cause(tmp_path):
    with (
        campus_certificate(tmp_path) as site,
        Client(site.url) as client,
        pytest.raises(Unreachable, match=r"cannot be reached\. The TLS certificate"),
    ):
        client.experiments()
