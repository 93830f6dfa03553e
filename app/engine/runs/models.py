"""The weights of a finished run's models, from the cache or else trained again."""

import json

from ...data.datasets import Datasets
from ...errors import Refusal
from ...i18n import phrase
from ..requests.request import digest
from ..scheduling.jobs import Priority, single_call
from ..workers.worker import Call, TrialResult, export_model
from .on_demand import OUTDATED, OnDemandJobs, check_row, check_uploads, reproduces, stored_trial
from .snapshot import Snapshot
from .trials import Trials, model_key

NO_WEIGHTS = phrase("weights.none", "This experiment trains no model, so it has no weights.")
DIVERGED = phrase(
    "weights.diverged", "This model's training diverged, so it has no weights. Choose another row."
)
NO_KERNELS = phrase(
    "weights.no-kernels",
    "This run was trained on compiled kernels, which this server lacks. Without them this model "
    "comes out with other accuracies than the run shows. Change the seed to get a new run.",
)


class Models:
    def __init__(self, jobs: OnDemandJobs, trials: Trials, datasets: Datasets) -> None:
        self._jobs, self._trials, self._datasets = jobs, trials, datasets

    async def weights(self, run: Snapshot, row: int, client: str, drift: float = 0) -> bytes:
        """One row's weights as the cache holds them. The row must not have diverged.

        drift: how far the accuracies of a model that other code trained may have moved.
        """
        training, analysis = run.experiment.training, run.analysis
        assert training
        assert analysis
        trial, key = stored_trial(run, row)
        cache, model = self._trials.cache, model_key(run.experiment, trial)
        weights = (await cache.submit(cache.weights, [model])).get(model)
        record = (await cache.submit(cache.records, [key])).get(key)
        if weights is None or record is None:
            job = self._trials.job(run.experiment, key, model, trial, first=True)
            result: TrialResult = await self._jobs.run(job, client, Priority.VISITOR)
            weights, record = result.weights, result.record
        spec = run.trial_specs[row]
        is_older = spec.revision != training.revision
        may_differ = is_older or spec.backend != trial.backend
        if may_differ and not reproduces(json.loads(record)["scores"], analysis.rows[row], drift):
            raise Refusal(409, OUTDATED() if is_older else NO_KERNELS())
        return weights

    async def npz(self, run: Snapshot, row: int, client: str) -> bytes:
        """One row's model with its tests, as a file for ``numpy.load``."""
        if run.experiment.training is None or run.analysis is None or not run.has_models:
            raise Refusal(409, NO_WEIGHTS())
        check_row(run, row)
        if run.analysis.rows[row]["diverged"]:
            raise Refusal(409, DIVERGED())
        trial, key = stored_trial(run, row)
        check_uploads(trial, self._datasets)
        columns = list(run.analysis.rows[row])
        args = run.experiment.export, trial.inputs, await self.weights(run, row, client), columns
        job = single_call(
            digest("npz", key, columns),
            Call(export_model, args, trial.content, trial.seconds, backend=trial.backend),
        )
        file: bytes = await self._jobs.run(job, client, Priority.VISITOR)
        return file
