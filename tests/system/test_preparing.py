"""Preparations that share real workers, and outlast their server."""

import signal
from concurrent.futures import ThreadPoolExecutor

from shiftlab.teaching.publishing.preparing import MAX_AT_ONCE
from tests.serving import eventually, serve

PREPARATIONS = "/api/v1/preparations"


def slow_link(seed, updates=300):
    settings = f"methods=pgd&repeats=1&updates={updates}&seed={seed}"
    return f"/lab/adversarial?{settings}&view.controls=epsilon"


def test_the_lecturers_preparation_goes_first_and_nobody_else_stops_it(tmp_path):
    with serve(tmp_path) as server, server.http() as http, server.as_lecturer() as lecturer:
        others = [
            http.post(PREPARATIONS, json={"target": slow_link(n, 40)}).headers["location"]
            for n in range(MAX_AT_ONCE)
        ]
        own = lecturer.post(PREPARATIONS, json={"target": slow_link(9, 40)}).headers["location"]
        before = [http.get(place).json()["done"] for place in others]
        eventually(lambda: http.get(own).json()["done"] >= 3)
        # Each may finish the one run that it had under way.
        after = [http.get(place).json()["done"] for place in others]
        assert all(now <= then + 1 for now, then in zip(after, before, strict=True))
        assert http.delete(own).status_code == 403
        assert http.delete(others[0], headers={"shiftlab-client": "another"}).status_code == 403
        for place in own, others[0]:
            assert lecturer.delete(place).json()["status"] == "stopped"
        eventually(lambda: http.get(others[1]).json()["done"] > after[1])


def test_preparations_are_few_yield_to_a_visitor_stop_and_resume_after_a_restart(tmp_path):
    with serve(tmp_path) as server, server.http() as http:
        *started, refused = (
            http.post(PREPARATIONS, json={"target": slow_link(n)}) for n in range(MAX_AT_ONCE + 1)
        )
        assert (refused.status_code, refused.headers["retry-after"]) == (429, "10")
        assert http.post(PREPARATIONS, json={"target": slow_link(0)}).status_code == 202

        small = {"repeats": 1, "sizes": [20], "steps": 10}
        visitor = http.post("/api/v1/experiments/sample-size/runs?wait=60", json=small).json()
        assert visitor["status"] == "done"
        first, *others = (answer.headers["location"] for answer in started)
        assert [http.delete(place).json()["status"] for place in others] == ["stopped"] * 2
        eventually(lambda: http.get(first).json()["done"])
        stopped = http.delete(first).json()
        assert 0 < stopped["stored"] < stopped["runs"]
        eventually(lambda: "shiftlab_unfinished_runs 0.0" in http.get("/metrics").text)
        assert "Traceback" not in server.log

    with serve(tmp_path) as server, server.http() as http:
        assert "restarted" in http.get(first).json()["detail"]
        resumed = http.post(PREPARATIONS, json={"target": slow_link(0)}).json()
        # A run may finish as it is stopped, or between the start and the reply.
        assert resumed["id"] == stopped["id"]
        assert stopped["stored"] <= resumed["stored"] < resumed["runs"]
        assert resumed["seconds"] > 0

        with ThreadPoolExecutor() as threads:
            watching = threads.submit(http.get, first, params={"wait": 60})
            eventually(lambda: http.get(first).json()["stored"] > resumed["stored"])
            server.process.send_signal(signal.SIGTERM)
            assert watching.result().json()["status"] in ("running", "stopped")
