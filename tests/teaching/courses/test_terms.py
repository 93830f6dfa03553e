"""A course from one term to the next: restarted, taught again, pruned and deleted."""

import time
from contextlib import closing, contextmanager

from shiftlab.teaching.classroom.store import ClassStore
from tests.application import application
from tests.teaching.classroom.hall import API
from tests.teaching.courses.lists import CHOICE, WRITE, Taught, plain


@contextmanager
def served(folder, **flags):
    with application(folder, **flags) as app, app.as_lecturer() as lecturer, app.http() as visitor:
        yield lecturer, visitor


def test_teaching_again_moves_the_dates_by_the_clock_and_copies_nobody(course):
    host = course.homework(opens="2026-01-05T09:00:00+01:00", deadline="2990-01-12T17:00:00+01:00")
    host.do("PATCH", body={"points": {WRITE: 3}})
    course.student(course.join("0042"), host).answer(CHOICE, 0)
    course.do("POST", "/assistants", {"name": "Sam"})
    copy = course.do("POST", "/again", {"days": 182, "timezone": "Europe/Berlin"})
    seen = course.lecturer.get(f"{API}/courses/{copy['id']}").json()
    assert seen["students"] == seen["assistants"] == []
    [tally] = seen["classes"]
    assert (tally["title"], tally["possible"], tally["started"]) == ("Week one", 5, 0)
    assert (tally["opens"], tally["deadline"]) == ("2026-07-06T07:00:00Z", "2990-07-13T15:00:00Z")
    assert course.scores()[0] == "1"


def test_deleting_a_course_leaves_no_name_in_the_data_folder(tmp_path):
    def stored():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    with served(tmp_path, access_key="not-for-students") as clients:
        Taught.start(*clients)
        course = Taught.start(*clients, plain(f"zqxj{n}" for n in range(300)), "Number")
        host = course.homework()
        course.do("POST", "/assistants", {"name": "zqxj helper"})
        for number in range(0, 300, 10):
            token = course.join(f"zqxj{number}")
            course.student(token, host).answer(WRITE, "I am zqxj. " * 40).raise_for_status()
            host.do("PUT", f"/marks/{WRITE}/{number + 1}", {"comment": "Dear zqxj"})
        course.put(plain(f"zqxj{n}" for n in range(100, 400))).raise_for_status()
        assert course.visitor.get(f"/course/{course.id}").status_code == 200
        assert b"zqxj" in stored()
        course.do("DELETE")
        assert b"zqxj" not in stored()
        assert b"Abara" in stored()
        assert course.me(token).status_code == host.ask("GET").status_code == 404


def test_a_course_is_pruned_only_as_a_whole(tmp_path):
    with served(tmp_path) as clients, closing(ClassStore(tmp_path)) as store:
        course = Taught.start(*clients)
        old, due = course.homework(), course.homework(deadline="2990-01-01T00:00:00Z")
        assert store.prune(time.time() + 1, dry_run=False) == set()
        due.do("PATCH", body={"deadline": "2001-01-01T00:00:00Z"})
        assert store.prune(time.time() + 1, dry_run=True) == {old.code, due.code}
        assert store.prune(time.time() + 1, dry_run=False) == {old.code, due.code}
        assert course.lecturer.get(course.url()).status_code == 404
        assert b"Abara" not in (tmp_path / "classes.db").read_bytes()
