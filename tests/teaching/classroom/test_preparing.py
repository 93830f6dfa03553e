"""A class's lesson is prepared without anyone asking."""

from unittest.mock import patch

from shiftlab.data.datasets import Datasets
from shiftlab.teaching.publishing.preparing import MAX_AT_ONCE
from tests.application import application
from tests.serving import eventually
from tests.teaching.classroom.hall import API, GOAL, LESSON, REPLAY, host_of, start, upload


def until_prepared(http, lesson):
    def is_stored():
        cost = http.post(f"{API}/preparations/estimate", json={"target": lesson}).json()
        return cost["stored"] == cost["runs"] > 1

    eventually(is_stored)


def test_starting_a_class_prepares_its_runs_and_replays(tmp_path):
    with application(tmp_path, prepares_classes=True) as app, app.http() as http:
        host = start(http, lesson := upload(http), "homework")
        app.until_classes_are_prepared()
        until_prepared(http, lesson)
        with app.training_held():
            student = host.join()
            assert student.ask("GET", f"/steps/{GOAL}/picture").status_code == 200
            shown = student.get(f"/steps/{REPLAY}/picture")
            assert student.get(f"/runs/{shown['run']}/replay", row=0)["curves"]


def test_a_restarted_server_prepares_the_classes_that_are_open(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        start(http, lesson := upload(http), "homework")
        other = upload(http, LESSON.replace("steps=60", "steps=61"))
        late = start(http, other, "homework", deadline="2020-01-01T00:00:00Z")
    with application(tmp_path, prepares_classes=True) as app, app.http() as http:
        until_prepared(http, lesson)
        assert (
            http.post(f"{API}/preparations/estimate", json={"target": other}).json()["stored"] == 0
        )
        host_of(http, late.about).do("PATCH", body={"deadline": None})
        host_of(http, late.about).get()
        until_prepared(http, other)


def test_classes_take_no_place_among_the_preparations_and_stop_when_deleted(tmp_path):
    with application(tmp_path, prepares_classes=True) as app, app.http() as http:
        lesson = upload(http)
        with app.training_held():
            hosts = [start(http, lesson) for _class in range(MAX_AT_ONCE + 1)]
            for asker in http, app.as_lecturer():
                link = "/lab/sample-size?sizes=20&repeats=1&steps=5&view.controls="
                assert asker.post(f"{API}/preparations", json={"target": link}).status_code == 202
            for host in hosts:
                host.do("DELETE")
        app.until_classes_are_prepared()
        cost = http.post(f"{API}/preparations/estimate", json={"target": lesson}).json()
        assert cost["stored"] <= 1 < cost["runs"]


def test_a_download_that_fails_is_not_tried_for_every_run(tmp_path):
    with (
        patch.object(Datasets, "fetch", autospec=True, side_effect=Datasets.fetch) as fetch,
        application(tmp_path, prepares_classes=True) as app,
        app.http() as http,
    ):
        start(http, "/lab/line?dataset=real_reviews&repeats=1&view.controls=seed", "homework")
        app.until_classes_are_prepared()
    assert fetch.call_count == 1
