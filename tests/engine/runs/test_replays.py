import asyncio
import json
from dataclasses import replace

import pytest

from shiftlab.engine.runs.replays import ending_at
from shiftlab.errors import Refusal
from shiftlab.kit.replay import Observation, Replay
from tests.engine.rigged import rigged, train

pytestmark = pytest.mark.anyio


def observe(inputs, content):
    return [Observation(0, train(inputs, content).scores, {})]


def with_replay(run):
    return replace(run, experiment=replace(run.experiment, replay=Replay(observe, layout=None)))


async def test_a_class_costs_one_recording_which_outlives_a_restart(tmp_path):
    async with rigged(tmp_path) as rig:
        run = with_replay(await rig.run("ok"))
        viewers = (rig.runs.replays.recording(run, 0, f"student {n}") for n in range(300))
        (recording,) = set(await asyncio.gather(*viewers))
    async with rigged(tmp_path) as rig:
        assert await rig.runs.replays.recording(run, 0, "late") == recording
    assert json.loads(recording)["curves"] == {"score": [2]}
    assert rig.started == ["ok", "ok"]  # One is the trial itself.


def recording(accuracy):
    return json.dumps({"curves": {"test_accuracy": [0.1, accuracy], "test_loss": [2.3, 0.5]}})


def test_a_recording_that_rounding_moved_ends_at_the_rows_own_value():
    curves = json.loads(ending_at(recording(0.805), {"test_accuracy": 0.8}))["curves"]
    assert curves == {"test_accuracy": [0.1, 0.8], "test_loss": [2.3, 0.5]}


def test_a_recording_of_a_different_model_is_refused():
    with pytest.raises(Refusal, match="other accuracies") as refusal:
        ending_at(recording(0.82), {"test_accuracy": 0.8})
    assert refusal.value.status == 409
