"""A step's link, and the controls that may change its settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from ....data.datasets import Datasets
from ....engine.requests import links
from ....engine.requests.request import Request, request, resolved
from ....engine.requests.schema import schema
from ....errors import SettingsError
from ....i18n import _
from ....kit.lab import Lab
from ....kit.trial import Json
from ..lesson import Control, Stop
from ..mistakes import Mistake, not_among, wrong_form
from .outline import Line

MAX_CONTROLS, MAX_STOPS = 2, 8


@dataclass(frozen=True)
class Link:
    """A lab with some of its settings."""

    experiment: Lab[Any]
    given: Json
    datasets: Datasets

    @property
    def fields(self) -> Json:
        return dict(schema(self.experiment.settings)["properties"])

    def planned(self, line: int, changes: Json | None = None) -> Request:
        """The run with these `changes`. The lab's own refusal becomes a mistake on `line`."""
        try:
            return request(self.experiment, self.given | (changes or {}), self.datasets)
        except SettingsError as error:
            raise Mistake(line, str(error)) from None

    def refusal(self, variations: Iterable[Json]) -> str | None:
        """Why the lab refuses the first of these changes that it does refuse. Nothing is planned,
        which keeps this quick enough for every pair of two controls' stops.
        """
        try:
            for changes in variations:
                resolved(self.experiment, self.given | changes, self.datasets)
        except SettingsError as error:
            return str(error)
        return None


def read_link(line: Line, experiments: Mapping[str, Lab[Any]], datasets: Datasets) -> Link:
    """Takes a whole address too. Its host, language, key and ``view.*`` options are ignored."""
    path, _mark, query = line.text.partition("#")[0].partition("?")
    _start, found, name = path.rpartition("lab/")
    if not found:
        raise wrong_form(line.number, "link: /lab/sample-size?sizes=20,80")
    if name not in experiments:
        raise not_among(line.number, name, experiments)
    pairs = parse_qsl(query, keep_blank_values=True)
    settings = (pair for pair in pairs if not links.is_reserved(pair[0]))
    experiment = experiments[name]
    return Link(experiment, links.parse(settings, schema(experiment.settings)), datasets)


def read_controls(fields: Sequence[tuple[str, Line]], link: Link, start: Request) -> list[Control]:
    """Each ``stop`` belongs to the ``control`` above it."""
    groups: list[tuple[Line, list[Line]]] = []
    for name, line in fields:
        if name == "control":
            groups.append((line, []))
        elif name == "stop" and groups:
            groups[-1][1].append(line)
        elif name == "stop":
            raise Mistake(line.number, _("A stop needs a control above it."))
    if len(groups) > MAX_CONTROLS:
        reason = _("A step may have at most {limit} controls.").format(limit=MAX_CONTROLS)
        raise Mistake(groups[MAX_CONTROLS][0].number, reason)
    controls = [_control(line, stops, link, start) for line, stops in groups]
    if len({control.setting for control in controls}) < len(controls):
        raise Mistake(groups[-1][0].number, _("This is given twice."))
    return controls


def _control(line: Line, stop_lines: Sequence[Line], link: Link, start: Request) -> Control:
    name, label = line.labelled()
    setting = name.text
    if setting not in link.fields:
        raise not_among(line.number, setting, link.fields)
    if setting in start.resolved.unused:
        reason = _("{name} has no effect with these settings.").format(name=setting)
        raise Mistake(line.number, reason)
    if len(stop_lines) > MAX_STOPS:
        reason = _("A control may have at most {limit} stops.").format(limit=MAX_STOPS)
        raise Mistake(stop_lines[MAX_STOPS].number, reason)
    stops: list[Stop] = []
    for stop_line in stop_lines:
        stop = _stop(stop_line, setting, link)
        if any(stop.value == other.value for other in stops):
            raise Mistake(stop_line.number, _("This is given twice."))
        stops.append(stop)
    stops = stops or usual_stops(setting, link, start)
    values = [stop.value for stop in stops]
    if len(stops) < 2:
        raise Mistake(line.number, _("This control needs at least two stops under it."))
    if start.params[setting] not in values:
        reason = _("The link starts with {name}={value}, so that must be one of the stops.")
        value = links.to_text(start.params[setting])
        raise Mistake(line.number, reason.format(name=setting, value=value))
    return Control(setting, label, stops)


def _stop(line: Line, setting: str, link: Link) -> Stop:
    written, label = line.labelled()
    value = links.from_text(written.text, link.fields[setting])
    return Stop(link.planned(line.number, {setting: value}).params[setting], label)


def usual_stops(setting: str, link: Link, start: Request) -> list[Stop]:
    """Stops for a control that lists none. Values that the lab would refuse are left out."""
    values = [start.params[setting]]
    for candidate in _candidates(setting, link, start):
        try:
            value = link.planned(0, {setting: candidate}).params[setting]
        except Mistake:
            continue
        if value not in values and len(values) < MAX_STOPS:
            values.append(value)
    if all(isinstance(value, int | float) for value in values):
        values.sort()
    return [Stop(value) for value in values]


def _candidates(setting: str, link: Link, start: Request) -> list[Any]:
    field, value = link.fields[setting], start.params[setting]
    if isinstance(value, bool):
        return [False, True]
    if isinstance(value, list):
        return [value[:count] for count in range(len(value), 0, -1)]
    if isinstance(value, int | float):
        low, high = start.resolved.limits.get(setting, (field["minimum"], field["maximum"]))
        near = [value * factor for factor in (0.25, 0.5, 2, 4)]
        spread = [low + (high - low) * share for share in (0.25, 0.5, 1)]
        rounded = round if field["type"] == "integer" else lambda number: float(f"{number:.2g}")
        return [rounded(min(max(number, low), high)) for number in (near if value else spread)]
    return [*start.resolved.choices.get(setting, field.get("enum", []))]
