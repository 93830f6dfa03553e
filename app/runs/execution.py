"""Taking one run from its plan to its analysis, with partial results on the way."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any

from ..data.datasets import Datasets
from ..errors import Refusal
from ..labkit.analysis import analyse
from ..labkit.experiment import Analysis, Trained
from ..labs.request import Request, missing_downloads
from .run import Run
from .scheduler import Job, JobGroup
from .trials import Trials, trial_key, trial_spec
from .worker import TrialResult

MIN_UPDATE_SECONDS = 0.35


class Execution:
    """The work on one unfinished run: its trials, and the records of those that are done."""

    def __init__(self, request: Request, datasets: Datasets) -> None:
        """This hashes every trial, which is too slow to do on the event loop."""
        self.request = request
        self._datasets = datasets
        self.trial_specs = [trial_spec(request.experiment, trial) for trial in request.trials]
        self.keys = [trial_key(request.experiment, spec) for spec in self.trial_specs]
        self.downloads = missing_downloads(request.experiment, request.resolved.params, datasets)
        self.group = JobGroup(self._received, self._failed, self._started)
        self.records: dict[str, str] = {}
        self._needed = len(set(self.keys))
        self._failure: Refusal | None = None
        self._running = False
        self._changed = asyncio.Event()
        self._ended = asyncio.Event()

    def jobs(self, trials: Trials) -> list[Job]:
        """List the trials left to train, lowest repeat first, so that a whole chart comes early."""
        pairs = zip(self.keys, self.request.trials, strict=True)
        ordered = dict(sorted(pairs, key=lambda pair: pair[1].labels.get("repeat", 0)))
        return [
            trials.job(self.request.experiment, key, trial)
            for key, trial in ordered.items()
            if key not in self.records
        ]

    @property
    def done(self) -> int:
        return sum(key in self.records for key in self.keys)

    def _started(self) -> None:
        if not self._running:
            self._running = True
            self._changed.set()

    def _received(self, key: str, result: TrialResult) -> None:
        self.records[key] = result.record
        self._running = True
        self._changed.set()
        if len(self.records) == self._needed:
            self._ended.set()

    def _failed(self, failure: Refusal) -> None:
        self._failure = failure
        self._changed.set()
        self._ended.set()

    def _analyse(self, records: dict[str, str]) -> Analysis:
        parsed: dict[str, Any] = {key: json.loads(record) for key, record in records.items()}
        trained = [
            Trained({**trial.labels, **parsed[key]["scores"]}, parsed[key]["details"])
            for key, trial in zip(self.keys, self.request.trials, strict=True)
            if key in parsed
        ]
        request = self.request
        analysis = analyse(request.experiment, request.resolved.params, trained, self._datasets)
        # The round trip through JSON gives the values that the store will give back later, so a
        # run looks the same before and after a restart.
        return Analysis(**json.loads(json.dumps(vars(analysis), allow_nan=False)))

    async def finish(self, run: Run) -> Analysis:
        """Publish partial results on `run` until every model is there, then analyse them all."""
        pause = MIN_UPDATE_SECONDS
        if self.records:
            self._changed.set()
        while len(self.records) < self._needed:
            await self._changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), pause)
            self._changed.clear()
            if self._failure:
                raise self._failure
            if not self._ended.is_set():
                started = time.monotonic()
                await self._publish(run)
                # A slow analysis is repeated less often, so that the server has time for requests.
                pause = max(MIN_UPDATE_SECONDS, 4 * (time.monotonic() - started))
        return await asyncio.to_thread(self._analyse, self.records)

    async def _publish(self, run: Run) -> None:
        done, records = self.done, dict(self.records)
        changes: dict[str, Any] = {"status": "running", "position": None} if self._running else {}
        if records:
            changes |= {"done": done, "analysis": await asyncio.to_thread(self._analyse, records)}
        run.publish(**changes)
