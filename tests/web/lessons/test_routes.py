"""The lesson routes."""

import pytest

from shiftlab.teaching.lessons.reading.file import MAX_BYTES
from shiftlab.teaching.lessons.store import BUILT_IN
from tests.application import application, call_command
from tests.teaching.lessons.sample import SAMPLE, edited, line_of

LESSONS = "/api/v1/lessons"


def finished_run(http, step, **changes):
    path = f"/api/v1/experiments/{step['experiment']}/runs?wait=60"
    return http.post(path, json=step["settings"] | changes).json()


@pytest.fixture
def sample(http):
    return http.post(LESSONS, content=SAMPLE).json()


def test_only_the_built_in_lessons_are_listed_and_in_the_readers_language(http, sample):
    english, chinese = (http.get(LESSONS, params={"lang": code}).json() for code in ("en", "zh"))
    assert [lesson["id"] for lesson in english] == list(BUILT_IN)
    assert english[1] == {"id": "line", "title": "Is a better model a more robust one?"}
    assert "鲁棒" in chinese[1]["title"]
    assert all(lesson["title"] in http.get("/?lang=zh").text for lesson in chinese)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_built_in_lesson_downloads_and_uploads_as_the_same_steps(http, lang):
    source = http.get(f"{LESSONS}/debias/source", params={"lang": lang})
    assert source.headers["content-type"] == "text/markdown; charset=utf-8"
    assert source.headers["content-disposition"].startswith("attachment")
    copy = http.post(LESSONS, content=source.content).json()
    assert copy["steps"] == http.get(f"{LESSONS}/debias", params={"lang": lang}).json()["steps"]
    assert http.get(f"{LESSONS}/{copy['id']}/source").content == source.content
    assert copy["title"] in http.get(copy["url"]).text


def test_a_step_is_its_words_and_settings_with_no_answer(sample):
    assert sample["steps"][0] == {
        "title": "Guess",
        "text": "It gets {seen} of its training images right.",
        "experiment": "sample-size",
        "settings": {"sizes": [20], "repeats": 1, "steps": 60},
        "controls": ["sizes"],
        "stops": {"sizes": [{"value": [20], "label": None}, {"value": [320], "label": "Many"}]},
        "question": {
            "kind": "guess",
            "prompt": "And of the test?",
            "options": None,
            "low": 0,
            "high": 100,
            "unit": "percent",
        },
    }


def test_the_same_file_is_stored_once_however_it_was_saved(http):
    source = edited("A sample", "Stored once")
    first = http.post(LESSONS, content=source)
    again = http.post(LESSONS, content=source.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json()


def test_a_bad_file_is_refused_with_its_line_and_a_large_one_with_the_limit(http):
    refused = http.post(LESSONS, content=edited("stop: 320 | Many", "stop: 9999"))
    assert refused.status_code == 422
    assert refused.json()["errors"][0]["setting"] == f"line {line_of(SAMPLE, 'stop: 320')}"
    assert "Line 1" in http.post(LESSONS, content=b"").json()["detail"]
    large = http.post(LESSONS, content=SAMPLE + "x" * MAX_BYTES)
    assert large.status_code == 413
    assert f"{MAX_BYTES:,}" in large.json()["detail"]


def test_an_answer_is_checked_against_the_run_that_is_named(http, sample):
    step, path = sample["steps"][0], f"{LESSONS}/{sample['id']}/steps/1"
    for run in (finished_run(http, step), finished_run(http, step, sizes=[320], seed=3)):
        truth = round(100 * run["result"]["rows"][0]["test_accuracy"])
        verdict = http.post(f"{path}/check", json={"run": run["id"], "value": truth}).json()
        assert (verdict["correct"], verdict["answer"]) == (True, truth)
        for answered, value in (False, None), (True, truth):
            picture = http.get(f"{path}/picture", params={"run": run["id"], "answered": answered})
            assert picture.json()["bars"][1]["value"] == value
    other = finished_run(http, step, test_flips=0)
    assert http.post(f"{path}/check", json={"run": other["id"], "value": 1}).status_code == 422


def test_what_is_not_there_is_a_404_and_a_lesson_is_no_table(http, sample):
    table = "model,id,ood\n" + "".join(f"m{n},0.{n + 4},0.{n + 2}\n" for n in range(4))
    upload = http.post("/api/v1/datasets?kind=accuracies", content=table).json()
    for path in (
        "/lesson/nothing",
        f"{LESSONS}/{'0' * 32}/source",
        f"{LESSONS}/{upload['id']}",
        f"/api/v1/datasets/{sample['id']}",
        f"{LESSONS}/line/steps/0/picture?run=x",
        f"{LESSONS}/line/steps/1/picture?run=x",
    ):
        assert http.get(path).status_code == 404, path


@pytest.mark.parametrize(("step", "title"), [("2", "Choose"), ("9", "Guess"), ("x", "Guess")])
def test_the_page_opens_at_the_step_asked_for_or_else_the_first(http, sample, step, title):
    page = http.get(f"/lesson/{sample['id']}", params={"step": step}).text
    assert f"<title>{title} · A sample" in page
    assert "Only {fresh}" not in page, "a reason must not reach the browser before the answer"


def test_lessons_count_towards_the_quota_and_are_pruned_like_uploads(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        id = http.post(LESSONS, content=SAMPLE).json()["id"]
    with application(tmp_path, quota_mb=0.001) as app, app.http() as http:
        assert http.post(LESSONS, content=SAMPLE).status_code == 200
        assert http.post(LESSONS, content=edited("A sample", "Another")).status_code == 507
        call_command("prune", "--older-than", 0, "--data-dir", tmp_path)
        assert http.get(f"{LESSONS}/{id}").status_code == 404
