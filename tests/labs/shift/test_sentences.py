"""Each sentence with a verdict, read back from the rows and the tests' p-values."""

import pytest

from shiftlab.labs.shift import findings as said_by
from shiftlab.labs.shift.lab import SHIFT
from shiftlab.labs.shift.names import TESTS
from shiftlab.labs.shift.settings import REMEDIES
from shiftlab.ml.shift.diagnosis import Evidence, kind_of
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted

READINGS = Readings("shift.")
IDS = {label: id for id, label in REMEDIES.items()}


def differing(run):
    return {name for name, p in run.summary["p_values"].items() if p is not None and p < 0.01}


def gain(run, remedy):
    return run.mean("ood_accuracy", remedy=remedy) - run.mean("ood_accuracy", remedy="none")


@READINGS.of(*said_by.KINDS.values())
def kind(run, said):
    found, name = differing(run), said.code.removeprefix("shift.")
    changed, stayed = {
        "none": (set(), set(TESTS)),
        "covariate": ({"x"}, {"y_given_x"}),
        "label": ({"y"}, {"x_given_y"}),
        "concept": ({"y_given_x"}, {"x"}),
        "mixed": ({"x", "y_given_x"}, set()),
        "unknown": (set(), set()),
    }[name]
    assert (run.summary["kind"], bool(found)) == (name, name != "none")
    assert changed <= found
    assert not stayed & found


@READINGS.of(said_by.INPUTS_MOVED, said_by.INPUTS_ALIKE)
def inputs(run, said):
    assert ("x" in differing(run)) == said.code.endswith("moved")
    assert {row["ood_accuracy"] for row in run.rows} == {None}


@READINGS.of(said_by.DIFFER)
def differ(run, said):
    assert set(said.tests) == {TESTS[name] for name in differing(run)}


@READINGS.of(said_by.CHANGED_SHARES)
def changed_shares(run, said):
    assert "y" in differing(run)
    assert (said.before, said.after) in zip(*run.summary["class_shares"], strict=True)
    assert said.after >= said.before


@READINGS.of(said_by.DROP, said_by.STEADY)
def drop(run, said):
    before, after = (run.mean(c, remedy="none") for c in ("id_accuracy", "ood_accuracy"))
    assert (said.theirs, said.ours) == pytest.approx((before, after))
    assert said.agrees(after - before) if hasattr(said, "verdict") else abs(after - before) < 0.02


@READINGS.of(said_by.OWN_DROP)
def own_drop(run, said):
    assert [said.theirs, said.ours] == run.summary["own_accuracy"]
    assert said.agrees(said.ours - said.theirs)


@READINGS.of(said_by.HELPED, said_by.HURT)
def helped_or_hurt(run, said):
    remedy = IDS[said.remedy]
    assert remedy != "oracle"
    assert said.ours == pytest.approx(run.mean("ood_accuracy", remedy=remedy))
    assert gain(run, remedy) * (1 if said.code.endswith("helped") else -1) >= 0.01


@READINGS.of(said_by.NONE_HELPED)
def none_helped(run, said):
    tried = {row["remedy"] for row in run.rows} - {"none", "oracle"}
    assert max(gain(run, remedy) for remedy in tried) < 0.15


@READINGS.of(said_by.ONE_ANSWER)
def one_answer(run, said):
    assert said.share == max(run.summary["class_shares"][1])
    [helped] = [s for s in run.analysis.findings[0]["args"]["also"] if s["code"] == "shift.helped"]
    assert helped["args"]["ours"] < said.share + 0.02


@READINGS.of(said_by.MOVED)
def moved(run, said):
    clear = [one for one in run.summary["moved"] if one["is_clear"]]
    assert said.column == max(clear, key=lambda one: one["distance"])["column"]


@READINGS.of(said_by.SLICE)
def fallen(run, said):
    assert [said.theirs, said.ours] == run.summary["slices"][0]["accuracy"]
    assert said.ours < said.theirs


def run_in(world, templates):
    labels = world.pick("used", "used", "used", "hidden")
    p_values = {name: world.pick(1e-4, 0.5) for name in TESTS}
    if labels == "hidden":
        p_values |= dict.fromkeys(list(TESTS)[1:])
    overlap = world.pick(0.01, 0.5, 0.9)
    found = {"p_values": p_values, "overlap": overlap}
    found["kind"] = kind_of(Evidence(overlap, **p_values))
    if labels == "used":
        found["class_shares"] = [[0.5, 0.5], world.pick([0.5, 0.5], [0.2, 0.8])]
    if labels == "used" and world.random() < 0.3:
        found["own_accuracy"] = [0.7, 0.7 + world.effect("own")]

    def scores(row):
        columns = ["id_accuracy", "ood_accuracy"][: 1 + (labels == "used")]
        return {column: world.accuracy(row, column, "remedy") for column in columns}

    def details(row, kept):
        return {"diagnosis": kept["diagnosis"] | found} if "diagnosis" in kept else {}

    settings = {"remedies": world.some(*REMEDIES), "repeats": world.pick(1, 3, 5)}
    return planted(templates[labels], scores, details, ood_labels=labels, **settings)


def test_every_sentence_agrees_with_the_rows():
    templates = {
        labels: compute(SHIFT, covariate=0.5, ood_labels=labels, repeats=1)
        for labels in ("used", "hidden")
    }
    READINGS.check(run_in(World(seed), templates) for seed in range(150))
