"""Points, marks by hand, extensions and assistants."""

import pytest

from tests.teaching.classroom import hall
from tests.teaching.classroom.hall import Member, refusal
from tests.teaching.classroom.test_exercises import hand_in
from tests.teaching.courses.lists import CHOICE, NUMBER, WRITE
from tests.teaching.lessons import exercises

PAST, FUTURE = "2001-01-01T00:00:00Z", "2990-01-01T00:00:00Z"


@pytest.fixture
def host(course):
    return course.homework()


@pytest.fixture
def token(course):
    return course.join("0042")


@pytest.fixture
def student(course, host, token):
    return course.student(token, host)


def told(course, token, step):
    return course.me(token).json()["classes"][0]["questions"][step - 1]


def test_a_written_answer_is_marked_with_a_comment_that_the_student_sees(
    course, host, token, student
):
    student.answer(WRITE, "The data moved.")
    assert "worth 0" in refusal(host.ask("PUT", f"/marks/{WRITE}/1", {"points": 1}), 422)
    host.do("PATCH", body={"points": {WRITE: 4}})
    answers = host.get(f"/marks/{WRITE}")["answers"]
    assert [(one["name"], one["answer"], one["waits"]) for one in answers[:2]] == [
        ("Abara, Ngozi", "The data moved.", True),
        ("Brühl, Jörg", None, False),
    ]
    host.do("PUT", f"/marks/{WRITE}/1", {"points": 3, "comment": "Say how."})
    assert (told(course, token, WRITE)["points"], told(course, token, WRITE)["comment"]) == (
        3,
        "Say how.",
    )
    assert student.get()["marks"] == [
        {"step": WRITE, "points": 3, "possible": 4, "comment": "Say how."}
    ]
    host.do("PATCH", body={"points": {WRITE: 2}})
    assert course.scores()[0] == "1.5"
    assert ",1.5,4,1,0," in host.ask("GET", "/grades.csv").text


def test_a_persons_mark_outlasts_a_new_answer_and_its_computed_mark(course, host, student):
    student.answer(NUMBER, 13)
    host.do("PUT", f"/marks/{NUMBER}/1", {"points": 0.5})
    student.answer(NUMBER, 12)
    marked = host.get(f"/marks/{NUMBER}")["answers"][0]
    assert (marked["computed"], marked["given"], marked["outdated"]) == (1, 0.5, True)
    assert course.scores()[0] == "0.5"
    host.do("PUT", f"/marks/{NUMBER}/1", {})
    assert course.scores()[0] == "1"


def test_a_persons_mark_outlasts_a_comment_while_its_question_is_worth_nothing(course, host):
    host.do("PUT", f"/marks/{NUMBER}/1", {"points": 0.5})
    host.do("PATCH", body={"points": {NUMBER: 0}})
    host.do("PUT", f"/marks/{NUMBER}/1", {"comment": "This one may not count."})
    host.do("PATCH", body={"points": {NUMBER: 1}})
    assert course.scores()[0] == "0.5"


def test_a_persons_mark_outlasts_training_that_ends_later(app, http):
    host = hall.start(http, hall.upload(http, hall.LESSON.replace("steps=60", "steps=61")))
    with app.training_held():
        host.join().answer(hall.GUESS, 1)
        host.do("PUT", f"/marks/{hall.GUESS}/1", {"points": 1})
    [marked] = host.get(f"/marks/{hall.GUESS}")["answers"]
    assert (marked["computed"], host.get("/students")[0]["score"]) == (0, 1)


def test_a_student_is_told_no_mark_while_it_could_improve_their_answer(
    course, host, token, student
):
    student.answer(CHOICE, 0)
    student.answer(NUMBER, 12, final=True)
    host.do("PUT", f"/marks/{CHOICE}/1", {"comment": "Are you sure?"})
    host.get("/answers")
    assert told(course, token, CHOICE)["points"] is student.get()["marks"][0]["points"] is None
    assert course.me(token).json()["classes"][0]["score"] == 1
    host.do("PATCH", body={"deadline": PAST})
    assert course.me(token).json()["classes"][0]["score"] == 2


def test_a_later_deadline_is_one_students_alone(course, host, token, student):
    other = course.student(course.join("0043"), host)
    path = "/students/1/deadline"
    host.do("PATCH", body={"deadline": PAST})
    assert host.ask("PUT", path, {"deadline": "2000-01-01T00:00:00Z"}).status_code == 422
    host.do("PUT", path, {"deadline": FUTURE})
    assert (student.answer(CHOICE, 0).status_code, other.answer(CHOICE, 0).status_code) == (
        200,
        409,
    )
    assert (student.get()["late"], other.get()["late"]) == (False, True)
    [own] = course.me(token).json()["classes"]
    assert (own["status"], own["deadline"], own["extended"]) == ("open", FUTURE, True)
    host.do("PUT", path, {"deadline": None})
    assert student.answer(NUMBER, 12).status_code == 409


