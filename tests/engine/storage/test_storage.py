import json
import sqlite3
import time
from contextlib import closing

import pytest
import safetensors.numpy

from shiftlab.engine.storage.database import Database
from shiftlab.engine.storage.run_store import RunStore
from shiftlab.engine.storage.trial_cache import Cached, TrialCache
from shiftlab.errors import Refusal, ShiftlabError
from shiftlab.i18n import say
from tests.engine.rigged import rigged

pytestmark = pytest.mark.anyio


def fill_disk(database):
    """SQLite then fails as it does on a full disk."""
    database.db.execute(f"PRAGMA max_page_count = {database.pragma('page_count')}")


def many(count):
    return [f"ok:{hash(n / 7)}" for n in range(count)]


def test_the_trial_cache_evicts_what_was_used_longest_ago(tmp_path):
    model = Cached("{}", bytes(100_000))
    with closing(TrialCache(tmp_path, 1_000_000)) as cache:
        cache.put({"pinned": model})
        cache.mark_used(["pinned"], time.time() + 3600)
        assert cache.records(["pinned"])
        for n in range(50):
            cache.put({str(n): model})
            assert cache.records(["0"])
            assert cache.size() <= 1_000_000
        kept = cache.weights(["pinned", "0", "1", "49"])
        assert kept == dict.fromkeys(["pinned", "0", "49"], model.weights)
    assert (tmp_path / "trials.db").stat().st_size < 1_300_000


def test_migrations_run_once_each_and_a_failed_one_changes_nothing(tmp_path):
    path, first = tmp_path / "x.db", "CREATE TABLE a (x); INSERT INTO a VALUES (1)"
    Database(path, [first], durable=True).close()
    with pytest.raises(ShiftlabError, match="no such table"):
        Database(path, [first, "DELETE FROM a; DROP TABLE missing"], durable=True)
    with closing(Database(path, [first, "INSERT INTO a VALUES (2)"], durable=True)) as database:
        assert database.db.execute("SELECT x FROM a").fetchall() == [(1,), (2,)]
        assert database.pragma("user_version") == 2


async def test_an_interrupted_run_resumes_from_its_cached_trials(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.start("ok", "gate")
        await rig.until(lambda: "gate" in rig.started)
    async with rigged(tmp_path) as rig:
        rig.open_gate()
        resumed = await rig.end(await rig.runs.find(run.id))
    assert (resumed.status, resumed.cached) == ("done", 1)
    assert rig.started.count("ok") == 1


async def test_after_an_upgrade_old_runs_open_but_are_not_probed_or_resumed(tmp_path):
    async with rigged(tmp_path) as rig:
        finished = await rig.run("ok")
        interrupted = await rig.start("gate")
    async with rigged(tmp_path, revision=2) as rig:
        stored = (await rig.runs.find(finished.id)).snapshot
        assert stored.analysis == finished.analysis
        new = await rig.run("ok")
        assert new.id != finished.id
        assert new.cached == 0
        with pytest.raises(Refusal, match="cannot be reproduced") as refusal:
            await rig.runs.probes.ask(stored, 0, {}, "ann")
        assert refusal.value.status == 409
        failure = (await rig.runs.find(interrupted.id)).snapshot.failure
        assert "cannot be resumed" in say(failure.message)


async def test_a_probe_uses_cached_weights_and_trains_again_once_they_are_evicted(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.run("ok:four")
        assert await rig.runs.probes.ask(run, 0, {}, "ann") == {"weight": 7}
        assert rig.started == ["ok:four"]
        cache = rig.runs.storage.trials
        await cache.submit(cache.clear)
        assert await rig.runs.probes.ask(run, 0, {}, "ann") == {"weight": 7}
        assert rig.started == ["ok:four"] * 2


async def test_at_the_quota_new_runs_are_refused_and_old_ones_stay(tmp_path):
    async with rigged(tmp_path) as rig:
        kept = await rig.run("ok")
    async with rigged(tmp_path, quota_mb=0.001) as rig:
        with pytest.raises(Refusal, match="shiftlab prune") as refusal:
            await rig.start("ok:new")
        assert refusal.value.status == 507
        assert (await rig.run("ok")).analysis == kept.analysis


async def test_on_a_full_disk_a_run_is_refused_or_fails_clearly_and_nothing_is_lost(tmp_path):
    async with rigged(tmp_path) as rig:
        kept = await rig.run("ok")
        running = await rig.start("gate", *many(150), repeats=5, seconds=0.001)
        store = rig.runs.storage.runs
        await store.submit(fill_disk, store)
        with pytest.raises(Refusal, match=r"disk is full.*shiftlab prune"):
            await rig.start(*many(1400), seconds=0.001)
        rig.open_gate()
        assert (await rig.end(running)).failure.status == 507
        assert (await store.submit(store.get, kept.id)).analysis == kept.analysis


async def test_a_run_finishes_even_if_its_models_cannot_be_cached(tmp_path):
    async with rigged(tmp_path) as rig:
        cache = rig.runs.storage.trials
        await cache.submit(fill_disk, cache)
        assert (await rig.run("ok:1", "ok:2")).status == "done"
        assert await cache.submit(cache.count) == 0


async def test_a_server_notices_that_a_run_was_pruned(tmp_path):
    async with rigged(tmp_path) as rig:
        run = await rig.run("ok")
        with closing(RunStore(tmp_path / "data", {})) as other:
            assert other.prune(0) == 0
            assert other.prune(time.time(), dry_run=True) == 1
            assert other.prune(time.time()) == 1
        await rig.until(lambda: rig.runs._ended.get(run.id) is None)
        assert await rig.runs.find(run.id) is None


async def test_the_store_holds_json_and_safetensors_only(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.run("ok")
    with closing(sqlite3.connect(tmp_path / "data" / "trials.db")) as db:
        (_, weights), (record, _) = db.execute("SELECT record, weights FROM trials ORDER BY record")
    assert json.loads(record)["scores"] == {"score": 2, "diverged": False}
    assert safetensors.numpy.load(weights)["w"].tolist() == [2] * 1000
