"""From the settings that someone gave to a checked plan within the cost limits."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _, listed
from ...kit.fields import Settings
from ...kit.lab import Lab
from ...kit.methods import Methods, table_of
from ...kit.parts import Resolved, Trial
from ...kit.reasons import Name, reason
from ...kit.trial import Inputs, Json
from ..paces import Paces, Work, trial_kind
from .schema import form_label, schema
from .validation import validated

# The seconds are those that `Paces.counted` gives.
# These may rise in a later release but never fall, or old links would stop working.
MAX_TRIAL_SECONDS = 10
MAX_RUN_SECONDS = 120
MAX_ROWS = 1500

S = TypeVar("S", bound=Settings)


def digest(*parts: Any) -> str:
    """Hash `parts` to 128 bits. The order of a mapping's keys makes no difference."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def resolved(experiment: Lab[S], given: Mapping[str, Any], datasets: Datasets) -> Resolved[S]:
    return experiment.resolve(validated(experiment.settings, given), datasets)


def overrides(
    experiment: Lab[Any], params: Json, datasets: Datasets, among: Container[str] | None = None
) -> Json:
    """Return the settings that differ from their defaults, which may depend on other settings.

    It saves time to say `among` which they are, if that is known.
    """
    needed = {name: value for name, value in params.items() if among is None or name in among}
    for name in reversed(list(needed)):
        rest = {other: value for other, value in needed.items() if other != name}
        try:
            same = resolved(experiment, rest, datasets).params.model_dump() == params
        except SettingsError:
            continue
        if same:
            needed = rest
    return needed


@dataclass(frozen=True)
class Request:
    """An experiment with resolved settings and the trials that they call for."""

    experiment: Lab[Any]
    resolved: Resolved[Any]
    trials: Sequence[Trial[Any]]

    @cached_property
    def params(self) -> Json:
        return dict(self.resolved.params.model_dump())

    @cached_property
    def distinct(self) -> dict[Inputs, Trial[Any]]:
        """Rows with equal inputs share one trial."""
        return {trial.inputs: trial for trial in self.trials}

    @cached_property
    def work(self) -> Work:
        return work_of(self.experiment, self.distinct.values())

    @property
    def seconds(self) -> float:
        """The lab's own estimate, which no limit's count exceeds."""
        return sum(self.work.values())


def work_of(experiment: Lab[Any], trials: Iterable[Trial[Any]]) -> Work:
    by_content = defaultdict[str | None, float](float)
    for trial in trials:
        by_content[trial.content] += trial.seconds
    work = defaultdict[str, float](float)
    for content, units in by_content.items():
        work[trial_kind(experiment.id, content)] += units
    return work


def run_id(experiment: Lab[S], params: S) -> str:
    training = experiment.training.revision if experiment.training else None
    values = params.model_dump()
    # Only a method that is not built in has a version.
    versions = filter(None, (table[id].version for table, id in _methods(type(params), values)))
    return digest(experiment.id, training, experiment.revision, values, *versions)


def _methods(settings: type[Settings], values: Json) -> Iterator[tuple[Methods[Any], str]]:
    """Each method that these settings name, with its table."""
    for name, field in schema(settings)["properties"].items():
        if (table := table_of(field)) is not None and name in values:
            ids = values[name] if isinstance(values[name], list) else [values[name]]
            yield from ((table, id) for id in ids)


def missing_methods(experiment: Lab[Any], params: Json) -> list[str]:
    """The methods of a stored run that came from a script, or from a plug-in that is gone."""
    return [id for table, id in _methods(experiment.settings, params) if id not in table]


def missing_downloads(experiment: Lab[S], params: S, datasets: Datasets) -> list[str]:
    return [name for name in experiment.downloads(params) if not datasets.has(name)]


def request(experiment: Lab[Any], given: Mapping[str, Any], datasets: Datasets) -> Request:
    settings = resolved(experiment, given, datasets)
    trials = experiment.training.plan(settings.params, datasets) if experiment.training else ()
    planned = Request(experiment, settings, trials)
    if excess := _excess(planned, datasets):
        fields = schema(experiment.settings)["properties"]
        costly = [name for name in fields if fields[name].get("x-costly")]
        changed = overrides(experiment, planned.params, datasets)
        names = [name for name in costly if name in changed] or costly
        advice = _("Lower or shorten {names}.")
        labels = [form_label(fields[name]) for name in names]
        too_costly = reason(f"{excess} {advice}", names=Name(listed(names), listed(labels)))
        raise SettingsError(dict.fromkeys(names, too_costly))
    return planned


def _excess(planned: Request, datasets: Datasets) -> str | None:
    if len(planned.trials) > MAX_ROWS:
        return _("This run would train {count} models, and the limit is {limit}.").format(
            count=len(planned.trials), limit=MAX_ROWS
        )
    long = [trial for trial in planned.trials if trial.seconds > MAX_TRIAL_SECONDS]
    if not long and planned.seconds <= MAX_RUN_SECONDS:
        return None
    paces = Paces.stored(datasets.folder)
    longest = max((paces.counted(work_of(planned.experiment, [one])) for one in long), default=0)
    if longest > MAX_TRIAL_SECONDS:
        return _(
            "One model would take about {seconds:.1f} seconds to train, and the limit is {limit}."
        ).format(seconds=longest, limit=MAX_TRIAL_SECONDS)
    if (seconds := paces.counted(planned.work)) > MAX_RUN_SECONDS:
        return _(
            "This run would take about {seconds:.0f} seconds of training, and the limit is {limit}."
        ).format(seconds=seconds, limit=MAX_RUN_SECONDS)
    return None
