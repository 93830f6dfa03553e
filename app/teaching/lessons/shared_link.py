"""A lab's shared link: what it asks for, and where its controls lead."""

import heapq
import json
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl

from ...data.datasets import Datasets
from ...engine.grids.plan import plan_grid
from ...engine.requests import links
from ...engine.requests.request import (
    Request,
    missing_downloads,
    overrides,
    request,
    resolved,
    run_id,
)
from ...errors import SettingsError
from ...kit.lab import Lab
from ...kit.parts import Resolved
from ...kit.trial import Json
from .gestures import count_stops, gestures
from .mistakes import Mistake
from .reading.outline import Line
from .reading.settings import Link, read_link

GRID_OPTIONS = ("grid", "by")


@dataclass(frozen=True)
class SharedLink:
    """`options` are the link's ``view.*`` options, without that prefix."""

    lab: Link
    start: Request
    options: Mapping[str, str]

    @classmethod
    def read(
        cls,
        url: str,
        experiments: Mapping[str, Lab[Any]],
        datasets: Datasets,
        field: str = "target",
    ) -> Self:
        """`field` is the part of the request to blame for a link that cannot be used."""
        try:
            lab = read_link(Line(1, url), experiments, datasets)
            start = lab.planned(1)
        except Mistake as mistake:
            raise SettingsError({field: mistake.reason}) from None
        pairs = parse_qsl(url.partition("#")[0].partition("?")[2], keep_blank_values=True)
        options = {
            name.removeprefix("view."): text for name, text in pairs if name.startswith("view.")
        }
        return cls(lab, start, options)

    @property
    def experiment(self) -> Lab[Any]:
        return self.lab.experiment

    @property
    def datasets(self) -> Datasets:
        return self.lab.datasets

    @property
    def asks_guess(self) -> bool:
        return self.options.get("guess", "0").lower() not in ("0", "false")

    @property
    def controls(self) -> Json:
        """The schema of each control that the link shows: by default, those beside the chart."""
        fields = self.lab.fields
        if "controls" not in self.options:
            return {name: field for name, field in fields.items() if field.get("x-main")}
        names = [name.strip() for name in self.options["controls"].split(",")]
        return {name: fields[name] for name in names if name in fields}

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
        layer = [(0.0, self.start.resolved, self.start.params)]
        while layer:
            moves = [self._moves(*place) for place in layer]
            layer = []
            for slid, kept, change in heapq.merge(*moves, key=lambda move: move[0]):
                if (settings := json.dumps(kept | change, sort_keys=True)) in tried:
                    continue
                tried.add(settings)
                planned = self._after(kept, change, found)
                yield planned
                if planned and not self.needs_another_download(planned):
                    layer.append((slid, planned.resolved, kept | change))

    def needs_another_download(self, planned: Request) -> bool:
        """Whether a run needs public data that the server lacks and the link does not use."""
        missing = missing_downloads(self.experiment, planned.resolved.params, self.datasets)
        return not set(missing) <= set(self.experiment.downloads(self.start.resolved.params))

    def _moves(self, slid: float, at: Resolved[Any], named: Json) -> list[tuple[float, Json, Json]]:
        """For each gesture: how far sliders have travelled, the settings kept, and the change.

        Only the settings that are `named` may differ from their defaults.
        """
        given, moves = overrides(self.experiment, at.params.model_dump(), self.datasets, named), []
        for name, field in self.controls.items():
            if name not in at.unused:
                kept = {k: v for k, v in given.items() if k not in field.get("x-resets", [])}
                each = gestures(name, field, at)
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
