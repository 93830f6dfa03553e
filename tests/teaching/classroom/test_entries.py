"""A goal that is answered with the student's own model."""

import os
import time
from contextlib import closing

import pytest

from shiftlab.engine.requests import links
from shiftlab.engine.storage.run_store import RunStore
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.entries import takes_entries
from tests.application import application, call_command
from tests.labs.line.own_model import LESSON, SMALL, everyday, lexicon, predictions
from tests.released.folders import SAMPLES
from tests.teaching.classroom.hall import API, GOAL, refusal, start, upload
from tests.teaching.lessons.sample import read


def enter(student, model, step=1):
    body = predictions(student.ask("GET", f"/steps/{step}/data.zip").content, model)
    return send(student, body, step)


def send(student, body, step=1):
    path = f"{API}/classes/{student.code}/steps/{step}/entries"
    return student.http.post(path, content=body, headers=student.headers)


def public_entry(http, **settings):
    run = http.post(f"{API}/experiments/line/runs?wait=60", json=SMALL | settings).json()["id"]
    body = predictions(http.get(f"{API}/runs/{run}/data.zip").content)
    return http.post(f"{API}/runs/{run}/entries", content=body).json()


def test_an_entry_is_marked_by_the_goals_rule_and_the_best_answer_stands(http):
    host = start(http, upload(http, LESSON))
    student = host.join()
    assert "not come to this step" in refusal(student.ask("GET", "/steps/1/data.zip"), 409)
    host.do("PATCH", body={"step": 1})
    assert not enter(student, everyday).json()["reached"]
    good = enter(student, lexicon).json()
    value, lift = {"entry": good["entry"]["id"]}, round(100 * good["entry"]["effective_robustness"])
    assert good["reached"]
    assert enter(student, everyday).json()["answer"]["value"] == value
    assert student.answer(1, {}).json()["value"] == value
    assert host.get()["rounds"] == [[{"value": value, "correct": True, "score": lift}]]
    assert f"entry={value['entry']},1" in host.ask("GET", "/grades.csv").text

    assert "Missing ids" in refusal(send(student, "id,prediction"), 422)
    assert "Only a student" in refusal(enter(host, lexicon), 403)
    host.do("POST", "/steps/1/reveal")
    assert "cannot change" in refusal(enter(student, lexicon), 409)


def test_an_entrys_id_answers_only_if_its_run_is_one_of_the_students_own(http):
    host = start(http, upload(http, LESSON), "homework")
    student = host.join()
    seed = student.about["seed"]
    for foreign in {"seed": seed + 1}, {"seed": seed, "unseen_share": 0.9}:
        assert "not one of yours" in refusal(
            student.answer(1, public_entry(http, **foreign)["id"]), 422
        )
    own = public_entry(http, seed=seed, mixture_sizes=[64])
    assert student.answer(1, own["id"]).json()["value"] == {"entry": own["id"]}
    assert student.answer(1, {"entry": own["id"]}).is_success
    assert "no such entry" in refusal(student.answer(1, {"entry": "x"}), 404)
    handed_out = student.ask("GET", "/steps/1/data.zip").content
    assert handed_out == http.get(f"{API}/runs/{own['run']}/data.zip").content

    elsewhere = start(http, mode="homework").join()
    assert "no goal that a model" in refusal(elsewhere.answer(GOAL, own["id"]), 409)


@pytest.mark.parametrize(
    ("formula", "takes"),
    [
        ("effective_robustness where baseline=false and repeat=0", True),
        ("own - usual", True),
        ("effective_robustness where model=centroid", False),
        ("usual - usual", False),
    ],
)
def test_a_goal_takes_entries_if_their_scores_bear_on_it(formula, takes):
    source = LESSON.replace("effective_robustness where baseline=false", formula)
    assert takes_entries(read(source).steps[0], LABS["line"]) == takes


def test_a_classs_code_does_not_open_an_upload(http):
    table = http.post(f"{API}/datasets?kind=texts", content=(SAMPLES / "texts.csv").read_bytes())
    source = LESSON.replace(links.write(SMALL), f"dataset={table.json()['id']}&mixture_sizes=32")
    source = source.replace("stop: 256", "stop: 32")
    student = start(http, upload(http, source), "homework").join()
    assert "rows are private" in refusal(student.ask("GET", "/steps/1/data.zip"), 403)
    assert "rows are private" in refusal(send(student, "id,prediction\n1,a"), 403)
    picture = student.picture(1)
    assert picture["run"] is None
    assert table.json()["id"] not in http.get(f"/join/{student.code}").text + str(picture)
    http.patch(f"{API}/datasets/{table.json()['id']}", json={"share_rows": True})
    assert student.ask("GET", "/steps/1/data.zip").status_code == 200


def test_prune_spares_a_classs_entries_and_the_run_of_an_entry_that_stays(tmp_path):
    with application(tmp_path) as app, app.http() as http:
        host = start(http, upload(http, LESSON))
        host.do("PATCH", body={"step": 1})
        answer = enter(host.join(), lexicon).json()["entry"]
        old, recent = (public_entry(http, unseen_share=share) for share in (0.8, 0.9))
    os.utime(tmp_path / "uploads" / f"{recent['id']}.zip", (time.time() + 3600,) * 2)
    done = call_command("prune", "--data-dir", tmp_path, "--older-than", 0)
    assert "1 runs and 1 uploads" in done.stdout
    with closing(RunStore(tmp_path, LABS)) as runs:
        for entry, stays in (answer, True), (old, False), (recent, True):
            assert (tmp_path / "uploads" / f"{entry['id']}.zip").exists() == stays
            assert bool(runs.get(entry["run"])) == stays
