import csv
import io
from datetime import UTC, datetime, timedelta

import httpx
import pytest

import shiftlab
from shiftlab.labs.registry import LABS
from shiftlab.teaching.classroom.step_runs import own_settings
from tests.teaching.classroom.hall import (
    API,
    CHOICE,
    GOAL,
    GUESS,
    LESSON,
    REPLAY,
    WRITE,
    Member,
    accuracy,
    own_run,
    refusal,
    start,
    upload,
)
from tests.teaching.lessons.sample import read


def grades(host):
    return list(csv.DictReader(io.StringIO(host.ask("GET", "/grades.csv").text.lstrip("\ufeff"))))


@pytest.mark.parametrize("seed", [0, 7])
def test_everyone_is_checked_against_the_run_with_the_lessons_own_seed(http, seed):
    source = LESSON.replace("steps=60", f"steps=60&seed={seed}") if seed else LESSON
    host, run = start(http, upload(http, source), "homework"), own_run(http, seed=seed)
    students = [host.join(), host.join()]
    # The first is at the edge of what counts as right, and the second just past.
    for student, off in zip(students, (5, 6), strict=True):
        student.answer(GUESS, accuracy(run) - off)
        assert student.do("POST", f"/steps/{GUESS}/check")["answer"] == accuracy(run)
        assert (student.about["seed"], student.picture(GUESS)["run"]) == (seed, run["id"])
    assert host.sent("correct") == [(True,), (False,)]
    assert [row["seed"] for row in grades(host)] == [str(seed)] * 2


def test_a_students_own_seed_takes_the_place_of_the_first_stop_where_the_seed_is_a_control():
    source = LESSON.replace("sizes | Images\nstop: 20\nstop: 320 | Many", "seed\nstop: 0\nstop: 1")
    step, lab = read(source).steps[0], LABS["sample-size"]
    assert [own_settings(step, lab, 77, {"seed": stop})["seed"] for stop in (0, 1)] == [77, 1]


def test_one_request_sends_an_answer_and_makes_that_very_answer_final(http):
    host = start(http, mode="homework")
    student = host.join()
    student.answer(GUESS, 90)
    assert student.answer(GUESS, 25, final=True).json()["final"]
    assert "cannot change" in refusal(student.answer(GUESS, 90, final=True), 409)
    assert host.sent("value") == [(25,)]
    for member, step, value in (student, WRITE, "Words"), (start(http).join(), GUESS, 25):
        assert "can be final" in refusal(member.answer(step, value, final=True), 422)


def test_an_answer_can_change_until_its_result_has_been_seen(http):
    host = start(http, mode="homework")
    student = host.join()
    assert "Answer this question" in refusal(student.ask("POST", f"/steps/{CHOICE}/check"), 409)
    for value in 1, 0:
        assert student.answer(CHOICE, value).json()["final"] is False
    assert student.picture(CHOICE)["covered"]
    assert student.do("POST", f"/steps/{CHOICE}/check")["correct"] is False
    assert "cannot change" in refusal(student.answer(CHOICE, 1), 409)
    assert host.sent() == [(CHOICE, 0, False)]
    assert "live class" in refusal(host.ask("POST", f"/steps/{CHOICE}/reveal"), 409)


def test_nothing_is_taken_after_the_deadline_unless_it_is_moved(http):
    host = start(http, mode="homework", deadline="2001-01-01T00:00:00+08:00")
    student = host.join()
    assert student.get()["late"]
    for step, value in (GUESS, 50), (GOAL, {}), (WRITE, "Late"):
        assert "deadline" in refusal(student.answer(step, value), 409)
    host.do("PATCH", body={"deadline": (datetime.now(UTC) + timedelta(days=1)).isoformat()})
    assert student.answer(WRITE, "In time").status_code == 200
    refusal(host.ask("PATCH", body={"deadline": "2030-01-01T00:00:00"}), 422)


