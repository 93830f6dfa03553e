"""The pages as the server writes them. What their scripts do is in tests/browser."""

import json
import re
from html import escape, unescape
from io import BytesIO
from urllib.parse import parse_qsl, urlsplit

import pytest
import segno

from shiftlab.labs.registry import LABS
from tests.application import application

CHINESE = re.compile("[一-鿿]")
MARKUP = '</script><img src=x onerror="alert(1)">'
QUICK = {"repeats": 1, "steps": 60, "sizes": [20, 80]}


def data_of(page):
    assert page.status_code == 200
    return json.loads(re.search(r'id="page-data">(.*?)</script>', page.text, re.S)[1])


def heading_of(page):
    return unescape(re.search("<h1>(.*?)</h1>", page.text, re.S)[1])


def addresses_in(page, attribute="href|src"):
    return [unescape(url) for url in re.findall(f' (?:{attribute})="([^"]*)"', page.text)]


def test_the_home_page_leads_to_every_lab_by_its_question(http):
    page = http.get("/")
    for lab in LABS.values():
        assert f'<a href="/lab/{lab.id}">{lab.question}</a>' in unescape(page.text)


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("lab", LABS)
def test_a_lab_has_a_lesson_and_unique_ids_and_loads_only_what_the_server_has(http, lab, lang):
    page = http.get(f"/lab/{lab}", params={"lang": lang})

    lesson = re.search(r'<section id="lesson".*?<section id="script"', page.text, re.S)[0]
    assert "<math" in lesson
    for text in (heading_of(page), re.search("<p>(.*?)</p>", lesson, re.S)[1]):
        assert bool(CHINESE.search(text)) == (lang == "zh")
    ids = addresses_in(page, "id")
    assert len(ids) == len(set(ids))
    sheets = re.findall(r'<link [^>]*href="([^"]*)"', page.text)
    data = data_of(page)
    for url in [*addresses_in(page, "src"), *sheets, data["plotly"], *data["samples"].values()]:
        assert url.startswith("/static/")
        assert http.head(url).status_code == 200


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize("lab", LABS)
def test_a_presets_link_opens_with_all_its_settings(http, lab):
    found = re.findall(r'href="([^"]*)" data-preset="([^"]*)"', http.get(f"/lab/{lab}").text)
    hrefs = {id: unescape(href) for href, id in found}
    for preset in LABS[lab].presets:
        resolved = http.post(f"/api/v1/experiments/{lab}/resolve", json=preset.settings).json()
        assert data_of(http.get(hrefs[preset.id]))["resolution"]["run"] == resolved["run"]


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("hidden=lots", "Hidden units"),
        ("hidden=99999", "Hidden units"),
        ("learning_rate=NaN", "Learning rate"),
        ("learning_rate=1e999", "Learning rate"),
        ("sizes=", "Training set sizes"),
        ("sizes=[20,", "Training set sizes"),
        ("dataset=%FF%00", "Digits"),
        ("fbclid=abc", "fbclid"),
        ("view.pin=hidden%3Dlots", "Hidden units, in the pinned run"),
    ],
)
def test_a_mangled_link_keeps_its_other_settings_and_names_the_one_ignored(http, query, named):
    page = http.get(f"/lab/sample-size?repeats=2&{query}")
    assert data_of(page)["resolution"]["overrides"] == {"repeats": 2}
    (notice,) = re.findall("<li>(.*?)</li>", page.text.split('id="ignored"')[1].split("</ul>")[0])
    assert notice.count(named) == 1


def test_a_pin_keeps_only_what_can_be_run(http):
    page = http.get("/lab/sample-size", params={"view.pin": "sizes=20,80&hidden=lots&seed=0"})
    assert data_of(page)["pin"] == {"given": {"sizes": [20, 80]}, "query": "sizes=20,80"}


@pytest.mark.parametrize("name", ["view.title", "view.question", "dataset", MARKUP])
def test_whatever_a_link_says_stays_text(http, name):
    page = http.get("/lab/line", params={name: MARKUP})
    assert "<img src=x" not in page.text
    assert data_of(page)["resolution"]["overrides"] == {}
    if name.startswith("view."):
        assert escape(MARKUP).replace("&quot;", "&#34;") in page.text


