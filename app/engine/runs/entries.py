"""Handing out a finished run's test or an exercise's materials, and scoring what comes back."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from cachetools import LRUCache

from ...data.tables import MAX_NAME
from ...data.uploads.predictions import read_predictions
from ...data.uploads.reading.cells import clean
from ...data.uploads.reading.notes import Unreadable
from ...errors import Refusal, SettingsError, quoted
from ...harness.slips import Slip
from ...i18n import _, catalogues, language, phrase, say
from ...kernels import Backend
from ...kit.entries import MODEL, Entry, Exam
from ...kit.exercises import Exercise, Task
from ...kit.parts import OwnModels
from ..requests.request import digest
from ..scheduling.jobs import Priority, single_call
from ..storage.entry_store import store_entry, stored_entry
from ..storage.storage import Storage
from ..workers.exercises import judge_hand_in, make_materials
from ..workers.worker import Call, make_exam
from .analyser import Analyser
from .models import Models
from .on_demand import OUTDATED, OnDemandJobs, check_row, check_uploads, stored_trial
from .snapshot import Snapshot
from .trials import StoredTrial

EXAM_BYTES = MATERIALS_BYTES = 24_000_000
# The largest test's predictions take less than this. A longer file is read in another process.
USUAL_BYTES = 1_000_000

NOT_OFFERED = phrase("entry.not-offered", "The experiment {name} cannot test a model of your own.")
GIVE_KIND = phrase("entry.give-kind", "To test a method of your own, give its kind: {kinds}.")
NO_EXERCISE = phrase(
    "exercise.not-offered", "The experiment {name} has no exercise of the kind “{kind}”."
)
DIVERGED = phrase(
    "exercise.diverged",
    "This model's training diverged, so there is nothing to attack. Lower the learning rate.",
)
UNKNOWN = phrase(
    "entry.unknown",
    "This server has no such entry. It may have been removed: send the predictions again.",
)


def own_models(run: Snapshot) -> OwnModels[Any, Any]:
    if run.experiment.own_models is None:
        kinds = ", ".join(run.experiment.exercises)
        also = [GIVE_KIND(kinds=kinds)] if kinds else []
        raise Refusal(409, NOT_OFFERED(name=run.experiment.id, also=also))
    return run.experiment.own_models


def harness_words() -> Mapping[str, str]:
    """What the harness says, in the language of the current request."""
    return catalogues(language()).get("harness", {})


def checked_name(typed: str, kind: str = MODEL) -> str:
    if len(name := clean(typed)) > MAX_NAME:
        problem = _("A model's name may have at most {limit} characters.")
        raise SettingsError({"name": problem.format(limit=MAX_NAME)})
    return name or (_("My model") if kind == MODEL else _("My method"))


def _is_twin(one: Snapshot, row: int, other: Snapshot, other_row: int) -> bool:
    """Whether two rows are the same trial, whatever it was expected to cost."""
    first, second = one.trial_specs[row], other.trial_specs[other_row]
    return replace(first, seconds=second.seconds) == second


def _memory(exam: Exam) -> int:
    return min(len(exam.archive) + 12 * len(exam.ids), EXAM_BYTES)


@dataclass(frozen=True)
class SetTask:
    """An exercise as it is set on one row of a run. Equal keys mean equal materials and scores."""

    kind: str
    row: int
    exercise: Exercise[Any, Any]
    task: Task[Any]
    key: str
    backend: Backend


class Entries:
    def __init__(
        self, jobs: OnDemandJobs, storage: Storage, analyser: Analyser, models: Models
    ) -> None:
        self._jobs, self._storage, self._analyser, self._models = jobs, storage, analyser, models
        self._materials = LRUCache[str, bytes](
            MATERIALS_BYTES, lambda file: min(len(file), MATERIALS_BYTES)
        )
        self._uploads = storage.datasets.uploads
        self._exams = LRUCache[str, Exam](EXAM_BYTES, _memory)

    async def exam(self, run: Snapshot, client: str) -> Exam:
        """The test of a finished run. A worker makes it, once for a whole class."""
        offer, result = own_models(run), run.result
        assert result
        trial, trial_key = self._trial(run, offer.row(result))
        if exam := self._exams.get(key := digest("exam", trial_key)):
            return exam
        call = Call(make_exam, (offer.exam, trial.inputs), trial.content, backend=trial.backend)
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
        return await self._stored(Entry(id, run.id, name, left or scores, leaked=bool(left)))

    def task(self, run: Snapshot, kind: str, row: int | None = None) -> SetTask:
        """A finished run's exercise, or else a refusal that says why there can be none."""
        if (exercise := run.experiment.exercises.get(kind)) is None:
            raise Refusal(409, NO_EXERCISE(name=run.experiment.id, kind=quoted(kind)))
        result = run.result
        assert result
        check_row(run, row := exercise.row(result) if row is None else row)
        trial, trial_key = self._trial(run, row)
        if exercise.on_model and result.rows[row]["diverged"]:
            raise Refusal(409, DIVERGED())
        task = exercise.task(result, row, trial, self._storage.datasets)
        key = digest(kind, trial_key, task.trial.inputs.model_dump(mode="json"))
        return SetTask(kind, row, exercise, task, key, trial.backend)

    async def materials(
        self, run: Snapshot, kind: str, client: str, row: int | None = None
    ) -> bytes:
        """What a method of this kind runs on. A worker makes it, once for a whole class."""
        set_task = self.task(run, kind, row)
        if (file := self._materials.get(set_task.key)) is None:
            trial, weights = set_task.task.trial, await self._weights(run, set_task, client)
            args = set_task.exercise.materials, trial.inputs, weights
            call = Call(
                make_materials, args, trial.content, trial.seconds, backend=set_task.backend
            )
            job = single_call(digest("materials", set_task.key), call)
            file = self._materials[set_task.key] = await self._jobs.run(
                job, client, Priority.VISITOR
            )
        return file

    async def hand_in(
        self, run: Snapshot, kind: str, name: str, data: bytes, client: str, row: int | None = None
    ) -> tuple[Entry, bool]:
        """Score what a method made, and store the scores. Also says whether they are new."""
        set_task = self.task(run, kind, row)
        trial, weights = set_task.task.trial, await self._weights(run, set_task, client)
        id = await asyncio.to_thread(self._uploads.identify, data, kind, run.id, set_task.row, name)
        args = set_task.exercise.judge, trial.inputs, weights, data, harness_words()
        pace = f"{run.experiment.id} {kind} hand-in"
        call = Call(
            judge_hand_in, args, trial.content, trial.seconds, kind=pace, backend=set_task.backend
        )
        key = digest("hand-in", id, language())
        scores = await self._jobs.run(single_call(key, call), client, Priority.VISITOR)
        if isinstance(scores, Slip):
            raise SettingsError({"file": _("The method {problem}").format(problem=scores)})
        return await self._stored(Entry(id, run.id, name, scores, kind=kind, row=set_task.row))

    def carried(self, entry: Entry, source: Snapshot, run: Snapshot) -> Entry | None:
        """An entry of `source` as `run` would have scored it, if that has the very same test.

        Both runs have finished. This blocks, and gives away nothing of their rows.
        """
        source, run, offer = source.whole(), run.whole(), run.experiment.own_models
        if source.experiment is not run.experiment or not (source.result and run.result):
            return None
        if entry.row is not None:
            rows = (n for n in range(len(run.trial_specs)) if _is_twin(source, entry.row, run, n))
            if (row := next(rows, None)) is None:
                return None
            with suppress(Refusal):
                if (
                    self.task(source, entry.kind, entry.row).key
                    == self.task(run, entry.kind, row).key
                ):
                    return replace(entry, run=run.id, row=row)
        elif offer and _is_twin(source, offer.row(source.result), run, offer.row(run.result)):
            scores = entry.scores if entry.leaked else offer.restated(run.result, entry.scores)
            return replace(entry, run=run.id, scores=scores)
        return None

    def _trial(self, run: Snapshot, row: int) -> tuple[StoredTrial, str]:
        """An entry is set beside the run's models, so today's code must train as theirs did."""
        assert run.experiment.training
        if run.trial_specs[row].revision != run.experiment.training.revision:
            raise Refusal(409, OUTDATED())
        trial, key = stored_trial(run, row)
        check_uploads(trial, self._storage.datasets)
        return trial, key

    async def _weights(self, run: Snapshot, set_task: SetTask, client: str) -> bytes:
        on_model = set_task.exercise.on_model
        return await self._models.weights(run, set_task.row, client) if on_model else b""

    async def _stored(self, entry: Entry) -> tuple[Entry, bool]:
        # The quota reads the database of runs, which belongs to that thread.
        store = partial(store_entry, self._uploads, entry, self._storage.check_quota)
        return entry, await self._storage.runs.submit(store)

    async def find(self, id: str) -> Entry | None:
        return await asyncio.to_thread(stored_entry, self._uploads, id)

    async def get(self, id: str) -> Entry:
        if (entry := await self.find(id)) is None:
            raise Refusal(404, UNKNOWN())
        return entry
