"""Who may do what, with an access key and a proxy's word for each address."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

import pytest

from shiftlab.teaching.classroom.codes import new_code
from shiftlab.teaching.classroom.limits import (
    MAX_STREAMS,
    MAX_STUDENTS,
    STUDENT_REQUESTS,
    WRONG_CODES,
)
from tests.serving import KEY
from tests.teaching.classroom.hall import API, GUESS, REPLAY, WRITE, refusal, start

_addresses = count(1)


@pytest.fixture
def phones(locked):
    """A client without the key, at an address that no other test has."""
    with locked.http(headers={"x-forwarded-for": f"203.0.113.{next(_addresses)}"}) as http:
        yield http


@pytest.fixture
def new_class(locked, phones):
    """Starts a class with the access key, and gives a lecturer who has only the class's own."""
    with locked.http(headers={"authorization": f"Bearer {KEY}"}) as http:
        yield lambda **options: replace(start(http, **options), http=phones)


def test_a_student_joins_by_the_code_alone_and_gets_no_further_than_the_class(phones, new_class):
    host = new_class()
    assert KEY not in str(host.about)
    assert 'href="/join"' in phones.get("/", headers={"accept": "text/html"}).text
    typed = f"{host.code[:4]}-{host.code[4:]} ".lower()
    full_width = "".join(chr(ord(letter) + 0xFEE0) for letter in host.code)
    pages = [
        phones.get("/join", params={"code": f"{full_width}—"}, follow_redirects=True),
        phones.get("/join", params={"code": typed}, follow_redirects=True),
        phones.get("/join/", params={"code": typed}, follow_redirects=True),
        phones.get(host.about["join_url"]),
        phones.get(host.about["join_url"] + "/"),
        phones.get(host.about["host_url"]),
    ]
    for page in pages:
        assert (page.status_code, "A sample" in page.text) == (200, True)
        assert KEY not in page.text
        assert host.about["host_key"] not in page.text
    student = host.join()
    host.do("PATCH", body={"step": REPLAY})
    run = student.picture(REPLAY)["run"]
    assert student.get(f"/runs/{run}/replays")["charts"]
    assert not phones.cookies
    token = {**student.headers, "authorization": f"Bearer {student.about['token']}"}
    for method, path in [("GET", f"/runs/{run}"), ("GET", "/lessons"), ("POST", "/classes")]:
        assert phones.request(method, API + path, headers=token).status_code == 401


def test_a_student_cannot_act_as_the_lecturer_or_as_another_student(phones, new_class):
    host, elsewhere = new_class(), new_class()
    student, other = host.join(), host.join()
    other.answer(WRITE, "Only mine")
    token = student.about["token"]
    impostors = [student.headers, {"Shiftlab-Host": token}, elsewhere.headers, {}]
    impostors.append({"authorization": f"Bearer {KEY}"})
    lecturers = [
        *(("GET", path) for path in ("/answers", "/grades.csv", "/students")),
        *(("POST", path) for path in ("/again", "/steps/1/reveal", "/steps/1/again")),
        ("POST", "/students/2/readmit"),
        *(("DELETE", path) for path in ("", "/students/2", "/students/2/name")),
        ("PATCH", ""),
    ]
    for headers in impostors:
        for method, path in lecturers:
            refusal(replace(host, headers=headers).ask(method, path, {}), 403)
    for guessed in "2", other.about["student"], elsewhere.join().about["token"], "":
        refusal(replace(other, headers={"Shiftlab-Student": guessed}).answer(WRITE, "Forged"), 403)
    refusal(student.answer(WRITE, "Forged", student=2), 422)
    refusal(host.answer(WRITE, "Forged"), 403)
    host.do("POST", f"/steps/{WRITE}/reveal")
    assert "Only mine" not in str(student.get())
    assert host.sent("student_id", "value") == [(2, "Only mine")]


def test_a_cookie_remembers_a_member_and_no_wrong_secret_displaces_it(phones, new_class):
    def recall(role, **offer):
        return phones.post(f"{API}/classes/{host.code}/cookies/{role}", json=offer)

    host = new_class(ask="name")
    assert (recall("student").json()["secret"], len(phones.cookies)) == (None, 0)
    at_the_door = recall("student", joining=True)
    assert "HttpOnly; Max-Age=34560000" in at_the_door.headers["set-cookie"]
    ada = host.join(name="Ada", token=at_the_door.json()["secret"]).about["token"]
    bob = host.join(name="Bob").about["token"]
    assert recall("student", own="x" * 32, stored=bob, joining=True).json()["secret"] == ada
    visiting = recall("student", own=bob).json()
    assert (visiting["secret"], visiting["other"]) == (bob, "Ada")
    assert recall("student").json()["secret"] == ada
    recall("student", own=bob, replace=True)
    assert recall("student").json()["secret"] == bob

    assert recall("host", own=bob, joining=True).json()["secret"] is None
    recall("host", stored=host.about["host_key"])
    assert recall("host").json()["secret"] == host.about["host_key"]


