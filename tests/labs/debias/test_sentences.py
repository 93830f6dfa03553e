"""Every sentence that compares or explains, read back from made-up rows over random settings."""

import pytest

from shiftlab.labs.debias import findings as f
from shiftlab.labs.debias import text_findings as t
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.methods import LOSSES
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted

ID, OOD, BALANCED = "id_accuracy", "ood_accuracy", "balanced_accuracy"
WORST, GATE, OFF = "worst_group_accuracy", "mean_gate", "off_topic"
PLAIN, REFERENCE = "Plain training", "Unbiased reference"
DESIGNS = [
    {},
    {"task": "excluder"},
    {"task": "dependent"},
    {"task": "vqa", "entropy_weights": [0.1, 1, 10]},
    {"task": "vqa", "shared_answers": True},
    {"task": "answer_type", "bias_model": "learned"},
    {"task": "texts"},
    {"task": "texts", "planted_word": ""},
]
FOCUSES = ("accuracy", "accuracy", "gate", "penalty", "validation", "worst_group", "bias")
readings = Readings("debias.")


def scores_in(world):
    def scores(row):
        def made_up(column, around, most):
            by = "method", "entropy_weight"
            return world.accuracy(row, column, *by, around=around, most=most)

        plain = row["method"] == "none"
        found = {ID: made_up(ID, 0.85 if plain else 0.75, 0.25), WORST: made_up(WORST, 0.5, 0.3)}
        found |= {OOD: made_up(OOD, 0.6 if plain else 0.7, 0.3)}
        found |= {BALANCED: made_up(BALANCED, 0.7, 0.4), OFF: made_up(OFF, 0.05, 0.6)}
        found |= {GATE: 2 * made_up(GATE, 0.35, 0.6), "unflagged_gate": 1}
        found |= {"flagged_gate": 2 * made_up("flagged", 0.4, 0.4)}
        found |= {"validation_accuracy": made_up("validation", 0.6, 0.2)}
        if row["entropy_weight"] == 10 and world.effect("too much penalty"):
            found |= {ID: found[ID] - 0.3, BALANCED: found[BALANCED] - 0.1, OOD: found[OOD] + 0.15}
        return {column: value for column, value in found.items() if row[column] is not None}

    return scores


def runs(datasets):
    for place, design in enumerate(DESIGNS):
        small = {"steps": 1, "train_size": 300, **design}
        template = compute(DEBIAS, datasets, **small, methods=LOSSES.built_in, repeats=1)
        for seed in range(30):
            world = World(100 * place + seed)
            methods = world.some(*LOSSES.built_in, fewest=world.pick(1, 2, 6))
            chosen = {"methods": methods, "focus": world.pick(*FOCUSES)}
            yield planted(template, scores_in(world), **small, **chosen, repeats=world.pick(2, 4))


def name_of(run, row):
    if row["entropy_weight"] is not None and len(run.result.params.entropy_weights) > 1:
        return f"+H (w = {row['entropy_weight']:g})"
    return LOSSES[row["method"]].label


def arms(run):
    """The columns that pick out each arm's rows, by the name that sentences give it."""
    return {name_of(run, r): {k: r[k] for k in ("method", "entropy_weight")} for r in run.rows}


def mean(run, name, column):
    return run.mean(column, **arms(run)[name])


def lean(run, name):
    """How much better a model is where the shortcut says nothing than where it holds."""
    return mean(run, name, BALANCED) - mean(run, name, ID)


def reads(run, said, name, **columns):
    for argument, column in columns.items():
        assert getattr(said, argument) == pytest.approx(mean(run, name, column)), argument


def overview(run, said):
    reads(run, said, PLAIN, id=ID, ood=OOD)
    reads(run, said, said.method, best=OOD)
    assert said.id > said.ood
    assert LOSSES[arms(run)[said.method]["method"]].debiases


@readings.of(f.RECOVERED)
def _(run, said):
    overview(run, said)
    assert said.best > said.ood
    assert lean(run, said.method) < 0.05


@readings.of(f.OVERCORRECTED)
def _(run, said):
    overview(run, said)
    reads(run, said, said.method, held=ID)
    assert said.best > said.ood
    assert lean(run, said.method) >= 0.05


@readings.of(f.HARMED)
def _(run, said):
    overview(run, said)
    assert said.best < said.ood


@readings.of(f.NOT_RECOVERED)
def _(run, said):
    overview(run, said)
    assert abs(said.best - said.ood) < 0.12


@readings.of(f.LITTLE_FALL)
def _(run, said):
    reads(run, said, PLAIN, id=ID, ood=OOD)
    assert said.agrees(said.ood - said.id)
    assert said.id - said.ood < 0.12


@readings.of(f.SET_ASIDE)
def _(run, said):
    assert all(lean(run, name) >= 0.05 for name in said.methods)
    assert said.ood == pytest.approx(max(mean(run, name, OOD) for name in said.methods))


@readings.of(f.TIED)
def _(run, said):
    assert all(mean(run, said.method, OOD) - mean(run, name, OOD) < 0.12 for name in said.others)


@readings.of(f.CONTRARY)
def _(run, said):
    reads(run, said, said.method, id=ID, balanced=BALANCED)
    assert said.id < said.balanced