def test_code_is_marked_with_its_partial_credit_and_its_solution_waits_for_an_extension(
    course, token
):
    host = course.homework(exercises.LESSON)
    student, other = course.student(token, host), course.student(course.join("0043"), host)
    hand_in(student, exercises.HALF_WAY).raise_for_status()
    other.do("PUT", "/steps/1/draft", {"source": "# Not finished"})
    host.do("PATCH", body={"points": {1: 5}, "deadline": PAST})
    assert [(one["answer"], one["computed"]) for one in host.get("/marks/1")["answers"]] == [
        (exercises.HALF_WAY, 2), ("# Not finished", None), (None, None),
    ]  # fmt: skip
    assert course.scores()[:2] == ["2", ""]
    assert "def " not in host.ask("GET", "/grades.csv").text
    assert student.ask("GET", "/steps/1/solution").status_code == 200
    host.do("PUT", "/students/3/deadline", {"deadline": FUTURE})
    assert student.ask("GET", "/steps/1/solution").is_client_error


def test_the_overview_shows_who_has_not_started_and_what_most_got_wrong(course, host, student):
    host.do("PATCH", body={"points": {WRITE: 1}})
    other = course.student(course.join("0043"), host)
    for one, step, value in (
        (student, CHOICE, 1),
        (other, CHOICE, 1),
        (other, NUMBER, 12),
        (other, WRITE, "So"),
    ):
        one.answer(step, value)
    host.get("/answers")
    seen = course.do("GET")
    assert [(one["joined"], one["scores"]) for one in seen["students"]] == [
        (True, [0]),
        (True, [1]),
        (False, [None]),
    ]
    [tally] = seen["classes"]
    assert (tally["started"], tally["mean"], tally["possible"]) == (2, 0.5, 3)
    assert [(q["answered"], q["wrong"], q["to_mark"]) for q in tally["questions"]] == [
        (2, 2, 0),
        (1, 0, 0),
        (1, 0, 1),
    ]


def test_an_assistant_reads_and_marks_and_can_change_nothing(course, host, student):
    student.answer(CHOICE, 1)
    headers = {"Shiftlab-Host": course.do("POST", "/assistants", {"name": "Sam"})["key"]}
    assistant = Member(course.visitor, host.code, headers, {})
    assert assistant.do("PUT", f"/marks/{CHOICE}/1", {"points": 1})["marker"] == "Sam"
    allowed, paths = set(), course.lecturer.get("/openapi.json").json()["paths"]
    places = {"course": course.id, "code": host.code, "format": "csv"}
    for path, methods in paths.items():
        if ("{course}" in path or "{code}" in path) and not path.endswith("/events"):
            url = path.format_map(
                dict.fromkeys(("step", "student", "assistant", "run", "file"), 1) | places
            )
            for method, about in methods.items():
                reply = course.visitor.request(method, url, headers=headers, json={"value": 0})
                allowed |= {(method, about["operationId"])} if reply.status_code != 403 else set()
    assert {name for method, name in allowed if method != "get"} <= {
        *("put_mark", "join_class", "join_course", "check_own_answer"),
        # These refuse the request before they ask who sent it.
        *("add_class_entry", "put_draft", "hand_in"),
    }
    assert {name for _method, name in allowed} >= {
        *("get_course", "get_course_grades", "get_student_report", "list_answers", "list_marks")
    }


def test_a_withdrawn_link_stops_at_once_and_opens_no_other_course(teach, course, host):
    invited = course.do("POST", "/assistants", {"name": "Sam"})
    headers = {"Shiftlab-Host": invited["key"]}
    assert course.visitor.get(teach().url(), headers=headers).status_code == 403
    events = f"{hall.API}/classes/{host.code}/events"
    with course.visitor.stream("GET", events, headers=headers) as stream:
        lines = stream.iter_lines()
        assert "event: state" in lines
        course.do("DELETE", f"/assistants/{invited['id']}")
        assert "event: again" not in list(lines), "the stream ran on until its time was up"
    assert course.visitor.get(course.url(), headers=headers).status_code == 403
    assert course.visitor.get(events, headers=headers).status_code == 403
