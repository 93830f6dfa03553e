"""What identifies a trial in the cache, and what a stored run records of its origin."""

import json
import sqlite3
import zlib
from contextlib import closing
from dataclasses import replace
from zipfile import ZipFile

import grimp
import pytest

from shiftlab.client.local import local_client
from shiftlab.data.content import Content
from shiftlab.engine.runs.snapshot import Snapshot, TrialSpec
from shiftlab.engine.runs.trials import trial_key
from shiftlab.engine.storage.run_store import RunStore
from shiftlab.engine.storage.trial_cache import Cached, TrialCache
from shiftlab.engine.workers import source, worker
from shiftlab.errors import ApiError, Refusal
from shiftlab.labs.registry import LABS
from shiftlab.settings import ServerSettings
from tests.application import without_workers
from tests.engine.rigged import declare, rigged
from tests.released.folders import HERE

SPEC = TrialSpec({"size": 8}, "real_reviews", seconds=1, revision=1)


def with_training(experiment, **changes):
    return replace(experiment, training=replace(experiment.training, **changes))


def test_a_trials_key_changes_with_everything_that_decides_its_outcome():
    experiment = declare()
    keys = [
        trial_key(experiment, SPEC),
        trial_key(experiment, replace(SPEC, inputs={"size": 9})),
        trial_key(experiment, replace(SPEC, content="an upload")),
        trial_key(experiment, replace(SPEC, revision=2)),
        trial_key(with_training(experiment, name="another"), SPEC),
    ]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("edited", "retrained"),
    [
        ("ml/debiasing/losses", {"debias"}),
        ("ml/cleaning", {"digits"}),
        ("kernels/native/product", {"line", "digits", "debias", "adversarial"}),
        ("labs/debias/figures", set()),
        ("labs/line/findings", set()),
    ],
)
def test_an_edit_retrains_just_the_labs_whose_trials_import_it(monkeypatch, edited, retrained):
    labs = {lab.training.name: lab for lab in LABS.values() if lab.training}
    before = {name: trial_key(lab, SPEC) for name, lab in labs.items()}
    monkeypatch.setattr(source, "_code_of", source._code_of.__wrapped__)
    monkeypatch.setitem(source._sources(), edited, source._sources()[edited] + "RATE = 2")
    changed = {name for name, lab in labs.items() if trial_key(lab, SPEC) != before[name]}
    assert retrained <= changed
    assert bool(changed) == bool(retrained)


def test_a_trials_imports_are_found_as_an_independent_reader_finds_them():
    graph = grimp.build_graph("shiftlab", cache_dir=None)
    for module in {lab.training.train.__module__ for lab in LABS.values() if lab.training}:
        names = {name.removeprefix("shiftlab.") for name in graph.find_upstream_modules(module)}
        counted = {path.removesuffix("/__init__") for path in source.imported_by(module)}
        expected = {name.replace(".", "/") for name in names} & source._sources().keys()
        assert len(expected) > 10
        assert expected <= counted


@pytest.mark.parametrize("library", ["numpy", "scipy", "scikit-learn"])
def test_upgrading_a_numerical_library_changes_every_key(monkeypatch, library):
    before, installed = trial_key(declare(), SPEC), source.version
    uncached = source.library_versions.__wrapped__
    monkeypatch.setattr("shiftlab.engine.runs.trials.library_versions", uncached)
    assert trial_key(declare(), SPEC) == before
    monkeypatch.setattr(source, "version", lambda name: "0" if name == library else installed(name))
    assert trial_key(declare(), SPEC) != before


def test_the_back_ends_never_share_a_key():
    assert trial_key(declare(), replace(SPEC, backend="numba")) != trial_key(declare(), SPEC)


def test_a_trials_key_ignores_its_experiment_its_functions_name_and_its_estimate():
    moved = with_training(replace(declare(), id="another"), train=lambda inputs, content: None)
    assert trial_key(moved, replace(SPEC, seconds=2)) == trial_key(declare(), SPEC)


