"""Who is taken for whom, as lists change and links are lost."""

import pytest

from tests.teaching.classroom.hall import API, Member, refusal
from tests.teaching.courses.lists import CANVAS, CHOICE, NUMBER, plain, table

OWN = "t" * 32


def token_of(link):
    return link.partition("#")[2]


def join_class(course, host, **body):
    return course.visitor.post(f"{API}/classes/{host.code}/students", json=body)


def test_a_number_is_given_once_and_opens_every_class(course):
    first, second = course.homework(), course.homework()
    assert "not on the class list" in refusal(course.claim("42"), 422)
    assert join_class(course, first, name="Nobody at all").status_code == 422
    assert join_class(course, first, name=" ００４２", token=OWN).json()["student"] == "0042"
    assert join_class(course, first, token=OWN).status_code == 200
    course.student(OWN, second).answer(CHOICE, 0).raise_for_status()
    assert [one["code"] for one in course.me(OWN).json()["classes"]] == [first.code, second.code]
    assert course.scores() == ["1", "", "", ""]


def test_a_second_claim_is_refused_and_shown_until_it_is_settled(course):
    host, _token = course.homework(), course.join("0042")
    for again in course.claim("0042"), join_class(course, host, name="0042"):
        assert "already" in refusal(again, 409)
    seat = course.seat("0042")
    assert seat["contested"]
    course.do("PATCH", f"/students/{seat['id']}", {"dismiss_claim": True})
    assert not course.seat("0042")["contested"]


def test_a_script_that_brings_no_token_joins_one_class_at_a_time(course):
    first, second = course.homework(), course.homework()
    one, other = first.join(name="0042"), second.join(name="0042")
    assert course.student(one.about["token"], second).ask("GET").status_code == 403
    other.answer(CHOICE, 0).raise_for_status()
    assert join_class(course, first, name="0042").status_code == 409
    assert course.claim("0042").status_code == 409
    assert course.scores()[0] == "1"


@pytest.mark.parametrize("by_link", [True, False])
def test_a_student_with_a_lost_phone_comes_back_to_their_answers(course, by_link):
    host, lost = course.homework(), course.join("0042")
    course.student(lost, host).answer(CHOICE, 0)
    link = course.do("POST", f"/students/{course.seat('0042')['id']}/readmit")["url"]
    assert (course.me(lost).status_code, course.student(lost, host).ask("GET").status_code) == (
        403,
        403,
    )
    token = token_of(link) if by_link else course.join("0042")
    assert course.student(token, host).get()["answers"][0]["value"] == 0
    assert course.claim("0042").status_code == 409


def test_a_mistyped_number_is_corrected_with_its_answers_and_freed(course):
    host, typo = course.homework(), course.join("0043")
    course.student(typo, host).answer(CHOICE, 0)
    course.join("0430")
    path = f"/students/{course.seat('0043')['id']}"
    assert course.lecturer.patch(course.url(path), json={"number": "0430"}).status_code == 409
    course.do("PATCH", path, {"number": "0042"})
    assert course.student(typo, host).get()["student"] == "0042"
    assert course.student(course.join("0043"), host).get()["answers"] == []
    assert course.scores() == ["1", "", "", ""]


def test_a_correction_keeps_the_extension_that_the_right_number_was_given(course):
    host, typo = course.homework(deadline="2001-01-01T00:00:00Z"), course.join("0043")
    host.do("PUT", "/students/1/deadline", {"deadline": "2990-01-01T00:00:00Z"})
    course.do("PATCH", "/students/2", {"number": "0042"})
    students = (course.student(token, host) for token in (typo, course.join("0043")))
    assert [one.answer(CHOICE, 0).status_code for one in students] == [200, 409]


@pytest.mark.parametrize(("method", "body"), [("DELETE", None), ("PATCH", {"number": "0430"})])
def test_a_link_in_the_wrong_hands_ends_when_its_number_is_settled(course, method, body):
    used, unused, _third = (token_of(row[-1]) for row in table(course.do("POST", "/links.csv"))[1:])
    course.me(used).raise_for_status()
    course.do(method, "/students/1", body)
    course.do("DELETE", "/students/2")
    assert (course.me(used).status_code, course.me(unused).status_code) == (403, 200)
    assert used.encode() not in course.do("POST", "/links.csv")


def test_clearing_a_number_puts_out_an_impostor_with_their_answers(course):
    host, impostor = course.homework(), course.join("0042")
    course.student(impostor, host).answer(CHOICE, 1)
    course.do("DELETE", f"/students/{course.seat('0042')['id']}")
    assert course.me(impostor).status_code == 403
    assert course.student(course.join("0042"), host).get()["answers"] == []


