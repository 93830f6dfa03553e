"""The client's connections to a real server, direct and through proxies."""

import numpy as np
import pytest

from shiftlab import Client, Unreachable
from tests.proxies import HOST, proxy, set_proxies

SMALL = {"repeats": 2, "sizes": [20, 40], "steps": 30}


def test_a_run_stays_usable_after_its_client_is_closed(server):
    with Client(server.url) as client:
        run = client.run("sample-size", **SMALL)
    assert len(run.probe(0, pixels=np.ones(64))["probabilities"]) == 10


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
