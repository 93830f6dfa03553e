"""Handing out a finished run's test, and scoring the predictions that come back."""

import asyncio
from functools import partial
from typing import Any

import numpy as np
from cachetools import LRUCache

from ...data.tables import MAX_NAME
from ...data.uploads.predictions import read_predictions
from ...data.uploads.reading.cells import clean
from ...data.uploads.reading.notes import Unreadable
from ...errors import Refusal, SettingsError
from ...i18n import _, phrase, say
from ...kit.entries import Entry, Exam
from ...kit.parts import OwnModels
from ..requests.request import digest
from ..scheduling.jobs import Priority, single_call
from ..storage.entry_store import store_entry, stored_entry
from ..storage.storage import Storage
from ..workers.worker import Call, make_exam
from .analyser import Analyser
from .on_demand import OUTDATED, OnDemandJobs, check_uploads, stored_trial
from .snapshot import Snapshot

EXAM_BYTES = 24_000_000
# The largest test's predictions take less than this. A longer file is read in another process.
USUAL_BYTES = 1_000_000

NOT_OFFERED = phrase("entry.not-offered", "The experiment {name} cannot test a model of your own.")
UNKNOWN = phrase(
    "entry.unknown",
    "This server has no such entry. It may have been removed: send the predictions again.",
)


def own_models(run: Snapshot) -> OwnModels[Any, Any]:
    if run.experiment.own_models is None:
        raise Refusal(409, NOT_OFFERED(name=run.experiment.id))
    return run.experiment.own_models


def checked_name(typed: str) -> str:
    if len(name := clean(typed)) > MAX_NAME:
        problem = _("A model's name may have at most {limit} characters.")
        raise SettingsError({"name": problem.format(limit=MAX_NAME)})
    return name or _("My model")


def _memory(exam: Exam) -> int:
    return min(len(exam.archive) + 12 * len(exam.ids), EXAM_BYTES)


class Entries:
    def __init__(self, jobs: OnDemandJobs, storage: Storage, analyser: Analyser) -> None:
        self._jobs, self._storage, self._analyser = jobs, storage, analyser
        self._uploads = storage.datasets.uploads
        self._exams = LRUCache[str, Exam](EXAM_BYTES, _memory)

    async def exam(self, run: Snapshot, client: str) -> Exam:
        """The test of a finished run. A worker makes it, once for a whole class."""
        offer, result, training = own_models(run), run.result, run.experiment.training
        assert result
        assert training
        row = offer.row(result)
        if run.trial_specs[row].revision != training.revision:
            raise Refusal(409, OUTDATED())
        trial, trial_key = stored_trial(run, row)
        check_uploads(trial, self._storage.datasets)
        if exam := self._exams.get(key := digest("exam", trial_key)):
            return exam
        call = Call(make_exam, (offer.exam, trial.inputs), trial.content)
        made: Exam = await self._jobs.run(single_call(key, call), client, Priority.VISITOR)
        self._exams[key] = made
        return made

    async def add(
        self, run: Snapshot, name: str, data: bytes, client: str, *, unseen: bool
    ) -> tuple[Entry, bool]:
        """Score a file of predictions, and store the scores. Also says whether they are new.

        unseen: the model is known not to have been trained on the test's texts.
        """
        exam, result, offer = await self.exam(run, client), run.result, own_models(run)
        assert result
        offload = asyncio.to_thread if len(data) < USUAL_BYTES else self._analyser.in_process
        read = await offload(partial(read_predictions, data, exam.ids, exam.classes))
        if isinstance(read, Unreadable):
            raise SettingsError({"file": " ".join(map(say, read.messages))})
        scores = await asyncio.to_thread(offer.score, result, exam.marks(np.array(read)))
        left = None if unseen else offer.if_leaked(result, scores)
        kind = "leaked entry" if left else "entry"
        id = await asyncio.to_thread(self._uploads.identify, bytes(read), kind, run.id, name)
        entry = Entry(id, run.id, name, left or scores, leaked=bool(left))
        # The quota reads the database of runs, which belongs to that thread.
        store = partial(store_entry, self._uploads, entry, self._storage.check_quota)
        return entry, await self._storage.runs.submit(store)

    async def find(self, id: str) -> Entry | None:
        return await asyncio.to_thread(stored_entry, self._uploads, id)

    async def get(self, id: str) -> Entry:
        if (entry := await self.find(id)) is None:
            raise Refusal(404, UNKNOWN())
        return entry
