"""Runs with made-up scores, and a check that each sentence of a run agrees with its rows.

See "Reading sentences back" in docs/testing.md, and test_planted.py for a whole example.
"""

import ast
import inspect
import random
from contextlib import contextmanager

from shiftlab.engine.requests.request import request
from shiftlab.i18n import say
from shiftlab.kit.claims import SENTENCES, verdict_on
from shiftlab.kit.comparisons import Comparison
from shiftlab.kit.parts import Trained
from shiftlab.labs import retired
from tests.labs.compute import Computed


class World(random.Random):
    """Seeded random settings and effects. Many effects are zero, and the rest go either way."""

    def __init__(self, seed):
        super().__init__(seed)
        self.noise = self.choice([0.001, 0.004, 0.02])
        self._effects = {}

    def pick(self, *values):
        return self.choice(values)

    def some(self, *values, fewest=1):
        """Some of the values, in their order."""
        kept = self.sample(range(len(values)), self.randint(fewest, len(values)))
        return [values[place] for place in sorted(kept)]

    def effect(self, *key, most=0.25):
        """A true difference, which is the same whenever it is asked for by this `key`."""
        if key not in self._effects:
            self._effects[key] = self.pick(0, 0, 0.2, 1, 1) * self.uniform(-most, most)
        return self._effects[key]

    def accuracy(self, row, column, *by, around=0.65, most=0.25):
        """A noisy score whose mean depends on the row's values in the columns `by`."""
        planted = self.effect(column, *((name, row[name]) for name in by), most=most)
        return min(max(around + planted + self.gauss(0, self.noise), 0.005), 0.995)


def planted(template, scores, details=lambda row, details: {}, **settings):
    """A run that trains nothing, as a `Computed`.

    template: a small computed run of the lab. Each model starts as a copy of the one there whose
        labels are most like its own, without its folds.
    scores, details: give what to lay over that copy's row, and then over its details.
    """
    lab, datasets = template.experiment, template.datasets
    planned, trained = request(lab, settings, datasets), []
    for trial in planned.trials:
        labels = trial.labels.items()
        like = max(template.trained, key=lambda m: sum(m.row.get(k) == v for k, v in labels))
        row = like.row | trial.labels
        row |= scores(row)
        kept = like.details | ({"folds": {}} if "folds" in like.details else {})
        trained.append(Trained(row, kept | details(row, kept)))
    return Computed(lab, planned, trained, datasets)


class Said:
    """A finding's arguments as attributes. A translated name is its English text."""

    def __init__(self, finding):
        self.code = finding["code"]
        vars(self).update({name: _plain(value) for name, value in finding["args"].items()})

    def agrees(self, difference, argument="verdict"):
        """Whether the words of a {verdict} suit this difference between the rows' means."""
        words = getattr(self, argument)
        if words == _words(1):
            return difference > 0
        if words == _words(-1):
            return difference < 0
        return abs(difference) < 0.05 if words == _words(0) else True


def _words(sign):
    return verdict_on(Comparison(sign, 0))["term"]


def _plain(value):
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return value.get("term", value) if isinstance(value, dict) else value


def _with_qualifications(findings):
    for finding in findings:
        yield finding
        yield from _with_qualifications(finding["args"].get("also", ()))


def _retired():
    nodes = ast.walk(ast.parse(inspect.getsource(retired)))
    return {node.value for node in nodes if isinstance(node, ast.Constant)}


class Readings:
    """For each sentence whose code starts with one of `prefixes`, what it says about the rows."""

    def __init__(self, *prefixes):
        self._prefixes, self._readings = prefixes, {}

    def of(self, *sentences):
        """Decorate a function of (run, said) that asserts what these sentences or codes say."""

        def register(reading):
            for sentence in sentences:
                self._readings[SENTENCES[getattr(sentence, "code", sentence)].code] = reading
            return reading

        return register

    def check(self, runs):
        """Read every finding of `runs`.

        Fails too if a sentence with a verdict has no reading, or if no run tried a reading.
        """
        ours = {c for c, one in SENTENCES.items() if c.startswith(self._prefixes) and one.concludes}
        unread = ours - _retired() - set(self._readings)
        assert not unread, f"These sentences have a verdict and no reading: {sorted(unread)}"
        untried = set(self._readings)
        for place, run in enumerate(runs):
            for finding in _with_qualifications(run.analysis.findings):
                if reading := self._readings.get(finding["code"]):
                    untried.discard(finding["code"])
                    with _noting(f"Run {place}, {run.request.params}, says: {say(finding)}"):
                        assert reading(run, Said(finding)) is None, "A reading must assert."
        assert not untried, f"No run said these sentences: {sorted(untried)}"


@contextmanager
def _noting(note):
    try:
        yield
    except Exception as error:
        error.add_note(note)
        raise
