"""Trials as jobs: keyed by content, looked up in the cache, and saved there once trained."""

from functools import partial
from typing import Any

from ..labkit.experiment import Experiment, Trial
from ..labs.request import digest
from .metrics import Metrics
from .scheduler import Job
from .snapshot import TrialSpec
from .source import code_version, library_versions
from .trial_cache import TrialCache
from .worker import Call, TrialResult, train_model


def trial_spec(experiment: Experiment[Any], trial: Trial[Any]) -> TrialSpec:
    assert experiment.training
    inputs = trial.inputs.model_dump(mode="json")
    return TrialSpec(inputs, trial.content, trial.seconds, experiment.training.revision)


def trial_key(experiment: Experiment[Any], spec: TrialSpec) -> str:
    """Hash everything that decides a trial's outcome: the code, the data set and the inputs.

    The code counts through a hash of its source and the versions of its libraries, so editing a
    method or upgrading NumPy never brings back a model that the old code trained. Experiments whose
    trainings have the same name share their models. A data set counts through its name, which
    determines its bytes.
    """
    assert experiment.training
    code = code_version(), library_versions()
    return digest(code, experiment.training.name, spec.revision, spec.content, spec.inputs)


class Trials:
    def __init__(self, cache: TrialCache, metrics: Metrics, base_time_limit: float) -> None:
        """A trial may take `base_time_limit` seconds plus six times its estimated time."""
        # Both values are read and cached now, while the files match the loaded code.
        code_version()
        library_versions()
        self.cache = cache
        self._metrics = metrics
        self.base_time_limit = base_time_limit

    def job(self, experiment: Experiment[Any], key: str, trial: Trial[Any]) -> Job:
        assert experiment.training
        call = Call(train_model, (experiment.training.train, trial.inputs), trial.content)
        save = partial(self._save, experiment.id, key)
        return Job(key, call, self.base_time_limit + 6 * trial.seconds, save)

    async def _save(self, experiment: str, key: str, result: TrialResult) -> None:
        self._metrics.trial_seconds.labels(experiment).observe(result.seconds)
        await self.cache.submit(self.cache.put, key, result)

    async def cached(self, keys: set[str]) -> dict[str, str]:
        """Return the cached record of each key that has one.

        The caller must queue the missing trials before it awaits anything else. A job stays in the
        scheduler until its result is in the cache, so each trial is then found in one place or the
        other, and is trained only once.
        """
        records = await self.cache.submit(self.cache.records, keys)
        self._metrics.cache_hits.inc(len(records))
        self._metrics.cache_misses.inc(len(keys) - len(records))
        return records
