"""Waits follow what the machine has measured, and limits only ever widen."""

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.engine.grids.plan import plan_grid
from shiftlab.engine.paces import FILE, MEMORY_SECONDS, Paces
from shiftlab.errors import SettingsError
from shiftlab.labs.registry import LABS
from tests.engine.rigged import rigged

pytestmark = pytest.mark.anyio


def work_at(paces, pace):
    for _batch in range(100):
        paces.learn("rigged", 1 / pace, 1)


def test_a_pace_follows_the_latest_work_of_its_own_kind():
    paces = Paces()
    for pace in 0.4, 3, 0.4:
        work_at(paces, pace)
        assert paces.seconds({"rigged": 10, "other": 1}) == pytest.approx(10 * pace + 1, rel=0.01)
    assert paces.recent["rigged"][0] == pytest.approx(MEMORY_SECONDS)


async def test_finished_work_is_timed_by_its_kind_and_remembered_after_a_restart(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.run("ok:a", "ok:b", seconds=0.9)
        await rig.run("ok:a", "ok:b", seconds=0.7, test=1)
        measured = rig.runs.paces.recent
        # Each kind starts from one unit.
        assert {kind: done for kind, (_spent, done) in measured.items()} == pytest.approx(
            {"rigged": 2.8, "rigged scoring": 2.4}
        )
    async with rigged(tmp_path) as rig:
        assert rig.runs.paces.recent == measured


async def test_a_wait_is_as_long_as_this_machine_needs(tmp_path):
    async with rigged(tmp_path) as rig:
        await rig.start("hang")
        rig.runs.paces.recent["rigged"] = 9, 3
        run = await rig.start("ok:a", "ok:b", client="bo", seconds=0.5)
        assert run.snapshot.expected_seconds == 3


async def test_limits_widen_at_a_start_and_a_busy_machine_never_tightens_them(tmp_path):
    async def is_admitted(seconds):
        try:
            rig.runs.unsubscribe(await rig.start("hang", seconds=seconds), "ann")
        except SettingsError:
            return False
        return True

    for longest, pace in (10, 5), (10, 0.5), (20, 5), (20, 0.01), (40, 1):
        async with rigged(tmp_path) as rig:
            work_at(rig.runs.paces, pace)
            rig.runs.paces.store(tmp_path / "data")
            assert [await is_admitted(longest * share) for share in (0.99, 1.01)] == [True, False]


def test_a_command_beside_a_server_does_not_undo_its_limits(tmp_path):
    command = Paces.at_start(tmp_path)
    Paces(for_limits={"line": 0.5}).store(tmp_path)
    command.learn("line", 1, 2)
    command.store(tmp_path)
    assert Paces.stored(tmp_path).counted({"line": 10}) == 5


@pytest.mark.parametrize("text", ["", "[]", '{"recent": {"line": [1, 0]}}'])
def test_a_damaged_file_counts_as_no_measurement(tmp_path, text):
    (tmp_path / FILE).write_text(text)
    assert Paces.at_start(tmp_path) == Paces()


def test_a_grid_admits_a_dozen_default_runs_of_the_costliest_lab(tmp_path):
    plan = plan_grid(LABS["adversarial"], {"seed": [*range(12)]}, {}, Datasets(tmp_path))
    assert len(plan.runs) == 12
