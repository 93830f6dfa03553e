import gc
import ssl
import sys

import pytest

from shiftlab.outgoing import CertificateFailure, Connection, ProxyFailure
from tests.proxies import HOST, Hello, campus_certificate, listening, proxy, set_proxies


@pytest.fixture
def site():
    with listening(Hello) as server:
        yield server


def get(url):
    with Connection(url) as client:
        return client.get(url).text


@pytest.mark.parametrize(
    ("kind", "variable", "prefix"),
    [
        ("socks5", "all_proxy", "socks5://"),
        ("socks5", "ALL_PROXY", "socks5h://"),
        ("socks5", "all_proxy", "socks://"),
        ("http", "http_proxy", "http://"),
        ("http", "http_proxy", ""),
    ],
)
def test_a_request_goes_through_the_proxy_that_is_set(site, monkeypatch, kind, variable, prefix):
    with proxy(kind, site.port) as relay:
        unrelated = {"https_proxy": "socks4://127.0.0.1", "no_proxy": "[::1],10.0.0.0/8"}
        set_proxies(monkeypatch, **{variable: f"{prefix}127.0.0.1:{relay.port}"}, **unrelated)
        assert get(f"http://{HOST}/") == "hello"
    assert [HOST in asked for asked in relay.asked] == [True]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_loopback_goes_direct_whatever_is_set(site, monkeypatch, host):
    with proxy("http", site.port) as relay:
        set_proxies(monkeypatch, http_proxy=relay.url, all_proxy="nonsense://")
        assert get(f"http://{host}:{site.port}/") == "hello"
    assert relay.asked == []


def test_a_host_in_no_proxy_goes_direct(site, monkeypatch):
    monkeypatch.setattr("shiftlab.outgoing._is_this_machine", lambda host: False)
    set_proxies(monkeypatch, all_proxy="nonsense://", no_proxy=".example,127.0.0.1")
    assert get(site.url) == "hello"


@pytest.mark.parametrize("address", ["socks4://me:secret@127.0.0.1", "http://127.0.0.1:secret"])
def test_an_address_that_cannot_be_used_is_named_by_its_variable(monkeypatch, address):
    set_proxies(monkeypatch, HTTP_PROXY=address)
    with pytest.raises(ProxyFailure, match=r"HTTP_PROXY .* not a valid") as caught:
        get(f"http://{HOST}/")
    assert "secret" not in str(caught.value)


# After a failed SOCKS handshake, httpcore leaves its socket to the garbage collector.
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_proxy_of_another_kind_or_one_that_is_gone_is_named(site, monkeypatch):
    with proxy("http", site.port) as relay:
        set_proxies(monkeypatch, all_proxy=f"socks5://127.0.0.1:{relay.port}")
        with pytest.raises(ProxyFailure, match=r"all_proxy .* another kind of proxy"):
            get(f"http://{HOST}/")
    with pytest.raises(ProxyFailure, match=r"all_proxy .* no connection"):
        get(f"http://{HOST}/")
    gc.collect()


@pytest.mark.parametrize("kind", ["socks5", "http"])
def test_a_certificate_is_named_as_the_cause_until_it_is_trusted(tmp_path, monkeypatch, kind):
    with campus_certificate(tmp_path) as site, proxy(kind, site.port) as relay:
        set_proxies(monkeypatch, https_proxy=relay.url)
        with pytest.raises(CertificateFailure):
            get(f"https://{HOST}/")
        monkeypatch.setenv("SSL_CERT_FILE", site.authority)
        assert get(f"https://{HOST}/") == "hello"
        with pytest.raises(CertificateFailure):
            get("https://other.test/")


@pytest.mark.skipif(sys.platform != "linux", reason="Only on Linux is the store OpenSSL's.")
def test_a_certificate_in_the_systems_store_is_trusted(tmp_path, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    with campus_certificate(tmp_path) as site:

        def load_system_store(context):
            context.load_verify_locations(site.authority)

        monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", load_system_store)
        assert get(site.url) == "hello"


def test_a_missing_certificate_file_is_named(site, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(CertificateFailure, match="SSL_CERT_FILE"):
        get(site.url)
