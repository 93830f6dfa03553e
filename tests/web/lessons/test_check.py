"""One check serves the editor, and the preparation behind the upload and the commands."""

from base64 import b64encode

import pytest

from tests.teaching.lessons.sample import SAMPLE, WORDS, edited, image, line_of

API = "/api/v1"


def drafted(http, source, **more):
    return http.post(f"{API}/lesson-drafts", json={"source": source, **more}).json()


def prepared(http, id):
    return http.post(f"{API}/preparations?wait=60", json={"target": id}).json()


CHART = "chart: accuracy\nseries: Test accuracy\nreveal: Training accuracy"


@pytest.mark.parametrize(
    ("old", "new", "at", "step", "said"),
    [
        ("`guess fresh`", "`guess fresh from 90 to 100`", "`guess", 1, "slider runs from 90"),
        ("score >= 70", "score >= 101", "`reach", 3, "No stop"),
        ("= train_accuracy", "= train_accuracy where n_train=20", "bar: seen", 1, "sizes=320"),
        ("= train_accuracy", "= headline", "`guess", 1, "on screen before"),
        ("bar: seen | Training\nreveal: fresh | Test", CHART, "`guess", 1, "on screen before"),
        ("chart: accuracy", "chart: acuracy", "chart: acu", 2, "“acuracy” is not known"),
    ],
)
def test_the_editor_and_a_preparation_name_the_same_step_and_line(http, old, new, at, step, said):
    source = edited(old, new)
    preparation = prepared(http, http.post(f"{API}/lessons", content=source).json()["id"])
    [mistake] = preparation["mistakes"]
    assert (mistake["step"], mistake["line"]) == (step, line_of(source, at))
    assert said in mistake["reason"]
    assert preparation["status"] == "failed"
    assert mistake["message"] in preparation["error"]["detail"]
    assert http.get(f"{API}/preparations/{preparation['id']}/site.zip").status_code == 409
    assert drafted(http, source)["mistakes"] == [mistake]
    assert drafted(http, f"\n{source}")["mistakes"][0]["line"] == mistake["line"] + 1


def test_typing_trains_nothing_and_a_draft_can_be_tried_but_not_taught(http):
    source = SAMPLE.replace("steps=60", "steps=60&seed=4711")
    for _keystroke in range(2):
        draft = drafted(http, source)
        assert [(one["untried"], one["can_open"]) for one in draft["steps"]] == [
            (count, False) for count in (2, 1, 2)
        ]
    assert http.post(f"{API}/classes", json={"lesson": draft["id"]}).status_code == 422
    assert prepared(http, draft["id"])["status"] == "done"
    assert not any(one["untried"] for one in drafted(http, source)["steps"])


def test_a_draft_keeps_its_images_and_shows_the_steps_beside_a_mistake(http):
    first = drafted(http, WORDS, images={"figures/a.png": b64encode(image()).decode()})
    second = drafted(http, WORDS.replace("within", "about"), earlier=[first["id"]])
    assert [one["step"] for one in second["mistakes"]] == [2]
    assert (first["is_readable"], second["is_readable"]) == (True, False)
    assert "<img data-image" in http.get(f"/lesson/{second['id']}").text
    assert drafted(http, "No\rtitle")["mistakes"][0]["line"] == 1


@pytest.mark.parametrize("command", ["prepare", "export"])
def test_a_command_fails_on_a_step_that_lacks_its_model(app, tmp_path, command):
    link = "link: /lab/line?sizes=16&repeats=1&mixture_sizes=16&mixture_models=pretrained"
    (path := tmp_path / "mine.md").write_text(f"# Mine\n## One\n## Two\n```step\n{link}\n```\n")
    ended = app.command(command, path, *[tmp_path / "site"] * (command == "export"))
    assert ended.returncode == 1
    assert "Line 5: This cannot be run. The pretrained model" in ended.stderr
    assert "(Step 2)" in ended.stderr
