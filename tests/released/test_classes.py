"""Stored classes keep opening.

Each ``classes-format-N.zip`` holds a ``classes.db`` in format N, with a live class and a homework
that use every kind of question, and what their members were told then. From format 5 it has a
course too. Add one for each new format
with ``python -m tests.released.test_classes``, and change none.
"""

import asyncio
import json
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from shiftlab.teaching.classroom.records import Try, Unscored
from shiftlab.teaching.classroom.store import FILE, MIGRATIONS, ClassStore
from tests.application import application
from tests.released.folders import HERE
from tests.serving import eventually
from tests.teaching.classroom.hall import CHOICE, GOAL, GUESS, WRITE, Member, own_run, start
from tests.teaching.courses import lists

ARCHIVES = sorted(HERE.glob("classes-format-*.zip"))
TODAYS = HERE / f"classes-format-{len(MIGRATIONS)}.zip"


def holds(now, then):
    """Whether `now` has all of `then`. It may have gained members."""
    if isinstance(then, dict):
        return all(holds(now[name], part) for name, part in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_todays_format_is_on_record():
    assert TODAYS in ARCHIVES


@pytest.mark.parametrize("path", ARCHIVES, ids=lambda path: path.stem)
def test_a_stored_class_opens_whole_and_goes_on(tmp_path, path):
    with ZipFile(path) as archive:
        archive.extract(FILE, tmp_path)
        told = json.loads(archive.read("told.json"))
        has_course = "course.json" in archive.namelist()
        of_course = json.loads(archive.read("course.json")) if has_course else []
    with application(tmp_path) as server, server.http() as http:
        for url, headers, then in of_course:
            reply = http.get(url, headers=headers).raise_for_status()
            assert holds(reply.text if url.endswith(".csv") else reply.json(), then), url
        for code, headers, route, then in told:
            member = Member(http, code, headers, {})
            assert holds(member.get(route), then), route
            if route == "" and then["seed"] is not None:
                # A student keeps their seed, for the runs still to come too.
                assert member.picture(GOAL)["run"] == own_run(http, seed=then["seed"])["id"]
        for code in {code for code, *_rest in told}:
            assert "Why do more images help?" in http.get(f"/join/{code}").text
            late = Member(http, code, {}, {}).join(name="Late")
            assert late.answer(WRITE, "Still open").status_code == 200
        with server.as_lecturer() as lecturer:
            classes = lecturer.get("/api/v1/classes").json()
            listed = {one["code"] for one in classes if not one["course"]}
            assert listed == {code for code, *_rest in told}
            assert all(Member(lecturer, code, {}, {}).get("/students") for code in listed)
        with closing(ClassStore(tmp_path)) as store:
            eventually(lambda: not store.unscored())


def record_course(lecturer, http):
    """It has a mark by hand, an extension, a second claim, a dropped student and personal links."""
    course = lists.Taught.start(lecturer, http)
    host = course.homework(opens="2001-01-01T00:00:00Z", deadline="2002-01-01T00:00:00Z")
    token, _dropped = course.join("0042"), course.join("0430")
    host.do("PATCH", body={"points": {lists.WRITE: 4}})
    host.do("PUT", "/students/1/deadline", {"deadline": "2999-01-01T00:00:00Z"})
    for answer in (lists.NUMBER, 12), (lists.WRITE, "因为"):
        course.student(token, host).answer(*answer)
    host.do("PUT", f"/marks/{lists.WRITE}/1", {"points": 3, "comment": "好"})
    course.claim("0042")
    course.put(lists.CANVAS.replace("0430", "0431"))
    link = lists.table(course.do("POST", "/links.csv"))[2][-1]
    staff = {"Shiftlab-Host": course.do("POST", "/assistants", {"name": "Sam"})["key"]}
    yield course.url("/grades.csv"), staff, http.get(course.url("/grades.csv"), headers=staff).text
    students = ({"Shiftlab-Student": one} for one in (token, link.partition("#")[2]))
    for path, headers in [*(("/me", one) for one in students), ("", staff)]:
        told = http.get(course.url(path), headers=headers).json()
        told.pop("join_url", None)
        yield course.url(path), headers, told


def record():
    told = []
    with tempfile.TemporaryDirectory() as folder:
        with application(folder) as server, server.http() as http:
            for mode, ask in ("live", "name"), ("homework", "number"):
                host = start(http, mode=mode, ask=ask, deadline="2999-01-01T00:00:00Z")
                student = host.join(name="张伟 007")
                for answer in (GUESS, 60), (CHOICE, 1), (GOAL, {"sizes": [320]}), (WRITE, "因为"):
                    student.answer(*answer)
                if mode == "homework":
                    host.join(name="Lost").answer(GUESS, 30)
                    host.do("POST", "/students/2/readmit")
                else:
                    host.do("POST", f"/steps/{GUESS}/again")
                    student.answer(GUESS, 70.5)
                    host.do("POST", f"/steps/{GUESS}/reveal")
                    host.do("PATCH", body={"step": GOAL, "roam": True, "show": {"sizes": [320]}})
                student.do("POST", f"/steps/{GUESS}/check")
                for member, route in (host, "/answers"), (host, "/students"), (student, ""):
                    told.append([host.code, member.headers, route, member.get(route)])
            with server.as_lecturer() as lecturer:
                of_course = list(record_course(lecturer, http))
        with closing(ClassStore(Path(folder))) as store:
            # The homework's goal is stored as a server leaves it that stops before it is marked.
            best = store.get(host.code)[2][0].answers[GOAL, 1]
            unmarked = replace(best, mark=None, waiting=(Try(best.value, best.sent),))
            asyncio.run(store.put_answer(host.code, 1, (GOAL, 1), unmarked))
            # These predictions arrived and were never scored. This goal will refuse them.
            unscored = Unscored(1, (GOAL, 1), best.sent, b"id,prediction")
            asyncio.run(store.add_unscored(host.code, unscored))
            asyncio.run(store.put_draft(host.code, 1, GOAL, "def attack(): ..."))
        with ZipFile(TODAYS, "x", ZIP_DEFLATED) as archive:
            archive.write(Path(folder) / FILE, FILE)
            archive.writestr("course.json", json.dumps(of_course, ensure_ascii=False))
            archive.writestr("told.json", json.dumps(told, ensure_ascii=False))


if __name__ == "__main__":
    record()
