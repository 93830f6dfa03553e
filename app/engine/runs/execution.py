"""Taking one run from its plan to its analysis, with partial results for whoever is looking."""

import asyncio
import time
from collections.abc import Callable, Container
from contextlib import suppress

from ...errors import Refusal
from ..requests.request import Request
from ..scheduling.jobs import Job, JobGroup
from ..scheduling.scheduler import MAX_BATCH_SECONDS
from ..workers.worker import TrialResult
from .analyser import Analysed, Analyser
from .run import Run
from .trials import Trials, model_key, trial_key, trial_spec

MIN_UPDATE_SECONDS = 0.35


class Execution:
    """The work on one unfinished run: its trials, and the records of those that are done."""

    run: Run

    def __init__(self, request: Request, downloads: list[str], analyser: Analyser) -> None:
        """This hashes every trial, which is too slow to do on the event loop."""
        self.request, self.downloads = request, downloads
        self.trial_specs = [trial_spec(request.experiment, trial) for trial in request.trials]
        self.keys = [trial_key(request.experiment, spec) for spec in self.trial_specs]
        self.model_keys = [model_key(request.experiment, trial) for trial in request.trials]
        self.group = JobGroup(self._received, self._failed, self._started)
        self._analyser = analyser
        self._records: dict[str, str] = {}
        self._missing = set(self.keys)
        self._missing_from_first_repeat: set[str] = set()
        self._first_controls = {
            key
            for key, trial in zip(self.keys, request.trials, strict=True)
            if trial.control and not trial.labels.get("repeat")
        }
        self._failure: Refusal | None = None
        self._changed = asyncio.Event()
        # This cuts a pause short, for a first whole repeat and for the end.
        self._urgent = asyncio.Event()
        self._pause = MIN_UPDATE_SECONDS
        self._rows_are_new = False
        self._last_update = time.monotonic()
        self._updating = asyncio.Lock()

    def jobs(self, trials: Trials, cached: dict[str, str], trained: Container[str]) -> list[Job]:
        """List the trials that are not `cached`, repeat by repeat, so that a chart comes early.

        Within a repeat the controls go first, and then the slow ones, so that no worker is left to
        finish one alone. `trained` has the keys of the models that are cached.
        """
        for key, record in cached.items():
            self._record(key, record)
        pairs = sorted(
            zip(self.keys, self.request.trials, strict=True),
            key=lambda p: (
                p[1].labels.get("repeat", 0),
                not p[1].control,
                -(p[1].seconds // MAX_BATCH_SECONDS),
            ),
        )
        experiment = self.request.experiment
        models = dict(zip(self.keys, self.model_keys, strict=True))
        jobs = [
            trials.job(
                experiment,
                key,
                models[key],
                trial,
                first=not trial.labels.get("repeat"),
                is_trained=models[key] in trained,
            )
            for key, trial in dict(pairs).items()
            if key in self._missing
        ]
        self._missing_from_first_repeat = {job.key for job in jobs if job.first_picture}
        if cached and not self._missing_from_first_repeat:
            self._urgent.set()
        return jobs

    async def finish(self, crowding: Callable[[], float]) -> Analysed:
        """Wait until every trial is done, and return their analysis.

        Streams get partial results less often by the factor `crowding`, to spare a crowd's time.
        """
        while self._missing:
            await self._changed.wait()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._urgent.wait(), self._pause * crowding())
            self._changed.clear()
            self._urgent.clear()
            if self._failure:
                raise self._failure
            if self.run.is_streamed:
                await self._publish_rows()
        return await self._analyse()

    async def update(self) -> None:
        """Publish the rows so far for someone who asks, unless that has only just been done."""
        new_stream = self.run.is_streamed and not self.run.snapshot.done
        if new_stream or time.monotonic() > self._last_update + self._pause:
            await self._publish_rows()

    async def _publish_rows(self) -> None:
        async with self._updating:
            if not (self._rows_are_new and self._missing) or self._missing & self._first_controls:
                return
            self._rows_are_new = False
            started = self._last_update = time.monotonic()
            analysis, rows = await self._analyse()
            # A slow analysis is repeated less often, so that the server has time for requests.
            self._pause = max(MIN_UPDATE_SECONDS, 4 * (time.monotonic() - started))
            if not self.run.snapshot.ended:
                self.run.publish(done=rows, analysis_json=analysis)

    async def _analyse(self) -> Analysed:
        pairs = zip(self.keys, self.request.trials, strict=True)
        done = [(trial.labels, self._records[key]) for key, trial in pairs if key in self._records]
        return await self._analyser.analyse(self.request, done)

    def _started(self) -> None:
        if self.run.status == "queued":
            self.run.publish(status="running", position=None)

    def _received(self, key: str, result: TrialResult) -> None:
        self._started()
        self._record(key, result.record)
        completes_first_repeat = self._missing_from_first_repeat == {key}
        self._missing_from_first_repeat.discard(key)
        if completes_first_repeat or not self._missing:
            self._urgent.set()

    def _record(self, key: str, record: str) -> None:
        self._records[key] = record
        self._missing.discard(key)
        self._rows_are_new = True
        self._changed.set()

    def _failed(self, failure: Refusal) -> None:
        self._failure = failure
        self._changed.set()
        self._urgent.set()
