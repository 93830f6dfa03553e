"""The screen after the last step gives no result away."""

from tests.teaching.classroom.hall import CHOICE, GOAL, GUESS, LESSON, WRITE, start, upload

ENDING = f"{LESSON}\n## Learnt `ending`\n\nMore images **help**.\n"
LEARNT = {"title": "Learnt", "html": "<p>More images <strong>help</strong>.</p>\n"}


def results(member):
    return {
        one["step"]: (one["answered"], one["credit"]) for one in member.get("/ending")["results"]
    }


def test_a_live_class_gets_its_ending_when_the_lecturer_finishes(http):
    host = start(http, upload(http, ENDING))
    right, wrong = host.join(), host.join()
    host.do("PATCH", body={"step": WRITE})
    right.answer(CHOICE, 1)
    wrong.answer(CHOICE, 0)
    host.get("/answers")
    assert results(right)[CHOICE] == (1, None)
    assert results(host)[CHOICE] == (2, None)
    assert right.get("/ending")["learnt"] is None
    assert "<strong>help" not in http.get(f"/join/{host.code}").text

    host.do("POST", f"/steps/{CHOICE}/reveal")
    assert host.do("PATCH", body={"finished": True})["finished"]
    assert right.get("/ending")["learnt"] == LEARNT
    assert results(right) == {GUESS: (0, None), CHOICE: (1, 1), GOAL: (0, None), WRITE: (0, None)}
    assert (results(wrong)[CHOICE], results(host)[CHOICE]) == ((1, 0), (2, 0.5))
    assert not host.do("PATCH", body={"step": 1})["finished"]


def test_in_homework_the_ending_waits_for_the_students_last_result(http):
    student = start(http, upload(http, ENDING), "homework").join()
    student.answer(GUESS, 1, final=True)
    student.answer(CHOICE, 1)
    assert student.get("/ending")["learnt"] is None
    student.answer(CHOICE, 1, final=True)
    assert student.get("/ending")["learnt"] == LEARNT
