"""A grid's sentences, stars, bars and ranges, read back from made-up rows."""

import re
from functools import cache
from types import SimpleNamespace

import pytest

from shiftlab.engine.grids.findings import findings
from shiftlab.labs.digits.lab import AUGMENTATION, SAMPLE_SIZE
from shiftlab.web.grids.answers import GridRuns
from tests.engine.grids.finished import document, snapshot
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted

SCORE, READINGS = "test_accuracy", Readings("grid.")
TITLES = {"Hidden units": "hidden", "Training steps": "steps"}


def made_up(seed):
    world, template = World(seed), compute(SAMPLE_SIZE, sizes=[20], steps=20, repeats=1)
    given = {"sizes": world.some(20, 40, 80), "repeats": world.pick(1, 2, 3, 6)}
    names, runs = world.some(*TITLES.values()), []
    for hidden in [4, 8, 16] if "hidden" in names else [4]:
        for steps in [20, 40] if "steps" in names else [20]:
            varied = {"hidden": hidden, "steps": steps}

            def scores(row, varied=varied):
                return {SCORE: world.accuracy(row | varied, SCORE, "n_train", *varied)}

            runs.append(planted(template, scores, **given, **varied))
    return names, runs


@cache
def grids():
    return [made_up(seed) for seed in range(40)]


def mean(grid, arm, where, **more):
    """From the runs' own rows, by the words in which a sentence names an arm and a place."""
    wanted = {TITLES[title]: int(value) for title, value in (w.split(" = ") for w in where)} | more
    (run,) = [run for run in grid.runs if wanted.items() <= run.request.params.items()]
    return run.mean(SCORE, **({"n_train": int(arm.split()[-1])} if arm[-1].isdigit() else {}))


def gain(grid, said, where):
    return 100 * (mean(grid, said.arm, where) - mean(grid, said.control, where))


@READINGS.of("grid.gain")
def _(grid, said):
    assert said.points == pytest.approx(gain(grid, said, said.where))
    assert said.ours == pytest.approx(mean(grid, said.arm, said.where))
    assert said.agrees(said.points / 100)


@READINGS.of("grid.change", "grid.change-where")
def _(grid, said):
    before, after = (
        mean(grid, said.arm, getattr(said, "where", []), **{TITLES[said.setting]: int(value)})
        for value in (said.before, said.after)
    )
    assert (said.theirs, said.ours) == pytest.approx((before, after))
    assert said.agrees(after - before)


@READINGS.of("grid.gain-depends")
def _(grid, said):
    assert (said.high, said.low) == pytest.approx(
        [gain(grid, said, w) for w in (said.best, said.worst)]
    )
    assert said.high > said.low + 1


@READINGS.of("grid.gain-spans")
def _(grid, said):
    places = [[f"{t} = {run.request.params[n]}" for t, n in TITLES.items()] for run in grid.runs]
    gains = [gain(grid, said, where) for where in places]
    assert (said.low, said.high) == pytest.approx((min(gains), max(gains)))


def shared_models(grid):
    """For each size and repeat, its trials in the runs that have it."""
    found = {}
    for run in grid.runs:
        for trial in run.request.trials:
            found.setdefault(tuple(trial.labels.values()), []).append(trial.inputs)
    return found


@READINGS.of("grid.idle", "grid.only-picks")
def _(grid, said):
    shared = shared_models(grid).values()
    assert all(len(set(trials)) == 1 for trials in shared)
    assert all(len(trials) == len(grid.runs) for trials in shared) == (said.code == "grid.idle")


@READINGS.of("grid.unreached")
def _(grid, said):
    assert said.arms == ["“No augmentation”"]
    assert len({run.request.trials[0].inputs for run in grid.runs}) == 1


def test_every_sentence_agrees_with_the_rows():
    brief = {"steps": 20, "repeats": 2}
    one_shift = {"transforms": [{"shift": 1, "flips": 0}]}
    idle = [
        (["copy_shift"], [compute(SAMPLE_SIZE, sizes=[20], copy_shift=n, **brief) for n in (1, 2)]),
        (["repeats"], [compute(SAMPLE_SIZE, sizes=[20], steps=20, repeats=n) for n in (1, 2)]),
        (["copies"], [compute(AUGMENTATION, copies=[n], **one_shift, **brief) for n in (2, 4)]),
    ]

    def read(names, runs, prefixes=""):
        said = findings(*GridRuns(names, [*map(snapshot, runs)], "", {}).compared())
        analysis = SimpleNamespace(
            findings=[one for one in said if one["code"].startswith(prefixes)]
        )
        return SimpleNamespace(runs=runs, request=runs[0].request, analysis=analysis)

    equal = ("grid.idle", "grid.only-picks", "grid.unreached")
    READINGS.check([*(read(*one) for one in grids()), *(read(*one, equal) for one in idle)])


def test_one_interval_gives_the_verdict_the_star_the_bar_and_the_range():
    verdicts = set()
    for names, runs in grids():
        grid = document(names, runs)
        for row in grid["contrasts"]:
            verdicts.add(row["verdict"])
            assert row["high"] - row["difference"] == pytest.approx(row["margin"])
            is_clear = row["low"] * row["high"] > 0 and abs(row["difference"]) >= 0.01
            assert is_clear == (row["verdict"] == "effect")
            assert row["verdict"] != "unclear" or row["low"] <= 0 <= row["high"]
        gained = [
            pair
            for pair in zip(grid["means"], grid["table"][1:], strict=True)
            if pair[0]["control"]
        ]
        for row, line in gained:
            printed = [float(n) for n in re.findall(r"[+-][\d.]+", line[-1].replace("−", "-"))]
            ends = [100 * row[name] for name in ("gain", "gain_low", "gain_high")]
            assert printed == pytest.approx(ends, abs=0.051)
            assert line[-1].endswith("*") == (row["verdict"] == "effect")
        for chart in (one for one in grid["figures"] if one["id"] == "gain"):
            bars = [bar for trace in chart["figure"]["data"] for bar in trace["error_y"]["array"]]
            margins = [100 * (row["gain_high"] - row["gain"]) for row, _line in gained]
            assert sorted(bars) == pytest.approx(sorted(margins))
    assert verdicts == {"effect", "none", "unclear"}