def test_trying_codes_is_stopped_while_the_hall_at_that_address_still_joins(phones, new_class):
    ours, unknown_here = new_class(), new_class()
    ours.join()

    def attempt(code):
        return phones.post(f"{API}/classes/{code}/students")

    statuses = [attempt(new_code()).status_code for _attempt in range(2 * WRONG_CODES[0])]
    assert (set(statuses[: WRONG_CODES[0]]), set(statuses)) == ({404}, {404, 429})

    def after_a_refusal(request):
        """The allowance may have grown by one meanwhile, but not before each of five attempts."""
        for _attempt in range(5):
            other = replace(new_class(), headers={})
            while attempt(new_code()).status_code != 429:
                pass
            if (reply := request(other)).status_code == 429:
                return reply
        return reply

    # A right code is refused like a wrong one, by every door.
    assert after_a_refusal(lambda other: attempt(other.code)).headers["retry-after"]
    assert after_a_refusal(lambda other: other.ask("GET")).status_code == 429
    assert after_a_refusal(lambda other: phones.get(f"/join/{other.code}")).status_code == 429
    assert {attempt(ours.code).status_code for _student in range(300)} == {201}
    assert unknown_here.get()["joined"] == 0


def test_a_class_takes_students_up_to_its_limit_and_no_more(phones, new_class, monkeypatch):
    assert MAX_STUDENTS == 2000
    monkeypatch.setattr("shiftlab.teaching.classroom.room.MAX_STUDENTS", 120)
    host = new_class()
    url = f"{API}/classes/{host.code}/students"
    with ThreadPoolExecutor(8) as hall:
        statuses = Counter(reply.status_code for reply in hall.map(phones.post, [url] * 128))
    assert statuses == {201: 120, 409: 8}
    assert refusal(phones.post(url), 409) == "This class is full: it has 120 students."
    assert len({one["student"] for one in host.get("/students")}) == 120


def test_one_student_who_sends_too_fast_is_told_to_wait_and_others_are_not(new_class):
    host = new_class()
    hasty, calm = host.join(), host.join()
    for sent in count():
        if (reply := hasty.ask("GET")).status_code != 200:
            break
        assert sent < 100 * STUDENT_REQUESTS[0]
    assert sent >= STUDENT_REQUESTS[0]
    assert "too much" in refusal(reply, 429)
    assert reply.headers["retry-after"]
    assert calm.answer(GUESS, 50).status_code == 200
    refusal(calm.answer(WRITE, "a" * 70_000), 413)


def test_one_student_holds_only_so_many_streams(new_class):
    student = new_class().join()
    url = f"{API}/classes/{student.code}/events"
    with ExitStack() as tabs:
        # The server ends the oldest after a while, so a slow machine may open more.
        for opened in range(10 * MAX_STREAMS):
            reply = tabs.enter_context(student.http.stream("GET", url, headers=student.headers))
            if reply.status_code != 200:
                assert opened >= MAX_STREAMS
                break
        assert reply.status_code == 429
        assert b"too many tabs" in reply.read()


def test_no_address_or_secret_is_stored_and_what_is_removed_leaves_the_disk(
    locked, new_class, caplog
):
    def stored():
        files = b"".join(path.read_bytes() for path in locked.data_dir.glob("classes.db*"))
        return files + caplog.text.encode()

    host = new_class(ask="name")
    students = [host.join(name=name) for name in ("Rude-name", "Removed-one", "Last-one")]
    for student in students:
        student.answer(WRITE, f"Words of student {students.index(student) + 1} " * 40)
    assert all(words in stored() for words in (b"Rude-name", b"Removed-one", b"of student 3"))
    for secret in "203.0.113.", "127.0.0.1\0", students[0].about["token"], host.about["host_key"]:
        assert secret.encode() not in stored()
    host.do("DELETE", "/students/1/name")
    host.do("DELETE", "/students/2")
    assert host.sent("student") == [("Otter 1",), ("Last-one",)]
    refusal(students[1].answer(GUESS, 50), 403)
    assert not any(words in stored() for words in (b"Rude-name", b"Removed-one", b"of student 2"))
    host.do("DELETE")
    assert not any(words in stored() for words in (b"Last-one", b"Words of student"))
    refusal(students[2].ask("GET"), 404)