@readings.of(f.TOO_GOOD)
def _(run, said):
    reads(run, said, said.method, ood=OOD, balanced=BALANCED)
    assert said.ood > said.reference == pytest.approx(mean(run, REFERENCE, OOD))
    assert said.balanced < mean(run, REFERENCE, BALANCED)
    assert lean(run, said.method) > 0


@readings.of(f.REWEIGHT_FAILS)
def _(run, said):
    for name, argument in (
        (PLAIN, "plain"),
        ("Reweighting", "reweight"),
        ("Bias product", "product"),
    ):
        reads(run, said, name, **{argument: OOD})
    assert said.product > said.plain
    assert said.reweight < (said.plain + said.product) / 2


@readings.of(f.EVEN_WEIGHTS)
def _(run, said):
    assert max(map(max, run.result.details["priors"]["train"])) < 0.6


@readings.of(f.GOOD_PRIOR)
def _(run, said):
    reads(run, said, said.method, ood=OOD, off=OFF)
    alone = [name for name, arm in arms(run).items() if not LOSSES[arm["method"]].mixes]
    assert said.method not in alone
    assert min(mean(run, name, OFF) for name in alone) <= 0.1 < said.off


@readings.of(f.PRIOR_KEPT)
def _(run, said):
    reads(run, said, said.method, ood=OOD, off=OFF)
    assert said.off <= 0.1


@readings.of(f.COST)
def _(run, said):
    reads(run, said, said.method, ours=ID)
    reads(run, said, PLAIN, plain=ID)
    assert said.agrees(said.ours - said.plain)


def against(other, column):
    def reading(run, said):
        reads(run, said, said.method, ours=column)
        reads(run, said, other, theirs=column)
        assert said.agrees(said.ours - said.theirs)

    return reading


readings.of(f.REFERENCE)(against(REFERENCE, OOD))
readings.of(f.WORST_GROUP)(against(PLAIN, WORST))


@readings.of(t.ELSEWHERE)
def _(run, said):
    against(PLAIN, ID if said.away == "IMDb" else OOD)(run, said)


@readings.of(f.REOPENED)
def _(run, said):
    reads(run, said, "Learned-mixin", closed=GATE, closed_ood=OOD)
    assert said.closed < 0.5 < said.open
    assert said.open in [pytest.approx(mean(run, name, GATE)) for name in arms(run) if "+H" in name]


@readings.of(f.TRUSTS, f.IGNORES_FLAG)
def _(run, said):
    reads(run, said, said.method, flagged="flagged_gate", unflagged="unflagged_gate")
    gap = said.unflagged - said.flagged
    assert gap > 0.1 if said.code == f.TRUSTS.code else gap < 0.3


@readings.of(f.OVERSHOOTS)
def _(run, said):
    reads(run, said, said.method, ood=OOD, balanced=BALANCED)
    assert said.balanced < said.best == pytest.approx(mean(run, said.fairest, BALANCED))
    assert said.ood >= mean(run, said.fairest, OOD)
    assert lean(run, said.method) > 0


@readings.of(f.CHOICES)
def _(run, said):
    reads(run, said, said.by_id, modest=OOD)
    reads(run, said, said.by_ood, best=OOD)
    gated = [name for name in arms(run) if "Learned-mixin" in name or "+H" in name]
    for chosen, column in ((said.by_id, ID), (said.by_ood, OOD)):
        assert mean(run, chosen, column) == max(mean(run, name, column) for name in gated)


@readings.of(f.VALIDATED)
def _(run, said):
    reads(run, said, said.fair, honest=OOD)
    reads(run, said, said.tuned, best=OOD)
    assert 0 <= said.points == pytest.approx(100 * (said.best - said.honest))
    assert said.points == pytest.approx(100 * run.summary["flattery"]["mean"])


@readings.of(f.REAL_SIGNAL)
def _(run, said):
    reads(run, said, said.method, ours=BALANCED)
    reads(run, said, PLAIN, theirs=BALANCED)
    assert said.ours < said.theirs
    assert said.weak > run.summary["chance"][BALANCED]["mean"]
    assert lean(run, said.method) < 0.05


@readings.of(f.UNSKILLED)
def _(run, said):
    chance = run.summary["chance"][BALANCED]["mean"]
    assert all(mean(run, name, BALANCED) < chance + 0.07 for name in said.methods)


@readings.of(t.SOURCES)
def _(run, said):
    reads(run, said, said.method, id=ID, ood=OOD)
    assert said.agrees(said.ood - said.id)


@readings.of(t.SUSPECTS)
def _(run, said):
    assert all(one["here"] > max(3 * one["elsewhere"], 0) for one in run.summary["audit"])


@readings.of(t.NO_SUSPECTS)
def _(run, said):
    assert run.summary["audit"] == []


def test_each_sentence_agrees_with_the_rows(datasets):
    rows = "".join(f"{'ab'[i % 2]} item{i},{i % 2},{'xy'[i // 40]}\n" for i in range(80))
    alike = datasets.upload(f"text,label,source\n{rows}".encode(), "texts")[0]
    audit = compute(DEBIAS, datasets, task="texts", dataset=alike.id, steps=1, repeats=1)
    readings.check([*runs(datasets), audit])
