"""An exercise in a class: the code that is kept, the marks, and the solution."""

import asyncio
import io
import time
from contextlib import closing
from zipfile import ZipFile

import pytest

from shiftlab.teaching.classroom import exercises
from shiftlab.teaching.classroom.records import Unscored
from shiftlab.teaching.classroom.store import ClassStore
from shiftlab.teaching.lessons.lesson import MAX_CODE
from tests.application import application
from tests.serving import eventually
from tests.teaching.classroom.hall import API, Member, refusal, start, upload
from tests.teaching.lessons.exercises import (
    HALF_WAY,
    LESSON,
    SECRET,
    SOLUTION,
    STARTER,
    Solving,
    made,
)

PAST = "2020-01-01T00:00:00Z"


def begun(http, mode="live", **options):
    host = start(http, upload(http, LESSON), mode, **options)
    if mode == "live":
        host.do("PATCH", body={"step": 1})
    return host


def data_of(member, code):
    return made(code, member.ask("GET", "/steps/1/exercise/materials.npz").content)


def hand_in(member, code, data=None, **query):
    source, path = code.encode(), f"{API}/classes/{member.code}/steps/1/hand-ins"
    body, query = source + (data or data_of(member, code)), query | {"source_bytes": len(source)}
    return member.http.post(path, content=body, params=query, headers=member.headers)


def type_in(student, code):
    return student.ask("PUT", "/steps/1/draft", {"source": code})


def test_the_best_hand_in_counts_and_is_on_the_class_chart_without_its_code(http):
    host = begun(http)
    first, second = host.join(), host.join()
    assert first.get("/steps/1/exercise")["kind"] == "attack"
    replies = [hand_in(first, code).json() for code in (HALF_WAY, STARTER)]
    assert [one["verdict"]["earned"]["credit"] for one in replies] == [0.4, 0]
    assert [one["answer"]["credit"] for one in replies] == [0.4, 0.4]
    best = hand_in(second, SOLUTION).json()
    entries = [one["entry"] for one in (replies[0], best)]
    assert host.get()["rounds"] == [
        [
            {
                "value": {"entry": entry["id"], "student": id},
                "correct": id == 2,
                "score": round(100 * entry["robust_accuracy"]),
            }
            for id, entry in enumerate(entries, 1)
        ]
    ]
    listed = [(one["source"], one["credit"]) for one in host.get("/steps/1/code")]
    assert listed == [(HALF_WAY, 0.4), (SOLUTION, 1)]
    assert f"entry={entries[0]['id']},0.4" in host.ask("GET", "/grades.csv").text
    drawn = second.get("/steps/1/picture", entry=entries[1]["id"], wait=60)
    assert drawn["picture"]["bars"][1]["value"] == best["answer"]["score"]
    assert first.picture(1)["picture"]["bars"][1]["value"] is None
    for path in "/steps/1/code", "/code.zip":
        assert refusal(first.ask("GET", path), 403)


def test_what_is_not_a_hand_in_for_this_step_earns_nothing(http):
    host = begun(http)
    student = host.join()
    assert refusal(hand_in(student, SOLUTION, b"no arrays"), 422)
    assert "20,000" in refusal(hand_in(student, SOLUTION + "#" * MAX_CODE), 422)
    assert "id of an entry" in refusal(student.answer(1, {}), 422)
    solving = Solving(http, upload(http, LESSON))
    plain = "def defence(batches):\n  for batch in batches: yield batch.gradients().G"
    assert "not made for" in refusal(student.answer(1, solving.entry(plain, "defence")), 422)
    assert host.get("/answers") == []
    assert student.answer(1, solving.entry(SOLUTION)).json()["credit"] == 1
    assert "not come to" in refusal(student.ask("GET", "/steps/2/exercise"), 409)
    assert "no exercise" in refusal(host.ask("GET", "/steps/2/exercise"), 404)


