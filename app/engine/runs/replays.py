"""Recording the training of a finished run's model, once for everyone who watches it."""

import json
from functools import partial
from typing import Any

from ...errors import Refusal
from ...i18n import phrase
from ...kit.replay import Replay, record
from ...kit.trial import Row
from ..paces import replay_kind
from ..requests.request import digest
from ..scheduling.jobs import priority_of, single_call
from ..storage.trial_cache import Cached
from ..workers.source import code_of
from ..workers.worker import Call
from .on_demand import OnDemandJobs, check_row, reproduces, stored_trial
from .snapshot import Snapshot
from .trials import StoredTrial, Trials

# A replay tests its model at every frame. The work in that is only roughly known.
FRAMES_WORK, PATIENCE = 0.3, 30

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


def replay_work(trial_work: float) -> float:
    return 2 * trial_work + FRAMES_WORK


def replay_of(run: Snapshot) -> Replay[Any, Any]:
    if run.experiment.replay is None or not run.has_models:
        raise Refusal(409, NO_REPLAY(name=run.experiment.id))
    return run.experiment.replay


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
        trial, key = _stored_replay(run, row)
        cache = self._trials.cache
        if cached := await cache.submit(cache.records, [key]):
            return cached[key]
        args, kind = (replay.observe, trial.inputs), replay_kind(run.experiment.id)
        call = Call(
            record,
            args,
            trial.content,
            replay_work(trial.seconds),
            PATIENCE,
            kind,
            backend=trial.backend,
        )
        job = single_call(key, call, partial(self._save, key))
        recording: str = await self._jobs.run(job, client, priority_of(client))
        return recording

    async def pin(self, run: Snapshot, until: float) -> None:
        """Keep the run's cached recordings until this Unix time, before anything else."""
        if run.experiment.replay:
            keys = [_stored_replay(run, row)[1] for row in range(len(run.trial_specs))]
            await self._trials.cache.submit(self._trials.cache.mark_used, keys, until)

    async def _save(self, key: str, recording: str) -> None:
        await self._trials.cache.submit(self._trials.cache.put, {key: Cached(recording)})


def _stored_replay(run: Snapshot, row: int) -> tuple[StoredTrial, str]:
    trial, trial_key = stored_trial(run, row)
    # A plug-in's revision is a hash of its code, which `code_of` does not see.
    code = code_of(replay_of(run).observe), run.experiment.is_plugin and run.experiment.revision
    return trial, digest("replay", code, trial_key)
