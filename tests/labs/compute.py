"""Run an experiment in this process, with no pool or store, as the server would see it."""

import json
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import Request, request
from shiftlab.engine.requests.validation import validated
from shiftlab.i18n import say
from shiftlab.kit.analysis import analyse, result
from shiftlab.kit.claims import claims
from shiftlab.kit.lab import Lab
from shiftlab.kit.parts import Analysis, Trained
from tests.labs.trained_models import outcome_of

NO_DATASETS = Datasets(Path(tempfile.gettempdir()) / "shiftlab-tests-no-data")
EMPTY_LIBRARY = NO_DATASETS  # tests/released imports it under this name


def _stored(value):
    return json.loads(json.dumps(value, allow_nan=False))


@dataclass
class Computed:
    experiment: Lab
    request: Request
    trained: list[Trained]
    datasets: Datasets

    def __post_init__(self):
        params, planned = self.request.resolved.params, len(self.request.trials)
        analysis = analyse(self.experiment, params, self.trained, self.datasets, planned)
        self.analysis = Analysis(**_stored(asdict(analysis)))
        stored, finished = _stored(self.request.params), len(self.trained) == planned
        self.result = result(self.experiment, stored, self.analysis, finished=finished)
        self.rows, self.summary = self.analysis.rows, self.analysis.summary
        self.codes = [finding["code"] for finding in self.analysis.findings]

    @property
    def findings(self):
        return [say(finding) for finding in self.analysis.findings]

    @property
    def verdicts(self):
        return [claim["verdict"] for claim in claims(self.analysis.findings)]

    def rescored(self, scores):
        """The same run, had each model got the `scores` that this function gives for its row."""
        trained = [replace(model, row=model.row | scores(model.row)) for model in self.trained]
        return replace(self, trained=trained)

    def mean(self, column, **where):
        rows = [row for row in self.rows if all(row[k] == v for k, v in where.items())]
        assert rows, f"no row with {where}"
        return float(np.mean([row[column] for row in rows]))

    def probe(self, row, **question):
        training, trial = self.experiment.training, self.request.trials[row]
        probe, content = self.experiment.probe, content_of(trial, self.datasets)
        weights = outcome_of(training, trial.inputs, content).weights
        asked = validated(probe.input, question)
        probe.check(trial.inputs, asked)
        return _stored(probe.ask(trial.inputs, content, weights, asked))


def content_of(trial, datasets):
    return datasets.content(trial.content) if trial.content else None


def compute(experiment, datasets=NO_DATASETS, **settings):
    """Trained models are kept, so asking twice is free."""
    planned = request(experiment, settings, datasets)
    for name in experiment.downloads(planned.resolved.params):
        datasets.fetch(name)
    trained = []
    for trial in planned.trials:
        outcome = outcome_of(experiment.training, trial.inputs, content_of(trial, datasets))
        row = {**trial.labels, **outcome.scores, "diverged": outcome.diverged}
        trained.append(Trained(_stored(row), _stored(outcome.details)))
    return Computed(experiment, planned, trained, datasets)