@pytest.mark.parametrize("mode", ["live", "homework"])
def test_the_solution_comes_only_when_code_can_no_longer_change_or_earn(http, mode):
    host = begun(http, mode)
    student = host.join()
    type_in(student, STARTER)
    hand_in(student, HALF_WAY)
    paths = "", "/steps/1/exercise", "/steps/1/draft", "/steps/1/picture", "/steps/1/solution"
    told = [student.ask("GET", path, wait=60).text for path in paths]
    pages = [http.get(f"/{page}/{host.code}").text for page in ("join", "host")]
    assert not any(SECRET in text for text in (*told, *pages))
    assert "once the lecturer reveals" in refusal(student.ask("GET", paths[-1]), 409)
    assert host.get(paths[-1]) == {"source": SOLUTION}

    if mode == "live":
        host.do("POST", "/steps/1/reveal")
    else:
        host.do("PATCH", body={"deadline": PAST})
    assert student.get(paths[-1]) == {"source": SOLUTION}
    late = hand_in(student, SOLUTION).json()
    assert (late["verdict"]["correct"], bool(late["unmarked"])) == (True, True)
    assert refusal(type_in(student, SOLUTION), 409)
    assert student.get("/steps/1/draft") == {"source": STARTER}
    assert [one["credit"] for one in host.get("/steps/1/code")] == [0.4]


def test_a_student_cannot_start_a_class_of_their_own_to_reveal_the_solution(app):
    with app.http() as author, app.http() as student, app.as_lecturer() as lecturer:
        for lesson, step in (upload(author, LESSON), 1), ("methods", 2):
            own, real = (start(one, lesson) for one in (student, lecturer))
            assert "signed-in lecturer" in refusal(own.ask("GET", f"/steps/{step}/solution"), 404)
            assert "def attack" in real.get(f"/steps/{step}/solution")["source"]


def test_code_and_hand_ins_are_bounded_in_size_and_rate(http, monkeypatch):
    monkeypatch.setattr(exercises, "DRAFTS", (3, 0.01))
    monkeypatch.setattr(exercises, "HAND_INS", (1, 0.01))
    host = begun(http)
    student, other = host.join(), host.join()
    assert type_in(student, "😀" * MAX_CODE).status_code == 204
    assert "20,000" in refusal(type_in(student, "#" * (MAX_CODE + 1)), 422)
    path = f"{API}/classes/{host.code}/steps/1/draft"
    assert http.put(path, content=rb'{"source": "\ud800"}', headers=student.headers).is_success
    assert "too much" in refusal(type_in(student, ""), 429)
    assert [hand_in(student, STARTER).status_code for _try in range(2)] == [200, 429]
    assert type_in(other, "").is_success


def test_all_the_code_downloads_under_safe_names(http):
    host = begun(http, ask="name")
    students = [host.join(name=name) for name in ("../../x", "C:\\CON", "张伟", "Idle")]
    for student in students[:3]:
        type_in(student, STARTER)
    hand_in(students[2], HALF_WAY)
    with ZipFile(io.BytesIO(host.ask("GET", "/code.zip").content)) as archive:
        assert {name: archive.read(name).decode() for name in archive.namelist()} == {
            "step-1/001-x.py": STARTER,
            "step-1/002-C-CON.py": STARTER,
            "step-1/003-张伟.py": HALF_WAY,
            "step-1/003-张伟.draft.py": STARTER,
        }


def test_code_and_a_hand_in_that_came_in_time_outlast_the_server_but_not_their_student(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        host = begun(http, "homework")
        student = host.join()
        type_in(student, "# my own words")
        sent = Unscored(1, (1, 1), time.time(), data_of(student, HALF_WAY), HALF_WAY)
        host.do("PATCH", body={"deadline": PAST})
    with closing(ClassStore(tmp_path)) as store:
        asyncio.run(store.add_unscored(host.code, sent))
    with application(tmp_path) as app, app.http() as http:
        host, student = (Member(http, one.code, one.headers, {}) for one in (host, student))
        assert student.get("/steps/1/draft") == {"source": "# my own words"}
        eventually(lambda: host.get("/answers"))
        [code] = host.get("/steps/1/code")
        assert (code["source"], code["credit"]) == (HALF_WAY, 0.4)
        host.do("DELETE", "/students/1")
        assert not any(b"my own words" in file.read_bytes() for file in tmp_path.glob("classes.*"))


def test_the_solution_waits_for_a_student_who_has_a_later_deadline(http):
    host = begun(http, "homework")
    usual, extended = host.join(), host.join()
    host.do("PATCH", body={"deadline": PAST})
    host.do("PUT", "/students/2/deadline", {"deadline": "2999-01-01T00:00:00Z"})
    assert refusal(usual.ask("GET", "/steps/1/solution"), 409)
    assert [bool(hand_in(one, SOLUTION).json()["answer"]) for one in (usual, extended)] == [
        False,
        True,
    ]
