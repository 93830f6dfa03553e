"""An exercise in a lesson's file, and outside a class."""

import io
from zipfile import ZipFile

import pytest

from shiftlab.errors import SettingsError
from shiftlab.kit import exercises as kit_exercises
from shiftlab.teaching.lessons.lesson import MAX_CODE, Condition
from tests.application import application, call_command
from tests.teaching.classroom.hall import API, refusal, upload
from tests.teaching.lessons.exercises import HALF_WAY, LESSON, SECRET, SOLUTION, STARTER, Solving
from tests.teaching.lessons.sample import SAMPLE, line_of, read, zip_of


def edited(old, new):
    assert old in LESSON
    return LESSON.replace(old, new, 1)


def test_a_step_holds_its_code_apart_from_its_words_and_its_levels_in_order():
    step = read(LESSON).steps[0]
    assert (step.exercise.kind, step.exercise.starter) == ("attack", STARTER)
    assert (step.exercise.solution, step.text) == (SOLUTION, "Fool it.")
    assert step.question.conditions == [Condition("mine", "<=", "fgsm", 1)]
    assert [level.credit for level in step.levels] == [0.4, 0]
    assert step.levels[0].conditions == [Condition("mine", "<=", "clean", -10)]


@pytest.mark.parametrize(
    ("old", "new", "at", "words"),
    [
        ("exercise: attack", "exercise: cleaner", "exercise:", "attack, defence"),
        ("exercise: attack\n", "", "number: mine", "Only a step with an exercise"),
        ("yours.robust", "yours.fgsm", "number: mine", "robust_accuracy, clean_accuracy"),
        ("```python starter", "```python", "exercise:", "needs its starter code"),
        ("```python starter", "```Solution", "```python solution", "given twice"),
        ("```python solution", "```py solution", "```py solution", "unindented"),
        ("```python solution\n", "- ```python solution\n  ```\n\n```\n", "- ```", "unindented"),
        ("That is all.", "```python solution\n1\n```", "```python solution\n1", "needs a step"),
        ("## Attack", "```starter\n```\n## Attack", "```starter", "needs a step"),
        ("    return 0", "#" * MAX_CODE, "```python starter", "at most 20,000"),
        ("bar: fgsm", "control: seed\nbar: fgsm", "exercise:", "no controls"),
        ("reach mine <=", "reach clean <=", "### Match", "of the student's own"),
        ("when mine >= clean", "when fgsm >= clean", "### Match", "of the student's own"),
        ("earn 40%", "earn 100%", "#### Do some", "earn 50% when"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_in_an_exercise_is_named_on_its_line(old, new, at, words):
    with pytest.raises(SettingsError) as refused:
        read(source := edited(old, new))
    assert words in refused.value.errors[f"line {line_of(source, at)}"]


def test_a_goal_of_controls_has_no_levels():
    with pytest.raises(SettingsError, match="Only an exercise's goal"):
        read(f"{SAMPLE}\n#### Half `earn 50% when score >= 50`\n")


def test_a_hand_in_earns_its_highest_level_and_is_drawn_beside_the_published_method(http):
    solving = Solving(http, upload(http, LESSON))
    published, own = solving.picture()["bars"]
    assert (own["own"], own["held_back"], solving.picture()["mistakes"]) == (True, True, [])
    entries = [solving.entry(code) for code in (STARTER, HALF_WAY, SOLUTION)]
    nothing, half, whole = (solving.check(entry).json() for entry in entries)
    assert [one["earned"]["credit"] for one in (nothing, half, whole)] == [0, 0.4, 1]
    assert [one["correct"] for one in (nothing, half, whole)] == [False, False, True]
    assert "Follow the gradient" in nothing["reason"]
    assert f">{solving.picture(entries[1])['bars'][1]['value']:g}%<" in half["reason"]
    assert whole["earned"]["bound"] == published["value"] + 1
    assert solving.picture(entries[2])["bars"][1]["value"] == published["value"]
    assert solving.check("").json()["earned"]["credit"] == 0


def test_with_no_bars_a_hand_in_is_on_the_chart_of_the_published_methods(http):
    solving = Solving(http, upload(http, edited("bar: fgsm | FGSM\nbar: mine | Yours\n", "")))
    before, after = (solving.picture(one)["chart"] for one in ("", solving.entry(SOLUTION)))
    ticks = [chart["figure"]["layout"]["yaxis"]["ticktext"] for chart in (before, after)]
    assert ticks[1] == ["<b>Yours</b>", *ticks[0]]
    assert "FGSM" in " ".join(ticks[0])


def test_an_entry_for_another_task_answers_nothing(http):
    lesson = upload(http, edited("methods=standard", "methods=standard,noise"))
    solving, other_seed = Solving(http, lesson), Solving(http, lesson, seed=1)
    plain = "def defence(batches):\n  for batch in batches: yield batch.gradients().G"
    others = solving.entry(SOLUTION, row=1), solving.entry(plain, "defence")
    for entry in (*others, other_seed.entry(SOLUTION)):
        assert "not made for this step" in refusal(solving.check(entry), 422)


def test_the_check_runs_no_code_and_so_doubts_no_goal(http, tmp_path):
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    source = LESSON.replace("def attack", f"{touch}def attack")
    Solving(http, upload(http, source))
    checked = http.post(f"{API}/lesson-drafts", json={"source": source}).json()
    assert (checked["mistakes"], checked["steps"][0]["untried"]) == ([], 0)
    assert not (tmp_path / "ran").exists()


def test_only_the_author_and_the_lecturer_get_a_solution(app):
    source = edited("Fool it.", "Fool it. ![A](figures/a.png)")
    with app.http() as author, app.http() as stranger, app.as_lecturer() as lecturer:
        for id in upload(author, LESSON), upload(author, zip_of(source)):
            api = f"{API}/lessons/{id}"
            paths = [f"{api}/source", f"{api}/steps/1/solution", f"/write?lesson={id}"]
            for path in [*paths, api, f"/lesson/{id}"]:
                told = [SECRET in text_of(one.get(path)) for one in (author, lecturer, stranger)]
                assert told == [path in paths, path in paths, False], path
            assert refusal(stranger.get(paths[1]), 403)
            # What a stranger downloads is still a lesson, and makes them the author of no other.
            assert upload(stranger, stranger.get(paths[0]).content) != id
        assert "length * np.sign" not in stranger.get(f"{API}/lessons/methods/source").text
        assert "length * np.sign" in lecturer.get(f"{API}/lessons/methods/source").text


def test_a_lessons_id_does_not_lead_to_the_draft_that_it_was_saved_from(app):
    with app.http() as author, app.http() as student:
        draft = author.post(f"{API}/lesson-drafts", json={"source": LESSON}).json()["id"]
        assert SECRET in author.get(f"{API}/lessons/{draft}/source").text
        assert refusal(student.get(f"{API}/lessons/draft-{upload(author, LESSON)}/source"), 404)


def text_of(reply):
    if not reply.content.startswith(b"PK"):
        return reply.text
    with ZipFile(io.BytesIO(reply.content)) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


def test_an_author_keeps_their_solution_through_a_prune(tmp_path):
    with application(tmp_path) as app, app.http() as author:
        id = upload(author, LESSON)
        call_command("prune", "--data-dir", tmp_path, "--older-than", 30)
        assert author.get(f"{API}/lessons/{id}/steps/1/solution").json() == {"source": SOLUTION}


def test_the_check_refuses_an_exercise_that_would_keep_a_browser_busy(http, monkeypatch):
    monkeypatch.setattr(kit_exercises, "PATIENCE_SECONDS", 0)
    source = edited("Fool it.", "Take your time.")
    Solving(http, upload(http, source))
    [mistake] = http.post(f"{API}/lesson-drafts", json={"source": source}).json()["mistakes"]
    assert (mistake["line"], "in a browser" in mistake["reason"]) == (line_of(source, "link"), True)