@pytest.mark.parametrize(
    ("browser", "query", "lang"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "", "zh"),
        ("en-GB,zh;q=0.5", "", "en"),
        ("fr", "", "en"),
        ("zh-CN", "lang=en", "en"),
        ("en", "lang=zh", "zh"),
        ("zh-CN", "lang=klingon", "zh"),
    ],
)
def test_the_link_chooses_the_language_and_else_the_browser(http, browser, query, lang):
    page = http.get(f"/lab/line?{query}", headers={"Accept-Language": browser})
    assert f'<html lang="{lang}' in page.text
    assert bool(data_of(page)["strings"]) == (lang == "zh")


def test_links_pass_on_a_language_only_if_it_was_chosen(http):
    def asked(page):
        onward = [url for url in addresses_in(page, "href") if url.startswith("/lab/")]
        return {dict(parse_qsl(urlsplit(url).query)).get("lang") for url in onward}

    assert asked(http.get("/lab/line?lang=zh")) == {"zh"}
    assert asked(http.get("/lab/line", headers={"Accept-Language": "zh"})) == {None}


@pytest.mark.parametrize(
    ("query", "modes"),
    [("", ""), ("view.guess=1&view.embed", "guess embed"), ("view.present=0&view.guess=False", "")],
)
def test_modes_are_set_before_any_script_runs(http, query, modes):
    assert f'<html lang="en" class="{modes}">' in http.get(f"/lab/line?{query}").text


def test_a_stored_runs_page_holds_its_settings_whatever_the_query_says(http):
    run = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=QUICK).json()
    page = http.get(run["url"], params={"hidden": 4, "view.title": "Week 3"})
    assert heading_of(page) == "Week 3"
    stored = data_of(page)["stored"]
    assert (stored["id"], stored["params"]) == (run["id"], run["params"])


@pytest.mark.parametrize("path", ["/lab/nothing", "/r/" + "0" * 32, "/nowhere"])
def test_a_dead_link_gets_a_page_in_the_readers_language_that_leads_home(http, path):
    page = http.get(path, params={"lang": "zh"}, headers={"Accept": "text/html"})
    assert page.status_code == 404
    assert CHINESE.search(heading_of(page))
    assert 'class="button primary" href="/?lang=zh"' in page.text


def test_a_qr_code_is_black_on_white_and_holds_the_link(http):
    url = "http://192.168.1.20:8000/lab/line?sizes=8,16&view.title=%E4%B8%89"
    answer = http.post("/api/v1/qr", json={"url": url})
    assert answer.headers["content-type"] == "image/svg+xml"
    expected = BytesIO()
    segno.make_qr(url, error="L").save(expected, kind="svg", light="white", omitsize=True)
    assert answer.content == expected.getvalue()


@pytest.mark.parametrize(("url", "status"), [("x" * 2000, 200), ("x" * 2001, 422), ("三", 422)])
def test_a_qr_code_takes_an_encoded_link_of_up_to_2000_characters(http, url, status):
    assert http.post("/api/v1/qr", json={"url": url}).status_code == status


def test_a_page_that_was_served_before_follows_the_data_that_arrives_and_goes(tmp_path, mirror):
    table = "model,id,ood\na,70,50\nb,80,62\nc,90,75\n"
    with application(tmp_path, data_mirror=str(mirror)) as app, app.http() as http:

        def resolution(query=""):
            page = http.get(f"/lab/model-table?{query}")
            assert page.headers["content-encoding"] == "gzip"
            assert page.headers["cache-control"] == "private, no-cache"
            return data_of(page)["resolution"]

        assert resolution()["downloads"] == ["imagenet"]
        http.post("/api/v1/experiments/model-table/runs?wait=60").raise_for_status()
        assert resolution()["downloads"] == []

        id = http.post("/api/v1/datasets?kind=accuracies", content=table).json()["id"]
        assert resolution(f"dataset={id}")["overrides"] == {"dataset": id}
        (tmp_path / "uploads" / f"{id}.zip").unlink()
        assert resolution(f"dataset={id}")["overrides"] == {}
        http.post("/api/v1/datasets?kind=accuracies", content=table)
        assert resolution(f"dataset={id}")["overrides"] == {"dataset": id}
