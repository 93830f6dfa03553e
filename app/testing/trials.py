"""Checking a lab's plan, and what runs in its workers."""

import io
import json
from collections.abc import Mapping
from itertools import groupby
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ..data.datasets import Datasets
from ..engine.requests.request import request
from ..engine.workers.worker import TrialResult, export_model, run_trials
from ..kit.lab import Lab
from ..kit.replay import record
from ..kit.trial import Inputs, Json
from .computing import Computed, as_a_worker, content_of
from .problems import require


def check_plan(lab: Lab[Any], settings: Json, datasets: Datasets) -> None:
    two, three = (request(lab, settings | {"repeats": n}, datasets).trials for n in (2, 3))
    require(
        [repeat for repeat, _ in groupby(one.labels.get("repeat") for one in three)] == [0, 1, 2],
        "A plan lists all of repeat 0 first, then repeat 1, so that the first picture comes soon.",
    )
    require(three[: len(two)] == two, "Adding a repeat must leave the earlier trials as they are.")
    require(all(trial.seconds > 0 for trial in three), "Give each trial its estimated `seconds`.")
    first, second = (request(lab, settings | {"seed": n}, datasets).trials for n in (0, 1))
    require(
        not {trial.inputs for trial in first} & {trial.inputs for trial in second},
        "Two seeds share a model. Put the seed among a trial's inputs.",
    )


def _in_a_worker(run: Computed, row: int, inputs: Inputs, models: dict[str, bytes]) -> TrialResult:
    training, content = run.experiment.training, content_of(run.request.trials[row], run.datasets)
    assert training
    results: list[TrialResult] = as_a_worker(
        run_trials, content, training.train, training.score, [(inputs, "")], models
    )
    return results[0]


def check_purity(run: Computed) -> None:
    """The second pass goes backwards, to show any trace that one trial leaves for another."""
    trials, training = run.request.trials, run.experiment.training
    assert training
    firsts = {row: _in_a_worker(run, row, trials[row].inputs, {}) for row in (0, len(trials) - 1)}
    for row, first in reversed(firsts.items()):
        inputs = trials[row].inputs
        stored = training.inputs.model_validate_json(inputs.model_dump_json())
        require(
            (stored, hash(stored)) == (inputs, hash(inputs)),
            "A trial's inputs must read back from JSON unchanged.",
        )
        again = _in_a_worker(run, row, stored, {})
        require(
            (again.record, again.weights) == (first.record, first.weights),
            f"The trial for {trials[row].labels} gave two different outcomes. Its result is "
            "cached and shared, so take every random number from `rng` (for a library, pass "
            "`random_state=rng.integers(2**32)`), read no clock, and change no global variable.",
        )
        if training.score:
            require(
                _in_a_worker(run, row, stored, {"": first.weights}).record == first.record,
                "`score` must give what `train` gave, from the weights that `train` returned.",
            )


def check_repeats_differ(run: Computed) -> None:
    """Repeats that are copies of each other would make any difference look certain."""
    outcomes = [json.dumps([model.row | {"repeat": 0}, model.details]) for model in run.trained]
    half, score = len(outcomes) // 2, run.experiment.arms.score
    # Small tests often agree by chance, so one pair of equal scores shows nothing.
    telling = {row.get(score) for row in run.rows} - {None, 0, 0.5, 1}
    require(
        outcomes[:half] != outcomes[half:] or not telling or _seeds_differ(run),
        "Every repeat gives the same scores, so the intervals would have no width. Draw the data "
        "and the first weights from `rng`, and not from a seed of your own.",
    )


def _seeds_differ(run: Computed) -> bool:
    lab = run.experiment
    assert lab.training
    for seed in range(1, 6):
        other = request(lab, run.request.params | {"seed": seed}, run.datasets).trials[0]
        outcome = run.trainer(lab.training, other.inputs, content_of(other, run.datasets))
        if outcome.scores != run.outcome(0).scores:
            return True
    return False


def _logits(file: Mapping[str, NDArray[Any]], test: str) -> NDArray[Any]:
    h: Any = file[f"{test}.x"]
    if f"{test}.rows" in file:
        cells = file[f"{test}.rows"], file[f"{test}.columns"]
        h = coo_array((h, cells), shape=(len(file[f"{test}.y"]), len(file["W0"])))
    for layer in range(int(file["layers"])):
        h = (np.maximum(h, 0) if layer else h) @ file[f"W{layer}"] + file[f"b{layer}"]
    return np.asarray(h)


def _reproduces(file: Mapping[str, NDArray[Any]], test: str, accuracy: float) -> bool:
    """Rounding decides a tie, so the examples that have one may count as right or as wrong."""
    z = _logits(file, test)
    is_best = z >= z.max(axis=1, keepdims=True) - 1e-4
    could_be_right = (is_best & (file["classes"] == file[f"{test}.y"][:, None])).any(axis=1)
    tied = is_best.sum(axis=1) > 1
    least, most = (could_be_right & ~tied).sum(), could_be_right.sum()
    return bool(not tied.all() and least <= round(accuracy * len(z)) <= most)


def check_export(run: Computed) -> None:
    """One model of each kind gives its row's accuracies from its ``weights.npz``."""
    lab = run.experiment
    rows = {index: row for index, row in enumerate(run.rows) if lab.export and not row["diverged"]}
    for index in {(row.get("model"), row.get("method")): i for i, row in rows.items()}.values():
        trial, row = run.request.trials[index], rows[index]
        arrays = {name: np.asarray(a, order="C") for name, a in run.outcome(index).weights.items()}
        content, weights = content_of(trial, run.datasets), safetensors.numpy.save(arrays)
        file = np.load(io.BytesIO(export_model(content, lab.export, trial.inputs, weights, row)))
        require(len(file["tests"]), "`export` must name each of its `tests` after a score.")
        for test in file["tests"]:
            require(
                _reproduces(file, test, row[test]),
                f"The exported model does not get {row[test]:.1%} on its test “{test}”, as its row "
                "says. Export the model and the examples that the trial scored.",
            )


def check_replay(run: Computed) -> None:
    replay, row, trial = run.experiment.replay, run.rows[0], run.request.trials[0]
    if replay is None or row["diverged"]:
        return
    content = content_of(trial, run.datasets)
    recording = json.loads(as_a_worker(record, content, replay.observe, trial.inputs))
    ends = {name: values[-1] for name, values in recording["curves"].items()}
    require(
        all(ends[name] == row[name] for name in ends.keys() & row.keys()),
        f"The replay ends at {ends}, and its row is {row}. It must train just as the trial does.",
    )
    layout = replay.layout(run.result.params, run.rows)
    require(
        layout.charts and ends.keys() & layout.charts[0].curves.keys(),
        f"The replay's first chart must draw some of its curves: {list(ends)}.",
    )
    unnamed = recording["frames"][0].keys() - layout.panels.keys()
    require(not unnamed, f"The replay's layout needs a panel for {sorted(unnamed)}.")
