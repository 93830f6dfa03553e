"""Asking a finished run's model about one input."""

import json
from collections.abc import Mapping
from typing import Any

from ..errors import Refusal
from ..i18n import phrase
from ..labkit.trial import Json
from ..labs.request import digest
from ..labs.validation import validated
from .on_demand import OUTDATED, OnDemandJobs, check_row, reproduces, stored_trial
from .scheduler import Job, Priority
from .snapshot import Snapshot
from .trials import Trials
from .worker import Call, ask_model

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

        cache = self._trials.cache
        result = await cache.submit(cache.get, key)
        if result is None:
            job = self._trials.job(run.experiment, key, trial)
            result = await self._jobs.run(job, client, Priority.VISITOR)
        scores = json.loads(result.record)["scores"]
        if spec.revision != training.revision and not reproduces(scores, stored_row):
            raise Refusal(409, OUTDATED())

        arguments = training.probe.ask, trial.inputs, result.weights, question
        call = Call(ask_model, arguments, spec.content)
        job = Job(digest(key, question.model_dump()), call, self._trials.base_time_limit)
        output: Json = json.loads(await self._jobs.run(job, client, Priority.PROBE))
        return output
