"""Asking a finished run's model about one input."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from ..errors import Refusal, SettingsError
from ..i18n import _, phrase
from ..labkit.experiment import Trial
from ..labkit.trial import Json, Row
from ..labs.request import digest
from ..labs.validation import validated
from .scheduler import Job, JobGroup, Priority, Scheduler
from .snapshot import Snapshot
from .trials import Trials, trial_key, trial_spec
from .worker import Call, TrialResult, ask_model

MAX_WAITING, MAX_WAITING_PER_CLIENT = 1000, 16
# A model trained by a later revision counts as the same if no accuracy moved by more than this.
ACCURACY_TOLERANCE = 0.01

NO_MODELS = phrase("probe.no-models", "This experiment trains no model, so there is none to ask.")
OUTDATED = phrase(
    "probe.outdated",
    "This run was trained by another version of Shiftlab, so its models cannot be reproduced. "
    "Run the same settings again to get models that can be asked.",
)
DIVERGED = phrase("probe.diverged", "This model's training diverged, so it has no answers to give.")
BUSY = phrase("probe.busy", "Many questions are waiting. Ask again in a moment.")


def _reproduces(result: TrialResult, stored_row: Row) -> bool:
    """Say whether a model that was trained again has the accuracies that its run shows."""
    scores = json.loads(result.record)["scores"]
    pairs = [
        (stored, scores[name])
        for name, stored in stored_row.items()
        if name.endswith("accuracy") and name in scores and stored is not None
    ]
    # Rounding keeps a difference of exactly the tolerance within it.
    return bool(pairs) and all(
        again is not None and round(abs(again - stored), 9) <= ACCURACY_TOLERANCE
        for stored, again in pairs
    )


class Probes:
    def __init__(self, scheduler: Scheduler, trials: Trials) -> None:
        self._scheduler = scheduler
        self._trials = trials
        self._waiting = 0

    async def ask(self, run: Snapshot, row: int, given: Mapping[str, Any], client: str) -> Json:
        """Ask the model of one row. If its weights are not in the cache, it is trained again."""
        training = run.experiment.training
        if training is None or training.probe is None or run.analysis is None:
            raise Refusal(409, NO_MODELS())
        if row >= len(run.trial_specs):
            allowed = _("row must be a whole number from 0 to {last}.")
            raise SettingsError({"row": allowed.format(last=len(run.trial_specs) - 1)})
        question = validated(training.probe.input, given)
        spec = run.trial_specs[row]
        stored_row = run.analysis.rows[row]
        if stored_row["diverged"]:
            raise Refusal(409, DIVERGED())
        try:
            inputs = training.inputs.model_validate(spec.inputs)
        except ValidationError:
            raise Refusal(409, OUTDATED()) from None
        training.probe.check(inputs, question)

        # The key is that of today's code and revision, whichever first trained the model.
        trial = Trial({}, inputs, spec.seconds, spec.content)
        key = trial_key(run.experiment, trial_spec(run.experiment, trial))
        cache = self._trials.cache
        result = await cache.submit(cache.get, key)
        if result is None:
            job = self._trials.job(run.experiment, key, trial)
            result = await self._run_job(job, client, Priority.VISITOR)
        if spec.revision != training.revision and not _reproduces(result, stored_row):
            raise Refusal(409, OUTDATED())

        call = Call(ask_model, (training.probe.ask, inputs, result.weights, question), spec.content)
        job = Job(digest(key, question.model_dump()), call, self._trials.base_time_limit)
        output: Json = json.loads(await self._run_job(job, client, Priority.PROBE))
        return output

    async def _run_job(self, job: Job, client: str, priority: Priority) -> Any:
        # Probes queue under a separate client name. Otherwise a model that has to be trained again
        # would wait behind all of this client's runs.
        client = f"probe {client}"
        pending = self._scheduler.count(client, priority)
        if self._waiting >= MAX_WAITING or pending >= MAX_WAITING_PER_CLIENT:
            raise Refusal(429, BUSY(), retry_after=1)
        answers: asyncio.Queue[Any] = asyncio.Queue()
        group = JobGroup(lambda key, value: answers.put_nowait(value), answers.put_nowait)
        self._scheduler.add(group, [job])
        self._scheduler.join(group, client, priority)
        self._waiting += 1
        try:
            answer = await answers.get()
        finally:
            self._waiting -= 1
            self._scheduler.withdraw(group)
        if isinstance(answer, Refusal):
            raise answer
        return answer
