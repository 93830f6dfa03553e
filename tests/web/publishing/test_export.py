"""The static site of a lesson or a link, as files. tests/browser/test_export.py uses one."""

import io
import json
import re
from zipfile import ZipFile

import httpx
import pytest

import shiftlab
from tests.application import application
from tests.teaching.lessons.sample import WITH_REPLAY, image, zip_of

LINK = "/lab/sample-size?repeats=1&sizes=20&steps=10&view.controls=train_shift"


def page_data(html):
    return json.loads(re.search(r'id="page-data">(.*?)</script>', html)[1])


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_each_file_is_what_the_server_answers_and_judges_as_the_server_does(http, lang):
    lesson = http.post("/api/v1/lessons", content=WITH_REPLAY).json()["id"]
    id = http.post("/api/v1/preparations?wait=60", json={"target": lesson}).json()["id"]
    download = http.get(f"/api/v1/preparations/{id}/site.zip", params={"lang": lang})
    site = ZipFile(io.BytesIO(download.content))
    assert site.read("index.html") == site.read(f"{lang}.html")

    kinds = set()
    for asked, name in page_data(site.read("index.html").decode())["exported"]["files"].items():
        path, _mark, query = f"/api/v1/{asked.replace(id, lesson)}".partition("?")
        kinds.add(kind := path.rpartition("/")[2])
        stored = json.loads(site.read(name))
        if kind != "check":
            assert stored == http.get(f"{path}?{query}&lang={lang}").json()
            continue
        accepted, run = stored.pop("accepted"), query.removeprefix("run=")
        assert set(stored.pop("reasons")) <= {stored["reason"]}
        assert stored == http.post(path, json={"run": run}, params={"lang": lang}).json()
        low, high = accepted or (None, None)
        tried = [] if low is None else [0, 1] if low == high else [low - 1, low, high, high + 1]
        for value in tried:
            verdict = http.post(path, json={"run": run, "value": value}).json()
            assert verdict["correct"] == (low <= value <= high)
    assert kinds == {"picture", "check", "replays", "replay"}


def test_a_site_holds_neither_the_servers_key_nor_its_address(tmp_path):
    key, folder = "the-secret-key", tmp_path / "site"
    with application(tmp_path / "data", access_key=key) as app:
        link = f"{app.url}{LINK}&key={key}"
        done = app.command("export", link, folder, "--access-key", key)
    assert done.returncode == 0, done.stderr
    assert "a site with 4 of the 4 runs" in done.stdout
    port = httpx.URL(app.url).port
    for file in filter(lambda path: path.is_file(), folder.rglob("*")):
        assert not re.search(f"{key}|:{port}\\b/".encode(), file.read_bytes()), file


def test_a_folder_with_other_files_is_refused_and_an_earlier_export_is_renewed(app, tmp_path):
    (tmp_path / "index.html").write_text("My course")
    with app.client() as client:
        with pytest.raises(shiftlab.ShiftlabError, match="holds other files"):
            client.export(LINK, tmp_path)
        assert (tmp_path / "index.html").read_text() == "My course"
        site, data = tmp_path / "site", []
        for title, seed in ("First", 1), ("Second", 2):
            client.export(f"{LINK}&view.title={title}&seed={seed}", site)
            assert f"<title>{title}" in (site / "index.html").read_text()
            data.append({path.name for path in site.glob("data/*")})
            if seed == 1:
                (site / "data" / "notes.txt").write_text("Mine")
        assert data[0] - data[1], "the first export's answers are gone"
        assert "notes.txt" in data[1]


def test_there_is_no_site_before_its_preparation_is_done(app, http):
    with app.training_held():
        started = http.post("/api/v1/preparations", json={"target": f"{LINK}&seed=77"})
        place = started.headers["location"]
        assert http.delete(place).json()["status"] == "stopped"
    refused = http.get(f"{place}/site.zip")
    assert (refused.status_code, refused.json()["detail"][:18]) == (409, "Prepare this first")


def test_a_full_site_keeps_its_first_run_and_offers_no_stop_that_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setattr("shiftlab.web.publishing.static_site.FULL_BYTES", 1)
    with application(tmp_path / "data") as app, app.client() as client:
        assert client.export(LINK, tmp_path / "site") == {"runs": 1, "combinations": 4}
    steps = page_data((tmp_path / "site" / "index.html").read_text())["steps"]
    assert [step["controls"] for step in steps] == [[], []]


def test_a_lesson_of_words_is_exported_with_its_image_and_its_answers(app, tmp_path):
    (path := tmp_path / "mine.zip").write_bytes(zip_of())
    with app.client() as client:
        assert client.export(str(path), tmp_path / "site") == {"runs": 0, "combinations": 0}
    files = page_data((tmp_path / "site" / "index.html").read_text())["exported"]["files"]
    choice, number = (json.loads((tmp_path / "site" / one).read_text()) for one in files.values())
    assert (choice["answer"], number["accepted"]) == (1, [0.14, 0.16])
    assert [one.read_bytes() for one in (tmp_path / "site" / "images").iterdir()] == [image()]


def test_an_export_that_was_killed_while_it_wrote_its_marker_can_be_repeated(app, tmp_path):
    (tmp_path / "data").mkdir()
    stale, mine = tmp_path / "data" / f"{'a' * 20}.json", tmp_path / "data" / "mine.json"
    for path in stale, mine, tmp_path / "shiftlab-site.json":
        path.write_text('{"runs": 4, "fil')
    with app.client() as client:
        assert client.export(LINK, tmp_path)["runs"] == 4
    assert (stale.exists(), mine.exists()) == (False, True)
    assert "index.html" in json.loads((tmp_path / "shiftlab-site.json").read_text())["files"]
