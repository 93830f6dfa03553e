"""Running a lab in this process, with no workers and no store, as the server would see it."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from typing import Any, Self

import numpy as np
from threadpoolctl import ThreadpoolController

from ..data.content import Content
from ..data.datasets import Datasets
from ..engine.requests.request import Request, request, run_id
from ..engine.requests.validation import validated
from ..engine.runs.snapshot import Snapshot, compressed
from ..engine.runs.trials import trial_spec
from ..i18n import say
from ..kernels import backend, using
from ..kit.analysis import analyse, result
from ..kit.claims import claims
from ..kit.comparisons import Verdict
from ..kit.lab import Lab
from ..kit.parts import Analysis, Trained, Training, Trial
from ..kit.trial import Inputs, Json, Outcome, Row
from ..settings import server_settings
from .problems import as_json

Trainer = Callable[[Training[Any, Any, Any], Inputs, Content | None], Outcome]

# Finding the thread pools takes longer than many a trial, so it is done once.
_thread_pools = cache(ThreadpoolController)


def as_a_worker(function: Callable[..., Any], *args: Any) -> Any:
    """Call a function on one thread, with overflow allowed, and on the workers' back end."""
    with _thread_pools().limit(limits=1), np.errstate(all="ignore"), using(backend()):
        return function(*args)


def train_afresh(training: Training[Any, Any, Any], inputs: Inputs, content: Content | None) -> Any:
    return as_a_worker(training.train, inputs, content)


def usual_datasets() -> Datasets:
    settings = server_settings()
    return Datasets(settings.data_dir, settings.data_mirror, settings.model_dir)


def content_of(trial: Trial[Any], datasets: Datasets) -> Content | None:
    return datasets.content(trial.content) if trial.content else None


def _stored(value: Any, what: str) -> Any:
    return json.loads(as_json(value, what))


@dataclass
class Computed:
    """A run, with its `rows`, `summary` and `findings`, and the `result` that charts are given."""

    experiment: Lab[Any]
    request: Request
    trained: list[Trained]
    datasets: Datasets
    trainer: Trainer = train_afresh

    def __post_init__(self) -> None:
        params, planned = self.request.resolved.params, len(self.request.trials)
        analysis = analyse(self.experiment, params, self.trained, self.datasets, planned)
        self.analysis: Analysis = Analysis(**_stored(analysis, "A run's summary and findings"))
        stored, finished = _stored(self.request.params, "Settings"), len(self.trained) == planned
        self.result = result(self.experiment, stored, self.analysis, finished=finished)
        self.rows, self.summary = self.analysis.rows, self.analysis.summary
        self.codes = [finding["code"] for finding in self.analysis.findings]

    @property
    def findings(self) -> list[str]:
        return [say(finding) for finding in self.analysis.findings]

    @property
    def verdicts(self) -> list[Verdict]:
        return [claim["verdict"] for claim in claims(self.analysis.findings)]

    def rescored(self, scores: Callable[[Row], Row]) -> Self:
        """The same run, had each model got the `scores` that this function gives for its row."""
        trained = [replace(model, row=model.row | scores(model.row)) for model in self.trained]
        return replace(self, trained=trained)

    def part(self, rows: Iterable[int]) -> Self:
        """The run as the server sees it while only these rows have been trained."""
        return replace(self, trained=[self.trained[row] for row in sorted(rows)])

    def mean(self, column: str, **where: Any) -> float:
        """The mean of a column, over the rows that have these values."""
        return fmean(row[column] for row in self.rows if all(row[k] == where[k] for k in where))

    def outcome(self, row: int) -> Outcome:
        training, trial = self.experiment.training, self.request.trials[row]
        assert training
        return self.trainer(training, trial.inputs, content_of(trial, self.datasets))

    def probe(self, row: int, **question: Any) -> Json:
        """What one row's model answers."""
        probe, trial = self.experiment.probe, self.request.trials[row]
        assert probe, "This lab has no probe."
        asked, content = validated(probe.input, question), content_of(trial, self.datasets)
        probe.check(trial.inputs, asked)
        answer = probe.ask(trial.inputs, content, self.outcome(row).weights, asked)
        stored: Json = _stored(answer, "A probe's answer")
        return stored

    def snapshot(self) -> Snapshot:
        lab, planned = self.experiment, self.request
        return Snapshot(
            run_id(lab, planned.resolved.params),
            lab,
            lab.revision,
            planned.params,
            "done",
            len(planned.trials),
            analysis_json=compressed(json.dumps(vars(self.analysis)).encode()),
            trial_specs=[trial_spec(lab, trial) for trial in planned.trials],
        )


def compute(
    lab: Lab[Any],
    settings: Mapping[str, Any] = {},
    *,
    datasets: Datasets | None = None,
    trainer: Trainer = train_afresh,
) -> Computed:
    """Run a lab here, so that `print` and a debugger work inside its trial.

    datasets: by default, those of the usual data folder.
    trainer: gives each trial's outcome, perhaps from a cache.
    """
    datasets = datasets or usual_datasets()
    planned, trained = request(lab, settings, datasets), []
    for name in lab.downloads(planned.resolved.params):
        datasets.fetch(name)
    for trial in planned.trials:
        assert lab.training
        outcome = trainer(lab.training, trial.inputs, content_of(trial, datasets))
        row = {**trial.labels, **outcome.scores, "diverged": outcome.diverged}
        details = _stored(outcome.details, "A trial's details")
        trained.append(Trained(_stored(row, "A trial's scores"), details))
    return Computed(lab, planned, trained, datasets, trainer)
