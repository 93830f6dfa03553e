"""Uploaded lessons keep opening.

Each ``lesson-format-N.zip`` is a lesson as a server stored it in format N, from a file that uses
every kind of line, number, picture and question. Add one for each new format, and change none.
"""

import json
import shutil
from zipfile import ZipFile

import pytest

from shiftlab.teaching.lessons.images import unzipped
from tests.released.folders import HERE
from tests.teaching.lessons.exercises import Solving

ARCHIVES = sorted(HERE.glob("lesson-format-*.zip"))


@pytest.fixture(params=ARCHIVES, ids=lambda path: path.stem)
def stored(request, server):
    """The lesson's id on the server, and what its archive holds."""
    id = f"{ARCHIVES.index(request.param):032x}".replace("0", "a", 1)
    (server.data_dir / "uploads").mkdir(exist_ok=True)
    shutil.copy(request.param, server.data_dir / "uploads" / f"{id}.zip")
    with ZipFile(request.param) as archive:
        return id, json.loads(archive.read("lesson.json"))


def test_todays_format_is_on_record(server, http):
    id = http.post("/api/v1/lessons", content=http.get("/api/v1/lessons/line/source").content)
    with ZipFile(server.data_dir / "uploads" / f"{id.json()['id']}.zip") as archive:
        number = json.loads(archive.read("lesson.json"))["format"]
    assert HERE / f"lesson-format-{number}.zip" in ARCHIVES


def test_a_stored_lesson_opens_and_every_step_works(server, http, stored):
    id, then = stored
    path = f"/api/v1/lessons/{id}"
    with server.as_lecturer() as lecturer:
        source, images = lecturer.get(f"{path}/source").content, then.get("images", {})
    assert (unzipped(source)[0] if images else source).decode() == then["source"]
    page = http.get(f"/lesson/{id}").text
    for image in images.values():
        assert image["file"] in page
        assert http.get(f"{path}/images/{image['file']}").is_success
    steps = zip(http.get(path).json()["steps"], then["lesson"]["steps"], strict=True)
    for number, (step, was) in enumerate(steps, 1):
        assert all(step[part] == was[part] for part in ("title", "text", "experiment", "settings"))
        if step["experiment"] is None:
            assert "correct" in http.post(f"{path}/steps/{number}/check", json={}).json()
            continue
        start = f"/api/v1/experiments/{step['experiment']}/runs?wait=60"
        asked = {"run": http.post(start, json=step["settings"]).json()["id"]}
        picture = http.get(f"{path}/steps/{number}/picture", params=asked | {"answered": True})
        assert picture.json()[was["view"]["kind"]]
        assert picture.json()["mistakes"] == []
        if exercise := was.get("exercise"):
            assert Solving(http, id, number).credit(exercise["solution"]) == 1
        if step["question"]:
            assert "correct" in http.post(f"{path}/steps/{number}/check", json=asked).json()


def test_its_file_can_still_be_uploaded_and_gives_the_same_steps(http, stored):
    id, _then = stored
    source = http.get(f"/api/v1/lessons/{id}/source").content
    again = http.post("/api/v1/lessons", content=source).json()
    assert again["steps"] == http.get(f"/api/v1/lessons/{id}").json()["steps"]


def test_a_dollar_sign_in_format_1_stays_one(server, http):
    with ZipFile(HERE / "lesson-format-1.zip") as archive:
        then = json.loads(archive.read("lesson.json"))
    then["lesson"]["steps"][0]["text"] = "It costs $a$ and $2*3*4$."
    (server.data_dir / "uploads").mkdir(exist_ok=True)
    with ZipFile(server.data_dir / "uploads" / f"{'d' * 32}.zip", "w") as archive:
        archive.writestr("lesson.json", json.dumps(then))
    assert "It costs $a$ and $2<em>3</em>4$." in http.get(f"/lesson/{'d' * 32}").text
