"""What ``prune`` must spare, because a class, a lesson or an entry still needs it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from typing import Any

from ...data.datasets import Datasets
from ...data.tables import UPLOAD_ID
from ...engine.requests.request import resolved, run_id
from ...engine.storage.entry_store import stored_entry
from ...errors import Refusal, ShiftlabError
from ...kit.lab import Lab
from ..lessons.lesson import Lesson
from ..lessons.store import LessonStore
from .records import ENTRY
from .step_runs import own_settings
from .store import FILE, ClassStore


class Keeper:
    """Finds the ids to spare when what was stored before the Unix time `before` is pruned.

    removed: the codes of the classes that `prune_classes` removed, or in a dry run would remove.
    """

    def __init__(
        self,
        datasets: Datasets,
        experiments: Mapping[str, Lab[Any]],
        before: float,
        plugin_lessons: Mapping[str, Mapping[str, bytes]],
    ) -> None:
        self._plugin_lessons = plugin_lessons
        self._datasets, self._experiments, self._before = datasets, experiments, before
        self._has_classes = (datasets.folder / FILE).exists()
        self.removed: set[str] = set()

    def prune_classes(self, *, dry_run: bool) -> None:
        if self._has_classes:
            with closing(ClassStore(self._datasets.folder)) as store:
                self.removed = store.prune(self._before, dry_run=dry_run)

    def needed(self) -> set[str]:
        """The ids of runs, uploaded tables, uploaded lessons and entries."""
        found = set(self._of_classes())
        lessons = LessonStore(self._experiments, self._datasets, self._plugin_lessons)
        for id in {*lessons.offered, *self._recent_uploads()}:
            if entry := stored_entry(self._datasets.uploads, id):
                found.add(entry.run)
            with suppress(Refusal):  # The upload is a table or an entry.
                found.update(self._of_lesson(lessons.get(id).lesson, [None]))
        return found

    def _recent_uploads(self) -> Iterator[str]:
        for path in self._datasets.uploads.folder.glob("*.zip"):
            with suppress(FileNotFoundError):
                if path.stat().st_mtime >= self._before:
                    yield path.stem

    def _of_classes(self) -> Iterator[str]:
        if not self._has_classes:
            return
        with closing(ClassStore(self._datasets.folder)) as store:
            for setup, _state, students in filter(None, map(store.get, store.codes())):
                if setup.code in self.removed:
                    continue
                yield from filter(None, [setup.lesson_id])
                yield from self._of_lesson(setup.lesson, {None, *(one.seed for one in students)})
                # After an upgrade, the run that an answer was marked by may have another id.
                answers = [answer for one in students for answer in one.answers.values()]
                yield from (answer.mark.run for answer in answers if answer.mark)
                goals = (answer.value for answer in answers if isinstance(answer.value, dict))
                yield from (value[ENTRY] for value in goals if ENTRY in value)

    def _of_lesson(self, lesson: Lesson, seeds: Iterable[int | None]) -> Iterator[str]:
        for step in lesson.steps:
            reachable = step.reachable_settings()
            yield from re.findall(UPLOAD_ID, json.dumps(reachable))
            if (experiment := self._experiments.get(step.experiment or "")) is None:
                continue
            for seed in seeds:
                for settings in reachable:
                    own = own_settings(step, experiment, seed, settings)
                    with suppress(ShiftlabError):  # Its upload has gone already.
                        params = resolved(experiment, own, self._datasets).params
                        yield run_id(experiment, params)