def test_personal_links_stay_the_same_and_take_the_place_of_numbers(course):
    host, impostor = course.homework(), course.join("0042")
    header, *rows = table(course.do("POST", "/links.csv"))
    assert (header[-1], [row[2] for row in rows]) == ("link", ["0042", "0043", "0430"])
    assert table(course.do("POST", "/links.csv"))[1:] == rows
    refused = {refusal(course.claim(number), 403) for number in ("0042", "0043", "none")}
    assert len(refused) == 1, "a refusal must not tell who is on the list"
    assert course.student(token_of(rows[0][-1]), host).get()["student"] == "0042"
    assert course.me(impostor).status_code == 403
    course.do("PATCH", body={"links_only": False})
    assert course.claim("0043").status_code == 201


def test_a_new_list_adds_and_drops_and_loses_no_answer(teach):
    course = teach(plain(["01", "02", "03"]), "Number")
    host, token = course.homework(), course.join("02")
    course.student(token, host).answer(NUMBER, 12)
    told = course.put(plain(["04", "01"])).json()
    assert (told["added"], told["dropped"]) == (["04"], ["02", "03"])
    assert [one["number"] for one in course.do("GET")["students"]] == ["04", "01", "02"]
    assert course.student(token, host).answer(CHOICE, 0).status_code == 403
    course.student(course.join("04"), host).answer(CHOICE, 1)
    assert course.scores() == ["0", ""]
    # A spreadsheet has taken the zeros off.
    assert course.put(plain(["1", "2", "4"])).json()["renumbered"] == ["1", "4"]
    assert (course.scores(), course.me(token).json()["number"]) == (["", "1", "0"], "2")


def test_another_student_whose_number_only_lacks_zeros_gets_nobodys_answers(teach):
    course = teach("Number,Name\n007,Ada\n", "Number")
    course.student(course.join("007"), course.homework()).answer(NUMBER, 12)
    assert course.put("Number,Name\n7,Bo\n").json()["dropped"] == ["007"]
    assert course.scores() == [""]


def test_answers_follow_their_students_when_another_column_identifies_them(course):
    host, token = course.homework(), course.join("0043")
    course.student(token, host).answer(NUMBER, 12)
    told = course.put(CANVAS, id_column="SIS Login ID").json()
    assert told["added"] == told["dropped"] == []
    assert (course.scores(), course.me(token).json()["number"]) == (["", "1", "", ""], "jbruehl")


def test_no_student_sees_a_name_or_another_number(course):
    host, token = course.homework(), course.join("0042")
    headers = {"Shiftlab-Student": token, "Shiftlab-Host": token}
    pages = f"/course/{course.id}", f"/course/{course.id}/staff", f"/host/{host.code}/marking"
    for path in *pages, course.url("/me"), f"/join/{host.code}", f"{API}/classes/{host.code}":
        text = course.visitor.get(path, headers=headers).raise_for_status().text
        assert not any(word in text for word in ("Abara", "Brühl", "lchen", '"0430"')), path
    for path in "", "/grades.csv", "/students/2":
        assert course.visitor.get(course.url(path), headers=headers).status_code == 403
    for path in "/students", "/marks/1", "/grades.csv":
        assert course.student(token, host).ask("GET", path).status_code == 403
    for method, path in ("GET", "/courses"), ("POST", "/courses"), ("POST", "/classes"):
        body = {"title": "Mine"} | (
            {"lesson": "digits", "course": course.id} if "cla" in path else {}
        )
        assert course.visitor.request(method, API + path, json=body).status_code == 403


def test_a_hall_behind_one_address_joins_but_cannot_try_numbers(teach):
    course = teach(plain(range(1000, 1120)), "Number")
    tokens = [course.join(str(number)) for number in range(1000, 1110)]
    tried = [course.claim(f"x{nth}").status_code for nth in range(110)]
    assert (tried[:100], tried[-1]) == ([422] * 100, 429)
    assert course.claim("1119").status_code == 429
    assert course.me(tokens[0]).status_code == 200


def test_a_class_that_has_not_opened_is_listed_without_its_code_and_takes_nobody(course):
    host, token = course.homework(opens="2990-01-01T00:00:00Z"), course.join("0042")
    [told] = course.me(token).json()["classes"]
    assert (told["status"], told["code"], told["questions"]) == ("coming", "", [])
    assert "not opened" in refusal(course.student(token, host).answer(CHOICE, 0), 409)


def test_a_lecture_that_has_ended_is_no_longer_listed_as_open(course):
    host, token = course.homework(mode="live"), course.join("0042")
    for finished, status in (False, "open"), (True, "closed"):
        host.do("PATCH", body={"step": 3, "finished": finished})
        assert course.me(token).json()["classes"][0]["status"] == status


def test_a_classs_secret_link_cannot_take_a_students_place_in_the_course(course):
    host = course.homework()
    course.student(course.join("0042"), host).get()
    alone = Member(course.visitor, host.code, host.headers, {})
    assert alone.ask("POST", "/students/1/readmit").status_code == 409
    assert course.me(host.do("POST", "/students/1/readmit")["token"]).status_code == 200
