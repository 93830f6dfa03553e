"""Steps of words alone in a class, with their `correct` options, numbers and images."""

import re

from tests.teaching.classroom.hall import refusal, start, upload
from tests.teaching.lessons.sample import SAMPLE, edited, image, zip_of


def test_homework_marks_them_and_gives_no_answer_away(http):
    host = start(http, upload(http, zip_of()), "homework")
    first, second = host.join(), host.join()
    page = http.get(f"/join/{host.code}").text
    assert "memorises" not in page
    assert "0.15" not in page.partition("page-data")[2].partition('"steps"')[2]
    [file] = re.findall(r'data-image="(.+?)"', page)
    assert http.get(f"/api/v1/classes/{host.code}/images/{file}").content == image()
    refusal(first.ask("POST", "/steps/2/check"), 409)
    refusal(first.answer(2, 10**400), 422)
    for student, option, number in (first, 1, 0.16), (second, 0, 15):
        student.answer(1, option)
        student.answer(2, number)
    assert first.do("POST", "/steps/2/check")["answer"] == 0.15
    refusal(first.answer(2, 0.15), 409)
    assert host.sent("correct") == [(True,), (True,), (False,), (False,)]
    assert ",Overfitting,1,0.16,1" in host.ask("GET", "/grades.csv").text


def test_they_leave_the_seed_of_the_other_steps_in_the_record(http):
    source = SAMPLE.replace("steps=60", "steps=60&seed=7") + "\n## Think\n\nWords alone.\n"
    assert start(http, upload(http, source), "homework").join().about["seed"] == 7


def test_a_live_class_sees_the_answer_at_the_reveal(http):
    host = start(http, upload(http, zip_of()))
    student = host.join()
    host.do("PATCH", body={"step": 1})
    student.answer(1, 1)
    assert student.picture(1)["covered"]
    refusal(student.ask("POST", "/steps/1/check"), 409)
    host.do("POST", "/steps/1/reveal")
    assert student.do("POST", "/steps/1/check")["correct"]


def test_a_question_that_no_run_settles_leaves_the_picture_in_view(http):
    source = edited("`when gain > 10 and many > few`", "`correct`").replace(
        "reveal: Test a", "series: Test a"
    )
    shown = start(http, upload(http, source), "homework").join().picture(2)
    assert (shown["covered"], len(shown["picture"]["chart"]["figure"]["data"]) > 1) == (True, True)
