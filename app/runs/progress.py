"""Taking one run from its plan to its analysis, publishing as the models come in."""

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
from .scheduler import Demand, Job
from .trials import Trials, recipe, trial_key
from .worker import Model

INTERVAL = 0.35  # seconds between updates, at least


class Progress:
    def __init__(self, request: Request, datasets: Datasets) -> None:
        """Hashes every trial, so make it off the event loop."""
        self.request = request
        self._datasets = datasets
        self.recipes = [recipe(request.experiment, trial) for trial in request.trials]
        self.keys = [trial_key(request.experiment, made) for made in self.recipes]
        self.downloads = missing_downloads(request.experiment, request.resolved.params, datasets)
        self.demand = Demand(self._received, self._failed, self._started)
        self.records: dict[str, str] = {}
        self._needed = len(set(self.keys))
        self._failure: Refusal | None = None
        self._running = False
        self._news = asyncio.Event()
        self._over = asyncio.Event()

    def jobs(self, trials: Trials) -> list[Job]:
        """What is left to train: repeat 0 of everything first, so the whole picture comes early."""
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
            self._news.set()

    def _received(self, key: str, model: Model) -> None:
        self.records[key] = model.record
        self._running = True
        self._news.set()
        if len(self.records) == self._needed:
            self._over.set()

    def _failed(self, failure: Refusal) -> None:
        self._failure = failure
        self._news.set()
        self._over.set()

    def _analyse(self, records: dict[str, str]) -> Analysis:
        parsed: dict[str, Any] = {key: json.loads(record) for key, record in records.items()}
        trained = [
            Trained({**trial.labels, **parsed[key]["scores"]}, parsed[key]["details"])
            for key, trial in zip(self.keys, self.request.trials, strict=True)
            if key in parsed
        ]
        request = self.request
        analysis = analyse(request.experiment, request.resolved.params, trained, self._datasets)
        # As it will be read back, so that a run looks the same before and after a restart.
        return Analysis(**json.loads(json.dumps(vars(analysis), allow_nan=False)))

    async def finish(self, run: Run) -> Analysis:
        """Publish partial results on `run` until every model is there, then analyse them all."""
        pause = INTERVAL
        if self.records:
            self._news.set()
        while len(self.records) < self._needed:
            await self._news.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._over.wait(), pause)
            self._news.clear()
            if self._failure:
                raise self._failure
            if not self._over.is_set():
                started = time.monotonic()
                await self._publish(run)
                # A slow analysis is done less often, to leave the server to its visitors.
                pause = max(INTERVAL, 4 * (time.monotonic() - started))
        return await asyncio.to_thread(self._analyse, self.records)

    async def _publish(self, run: Run) -> None:
        done, records = self.done, dict(self.records)
        changes: dict[str, Any] = {"status": "running", "position": None} if self._running else {}
        if records:
            changes |= {"done": done, "analysis": await asyncio.to_thread(self._analyse, records)}
        run.publish(**changes)
