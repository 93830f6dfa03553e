"""Asking a finished run's model about one input."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

from ..errors import Refusal, SettingsError
from ..i18n import _, phrase
from ..labkit.experiment import Trial
from ..labkit.trial import Json
from ..labs.request import digest, validated
from .scheduler import Demand, Job, Priority, Scheduler
from .snapshot import Snapshot
from .trials import Trials, trial_key
from .worker import Call, ask_model

MAX_WAITING, MAX_WAITING_PER_CLIENT = 1000, 16

NO_MODELS = phrase("probe.no-models", "This experiment trains no model, so there is none to ask.")
OUTDATED = phrase(
    "probe.outdated",
    "This run was trained by another version of Shiftlab, so its models cannot be reproduced. "
    "Run the same settings again to get models that can be asked.",
)
DIVERGED = phrase("probe.diverged", "This model's training diverged, so it has no answers to give.")
BUSY = phrase("probe.busy", "Many questions are waiting. Ask again in a moment.")


class Probes:
    def __init__(self, scheduler: Scheduler, trials: Trials) -> None:
        self._scheduler = scheduler
        self._trials = trials
        self._waiting = 0

    async def ask(self, run: Snapshot, row: int, given: Mapping[str, Any], client: str) -> Json:
        """The weights come from the cache, or from training again if they were evicted."""
        training = run.experiment.training
        if training is None or training.probe is None or run.analysis is None:
            raise Refusal(409, NO_MODELS())
        if row >= len(run.recipes):
            allowed = _("row must be a whole number from 0 to {last}.")
            raise SettingsError({"row": allowed.format(last=len(run.recipes) - 1)})
        question = validated(training.probe.input, given)
        made = run.recipes[row]
        if made.revision != training.revision:
            raise Refusal(409, OUTDATED())
        if run.analysis.rows[row]["diverged"]:
            raise Refusal(409, DIVERGED())
        inputs = training.inputs.model_validate(made.inputs)
        training.probe.check(inputs, question)

        key, cache = trial_key(run.experiment, made), self._trials.cache
        weights = await cache.soon(cache.weights, key)
        if weights is None:
            job = self._trials.job(
                run.experiment, key, Trial({}, inputs, made.seconds, made.content)
            )
            weights = (await self._value(job, client, Priority.VISITOR)).weights
        call = Call(ask_model, (training.probe.ask, inputs, weights, question), made.content)
        job = Job(digest(key, question.model_dump()), call, self._trials.patience)
        output: Json = json.loads(await self._value(job, client, Priority.PROBE))
        return output

    async def _value(self, job: Job, client: str, priority: Priority) -> Any:
        # A name of its own, or a model trained again would wait behind this client's runs.
        client = f"probe {client}"
        mine = self._scheduler.count(client, priority)
        if self._waiting >= MAX_WAITING or mine >= MAX_WAITING_PER_CLIENT:
            raise Refusal(429, BUSY(), retry_after=1)
        answers: asyncio.Queue[Any] = asyncio.Queue()
        demand = Demand(lambda key, value: answers.put_nowait(value), answers.put_nowait)
        self._scheduler.add(demand, [job])
        self._scheduler.join(demand, client, priority)
        self._waiting += 1
        try:
            answer = await answers.get()
        finally:
            self._waiting -= 1
            self._scheduler.withdraw(demand)
        if isinstance(answer, Refusal):
            raise answer
        return answer
