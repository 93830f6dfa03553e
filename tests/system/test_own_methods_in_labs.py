"""Somebody's own loss, defence and attack in the built-in labs, as a function and as a plug-in."""

import threading
import traceback
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from shiftlab import kit
from shiftlab.client.local import local_client
from shiftlab.engine.plugins.loading import Plugins, load
from shiftlab.errors import ApiError, MethodError
from shiftlab.kit.derived import fields_of
from shiftlab.labs.registry import LABS
from shiftlab.ml.adversarial import attacks, defences
from shiftlab.ml.debiasing import losses
from shiftlab.settings import ServerSettings
from tests.labs.compute import compute
from tests.labs.drawn import drawn

EXAMPLES = Path(__file__).parents[2] / "examples" / "plugins"
DEBIAS, ADVERSARIAL = LABS["debias"], LABS["adversarial"]
SHORTCUTS = {"steps": 100, "train_size": 300, "repeats": 2}
ATTACKED = {"updates": 40, "hidden": 8, "repeats": 2, "attack_steps": 2, "dataset": "moons"}
THREADS = set()


def my_loss(batch):
    THREADS.add(threading.current_thread())
    loss = losses.bias_product(batch)
    batch.y[:] = batch.log_b[:] = batch.z[:] = 0
    return kit.Loss(128 * loss.value, loss.d_z)  # A sum is no sign that training blew up.


def my_defence(batches):
    THREADS.add(threading.current_thread())
    for batch in batches:
        gradient = next(defences.noise(iter([batch])))
        batch.rows[:] = batch.labels[:] = 0
        yield gradient


def my_attack(target, ball):
    THREADS.add(threading.current_thread())
    delta = attacks.fgsm(target, ball)
    target.rows[:] = target.labels[:] = target.model.theta[:] = 0
    return delta


def forget():
    load(Plugins())
    for table in (kit.LOSSES, kit.DEFENCES, kit.ATTACKS):
        for id in set(table) - set(table.built_in):
            table.remove(id)
        table._versions.clear()


@pytest.fixture(autouse=True)
def _forgotten():
    THREADS.clear()
    yield
    forget()


@contextmanager
def client_of(folder, plugins=None):
    with local_client(ServerSettings(data_dir=folder, workers=1, plugins=plugins)) as client:
        yield client


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with client_of(tmp_path_factory.mktemp("data")) as client:
        yield client


def scores(run, method, column):
    return [row[column] for row in run.rows if row["method"] == method]


@pytest.mark.parametrize(
    ("lab", "settings", "methods", "column", "varied"),
    [
        ("debias", SHORTCUTS, ["none", my_loss, "bias_product"], "ood_accuracy", "bias_strength"),
        ("adversarial", ATTACKED, ["standard", my_defence, "noise"], "robust_accuracy", "epsilon"),
    ],
)
def test_a_function_is_trained_judged_probed_replayed_and_gridded_in_the_callers_thread(
    client, lab, settings, methods, column, varied
):
    control, function, twin = methods
    name = function.__name__
    run = client.run(lab, methods=methods, **settings)
    assert [row["method"] for row in run.rows] == [control, name, twin] * 2
    assert scores(run, name, column) == scores(run, twin, column) != scores(run, control, column)
    assert name in run.figure.data[1].y
    assert run.probe(1).items() <= run.probe(2).items()
    assert run.replay(1)["curves"]["ood_accuracy" if lab == "debias" else "clean_accuracy"]
    assert run.weights(1).keys() == run.weights(2).keys()
    grid = client.grid(lab, {varied: [0.5, 0.9]}, methods=[control, function], **settings)
    assert {row["method"] for row in grid.rows} == {control, name}
    assert name in " ".join(grid.findings)
    assert {threading.current_thread()} == THREADS


def test_an_attack_judges_cached_models_and_leaves_them_as_they_were(client, monkeypatch):
    settings = ATTACKED | {"methods": ["standard", "fgsm"]}
    usual = client.run("adversarial", attack="fgsm", **settings)
    monkeypatch.setattr("shiftlab.labs.adversarial.trial._fit", None)
    run = client.run("adversarial", attack=my_attack, **settings)
    assert {row["attack"] for row in run.rows} == {"my_attack"}
    for ours, theirs in zip(run.rows, usual.rows, strict=True):
        assert ours | {"attack": "fgsm"} == theirs
    assert "my_attack" in " ".join(run.findings)
    assert run.probe(1) == usual.probe(1)
    assert np.array_equal(*(one.weights(1)["W0"] for one in (run, usual)))
    assert run.replay(1)["curves"]["quick_robust_accuracy"]
    grid = client.grid("adversarial", {"attack": ["fgsm", my_attack]}, **settings)
    assert {row["attack"] for row in grid.rows} == {"fgsm", "my_attack"}
    assert {threading.current_thread()} == THREADS


