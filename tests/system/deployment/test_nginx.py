"""Behind a real nginx, under a path prefix, with the configuration that the docs show."""

import html
import json
import re
import socket

import httpx
import pytest

from shiftlab.data.tables import MAX_BYTES
from shiftlab.labs.registry import LABS
from tests.nginx import PREFIX, behind_nginx, free_port, proxying
from tests.serving import KEY, eventually, serve


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    with behind_nginx(tmp_path_factory.mktemp("proxy")) as running:
        yield running


@pytest.fixture
def server(proxied):
    return proxied[0]


@pytest.fixture
def origin(proxied):
    return proxied[1]


@pytest.fixture
def http(origin):
    headers = {"authorization": f"Bearer {KEY}"}
    with httpx.Client(base_url=origin, headers=headers, timeout=120) as client:
        yield client


def start(http, seed):
    settings = {"repeats": 1, "steps": 60, "sizes": [20, 80], "seed": seed}
    return http.post(f"{PREFIX}/api/v1/experiments/sample-size/runs", json=settings)


def test_every_link_and_asset_of_every_page_opens_under_the_prefix(http):
    addresses = set()
    for page in ["/", "/docs", "/lab/no-such-lab", *(f"/lab/{name}" for name in LABS)]:
        text = http.get(PREFIX + page, headers={"accept": "text/html"}).text
        found = re.findall(r'(?:href|src)="(/[^"]*)"', text)
        assert f"{PREFIX}/" in found
        addresses.update(map(html.unescape, found))
    assert [address for address in addresses if http.get(address).status_code != 200] == []


def test_the_prefix_without_its_slash_leads_to_the_home_page(http, origin):
    answer = http.get(PREFIX, params={"lang": "zh"}, follow_redirects=True)
    assert (answer.status_code, answer.url) == (200, f"{origin}{PREFIX}/?lang=zh")


def test_a_runs_location_and_link_and_the_schema_name_the_public_address(http, origin):
    accepted = start(http, seed=1)
    id = accepted.json()["id"]
    location = accepted.url.join(accepted.headers["location"])
    assert (accepted.status_code, location) == (202, f"{origin}{PREFIX}/api/v1/runs/{id}")
    run = http.get(location, params={"wait": 60}).json()
    assert (run["status"], run["url"]) == ("done", f"{origin}{PREFIX}/r/{id}")
    assert http.get(run["url"]).status_code == 200
    [api] = http.get(f"{PREFIX}/openapi.json").json()["servers"]
    assert http.base_url.join(api["url"]) == origin + PREFIX


@pytest.mark.parametrize(("seed", "encoding"), [(2, "gzip"), (3, "identity")])
def test_an_event_arrives_while_the_run_is_still_held_up(server, http, seed, encoding):
    workers = server.workers()
    assert workers
    try:
        for worker in workers:
            worker.suspend()
        url = f"{PREFIX}/api/v1/runs/{start(http, seed).json()['id']}/events"
        # Shorter than a trial's deadline, at which the server would replace the workers.
        with http.stream("GET", url, headers={"accept-encoding": encoding}, timeout=20) as stream:
            lines = stream.iter_lines()
            assert next(lines) == "event: progress"
            assert json.loads(next(lines).removeprefix("data: "))["progress"]["done"] == 0
            for worker in workers:
                worker.resume()
            *_, name, data = filter(None, lines)
    finally:
        for worker in workers:
            worker.resume()
    assert name == "event: end"
    assert json.loads(data.removeprefix("data: "))["status"] == "done"


def test_uploads_pass_up_to_the_limit_and_beyond_it_get_shiftlabs_own_refusal(http):
    url = f"{PREFIX}/api/v1/datasets?kind=texts"
    rows = "".join(f"{n} {'word ' * 4000},{n % 2},{n % 3}\n" for n in range(1040))
    body = f"text,label,source\n{rows}".encode().ljust(MAX_BYTES)
    assert http.post(url, content=body).json()["row_count"] == 1040
    for larger in (body + b" ", body * 2, iter([body, b" "])):
        refusal = http.post(url, content=larger)
        assert refusal.status_code == 413
        assert "limit of 20 MB" in refusal.json()["detail"]


def test_the_name_that_nginx_passes_on_needs_a_public_url_or_to_be_allowed(http, tmp_path):
    campus, other = {"host": "example.edu"}, {"host": "other.example"}
    assert http.get(f"{PREFIX}/api/v1/experiments").status_code == 200
    assert http.get(f"{PREFIX}/api/v1/experiments", headers=campus).status_code == 403

    port = free_port()
    with (
        serve(tmp_path / "data", "--allowed-host", "example.edu") as plain,
        # The final slash makes nginx strip the prefix, which this server knows nothing of.
        proxying(tmp_path, port, f"{plain.url}/"),
    ):
        url = f"http://127.0.0.1:{port}{PREFIX}/healthz"
        assert httpx.get(url, headers=campus).status_code == 200
        assert "--allowed-host" in httpx.get(url, headers=other).json()["detail"]


def test_the_key_stays_out_of_nginxs_logs_even_when_shiftlab_is_down(tmp_path):
    port = free_port()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with proxying(tmp_path, port, f"http://127.0.0.1:{closed.getsockname()[1]}"):
            assert httpx.get(f"http://127.0.0.1:{port}{PREFIX}/?key={KEY}").status_code == 502
            httpx.get(f"http://127.0.0.1:{port}/elsewhere")
            eventually(lambda: "/elsewhere" in (tmp_path / "nginx.log").read_text())
    assert KEY not in (tmp_path / "nginx.log").read_text()
