"""Trials as jobs: keyed by content, looked up in the cache, and saved there once they are done.

The cache holds a trial's scores under a key of all its inputs, and its model under a key of only
those that training sees. A trial that differs in its test alone therefore trains nothing.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from ...kernels import Backend, backend
from ...kit.lab import Lab
from ...kit.parts import Trial
from ..paces import trial_kind
from ..requests.request import digest
from ..scheduling.jobs import Job, OnWorker
from ..scheduling.metrics import Metrics
from ..storage.trial_cache import Cached, TrialCache
from ..workers.source import backend_version, code_of, code_version, library_versions
from ..workers.worker import Call, TrialResult, run_trials
from .snapshot import TrialSpec


@dataclass(frozen=True)
class StoredTrial(Trial[Any]):
    """A finished run's trial. Another back end would round differently, and train another model."""

    backend: Backend = "numpy"


def _backend_of(trial: Trial[Any]) -> Backend:
    return trial.backend if isinstance(trial, StoredTrial) else backend()


def trial_spec(experiment: Lab[Any], trial: Trial[Any]) -> TrialSpec:
    assert experiment.training
    inputs = trial.inputs.model_dump(mode="json")
    return TrialSpec(
        inputs, trial.content, trial.seconds, experiment.training.revision, _backend_of(trial)
    )


def trial_key(experiment: Lab[Any], spec: TrialSpec) -> str:
    """Hash everything that decides a trial's outcome: the code, the data set and the inputs.

    The code counts through a hash of its source, its libraries' versions and its back end, so
    editing a method or upgrading NumPy never brings back a model that the old code trained.
    Experiments whose trainings have the same name share their models. A data set counts through its
    name, which determines its bytes.
    """
    assert experiment.training
    code = code_of(experiment.training.train), library_versions(), backend_version(spec.backend)
    return digest(code, experiment.training.name, spec.revision, spec.content, spec.inputs)


def model_key(experiment: Lab[Any], trial: Trial[Any]) -> str:
    """Hash everything that decides a trial's weights."""
    training_only = replace(trial, inputs=trial.inputs.for_training())
    return f"model {trial_key(experiment, trial_spec(experiment, training_only))}"


class _Item(NamedTuple):
    key: str
    model: str
    trial: Trial[Any]
    experiment: Lab[Any]


class Trials:
    def __init__(self, cache: TrialCache, metrics: Metrics) -> None:
        # These are read and cached now, while the files match the loaded code.
        code_version()
        library_versions()
        backend_version(backend())
        self.cache = cache
        self.metrics = metrics
        self._training: dict[str, asyncio.Event] = {}

    def job(
        self,
        experiment: Lab[Any],
        key: str,
        model: str,
        trial: Trial[Any],
        *,
        first: bool,
        is_trained: bool = False,
    ) -> Job:
        """Make a job whose value is a `TrialResult`. `model` is the trial's `model_key`."""
        handler = _Handler(experiment.id, trial.content, _backend_of(trial), self)
        kind = trial_kind(experiment.id, trial.content, is_trained=is_trained)
        return Job(key, handler, _Item(key, model, trial, experiment), trial.seconds, first, kind)

    async def cached(self, keys: set[str]) -> dict[str, str]:
        """Return the cached record of each key that has one.

        The caller must queue the missing trials before it awaits anything else. A job stays in the
        scheduler until its result is in the cache, so each trial is then found in one place or the
        other, and is done only once.
        """
        records = await self.cache.submit(self.cache.records, keys)
        self.metrics.cache_hits.inc(len(records))
        self.metrics.cache_misses.inc(len(keys) - len(records))
        return records

    async def run(self, items: Sequence[_Item], on_worker: OnWorker) -> list[TrialResult]:
        """Score a batch of trials on a worker, which trains the models that the cache lacks."""
        experiment, trials = items[0].experiment, [item.trial for item in items]
        assert experiment.training
        models = [item.model for item in items]
        # Another batch may be training one of these models for another test.
        while busy := next(filter(None, map(self._training.get, models)), None):
            await busy.wait()
        self._training |= dict.fromkeys(models, ours := asyncio.Event())
        try:
            weights = await self.cache.submit(self.cache.weights, models)
            self._release(ours, list(weights))
            planned = [(item.trial.inputs, item.model) for item in items]
            args = experiment.training.train, experiment.training.score, planned, weights
            seconds = sum(trial.seconds for trial in trials)
            is_trained = weights.keys() >= set(models)
            kind = trial_kind(experiment.id, trials[0].content, is_trained=is_trained)
            content, chosen = trials[0].content, _backend_of(trials[0])
            results: list[TrialResult] = await on_worker(
                Call(run_trials, args, content, seconds, kind=kind, backend=chosen)
            )
            await self._save(items, results)
        finally:
            self._release(ours, models)
        pairs = list(zip(results, models, strict=True))
        weights |= {model: result.weights for result, model in pairs if result.weights}
        return [replace(result, weights=weights[model]) for result, model in pairs]

    def _release(self, ours: asyncio.Event, models: list[str]) -> None:
        for model in models:
            if self._training.get(model) is ours:
                del self._training[model]
        if ours not in self._training.values():
            ours.set()

    async def _save(self, items: Sequence[_Item], results: list[TrialResult]) -> None:
        values = {}
        for item, result in zip(items, results, strict=True):
            values[item.key] = Cached(result.record)
            if result.weights:
                values[item.model] = Cached(weights=result.weights)
                self.metrics.trial_seconds.labels(item.experiment.id).observe(result.seconds)
        await self.cache.submit(self.cache.put, values)


@dataclass(frozen=True)
class _Handler:
    """Trials of one experiment on one data set have equal handlers, and so can share a batch."""

    experiment: str
    content: str | None
    backend: Backend
    trials: Trials = field(repr=False)

    async def __call__(self, items: Sequence[_Item], on_worker: OnWorker) -> list[TrialResult]:
        return await self.trials.run(items, on_worker)
