"""Asking a finished run's model about one input."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import Refusal
from ..i18n import phrase
from ..labkit.trial import Json
from ..labs.request import digest
from ..labs.validation import validated
from .jobs import Priority, single_call
from .on_demand import OUTDATED, OnDemandJobs, check_row, reproduces, stored_trial
from .snapshot import Snapshot
from .trials import Trials, model_key
from .worker import Call, TrialResult, ask_model

NO_MODELS = phrase("probe.no-models", "This experiment trains no model, so there is none to ask.")
DIVERGED = phrase("probe.diverged", "This model's training diverged, so it has no answers to give.")


class Probes:
    def __init__(self, jobs: OnDemandJobs, trials: Trials) -> None:
        self._jobs = jobs
        self._trials = trials

    async def ask(self, run: Snapshot, row: int, given: Mapping[str, Any], client: str) -> Json:
        """Ask the model of one row. If its weights are not in the cache, it is trained again."""
        training = run.experiment.training
        if training is None or training.probe is None or run.analysis is None:
            raise Refusal(409, NO_MODELS())
        check_row(run, row)
        question = validated(training.probe.input, given)
        spec = run.trial_specs[row]
        stored_row = run.analysis.rows[row]
        if stored_row["diverged"]:
            raise Refusal(409, DIVERGED())
        trial, key = stored_trial(run, row)
        training.probe.check(trial.inputs, question)

        cache, model = self._trials.cache, model_key(run.experiment, trial)
        weights = (await cache.submit(cache.weights, [model])).get(model)
        record = (await cache.submit(cache.records, [key])).get(key)
        if weights is None or record is None:
            job = self._trials.job(run.experiment, key, model, trial, first=True)
            result: TrialResult = await self._jobs.run(job, client, Priority.VISITOR)
            weights, record = result.weights, result.record
        scores = json.loads(record)["scores"]
        if spec.revision != training.revision and not reproduces(scores, stored_row):
            raise Refusal(409, OUTDATED())

        call = Call(ask_model, (training.probe.ask, trial.inputs, weights, question), spec.content)
        job = single_call(digest(key, question.model_dump()), call)
        output: Json = json.loads(await self._jobs.run(job, client, Priority.PROBE))
        return output