def test_the_gradebook_has_a_row_for_each_student_and_keeps_their_words_as_text(http):
    host = start(http, mode="homework", ask="name")
    assert host.ask("GET", "/grades.csv").text.startswith("student,score,possible,")
    for body in None, {"name": "\u200b \u3164"}, {"name": "a" * 61}:
        joining = http.post(f"{API}/classes/{host.code}/students", json=body)
        assert "name or student number, in 1 to 60" in refusal(joining, 422)
    first, *_others = (host.join(name=name) for name in ("=1+1", "张 伟\u202e", "张伟"))
    first.answer(CHOICE, 1)
    first.answer(GOAL, {"sizes": [320]})
    first.answer(WRITE, '@SUM(A1), "so"\nto speak')
    first.answer(REPLAY, "A note")
    rows = grades(host)
    assert [row["student"] for row in rows] == ["'=1+1", "张 伟", "张伟 (2)"]
    assert [(row["score"], row["possible"], row["answered"]) for row in rows[:2]] == [
        ("2", "3", "4"),
        ("0", "3", "0"),
    ]
    written = [rows[0][f"step_{step}_answer"] for step in range(1, 6)]
    assert written == ["", "Yes", "sizes=320", '\'@SUM(A1), "so"\nto speak', "A note"]
    assert host.sent("correct")[2:] == [(None,), (None,)]


def test_a_student_number_joins_once_until_the_lecturer_removes_it(http):
    host = start(http, mode="homework", ask="number")
    host.join(name="s 007")
    twice = http.post(f"{API}/classes/{host.code}/students", json={"name": "Ｓ007"})
    assert "joined already" in refusal(twice, 409)
    host.do("DELETE", "/students/1")
    assert host.join(name="\u200eＳ００７ ").about["student"] == "S007"


def test_a_student_who_is_let_back_in_has_their_answers_by_their_number_or_a_new_link(http):
    def join(number):
        return http.post(f"{API}/classes/{host.code}/students", json={"name": number})

    def holding(token):
        return Member(http, host.code, {"Shiftlab-Student": token}, {})

    host = start(http, mode="homework", ask="number")
    lost = host.join(name="S007")
    lost.answer(WRITE, "Mine")
    host.do("PATCH", body={"locked": True})
    with lost.listening() as until:
        unused = host.do("POST", "/students/1/readmit")["token"]
        with pytest.raises(httpx.HTTPStatusError, match="403"):
            until(step=-1)
    refusal(join("S008"), 409)
    back = holding(join("s 007").json()["token"])
    assert back.get()["answers"][0]["value"] == "Mine"
    refusal(join("S007"), 409)
    refusal(holding(unused).ask("GET"), 403)

    linked = holding(host.do("POST", "/students/1/readmit")["url"].partition("#")[2])
    assert linked.get()["student"] == "S007"
    refusal(join("S007"), 409)
    refusal(back.ask("GET"), 403)
    assert host.sent("student", "value") == [("S007", "Mine")]


def test_the_client_covers_the_lecturers_side(app, http, tmp_path):
    (tmp_path / "lesson.md").write_text(LESSON, encoding="utf-8")
    with app.client() as client:
        live = client.start_class(tmp_path / "lesson.md", ask="name")
        assert live.host_key not in repr(live)
        student = Member(http, live.code, {}, {}).join(name="Ada")
        live.go_to(CHOICE)
        student.answer(CHOICE, 1)
        live.reveal(CHOICE)
        live.ask_again(CHOICE)
        live.go_to(GOAL)
        live.show(sizes=[320])
        live.roam()
        live.lock()
        live.set_deadline(datetime(2100, 1, 1, tzinfo=UTC))
        seen = student.get()
        assert (seen["roam"], seen["locked"], seen["deadline"]) == (
            True,
            True,
            "2100-01-01T00:00:00Z",
        )
        assert (seen["steps"][CHOICE - 1]["round"], seen["shown"]["step"]) == (2, GOAL)

        same = client.open_class(live.host_url)
        assert [(one["student"], one["correct"]) for one in same.answers()] == [("Ada", True)]
        assert same.readmit(1).startswith(f"{live.join_url}#")
        same.remove_name(1)
        assert same.grades().splitlines()[1].startswith("Otter 1,1,3,")
        assert same.run_again().students() == []
        same.remove_student(1)
        assert same.state()["joined"] == 0
        same.delete()
        with pytest.raises(shiftlab.ApiError, match="No class has this code"):
            live.answers()
