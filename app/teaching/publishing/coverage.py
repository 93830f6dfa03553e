"""The runs that a class can reach from a lesson or a link: which to prepare, and at what cost."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import Any

from ...data.datasets import Datasets
from ...engine.paces import Paces, Work, replay_kind
from ...engine.requests.request import Request, digest, request, resolved, run_id, work_of
from ...engine.runs.replays import replay_work
from ...i18n import LANGUAGES, use_language
from ...kit.lab import Lab
from ...kit.trial import Json
from ..lessons.lesson import Lesson, ReplayView, Step
from ..lessons.link_lesson import site_lesson
from ..lessons.shared_link import SharedLink

DEFAULT_MINUTES, MAX_MINUTES, MAX_RUNS = 10, 60, 500
# The search from a link ends after this many gestures, even if few of them gave a new run.
MAX_GESTURES = 5000
# Analysing, storing and drawing a run are this much work, and more for each row of an upload.
RUN_WORK, UPLOADED_ROW_WORK = 0.05, 5e-5


@dataclass(frozen=True)
class Point:
    """One of the runs to prepare.

    steps: the indices of the steps that show it.
    work: what it takes, without the models that nearer points train.
    is_start: whether a step opens with it.
    """

    run: str
    experiment: str
    params: Json
    steps: Sequence[int]
    work: Work
    is_start: bool


@dataclass(frozen=True)
class Position:
    """Where a step's controls stand, and the run that this gives."""

    values: Json
    run: str


@dataclass(frozen=True)
class Coverage:
    """What preparing a lesson or a link covers.

    lesson_id: None for a link.
    lessons: the lesson in each language.
    points: the runs to prepare, nearest first.
    positions: for each step, the positions of its controls, nearest first.
    combinations: how many runs the controls can reach, prepared or not.
    """

    id: str
    lesson_id: str | None
    lessons: Mapping[str, Lesson]
    points: Sequence[Point]
    positions: Sequence[Sequence[Position]]
    combinations: int

    @property
    def steps(self) -> list[Step]:
        """The versions of a lesson differ only in their words, so the first stands for all."""
        return next(iter(self.lessons.values())).steps


class _Budget:
    """Takes runs until their estimated time or their number is at the limit."""

    def __init__(self, minutes: float, datasets: Datasets) -> None:
        self._datasets, self._paces = datasets, Paces.stored(datasets.folder)
        self._points: dict[str, Point] = {}
        self._left = 60 * minutes
        self._trained: set[Hashable] = set()

    @property
    def points(self) -> list[Point]:
        return list(self._points.values())

    def take(self, planned: Request, steps: Sequence[int], replays: int, *, is_start: bool) -> bool:
        """Say whether the run was taken. One that a step opens with always is."""
        lab = planned.experiment
        new = {
            inputs: one for inputs, one in planned.distinct.items() if inputs not in self._trained
        }
        work = defaultdict(float, work_of(lab, new.values()))
        if replays:
            usual = fmean(trial.seconds for trial in planned.distinct.values())
            work[replay_kind(lab.id)] = replays * replay_work(usual)
        named = (value for value in planned.params.values() if isinstance(value, str))
        uploads = filter(None, map(self._datasets.describe, named))
        work[lab.id] += RUN_WORK + UPLOADED_ROW_WORK * sum(upload.row_count for upload in uploads)
        seconds = self._paces.counted(work)
        if not is_start and (seconds > self._left or len(self._points) >= MAX_RUNS):
            return False
        self._left -= seconds
        self._trained.update(new)
        id = run_id(lab, planned.resolved.params)
        for kind, units in self._points[id].work.items() if id in self._points else ():
            work[kind] += units
        self._points[id] = Point(id, lab.id, planned.params, steps, work, is_start)
        return True


def lesson_coverage(
    id: str,
    lessons: Mapping[str, Lesson],
    minutes: float,
    experiments: Mapping[str, Lab[Any]],
    datasets: Datasets,
) -> Coverage:
    steps = next(iter(lessons.values())).steps
    reachable = [
        (_distance(step, settings), index, settings)
        for index, step in enumerate(steps)
        for settings in step.reachable_settings()
    ]
    nearest: dict[str, tuple[int, Lab[Any], Json]] = {}
    shown_by: dict[str, list[int]] = {}
    positions: list[list[Position]] = [[] for _step in steps]
    for distance, index, settings in sorted(reachable, key=lambda entry: entry[:2]):
        experiment = experiments[steps[index].experiment or ""]
        run = run_id(experiment, resolved(experiment, settings, datasets).params)
        nearest.setdefault(run, (distance, experiment, settings))
        shown_by.setdefault(run, []).append(index)
        positions[index].append(_position(steps[index], settings, run))
    budget = _Budget(minutes, datasets)
    for run, (distance, experiment, settings) in nearest.items():
        showing = sorted(set(shown_by[run]))
        replays = _count_replays(steps[index] for index in showing)
        planned = request(experiment, settings, datasets)
        if not budget.take(planned, showing, replays, is_start=distance == 0):
            break
    points = budget.points
    return Coverage(digest(id, len(points)), id, lessons, points, positions, len(nearest))


def _position(step: Step, settings: Json, run: str) -> Position:
    return Position({control.setting: settings[control.setting] for control in step.controls}, run)


def _distance(step: Step, settings: Json) -> int:
    """How many stops the controls stand from their start, together."""
    places = [
        [values.index(at[control.setting]) for at in (step.settings, settings)]
        for control in step.controls
        for values in [[stop.value for stop in control.stops]]
    ]
    return sum(abs(start - there) for start, there in places)


def _count_replays(steps: Iterable[Step]) -> int:
    views = (step.view for step in steps if isinstance(step.view, ReplayView))
    return max((len(view.models) or 2 for view in views), default=0)


def link_coverage(link: SharedLink, minutes: float) -> Coverage:
    steps = site_lesson(link, []).steps
    showing, replays = range(len(steps)), _count_replays(steps)
    budget, search = _Budget(minutes, link.datasets), link.nearest_first()
    budget.take(link.start, showing, replays, is_start=True)
    companions = {run_id(link.experiment, one.resolved.params): one for one in link.companions()}
    reached, is_whole = {budget.points[0].run}, False
    # The pin and the grid are on the first screen. No control or step leads to them.
    for run, planned in companions.items():
        if run not in reached:
            budget.take(planned, (), 0, is_start=False)
    for found in filter(None, islice(search, MAX_GESTURES)):
        reached.add(run_id(link.experiment, found.resolved.params))
        if not link.needs_another_download(found) and not budget.take(
            found, showing, replays, is_start=False
        ):
            break
    else:
        is_whole = not list(islice(search, 1))
    combinations = len(reached) if is_whole else max(len(reached), link.count_combinations())
    combinations += len(companions.keys() - reached)
    shown, lessons = [point for point in budget.points if point.steps], {}
    for code in LANGUAGES:
        with use_language(code):
            lessons[code] = site_lesson(link, [point.params for point in shown])
    steps = next(iter(lessons.values())).steps
    positions = [[_position(step, point.params, point.run) for point in shown] for step in steps]
    id = digest(dict(link.options), [point.run for point in budget.points])
    return Coverage(id, None, lessons, budget.points, positions, combinations)
