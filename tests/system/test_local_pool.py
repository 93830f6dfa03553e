import asyncio
import subprocess
import sys
from functools import partial

import psutil
import pytest

from shiftlab.i18n import say
from shiftlab.labs.registry import LABS
from tests.engine.rigged import log, rigged

pytestmark = pytest.mark.anyio
with_workers = partial(rigged, processes=True)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("act", ["die-once", "die-answering-once"])
async def test_a_trial_whose_worker_dies_is_tried_again(tmp_path, act):
    async with with_workers(tmp_path, 2) as rig:
        run = await rig.run(act, "ok")
    assert run.analysis.rows == [
        {"act": name, "repeat": 0, "score": len(name), "diverged": False} for name in (act, "ok")
    ]
    assert sorted(rig.started) == [act, act, "ok"]


async def test_a_worker_killed_while_idle_is_replaced(tmp_path):
    async with with_workers(tmp_path) as rig:
        await rig.run("ok:before")
        worker = psutil.Process(int(log(tmp_path)[0][2]))
        worker.kill()
        await rig.until(lambda: gone(worker))
        assert (await rig.run("ok:after")).status == "done"


@pytest.mark.parametrize(
    ("act", "tries", "reason"),
    [("die", 3, "worker died"), ("raise", 3, "ValueError: no good"), ("hang", 2, "did not finish")],
)
async def test_a_trial_that_keeps_failing_fails_its_own_run_only(tmp_path, act, tries, reason):
    async with with_workers(tmp_path, 2, base_time_limit=3 if act == "hang" else 60) as rig:
        bad = await rig.start(act, "ok:shared")
        good = await rig.start("ok:shared", "ok:own", client="bo")
        failed = await rig.end(bad)
        assert failed.status == "failed"
        assert reason in say(failed.failure.message)
        assert (await rig.end(good)).status == "done"
        assert rig.started.count(act) == tries
        assert rig.started.count("ok:own") == 1
        assert (await rig.run("ok:1", "ok:2", "ok:3")).status == "done"
    assert not any(psutil.pid_exists(int(pid)) for _, _, pid in log(tmp_path))


async def test_a_failed_run_keeps_its_reason_and_can_be_tried_again(tmp_path):
    async with with_workers(tmp_path) as rig:
        failed = await rig.run("ok", "raise")
    async with with_workers(tmp_path) as rig:
        assert (await rig.runs.find(failed.id)).snapshot.failure == failed.failure
        rig.open_gate()
        again = await rig.run("ok", "raise")
    assert (again.id, again.status, again.failure, again.cached) == (failed.id, "done", None, 1)


async def test_workers_have_a_low_priority_and_one_blas_thread(tmp_path):
    async with with_workers(tmp_path) as rig:
        await rig.run("ok")
        worker = psutil.Process(int(log(tmp_path)[0][2]))
        assert worker.nice() > psutil.Process().nice()
        assert worker.environ()["OPENBLAS_NUM_THREADS"] == "1"


def test_workers_start_without_the_heavy_libraries():
    modules = {e.training.train.__module__ for e in LABS.values() if e.training}
    script = (
        f"import sys, shiftlab.engine.workers.worker, {', '.join(modules)}; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"fastapi", "plotly", "sklearn", "scipy.stats", "httpx"} & set(loaded)


@pytest.mark.parametrize("act", ["die", "raise"])
async def test_a_trial_that_fails_its_batch_does_not_fail_those_who_share_the_rest(
    tmp_path, monkeypatch, act
):
    async with with_workers(tmp_path) as rig:
        # The batch could otherwise fail before the second run has joined it.
        joined, send = asyncio.Event(), rig.runs.pool.run

        async def send_once_joined(*args):
            await joined.wait()
            return await send(*args)

        monkeypatch.setattr(rig.runs.pool, "run", send_once_joined)
        bad = await rig.start(act, "ok:shared", seconds=0.001)
        good = await rig.start("ok:shared", client="bo", seconds=0.001)
        assert good.snapshot.cached == 1
        joined.set()
        assert [(await rig.end(run)).status for run in (bad, good)] == ["failed", "done"]


async def test_a_long_trial_that_nobody_wants_is_stopped_half_way(tmp_path):
    async with with_workers(tmp_path) as rig:
        run = await rig.start("hang", seconds=9)
        assert await rig.start("hang", client="bo", seconds=9) is run
        await rig.until(lambda: rig.started)
        worker = int(log(tmp_path)[0][2])
        rig.runs.unsubscribe(run, "ann")
        await rig.run("ok:meanwhile", client="cy")
        assert psutil.pid_exists(worker)
        rig.runs.unsubscribe(run, "bo")
        await rig.until(lambda: not psutil.pid_exists(worker))
        await rig.start("hang", seconds=9)
        await rig.until(lambda: rig.started.count("hang") == 2)
