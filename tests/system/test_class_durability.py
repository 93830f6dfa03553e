import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import httpx
import psutil
import pytest

from shiftlab.teaching.classroom.store import ClassStore
from tests.commands import COMMAND
from tests.labs.line import own_model
from tests.serving import eventually, serve
from tests.system.test_full_disk import ON_A_SMALL_DISK
from tests.teaching.classroom.hall import (
    API,
    CHOICE,
    GOAL,
    GUESS,
    WRITE,
    refusal,
    start,
    upload,
)


def test_acknowledged_answers_and_the_lecturers_place_survive_a_killed_server(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        host = start(http)
        students = [host.join() for _student in range(20)]
        students[0].answer(GUESS, 40)
        host.do("POST", f"/steps/{GUESS}/again")
        host.do("POST", f"/steps/{GUESS}/reveal")
        before = host.do("PATCH", body={"step": GUESS})
        with ThreadPoolExecutor(8) as hall:
            replies = list(hall.map(lambda student: student.answer(CHOICE, 1), students))
        server.process.kill()
        server.process.wait(30)
    assert {reply.status_code for reply in replies} == {200}
    with serve(tmp_path) as server, server.http() as http:
        host, student = replace(host, http=http), replace(students[0], http=http)
        assert host.sent("step", "correct").count((CHOICE, True)) == 20
        after = host.get()
        assert (after["step"], after["steps"]) == (GUESS, before["steps"])
        assert [[entry["value"] for entry in round] for round in after["rounds"]] == [[40], []]
        assert (student.get()["student"], student.get()["answers"][0]["value"]) == ("Otter 1", 1)
        # An open stream must not hold up the shutdown, which would cancel it with a traceback.
        with student.listening():
            server.process.send_signal(15)
            server.process.wait(30)
        assert len(server.log.splitlines()) == 4, "only the greeting: no traceback, no secret"


def test_tries_count_from_when_they_arrived_though_they_are_marked_after_a_restart(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        workers = eventually(server.workers)
        for worker in workers:  # Otherwise starting the class would prepare the tries' runs.
            worker.suspend()
        host = start(http, mode="homework")
        student = host.join()
        for sizes in [20], [320]:
            told = student.answer(GOAL, {"sizes": sizes}).json()
        assert (told["reached"], len(told["waiting"])) == (None, 2)
        deadline = datetime.now(UTC)
        host.do("PATCH", body={"deadline": deadline.isoformat()})
        assert host.ask("GET", "/grades.csv", wait=0).text.split()[-1].startswith("1,0,3,1,1,")
        server.process.kill()
        server.process.wait(30)
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    with serve(tmp_path) as server, server.http() as http:
        host, student = replace(host, http=http), replace(student, http=http)
        # The server marks them by itself, with no request for the grades.
        eventually(lambda: not student.get()["answers"][0]["waiting"])
        [(value, correct, sent)] = host.sent("value", "correct", "sent")
        assert (value, correct) == ({"sizes": [320]}, True)
        assert datetime.fromisoformat(sent) < deadline


def test_a_full_disk_refuses_the_next_answer_and_keeps_the_earlier_ones(tmp_path):
    mounting = [*ON_A_SMALL_DISK, tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounting, "true"]).returncode:
        pytest.skip("this machine does not let a user mount a disk in memory")
    command = [*mounting[:4], mounting[4].replace('"$@"', 'exec "$@"'), tmp_path, *COMMAND]
    with serve(tmp_path, command=command) as server, server.http() as http:
        host = start(http)
        first, second = host.join(), host.join()
        assert first.answer(WRITE, "Kept").status_code == 200
        # The disk is mounted for the server alone, and is reached through its view of the files.
        other = Path(f"/proc/{server.process.pid}/root{tmp_path}/other")
        with suppress(OSError), other.open("ab", buffering=0) as file:
            while True:
                file.write(bytes(4096))
        assert "not saved, because the server's disk is full" in refusal(
            second.answer(WRITE, "Lost"), 507
        )
        refusal(first.answer(WRITE, "Changed"), 507)
        refusal(http.post(f"{API}/classes/{host.code}/students"), 507)
        assert (host.sent("value"), host.get()["joined"]) == ([("Kept",)], 2)
        other.unlink()
        assert second.answer(WRITE, "Again").status_code == 200
        assert host.sent("value") == [("Kept",), ("Again",)]


def test_predictions_that_arrived_in_time_are_scored_after_a_kill(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        host = start(http, upload(http, own_model.LESSON), "homework")
        student = host.join()
        test = student.ask("GET", "/steps/1/data.zip").content
    with serve(tmp_path) as server, server.http() as http, closing(ClassStore(tmp_path)) as store:
        workers = eventually(server.workers)
        for worker in workers:  # This server has yet to have the test made.
            worker.suspend()
        path, body = f"{API}/classes/{host.code}/steps/1/entries", own_model.predictions(test)
        with pytest.raises(httpx.ReadTimeout):
            http.post(
                path, content=body, headers=student.headers, timeout=httpx.Timeout(60, read=1)
            )
        eventually(store.unscored)
        deadline = datetime.now(UTC)
        replace(host, http=http).do("PATCH", body={"deadline": deadline.isoformat()})
        server.process.kill()
        server.process.wait(30)
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
    with serve(tmp_path) as server, server.http() as http, closing(ClassStore(tmp_path)) as store:
        eventually(lambda: not store.unscored())
        [(value, correct, sent)] = replace(host, http=http).sent("value", "correct", "sent")
        assert (list(value), correct) == (["entry"], True)
        assert datetime.fromisoformat(sent) < deadline
