"""What every lab's replay promises, checked on the real training code with few steps."""

import json
import zlib
from functools import cache

import numpy as np
import pytest

from shiftlab.kit.replay import record
from shiftlab.labs.registry import LABS
from tests.labs.compute import compute

FEW = {"updates": 10, "hidden": 16, "attack": "pgd"}
RUNS = {
    "sample-size": ("sample-size", {"steps": 30, "sizes": [20, 80]}),
    "augmentation": ("augmentation", {"steps": 10, "copies": [2]}),
    "label-noise": ("label-noise", {"steps": 30, "rates": [0.0, 0.3], "widen": 2}),
    "preprocessing": ("preprocessing", {"steps": 10, "copies": 2, "label_noise": 0.2}),
    "dependent": ("debias", {"task": "dependent", "steps": 10}),
    "shared answers": ("debias", {"task": "vqa", "shared_answers": True, "steps": 10}),
    "passages": ("debias", {"task": "distractor", "bias_model": "learned", "steps": 4}),
    "digits": ("adversarial", {**FEW, "methods": ["standard", "free_at", "llr"], "dropout": 0.2}),
    "strong attack": ("adversarial", {**FEW, "methods": ["trades"], "attack": "strong"}),
    "reviews": ("adversarial", {**FEW, "dataset": "toy_reviews", "methods": ["freelb"]}),
    "moons": ("adversarial", {**FEW, "dataset": "moons", "methods": ["pgd", "vat"], "labelled": 8}),
}


def recorded(experiment, trial):
    with np.errstate(all="ignore"):
        return record(None, experiment.replay.observe, trial.inputs)


@cache
def watched(name):
    id, settings = RUNS[name]
    run = compute(LABS[id], repeats=1, **settings)
    return run, [json.loads(recorded(run.experiment, trial)) for trial in run.request.trials]


def replay_of(name, **where):
    run, replays = watched(name)
    return next(r for row, r in zip(run.rows, replays, strict=True) if where.items() <= row.items())


def test_every_lab_with_replays_is_checked_here():
    offered = {id for id, lab in LABS.items() if lab.replay}
    assert offered == {id for id, _ in RUNS.values()}


@pytest.mark.parametrize("name", RUNS)
def test_a_curve_named_after_a_column_ends_exactly_at_the_rows_value(name):
    run, replays = watched(name)
    for row, replay in zip(run.rows, replays, strict=True):
        ends = {curve: values[-1] for curve, values in replay["curves"].items() if curve in row}
        assert len(ends) >= 2
        assert ends == {column: row[column] for column in ends}


@pytest.mark.parametrize("name", RUNS)
def test_all_rows_share_their_steps_and_have_a_value_and_a_frame_for_each(name):
    settings, replays = RUNS[name][1], watched(name)[1]
    steps = replays[0]["steps"]
    assert steps == sorted(set(steps))
    assert (steps[0], steps[-1]) == (0, settings.get("steps", settings.get("updates")))
    for replay in replays:
        assert replay["steps"] == steps
        assert set(map(len, [replay["frames"], *replay["curves"].values()])) == {len(steps)}
        assert replay["frames"][0] != replay["frames"][-1]


@pytest.mark.parametrize("name", RUNS)
def test_the_layout_has_words_for_every_part_of_a_frame(name):
    run, replays = watched(name)
    layout = run.experiment.replay.layout(run.result.params, run.rows)
    for replay in replays:
        assert set(list(layout.charts[0].curves)[:2]) <= replay["curves"].keys()
        for id, part in replay["frames"][0].items():
            assert len(layout.panels[id].names) == len(part.get("groups", []))


@pytest.mark.parametrize("name", ["label-noise", "dependent", "digits"])
def test_rows_that_are_said_to_start_alike_do_and_the_others_do_not(name):
    run, replays = watched(name)
    starts = [[row.get(c) for c in run.experiment.replay.start] for row in run.rows]
    firsts = [replay["frames"][0] for replay in replays]
    pictures = [first.get("test") or first.get("answers") or first["clean"] for first in firsts]
    assert list(map(starts.index, starts)) == list(map(pictures.index, pictures))


def test_the_largest_kind_of_replay_is_under_300_kb_compressed():
    """A frame's size does not depend on the settings, and 1,000 updates give all 41 frames."""
    settings = {"dataset": "moons", "methods": ["standard"], "updates": 1000, "hidden": 16}
    run = compute(LABS["adversarial"], repeats=1, **settings)
    recording = recorded(run.experiment, run.request.trials[0])
    assert len(json.loads(recording)["frames"]) == 41
    assert len(zlib.compress(recording.encode())) < 300_000


def test_the_mislabelled_images_are_the_same_with_and_without_cleaning():
    shown = [
        [
            (i["pixels"], i["given"], i["truth"])
            for i in replay["frames"][0]["mislabelled"]["images"]
        ]
        for replay in (replay_of("label-noise", rate=0.3, cleaned=c) for c in (False, True))
    ]
    assert shown[0] == shown[1]
    assert all(given != truth for _, given, truth in shown[0])


def test_the_gate_starts_at_one_and_only_a_learned_mixin_has_one():
    mixin = replay_of("dependent", method="learned_mixin_h")
    assert mixin["curves"]["mean_gate"][0] == 1 != mixin["curves"]["mean_gate"][-1]
    assert {gate for group in mixin["frames"][0]["gate"]["groups"] for gate in group} == {1}
    assert "gate" not in replay_of("dependent", method="bias_product")["frames"][0]


def test_the_debias_player_opens_on_plain_training_beside_a_gate():
    run = watched("dependent")[0]
    rows = run.experiment.replay.layout(run.result.params, run.rows).rows
    assert [run.rows[row]["method"] for row in rows] == ["none", "learned_mixin_h"]


@pytest.mark.parametrize("task", ["indicator", "excluder", "vqa"])
def test_plain_training_favours_the_examples_where_the_shortcut_helps(task):
    run = compute(LABS["debias"], repeats=1, task=task, methods=["none"], steps=50)
    frames = json.loads(recorded(run.experiment, run.request.trials[0]))["frames"]
    helps, misleads = frames[-1]["answers"]["groups"]
    assert np.mean(helps) > np.mean(misleads) + 0.1


def test_an_attacked_digit_is_the_clean_one_plus_the_perturbation():
    epsilon, frame = watched("digits")[0].result.params.epsilon, replay_of("digits")["frames"][-1]
    clean, change, attacked = (
        np.array([image["pixels"] for image in frame[part]["images"]])
        for part in ("clean", "perturbation", "attacked")
    )
    assert np.abs(change).max() == 1
    np.testing.assert_allclose(clean + epsilon * change, attacked, atol=0.015)


def test_a_point_on_the_wrong_side_of_the_boundary_is_marked_as_fooled():
    plane = replay_of("moons", method="vat")["frames"][0]["boundary"]
    assert [label is not None for label in plane["labels"]] == [True] * 8 + [False] * 192
    margins = np.array(plane["margins"])
    xs, ys = np.linspace(*plane["x"], margins.shape[1]), np.linspace(*plane["y"], len(margins))
    nearest = [margins[abs(ys - y).argmin(), abs(xs - x).argmin()] for x, y in plane["points"][:8]]
    wrong = np.flatnonzero(np.greater(nearest, 0) != plane["labels"][:8])
    assert set() < set(wrong) <= set(plane["fooled"])
