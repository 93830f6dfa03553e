"""Recording the training of a finished run's model, once for everyone who watches it."""

import json
from functools import partial
from typing import Any

from ..errors import Refusal
from ..i18n import phrase
from ..labkit.replay import Replay, record
from ..labkit.trial import Row
from ..labs.request import digest
from .on_demand import OnDemandJobs, check_row, reproduces, stored_trial
from .scheduler import Job, Priority
from .snapshot import Snapshot
from .trials import Trials
from .worker import Call, TrialResult

# A replay tests its model at every frame, so it may take this many times its trial's estimate.
TIME_LIMIT_FACTOR = 60

NO_REPLAY = phrase(
    "replay.none", "The experiment {name} has no training that can be watched step by step."
)
DIVERGED = phrase(
    "replay.diverged", "This model's training diverged, so it has no replay. Choose another row."
)
DIFFERENT = phrase(
    "replay.different",
    "Training this model again gave other accuracies than the run shows, so there is no true "
    "replay of it. The run was made by another version of Shiftlab or on another processor. "
    "Change the seed to get a new run.",
)


def replay_of(run: Snapshot) -> Replay[Any, Any]:
    training = run.experiment.training
    if training is None or training.replay is None:
        raise Refusal(409, NO_REPLAY(name=run.experiment.id))
    return training.replay


def ending_at(recording: str, stored_row: Row) -> bytes:
    """Return a recording whose curves end at exactly the values of the row.

    They already do, unless the run was trained on a processor that rounds differently. Within the
    tolerance the row's own measurement then stands as the last point. Beyond it, this refuses.
    """
    document = json.loads(recording)
    curves = document["curves"]
    if not reproduces({name: values[-1] for name, values in curves.items()}, stored_row):
        raise Refusal(409, DIFFERENT())
    for name in curves.keys() & stored_row.keys():
        curves[name][-1] = stored_row[name]
    return json.dumps(document, separators=(",", ":")).encode()


class Replays:
    def __init__(self, jobs: OnDemandJobs, trials: Trials) -> None:
        self._jobs = jobs
        self._trials = trials

    async def recording(self, run: Snapshot, row: int, client: str) -> str:
        """Return a row's `Recording` as JSON. It is kept in the trial cache, beside the models."""
        replay = replay_of(run)
        check_row(run, row)
        assert run.analysis
        if run.analysis.rows[row]["diverged"]:
            raise Refusal(409, DIVERGED())
        trial, trial_key = stored_trial(run, row)
        key = digest("replay", trial_key)
        cache = self._trials.cache
        if cached := await cache.submit(cache.records, [key]):
            return cached[key]
        call = Call(record, (replay.observe, trial.inputs), trial.content)
        time_limit = self._trials.base_time_limit + TIME_LIMIT_FACTOR * trial.seconds
        job = Job(key, call, time_limit, partial(self._save, key))
        recording: str = await self._jobs.run(job, client, Priority.VISITOR)
        return recording

    async def _save(self, key: str, recording: str) -> None:
        cache = self._trials.cache
        await cache.submit(cache.put, key, TrialResult(recording, weights=b"", seconds=0))