def raises(batches):
    yield next(batches).no_such_thing


def too_far(target, ball):
    return 5 * ball.mask


def misshapen(batch):
    return kit.Loss(0, batch.z[0])


@pytest.mark.parametrize(
    ("lab", "given", "function", "error"),
    [
        ("debias", SHORTCUTS | {"methods": ["none", misshapen]}, misshapen, MethodError),
        ("adversarial", ATTACKED | {"methods": [raises]}, raises, AttributeError),
        ("adversarial", ATTACKED | {"methods": ["fgsm"], "attack": too_far}, too_far, MethodError),
    ],
)
def test_a_slip_gives_its_authors_traceback(client, lab, given, function, error):
    with pytest.raises(error) as raised:
        client.run(lab, **given)
    last = traceback.extract_tb(raised.tb)[-1]
    assert (last.filename, last.name) == (__file__, function.__name__)


def my_gate(batch):
    return losses.learned_mixin(batch)


@pytest.mark.parametrize("task", ["dependent", "vqa", "overlap", "texts"])
def test_a_loss_is_charted_on_every_kind_of_task_and_at_every_focus(task, datasets):
    kit.LOSSES.add(my_loss)
    kit.LOSSES.add(my_gate, gated=True)
    given = SHORTCUTS | {"task": task, "repeats": 1, "steps": 20}
    given |= {"methods": ["none", "my_loss", "my_gate", "learned_mixin", "learned_mixin_h"]}
    for focus in fields_of(DEBIAS.settings)["focus"]["enum"]:
        run = compute(DEBIAS, datasets, **given, focus=focus)
        assert run.mean("mean_gate", method="my_gate") == run.mean(
            "mean_gate", method="learned_mixin"
        )
        charts = {chart.id: chart.figure["data"] for chart in DEBIAS.figures(run.result)}
        assert {"my_loss", "my_gate"} <= set(charts["accuracies"][1]["y"])
        assert any("my_gate" in trace["name"] for trace in charts["gate"])
        assert len(charts["penalty"][0]["x"]) == 2
    drawn(run)


@pytest.mark.parametrize(
    ("dataset", "focus"),
    [
        ("handwritten", "masking"),
        ("toy_reviews", "rescale"),
        ("real_reviews", "shift"),
        ("moons", "line"),
    ],
)
def test_a_defence_and_an_attack_work_on_every_data_set(dataset, focus, datasets):
    kit.DEFENCES.add(my_defence)
    kit.ATTACKS.add(my_attack)
    given = ATTACKED | {"dataset": dataset, "focus": focus, "repeats": 1, "train_size": 64}
    run = compute(
        ADVERSARIAL, datasets, **given, methods=["noise", "my_defence"], attack="my_attack"
    )
    noise, ours = run.rows[:2]
    assert ours == noise | {"method": "my_defence"}
    assert ours["robust_accuracy"] == ours["fgsm_accuracy"]
    assert "my_attack" in drawn(run)["accuracies"].caption


def test_plug_ins_are_offered_run_in_workers_and_their_runs_outlast_them(tmp_path):
    with client_of(tmp_path, EXAMPLES) as client:
        for lab, setting, id in [
            ("debias", "methods", "half_product"),
            ("adversarial", "methods", "fast"),
            ("adversarial", "attack", "momentum"),
        ]:
            field = client.experiment(lab)["schema"]["properties"][setting]
            assert id in field["x-labels"]
            assert id in field.get("items", field)["enum"]
            assert id not in client.resolve(lab)["params"][setting]
        assert "attack_steps" in client.resolve("adversarial", attack="momentum")["unused"]
        runs = [
            client.run("debias", methods=["none", "half_product"], **SHORTCUTS),
            client.run("adversarial", methods=["standard", "fast"], attack="momentum", **ATTACKED),
        ]
        assert "Half product" in runs[0].figure.data[1].y
        assert all(run.probe(1) and run.replay(1) for run in runs)
        before = [(run.rows, run.findings, list(run.figures)) for run in runs]
    forget()
    with client_of(tmp_path) as client:
        for run, stored in zip(runs, before, strict=True):
            kept = client.get(run.id)
            assert (kept.rows, kept.findings, list(kept.figures)) == stored
            assert kept.rows[1]["method"] in kept.report()
            assert kept.rows[1]["method"] in client._request("GET", kept.url).text
            assert client._request("GET", f"/runs/{run.id}/view").json()["examples"]
            with pytest.raises(ApiError, match="cannot be reproduced"):
                kept.probe(1)
