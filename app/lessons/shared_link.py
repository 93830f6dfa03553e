"""A lab's shared link: where its controls lead, and the lesson that it amounts to."""

import heapq
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self
from urllib.parse import parse_qsl

from ..data.datasets import Datasets
from ..errors import SettingsError
from ..grids.plan import plan_grid
from ..i18n import _, say
from ..labkit.experiment import Experiment
from ..labkit.trial import Json
from ..labs import links
from ..labs.request import Request, missing_downloads, overrides, request, resolved, run_id
from ..labs.schema import schema
from ..runs.snapshot import Snapshot
from .gestures import count_stops, gestures
from .lesson import AxisChange, ChartView, Control, Guess, Headline, Lesson, ReplayView, Step, Stop
from .mistakes import Mistake
from .pictures import Picture
from .reading.file import MAX_TITLE
from .reading.outline import Line
from .reading.settings import Link, read_link
from .writing import as_text, asks_guess, link_controls, view_options

# In the lesson that a link amounts to, these stand for a run's first finding and first measure.
FINDING, MEASURE = "finding", "measure"
GRID_OPTIONS = ("grid", "by")


@dataclass(frozen=True)
class SharedLink:
    """`options` are the link's ``view.*`` options, without that prefix."""

    start: Request
    options: Mapping[str, str]
    datasets: Datasets

    @classmethod
    def read(cls, url: str, experiments: Mapping[str, Experiment[Any]], datasets: Datasets) -> Self:
        try:
            start = read_link(Line(1, url), experiments, datasets).planned(1)
        except Mistake as mistake:
            raise SettingsError({"target": mistake.reason}) from None
        return cls(start, view_options(url), datasets)

    @property
    def experiment(self) -> Experiment[Any]:
        return self.start.experiment

    @property
    def controls(self) -> Json:
        """The schema of each control that the link shows: by default, those beside the chart."""
        fields = schema(self.experiment.settings)["properties"]
        if "controls" not in self.options:
            return {name: field for name, field in fields.items() if field.get("x-main")}
        names = [name.strip() for name in self.options["controls"].split(",")]
        return {name: field for name, field in fields.items() if name in names}

    def count_combinations(self) -> int:
        """How many runs the controls reach from the link. Elsewhere a control may offer more."""
        now = self.start.resolved
        shown = (pair for pair in self.controls.items() if pair[0] not in now.unused)
        return math.prod(count_stops(name, field, now) for name, field in shown)

    def companions(self) -> Iterator[Request]:
        """The runs of the pin and the grid, except those that the page would ignore."""
        if "pin" in self.options:
            pairs = parse_qsl(self.options["pin"], keep_blank_values=True)
            pinned, _ignored = links.read(self.experiment, pairs, self.datasets)
            yield request(self.experiment, pinned, self.datasets)
        given = overrides(self.experiment, self.start.params, self.datasets)
        axes = [axis for axis in GRID_OPTIONS if axis in self.options] or ["sweep"]
        asked = [self.options.get(axis, "").partition("=") for axis in axes]
        with suppress(SettingsError):
            vary = {name: values for name, _equals, values in asked}
            plan = plan_grid(self.experiment, vary, given, self.datasets)
            yield from (planned for _settings, planned in plan.runs.values())

    def nearest_first(self) -> Iterator[Request | None]:
        """The runs one gesture from the link's own, then two, with short slides before long.

        None stands for a gesture that gave no new run, so that the caller can bound the search.
        """
        tried: set[str] = set()
        found = {run_id(self.experiment, self.start.resolved.params)}
        layer = [(0.0, self.start)]
        while layer:
            moves = [self._moves(slid, planned) for slid, planned in layer]
            layer = []
            for slid, kept, change in heapq.merge(*moves, key=lambda move: move[0]):
                if (settings := json.dumps(kept | change, sort_keys=True)) in tried:
                    continue
                tried.add(settings)
                planned = self._after(kept, change, found)
                yield planned
                if planned and not self.needs_another_download(planned):
                    layer.append((slid, planned))

    def needs_another_download(self, planned: Request) -> bool:
        """Whether a run needs public data that the server lacks and the link does not use."""
        missing = missing_downloads(self.experiment, planned.resolved.params, self.datasets)
        return not set(missing) <= set(self.experiment.downloads(self.start.resolved.params))

    def _moves(self, slid: float, at: Request) -> list[tuple[float, Json, Json]]:
        """For each gesture: how far sliders have travelled, the settings kept, and the change."""
        given, moves = overrides(self.experiment, at.params, self.datasets), []
        for name, field in self.controls.items():
            if name not in at.resolved.unused:
                kept = {k: v for k, v in given.items() if k not in field.get("x-resets", [])}
                each = gestures(name, field, at.resolved)
                moves += [(slid + distance, kept, {name: value}) for distance, value in each]
        return sorted(moves, key=lambda move: move[0])

    def _after(self, kept: Json, change: Json, found: set[str]) -> Request | None:
        """Like the page, this drops earlier settings that the change rules out."""
        try:
            params = resolved(self.experiment, kept | change, self.datasets).params
            if (id := run_id(self.experiment, params)) in found:
                return None
            planned = request(self.experiment, kept | change, self.datasets)
        except SettingsError as error:
            blamed = error.errors.keys()
            if blamed & change.keys() or not blamed & kept.keys():
                return None
            return self._after({k: v for k, v in kept.items() if k not in blamed}, change, found)
        found.add(id)
        return planned

    def lesson(self, reached: Sequence[Json]) -> Lesson:
        """The link as a lesson in the current language, whose stops are the values in `reached`.

        It has one step for the chart, and a second if the lab's training can be watched.
        """
        title = self.options.get("title", "").strip()[:MAX_TITLE] or _(self.experiment.question)
        controls = [_control(name, reached) for name in self.controls]
        chart = Step(
            title=title,
            text=f"{as_text(self.options.get('question', ''))}\n\n{{{FINDING}}}",
            experiment=self.experiment.id,
            settings={name: self.start.params[name] for name in self.controls},
            controls=[control for control in controls if len(control.stops) > 1],
            numbers={"score": Headline(1)} if asks_guess(self.options) else {},
            view=ChartView(None, [], AxisChange(), AxisChange(), None, [], 1),
            caption=None,
            question=_guess() if asks_guess(self.options) else None,
        )
        steps, training = [chart], self.experiment.training
        if training and training.replay:
            heading, text = _("Watch it learn"), _("Play the training, or drag through it.")
            view = ReplayView([], [], 1)
            steps.append(replace(chart, title=heading, text=text, view=view, question=None))
        return Lesson(_(self.experiment.title), "", steps)

    def one_step(self) -> Lesson:
        """The link as a class's lesson in the current language, with two controls of a few stops.

        A class needs something to answer. That is the link's guess, or else its question in words,
        or else a guess all the same.
        """
        given = overrides(self.experiment, self.start.params, self.datasets)
        stops = link_controls(Link(self.experiment, given, self.datasets), self.options)
        step = replace(
            self.lesson([]).steps[0],
            settings=given | {name: self.start.params[name] for name in stops},
            controls=[Control(name, None, [*map(Stop, values)]) for name, values in stops.items()],
        )
        words = as_text(self.options.get("question", ""))
        if words and not step.question:
            step = replace(step, text=f"{{{FINDING}}}", written=words)
        else:
            step = replace(step, numbers={"score": Headline(1)}, question=_guess())
        return Lesson(_(self.experiment.title), "", [step])


def _guess() -> Guess:
    return Guess(f"{_('What accuracy do you expect?')} ({{{MEASURE}}})", "score", 0, 100, "")


def with_link_words(drawn: Picture, run: Snapshot, *, answered: bool) -> Picture:
    """The picture of a link's step, with the words that its texts leave places for."""
    analysis, result = run.analysis, run.result
    assert analysis
    assert result
    finding = say(analysis.findings[0]) if analysis.findings and answered else ""
    measure = next((one.label for one in run.experiment.measures(result)), "")
    return replace(drawn, numbers={FINDING: finding, MEASURE: measure}, mistakes=[])


def _control(name: str, reached: Sequence[Json]) -> Control:
    values = list({json.dumps(params[name]): params[name] for params in reached}.values())
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    return Control(name, None, [Stop(value) for value in values])
