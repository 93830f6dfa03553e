"""The release's own lessons, as it stored them in classes under way, go on as they were.

``taught-7de04a0.zip`` also has an uploaded lesson that leans on defaults. folders.py made both.
"""

from contextlib import closing
from dataclasses import replace

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.adversarial.tasks import data_of
from shiftlab.labs.registry import LABS
from shiftlab.teaching.classroom.store import ClassStore
from shiftlab.teaching.lessons.store import LessonStore
from shiftlab.upgrades.lessons import upgraded_lesson
from tests.application import application
from tests.data.uploads.files import as_csv
from tests.labs.compute import compute
from tests.released.folders import HERE, LESSONS, unpacked
from tests.teaching.classroom.hall import Member
from tests.teaching.lessons.sample import Played

# These leave a run's columns, charts and replays as they are.
BRIEF = {
    "line": {"repeats": 1, "test_size": 100},
    "adversarial": {"repeats": 1, "updates": 10, "attack_steps": 1},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("taught")


@pytest.fixture(scope="module")
def told(folder):
    return unpacked(HERE / "taught-7de04a0.zip", folder)


@pytest.fixture(params=[*LESSONS, "uploaded"])
def steps(request, folder, told):
    """Each step as it opens today, with what the release said of it."""
    if request.param == "uploaded":
        then = told["lesson"]
        lesson = LessonStore(LABS, Datasets(folder)).get(then["id"]).lesson
    else:
        then = told["classes"][request.param]
        with closing(ClassStore(folder)) as store:
            lesson = store.get(then["code"])[0].lessons["zh"]
    return list(zip(lesson.steps, then["steps"], strict=True))


def test_a_step_has_the_settings_that_it_had_and_every_stop_is_within_the_limits(steps, folder):
    datasets = Datasets(folder)
    for step, then in steps:
        own, *_others = (
            request(LABS[step.experiment], settings, datasets)
            for settings in step.reachable_settings()
        )
        assert then["params"].items() <= own.params.items()


def test_a_step_finds_its_numbers_and_its_picture(steps, folder):
    for step, _then in steps:
        if "pretrained" not in step.settings.get("mixture_models", ()):
            brief = BRIEF.get(step.experiment, {"repeats": 1, "steps": 10})
            played = Played(replace(step, settings=step.settings | brief), Datasets(folder))
            assert played.picture().mistakes == [], step.title


def test_a_class_keeps_its_marks_and_marks_later_answers_by_the_same_runs(folder, told):
    with application(folder) as server, server.http() as http:
        for then in told["classes"].values():
            host = Member(http, then["code"], then["host"], {})
            whole = [was | {"credit": float(was["correct"])} for was in then["answers"]]
            assert host.get("/answers") == whole
            late = host.join()
            for number, was in then["answered"].items():
                assert late.answer(number, was["value"]).is_success
                host.do("POST", f"/steps/{number}/reveal")
                shown = late.picture(number)
                assert (shown["run"], shown["picture"]["mistakes"]) == (was["run"], [])
                if was["value"] != {}:
                    assert late.do("POST", f"/steps/{number}/check")["answer"] == was["value"]
    with closing(ClassStore(folder)) as store:
        for then in told["classes"].values():
            first, second = store.get(then["code"])[2]
            assert [a.mark for a in second.answers.values()] == [
                a.mark for a in first.answers.values()
            ]


def test_a_stored_step_that_hid_the_labels_still_gets_its_estimate_and_a_new_one_is_left_alone():
    for marks, wanted in ({}, "revealed"), ({"defaults": 2}, "hidden"):
        settings = {"ood_labels": "hidden"}
        step = {"experiment": "line", "settings": settings, "controls": [], "numbers": {}}
        upgraded_lesson({"steps": [step], **marks})
        assert step["settings"] == {"ood_labels": wanted}


def stored_step(lab, settings):
    """A step of the release that names no chart, as it opens today."""
    step = {"experiment": lab, "settings": dict(settings), "controls": [], "numbers": {}}
    step["view"] = {"kind": "chart", "id": None}
    upgraded_lesson({"steps": [step]})
    return step


@pytest.mark.parametrize(
    ("settings", "chart"),
    [({}, "losses"), ({"attack": "strong"}, "accuracies"), ({"focus": "cost"}, None)],
)
def test_a_stored_step_keeps_the_chart_that_came_first(settings, chart):
    assert stored_step("adversarial", settings)["view"]["id"] == chart


def test_a_stored_step_on_the_trade_off_keeps_the_weights_that_it_may_name(tmp_path):
    step = stored_step("adversarial", {"focus": "trade_off", "methods": ["standard", "trades"]})
    params = request(LABS["adversarial"], step["settings"], Datasets(tmp_path)).params
    assert params["trades_weights"] == [0.1, 0.3, 1, 6]


def test_a_step_still_trains_on_as_many_of_an_uploads_texts_as_the_release_allowed(tmp_path):
    """Of 150 and 50 texts, the release tested on 14 of each class, and trained on up to 172."""
    datasets, lab = Datasets(tmp_path), LABS["adversarial"]
    rows = [(f"{place} {n}", int(n < 50), place) for place in ("cafe", "hotel") for n in range(200)]
    table = datasets.upload(as_csv("text,label,source", rows).encode(), "texts", "ours.csv")[0].id
    settings = {"dataset": table, "methods": ["standard", "vat"], "labelled": 20, "repeats": 1}
    for size, tested in (172, 28), (160, 40), (100, 57):
        for trial in request(lab, settings | {"train_size": size}, datasets).trials:
            data = data_of(trial.inputs, datasets.content(table))
            assert (len(data.train[1]), len(data.test[1])) == (200 - tested, tested)
    assert request(lab, settings, datasets).params["train_size"] == 200 - 57
    with pytest.raises(SettingsError, match="at most 172"):
        request(lab, settings | {"train_size": 173}, datasets)


@pytest.mark.results
def test_the_releases_settings_still_give_all_that_a_step_can_name(tmp_path):
    for then in unpacked(HERE / "store-7de04a0.zip", tmp_path)["runs"]:
        lab, was, settings = LABS[then["experiment"]], then["result"], then["params"]
        if settings.get("ood_labels") == "hidden":
            continue
        now = compute(lab, Datasets(tmp_path), **settings).result
        charts = [chart.id for chart in lab.figures(now)]
        named = {*then["charts"], *was["rows"][0], *was["summary"]} - {"source_b_accuracy"}
        assert named <= {*charts, *now.rows[0], *now.summary}, settings
        step = stored_step(lab.id, settings)
        first = step["view"]["id"] or charts[0]
        assert (first, len(lab.examples(now))) == (then["charts"][0], then["galleries"]), settings
