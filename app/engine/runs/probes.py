"""Asking a finished run's model about one input."""

import json
from collections.abc import Mapping
from typing import Any

from ...errors import Refusal
from ...i18n import phrase, say
from ...kit.trial import Json
from ..requests.request import digest
from ..requests.validation import validated
from ..scheduling.jobs import Priority, single_call
from ..workers.worker import Call, ask_model
from .models import Models
from .on_demand import OnDemandJobs, check_row, stored_trial
from .snapshot import Snapshot

NO_MODELS = phrase("probe.no-models", "This run has no model that can be asked.")
DIVERGED = phrase("probe.diverged", "This model's training diverged, so it has no answers to give.")
DRIFTED = phrase(
    "probe.drifted",
    "This is not quite the model in the run. That one's weights were not kept, so it was trained "
    "again, and with this method rounding alone can move an accuracy by a few points.",
)


class Probes:
    def __init__(self, jobs: OnDemandJobs, models: Models) -> None:
        self._jobs = jobs
        self._models = models

    async def ask(self, run: Snapshot, row: int, given: Mapping[str, Any], client: str) -> Json:
        """Ask the model of one row. If its weights are not in the cache, it is trained again."""
        probe = run.experiment.probe
        if probe is None or run.analysis is None or not run.has_models:
            raise Refusal(409, NO_MODELS())
        check_row(run, row)
        question = validated(probe.input, given)
        if run.analysis.rows[row]["diverged"]:
            raise Refusal(409, DIVERGED())
        trial, key = stored_trial(run, row)
        probe.check(trial.inputs, question)

        weights = await self._models.weights(run, row, client, probe.drift(trial.inputs))
        call = Call(
            ask_model,
            (probe.ask, trial.inputs, weights, question),
            trial.content,
            backend=trial.backend,
        )
        job = single_call(digest(key, question.model_dump()), call)
        output: Json = json.loads(await self._jobs.run(job, client, Priority.PROBE))
        return output

    async def warning(self, run: Snapshot, row: int, client: str) -> str | None:
        """For a row that has just answered: whether its model only comes near the run's own."""
        probe = run.experiment.probe
        if probe and probe.drift(stored_trial(run, row)[0].inputs):
            try:
                await self._models.weights(run, row, client)
            except Refusal as refusal:
                if refusal.status != 409:
                    raise
                return say(DRIFTED())
        return None
