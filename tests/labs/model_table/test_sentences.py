"""Each sentence of `model-table`, read back from the rows of made-up tables."""

from statistics import fmean
from types import SimpleNamespace

import numpy as np
import pytest

from shiftlab.data.public.imagenet import ARCHITECTURES, GROUPS, PRETRAINING
from shiftlab.data.tables import Accuracies
from shiftlab.labs.model_table.lab import MODEL_TABLE
from shiftlab.labs.model_table.settings import TableSettings
from tests.labs.planted import Readings, World

ID, OOD, HEIGHT = "id_accuracy", "ood_accuracy", "effective_robustness"
READINGS = Readings("table.")


def run_on(text, at_home, shifted, **settings):
    table = Accuracies(len(at_home), text, {"imagenet": at_home, "sketch": shifted}, {})
    params = TableSettings(**settings)
    analysis = MODEL_TABLE.summarise(params, [], SimpleNamespace(accuracies=lambda _name: table))
    request = SimpleNamespace(params=settings)
    return SimpleNamespace(analysis=analysis, request=request, table=table, **vars(analysis))


def uploaded(world):
    slope, names, groups, at_home, shifted = world.pick(0.8, 0.8, 0.8, 0, -0.5), [], [], [], []
    for group in ["old", *world.some("new", "big", "odd")]:
        for family in world.some(*"bcdfghklmnpqr", fewest=3):
            for size in range(world.randint(1, 4)):
                x = world.uniform(0.5, 0.9)
                lift = 0 if group == "old" else world.effect(group, most=0.15)
                names.append(f"{group}{family}{size}")
                groups.append(group)
                at_home.append(x)
                shifted.append(0.5 + slope * (x - 0.7) + lift + world.gauss(0, world.noise))
    settings = {"scale": world.pick("logit", "probit", "linear"), "baseline_group": "old"}
    settings["ood_column"] = world.pick(*["sketch"] * 9, "imagenet")
    return run_on({"model": names, "group": groups}, at_home, shifted, dataset="ours", **settings)


def published(world):
    """A table like ImageNet's, in which the data or the architecture may matter."""
    rows = [(group, group, group) for group in GROUPS[:-1] for _ in range(5)]
    networks = list(ARCHITECTURES)
    rows += [
        ("zero_shot", d, networks[(3 * i + k) % 11])
        for i, d in enumerate(PRETRAINING)
        for k in range(4)
    ]
    cause = world.pick(1, 2, None)
    at_home = [world.uniform(0.5, 0.9) for _ in rows]
    shifted = [
        x - 0.25 + world.gauss(0, 0.01) + (world.effect(row[cause], most=0.15) if cause else 0)
        for x, row in zip(at_home, rows, strict=True)
    ]
    text = dict(zip(["group", "pretraining", "architecture"], zip(*rows, strict=True), strict=True))
    text["model"] = [f"m{place}" for place in range(len(rows))]
    settings = {"group_column": world.pick("pretraining", "architecture"), "scale": "linear"}
    run = run_on(text, at_home, shifted, **settings)
    # The groups of such a run have titles for names, and uploads cover those sentences.
    run.findings[:] = [one for one in run.findings if one["code"].endswith("_explains")]
    return run


def column(run, name, **where):
    return [row[name] for row in run.rows if where.items() <= row.items()]


@READINGS.of("table.line_and_group", "table.above", "table.below")
def _(run, said):
    sign, bar = -1 if said.code == "table.below" else 1, run.summary["by_mixture"][said.group]
    assert said.points == pytest.approx(100 * sign * fmean(column(run, HEIGHT, group=said.group)))
    assert said.points >= 2
    assert min(sign * bar["low"], sign * bar["high"]) > 0


@READINGS.of("table.level", "table.on_the_line")
def _(run, said):
    bar = run.summary["by_mixture"][said.group]
    assert said.points == pytest.approx(100 * fmean(column(run, HEIGHT, group=said.group)))
    if said.code == "table.level":
        assert bar["low"] <= 0 <= bar["high"]
    else:
        assert -0.02 < bar["low"] <= bar["high"] < 0.02


@READINGS.of("table.line", "table.loose", "falling-line")
def _(run, said):
    r = np.corrcoef(*(column(run, name, baseline=True) for name in (ID, OOD)))[0, 1]
    assert {"table.line": r > 0.75, "table.loose": abs(r) < 0.9, "falling-line": r < -0.75}[
        said.code
    ]


@READINGS.of("table.drop")
def _(run, said):
    means = [fmean(column(run, name, baseline=True)) for name in (ID, OOD)]
    assert [said.at_home, said.shifted] == pytest.approx(means)


@READINGS.of("table.same_column")
def _(run, said):
    assert column(run, ID) == column(run, OOD)


@READINGS.of("table.data_explains", "table.architecture_explains", "table.either_explains")
def _(run, said):
    clip = np.array(run.table.text["group"]) == "zero_shot"
    drops = np.subtract(column(run, OOD), column(run, ID))[clip]

    def left_by(grouping):
        groups = np.array(run.table.text[grouping])[clip]
        return fmean(drops[groups == group].var(ddof=1) for group in set(groups))

    data_leads = left_by("pretraining") < left_by("architecture")
    if said.code != "table.either_explains":
        assert data_leads == (said.code == "table.data_explains") == (said.data > said.architecture)


def test_every_sentence_agrees_with_the_rows():
    READINGS.check(
        [*(uploaded(World(seed)) for seed in range(80)), *(published(World(n)) for n in range(9))]
    )
