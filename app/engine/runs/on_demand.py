"""Work that a request waits for, on one model of a finished run, such as a probe or a replay."""

import asyncio
from typing import Any

from pydantic import ValidationError

from ...data.datasets import Datasets
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kernels import backend
from ...kit.parts import Trial
from ...kit.trial import Row
from ..scheduling.jobs import Job, JobGroup, Priority
from ..scheduling.scheduler import Scheduler
from .snapshot import WITHHELD, Snapshot, uploads_of
from .trials import StoredTrial, trial_key, trial_spec

MAX_WAITING, MAX_WAITING_PER_CLIENT = 1000, 16
# A model that was trained again counts as the same if no accuracy moved by more than this.
ACCURACY_TOLERANCE = 0.01

OUTDATED = phrase(
    "probe.outdated",
    "This run was trained by another version of Shiftlab, so its models cannot be reproduced. "
    "Run the same settings again to get models that can be asked.",
)
BUSY = phrase("probe.busy", "Many questions are waiting. Ask again in a moment.")
DATA_GONE = phrase("run.data-gone", "The data that this model needs is no longer on the server.")


def check_row(run: Snapshot, row: int) -> None:
    if not 0 <= row < len(run.trial_specs):
        allowed = _("row must be a whole number from 0 to {last}.")
        raise SettingsError({"row": allowed.format(last=len(run.trial_specs) - 1)})


def stored_trial(run: Snapshot, row: int) -> tuple[StoredTrial, str]:
    """Return a row's trial, on the back end that trained it, with its key under today's code.

    Every use of a model or of its data starts here, and any of them could give rows away.
    """
    if run.is_withheld:
        raise Refusal(403, WITHHELD())
    assert run.experiment.training
    spec = run.trial_specs[row]
    try:
        inputs = run.experiment.training.inputs.model_validate(spec.inputs)
    except ValidationError:
        raise Refusal(409, OUTDATED()) from None
    # Every server has NumPy, which stands in where it lacks the kernels.
    chosen = spec.backend if spec.backend == backend() else "numpy"
    trial = StoredTrial({}, inputs, spec.seconds, spec.content, backend=chosen)
    return trial, trial_key(run.experiment, trial_spec(run.experiment, trial))


def check_uploads(trial: Trial[Any], datasets: Datasets) -> None:
    """A worker may still hold an upload that was removed, and must not hand its texts out."""
    if not all(map(datasets.describe, uploads_of(trial.content))):
        raise Refusal(409, DATA_GONE())


def reproduces(scores: Row, stored_row: Row, drift: float = 0) -> bool:
    """Say whether a model that was trained again has the accuracies that its run shows."""
    shared = [name for name in stored_row if name in scores and stored_row[name] is not None]
    # A plug-in may call its scores anything.
    accuracies = [name for name in shared if name.endswith("accuracy")] or [
        name for name in shared if isinstance(stored_row[name], float)
    ]
    pairs = [(stored_row[name], scores[name]) for name in accuracies]
    # Rounding keeps a difference of exactly the tolerance within it.
    return bool(pairs) and all(
        again is not None and round(abs(again - stored), 9) <= max(ACCURACY_TOLERANCE, drift)
        for stored, again in pairs
    )


class OnDemandJobs:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._waiting = 0

    async def run(self, job: Job, client: str, priority: Priority) -> Any:
        """Wait for a job's value. Requests for the same job share one worker."""
        # These jobs queue under a separate client name. Otherwise they would wait behind all of
        # this client's runs.
        client = f"{client} on demand"
        pending = self._scheduler.queue.count(client, priority)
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