def test_trainings_share_a_name_only_if_they_train_alike():
    trainings = [e.training for e in LABS.values() if e.training]
    kinds = {(t.name, t.train, t.inputs, t.revision) for t in trainings}
    assert len(kinds) == len({t.name for t in trainings})


def test_a_stored_run_keeps_the_revision_that_analysed_it(tmp_path):
    experiment = declare()
    with closing(RunStore(tmp_path, {"rigged": replace(experiment, revision=8)})) as store:
        store.put(Snapshot("id", experiment, 7, {}, "queued", 1))
        assert store.get("id").analysis_revision == 7


def test_runs_stored_by_the_first_release_read_as_revision_one(tmp_path):
    with ZipFile(HERE / "store-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    ids = [run["id"] for run in json.loads((tmp_path / "answers.json").read_text())["runs"]]
    with closing(RunStore(tmp_path, LABS)) as store:
        assert {store.get(id).analysis_revision for id in ids} == {1}


def test_a_trial_cache_of_the_first_release_opens_and_its_entries_age_out(tmp_path):
    with closing(sqlite3.connect(tmp_path / "trials.db")) as released:
        released.executescript(
            """
            CREATE TABLE trials (key TEXT PRIMARY KEY, record TEXT NOT NULL, weights BLOB NOT NULL);
            CREATE TABLE uses (key TEXT PRIMARY KEY, used REAL NOT NULL) WITHOUT ROWID;
            CREATE INDEX uses_by_time ON uses (used);
            INSERT INTO trials VALUES ('old', '{}', zeroblob(100000));
            INSERT INTO uses VALUES ('old', 0);
            PRAGMA user_version = 1;
            """
        )
    with closing(TrialCache(tmp_path, 150_000)) as cache:
        assert cache.count() == 1
        cache.put({"new": Cached("{}", bytes(100_000))})
        assert cache.records(["old", "new"]) == {"new": "{}"}


@pytest.mark.anyio
async def test_a_probe_trains_again_if_its_model_is_cached_under_an_older_key(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.run("ok:four")
        cache = rig.runs.storage.trials
        await cache.submit(cache.db.execute, "UPDATE trials SET key = 'older ' || key")
        assert await rig.runs.probes.ask(run, 0, {}, "ann") == {"weight": 7}
        assert rig.started == ["ok:four"] * 2

        unreadable = replace(run, trial_specs=[replace(run.trial_specs[0], inputs={"gone": 1})])
        with pytest.raises(Refusal, match="cannot be reproduced"):
            await rig.runs.probes.ask(unreadable, 0, {}, "ann")


def test_a_run_of_an_older_revision_is_probed_only_if_its_accuracies_come_out_again(tmp_path):
    settings = ServerSettings(data_dir=tmp_path, workers=1)
    with without_workers(), local_client(settings) as client:
        run = client.run("sample-size", sizes=[20, 40], steps=5, repeats=1)
        answer = run.probe(0, pixels=[1] * 64)
        with closing(sqlite3.connect(tmp_path / "runs.db")) as db, db:
            body = json.loads(zlib.decompress(db.execute("SELECT body FROM runs").fetchone()[0]))
            for spec, row, change in zip(
                body["recipes"], body["analysis"]["rows"], (0.01, 0.02), strict=True
            ):
                spec["revision"] = 0
                row["test_accuracy"] += change
            older = zlib.compress(json.dumps(body).encode())
            db.execute("UPDATE runs SET id = 'older', body = ?", [older])
        run = client.get("older")
        assert run.probe(0, pixels=[1] * 64) == answer
        with pytest.raises(ApiError, match="cannot be reproduced"):
            run.probe(1, pixels=[1] * 64)


def test_a_worker_holds_a_data_set_that_is_larger_than_its_cache():
    size = worker.CONTENT_BYTES + 1
    worker.cache_content(Content("huge", bytes(size)))
    assert worker.execute(worker.Call(lambda content: len(content.data), (), "huge")) == size
    worker.cache_content(Content("next", b"x"))
    with pytest.raises(worker.ContentNeeded):
        worker.execute(worker.Call(len, (), "huge"))
