"""The server answers only to names that no other site can point at it."""

import pytest

from shiftlab.errors import ShiftlabError
from shiftlab.settings import server_settings
from shiftlab.web.http import hosts
from shiftlab.web.http.hosts import answers_to
from tests.application import application


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    allowed = ["Podium.example:8000", "*.labs.example,[fd00::1]"]
    with application(tmp_path_factory.mktemp("hosts"), allowed_host=allowed) as running:
        yield running


@pytest.mark.parametrize(
    "host",
    [
        *("localhost", "LocalHost.:8000", "a.localhost", "127.0.0.1:1", "127.8.8.8", "[::1]:80"),
        *("podium.example", "podium.example:9000", "one.labs.example", "[fd00::1]:8000"),
    ],
)
def test_loopback_names_and_allowed_ones_are_answered(http, host):
    assert http.get("/healthz", headers={"host": host}).status_code == 200


@pytest.mark.parametrize(
    "host",
    [
        *("other.example", "localhost.other.example", "127.0.0.1.other.example:8000", "10.0.0.1"),
        *("notlocalhost", "podium.example.other.example", "otherlabs.example", "[::", ""),
    ],
)
def test_any_other_name_is_refused_with_the_flag_that_allows_it(http, host):
    headers = {"host": host, "x-forwarded-host": "localhost"}
    for method, path in [
        ("GET", "/"),
        ("GET", "/metrics"),
        ("GET", "/api/v1/experiments"),
        ("POST", "/api/v1/experiments/line/runs"),
    ]:
        answer = http.request(method, path, headers=headers)
        assert answer.status_code == 403
        assert "--allowed-host" in answer.json()["detail"]


def test_the_refusal_page_shows_the_name_as_text_and_has_no_button_back_to_itself(http):
    page = http.get("/?lang=zh", headers={"host": "<b>.example", "accept": "text/html"})
    assert "“&lt;b&gt;.example”这个名称" in page.text
    assert "button primary" not in page.text


@pytest.mark.parametrize(
    ("flags", "further"),
    [
        ({"host": "0.0.0.0"}, []),
        ({"host": "lectern.example"}, ["lectern.example"]),
        ({"public_url": "https://Example.edu:8443/shiftlab"}, ["example.edu"]),
        ({"host": "::", "allowed_host": ["*.example.edu"]}, ["labs.example.edu"]),
    ],
)
def test_a_server_for_others_answers_to_addresses_and_its_own_names(monkeypatch, flags, further):
    monkeypatch.setattr("socket.gethostname", lambda: "Podium")
    monkeypatch.setattr(hosts, "_full_name", lambda own: "podium.campus.example")
    own = ["localhost", "10.1.2.3", "fd00::1", "podium", "podium.local", "podium.campus.example"]
    others = ["other.example", "podium.other.example", "10.1.2.3.other.example", "other.local", ""]
    others += ["lectern.example", "example.edu", "labs.example.edu"]
    settings = server_settings(**flags)
    assert [name for name in own + others if answers_to(settings, name)] == own + further


def test_the_variable_takes_a_list_and_the_flag_wins(monkeypatch):
    monkeypatch.setenv("SHIFTLAB_ALLOWED_HOST", "a.example., bücher.example")
    assert server_settings().allowed_host == ("a.example", "xn--bcher-kva.example")
    assert server_settings(allowed_host=["b.example"]).allowed_host == ("b.example",)


def test_an_address_in_place_of_a_name_is_refused():
    with pytest.raises(ShiftlabError, match=r"--allowed-host .* give a name"):
        server_settings(allowed_host=["https://example.edu/shiftlab"])
