"""Trials as jobs: keyed by content, looked up in the cache, and kept there once trained."""

from functools import partial
from typing import Any

from ..labkit.experiment import Experiment, Trial
from ..labs.request import digest
from .metrics import Metrics
from .scheduler import Job
from .snapshot import Recipe
from .trial_cache import TrialCache
from .worker import Call, Model, train_model


def recipe(experiment: Experiment[Any], trial: Trial[Any]) -> Recipe:
    assert experiment.training
    inputs = trial.inputs.model_dump(mode="json")
    return Recipe(inputs, trial.content, trial.seconds, experiment.training.revision)


def trial_key(experiment: Experiment[Any], made: Recipe) -> str:
    """Experiments that share a trial function share its models."""
    assert experiment.training
    train = experiment.training.train
    return digest(train.__module__, train.__qualname__, made.revision, made.inputs)


class Trials:
    def __init__(self, cache: TrialCache, metrics: Metrics, patience: float) -> None:
        """A trial is late after `patience` seconds plus six times its estimate."""
        self.cache = cache
        self._metrics = metrics
        self.patience = patience

    def job(self, experiment: Experiment[Any], key: str, trial: Trial[Any]) -> Job:
        assert experiment.training
        call = Call(train_model, (experiment.training.train, trial.inputs), trial.content)
        keep = partial(self._keep, experiment.id, key)
        return Job(key, call, self.patience + 6 * trial.seconds, keep)

    async def _keep(self, experiment: str, key: str, model: Model) -> None:
        self._metrics.trial_seconds.labels(experiment).observe(model.seconds)
        await self.cache.soon(self.cache.put, key, model)

    async def cached(self, keys: set[str]) -> dict[str, str]:
        """Queue the misses before awaiting anything else. A job stays in the scheduler until it has
        been written here, so a trial is then always found in one or the other and trains once.
        """
        records = await self.cache.soon(self.cache.records, keys)
        self._metrics.cache_hits.inc(len(records))
        self._metrics.cache_misses.inc(len(keys) - len(records))
        return records
