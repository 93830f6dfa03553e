import re

import pytest

from tests.application import application

KEY = "s3cret+key/&"
QUOTED = "s3cret%2Bkey%2F%26"
RESOLVE = "/api/v1/experiments/line/resolve"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with application(tmp_path_factory.mktemp("locked"), access_key=KEY) as app:
        yield app


def test_everything_but_health_and_static_files_needs_the_key(locked):
    with locked.http() as http:
        paths = http.get("/openapi.json", params={"key": KEY}, follow_redirects=True).json()[
            "paths"
        ]
        http.cookies.clear()
        routes = [(method, path) for path in paths for method in paths[path] if path != "/healthz"]
        pages = ["/", "/lab/line", "/lab/line?view.embed=1", "/r/x", "/docs", "/openapi.json"]
        for method, path in routes + [("get", page) for page in pages]:
            for headers in ({}, {"authorization": "Bearer wrong"}, {"cookie": "shiftlab_key=x"}):
                answer = http.request(method, path, headers=headers)
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
        refusal = http.get("/?key=wröng", headers={"accept": "text/html"})
        assert refusal.status_code == 401
        assert "s3cret" not in refusal.text
        assert http.get("/healthz").status_code == 200
        assert http.get("/static/css/base.css").status_code == 200


def test_a_script_sends_the_key_as_a_bearer_token_and_snippets_leave_it_out(locked):
    with locked.http(headers={"authorization": f"Bearer {KEY}"}) as http:
        answer = http.post(RESOLVE, json={})
    assert "$SHIFTLAB_ACCESS_KEY" in answer.json()["snippets"]["curl"]
    assert "s3cret" not in answer.text


def test_the_key_in_a_link_becomes_a_cookie_and_leaves_the_address(locked):
    with locked.http() as http:
        answer = http.get(f"/lab/line?sizes=8,16&key={QUOTED}&lang=zh")
        assert (answer.status_code, answer.headers["location"]) == (
            303,
            "/lab/line?sizes=8,16&lang=zh",
        )
        assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))
        assert http.post(RESOLVE, json={}).status_code == 200
        assert (
            http.get(f"{locked.url}//other.test/?key={QUOTED}").headers["location"]
            == "/other.test/"
        )
    assert answer.headers["referrer-policy"] == "strict-origin"


def test_only_an_embed_may_be_framed_and_it_gets_no_cookie(locked):
    with locked.http() as http:
        embed = http.get(f"/lab/line?view.embed=1&key={QUOTED}")
        assert (embed.status_code, "set-cookie" in embed.headers) == (200, False)
        assert embed.headers["content-security-policy"].endswith("frame-ancestors *")
        for path in ("/lab/line?", "/docs?view.embed=1&"):
            policy = http.get(f"{path}key={QUOTED}", follow_redirects=True).headers[
                "content-security-policy"
            ]
            assert policy.startswith("default-src 'self';")
            assert policy.endswith("frame-ancestors 'none'")


@pytest.mark.parametrize("path", ["/", "/course/ABCD2345", "/join/ABCD2345", "/lesson/digits"])
def test_a_frame_gets_only_a_button_whoever_asks_for_whatever_page(locked, path):
    framed = {"sec-fetch-dest": "iframe"}
    with locked.http(headers=framed) as stranger, locked.as_lecturer() as lecturer:
        button = stranger.get(path)
        assert 'target="_blank"' in button.text
        assert button.headers["content-security-policy"].endswith("frame-ancestors *")
        assert button.headers["cache-control"] == "no-store"
        assert lecturer.get("/", headers=framed).text == button.text
        assert "page-data" in stranger.get(f"/lab/line?view.embed=1&key={QUOTED}").text
        assert stranger.get("/api/v1/experiments").status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_sites_page_cannot_start_runs_upload_or_cancel(http, headers):
    for method, path in [
        ("POST", "/api/v1/experiments/line/runs"),
        ("POST", "/api/v1/datasets?kind=texts&filename=a.csv"),
        ("DELETE", "/api/v1/runs/x"),
    ]:
        assert http.request(method, path, headers=headers).status_code == 403


def test_the_servers_own_page_may_post(http, app):
    for headers in ({"origin": app.url}, {"sec-fetch-site": "same-origin"}):
        assert http.post(RESOLVE, json={}, headers=headers).status_code == 200


def test_links_carry_the_public_url_and_its_prefix(tmp_path):
    public = "https://example.test/teach/shift"
    with (
        application(tmp_path, public_url=f"{public}/") as app,
        app.http() as http,
        app.training_held(),
    ):
        for prefix in ("", "/teach/shift"):
            answer = http.post(
                f"{prefix}/api/v1/experiments/sample-size/runs", json={"repeats": 20}
            )
            id = answer.json()["id"]
            assert answer.json()["url"] == f"{public}/r/{id}"
            assert answer.headers["location"] == f"/teach/shift/api/v1/runs/{id}"
            addresses = re.findall(r'(?:href|src)="(/[^"]*)', http.get(f"{prefix}/lab/line").text)
            assert addresses
            assert all(address.startswith("/teach/shift/") for address in addresses)


def test_static_files_are_compressed_and_immutable_and_sources_are_not_served(http):
    plotly = re.search(r'"(/static/lib/\w+/plotly.min.js)"', http.get("/").text)[1]
    answer = http.get(plotly)
    assert answer.headers["content-encoding"] == "gzip"
    assert "immutable" in answer.headers["cache-control"]
    assert http.get(plotly, headers={"accept-encoding": "gzip;q=0"}).num_bytes_downloaded > 4e6
    assert "immutable" not in http.get("/static/old/js/core/api.js").headers["cache-control"]
    for path in ("__init__.py", "x/__init__.py", "%2e%2e/app/settings.py"):
        assert http.get(f"/static/{path}").status_code == 404
