"""Each sentence's direction and cause, read back from made-up rows over random settings."""

import re

import numpy as np
import pytest

from shiftlab.labs.adversarial import baseline, checklist, collapse, findings
from shiftlab.labs.adversarial.lab import ADVERSARIAL
from shiftlab.labs.adversarial.methods import ATTACKS, DEFENCES, VARIANT_NAMES
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted

CLEAN, ROBUST, OOD = "clean_accuracy", "robust_accuracy", "ood_accuracy"
METHODS = {name: key for key, name in DEFENCES.labels.items()}
VARIANTS = {name: key for key, name in VARIANT_NAMES.items()}
COLUMNS = {name["term"]: column for column, name in findings.QUANTITIES.items()}
OTHER_ATTACKS = ("fgsm_accuracy", "transfer_accuracy", "search_accuracy", "sampled_accuracy")
FOCUSES = {
    "handwritten": ("attack", "clean", "cost", "one_step", "masking", "trade_off", "shift", "line"),
    "toy_reviews": ("attack", "swaps", "rescale", "shift"),
    "moons": ("boundary", "line", "masking"),
}
readings = Readings("adversarial.")


def settings_in(world):
    dataset = world.pick("handwritten", *FOCUSES)
    focus, switches = world.choice(FOCUSES[dataset]), ["none"] * 4 + ["pgd_add_clean"]
    methods = ["standard"] * world.pick(0, 1, 1, 1, 1) + world.some("noise", "fgm", "pgd", "yopo")
    given = {"dataset": dataset, "focus": focus, "methods": methods, "updates": 10}
    if focus == "trade_off":
        given |= {"methods": ["trades"], "trades_weights": world.some(0.1, 1, 6, fewest=2)}
    if dataset == "toy_reviews":
        given["normalize_embeddings"] = world.pick(True, False)
        switches += ["label_noise", "normalize_embeddings"]
    if world.random() < 0.1:
        given |= {
            "methods": [*given["methods"], "vat"],
            "labelled": 8,
            "vat_weight": world.pick(0, 1),
        }
    return given | {
        "compare": world.choice(switches),
        "attack": world.pick("strong", "strong", "pgd", "fgsm"),
        "attack_epsilon": world.pick(*[None] * 12, 0, 0.05, 1.2, 1.2),
        "pgd_steps": world.pick(1, 7),
        "repeats": world.pick(1, 3, 5),
    }


def scores_in(world, given):
    def scores(row):
        arm = [name for name in ("method", "variant", "trades_weight") if name in row]

        def score(column, **more):
            return world.accuracy(row, column, *arm, **more)

        clean = score(CLEAN, around=0.85, most=0.1)
        if row.get("baseline"):
            clean = 0.6 + 0.3 * (row["n_train"] / (1297 if row["hidden"] > 32 else 200)) ** 0.5
        elif world.effect("collapses", *(row[name] for name in arm)) > 0.19:
            clean = 0.1 if given["dataset"] == "handwritten" else 0.5
        slope = 0.6 if world.effect("slope") < 0.15 else world.effect("flat") and -0.6
        ood = 1 / (1 + np.exp(-slope * np.log(clean / (1 - clean))))
        ood += score(OOD, around=0.5, most=0 if row.get("baseline") else 0.1) - 0.5
        robust = score(ROBUST, around=0.3 if row["method"] == "standard" else 0.45)
        gaps = ("pgd_accuracy", "rescaled_robust_accuracy", *OTHER_ATTACKS)
        near = {column: robust + score(column, around=0.5, most=0.1) - 0.5 for column in gaps}
        if row["variant"] == "normalised" or (
            row["variant"] != "raw" and given.get("normalize_embeddings")
        ):
            near["rescaled_robust_accuracy"] = robust
        passes = {"pgd": given["pgd_steps"] + 1, "yopo": 3, "fgm": 2}.get(row["method"], 1) * 10
        return {
            **{CLEAN: clean, ROBUST: robust, OOD: ood, **near},
            **{"gradient_accuracy": robust, "doubled_accuracy": robust / 2},
            "unbounded_accuracy": max(world.effect("unbounded"), 0),
            "swap_accuracy": score("swap_accuracy"),
            **{"forward_passes": passes, "backward_passes": passes},
            "first_layer_steps": 60 * (row["method"] == "yopo"),
        }

    return scores


def runs():
    tiny = {"methods": ["standard"], "updates": 10, "hidden": 2, "repeats": 1, "attack_steps": 1}
    templates = {dataset: compute(ADVERSARIAL, dataset=dataset, **tiny) for dataset in FOCUSES}
    for seed in range(400):
        given = settings_in(world := World(seed))
        yield planted(templates[given["dataset"]], scores_in(world, given), **given)


def params(run):
    return run.request.resolved.params


def rows_of(run, name, variant=None):
    """The rows that a sentence means by a name such as "PGD-7" or "TRADES (β = 6)"."""
    weight = re.search(r"β = ([\d.]+)", name)
    rows = [row for row in run.rows if not row.get("baseline")]
    rows = [row for row in rows if row["method"] == METHODS[re.split(r"-| \(", name)[0]]]
    rows = [row for row in rows if not weight or row["trades_weight"] == float(weight[1])]
    wanted = VARIANTS.get(variant, params(run).variant)
    return [row for row in rows if row["variant"] in (None, wanted)]


def mean(run, name, column, variant=None):
    return np.mean([row[column] for row in rows_of(run, name, variant)])


def gain(run, name, column, over="Standard", variant=None):
    return mean(run, name, column, variant) - mean(run, over, column, variant)


def rivals(run):
    """The methods other than standard training that learnt the task."""
    names = [DEFENCES.labels[key] for key in params(run).methods if key != "standard"]
    return [name for name in names if mean(run, name, CLEAN) > 0.6]


def same(*pairs):
    assert [said for said, _ in pairs] == pytest.approx([true for _, true in pairs])


@readings.of(findings.HELD, findings.BOUNDARY)
def _(run, said):
    same((said.best, mean(run, said.method, ROBUST)), (said.robust, mean(run, "Standard", ROBUST)))
    assert said.best > said.robust
    assert said.best == pytest.approx(max(mean(run, name, ROBUST) for name in rivals(run)))
    assert said.code.endswith("held") or said.method != "Random noise"


@readings.of(findings.HELD_TOGETHER)
def _(run, said):
    scores = [mean(run, name, ROBUST) for name in said.methods]
    same((said.least, min(scores)), (said.best, max(mean(run, n, ROBUST) for n in rivals(run))))
    assert said.least > mean(run, "Standard", ROBUST)


@readings.of(findings.NOT_HELD)
def _(run, said):
    assert max(gain(run, name, ROBUST) for name in rivals(run)) < unsure_below(run)


def unsure_below(run):
    """No planted noise can hide a larger difference than this."""
    return 0.2 if params(run).repeats == 1 else 0.12


@readings.of(findings.CONTROL)
def _(run, said):
    assert gain(run, said.method, ROBUST, over="Random noise") > 0
    [ours, noise] = (rows_of(run, name)[0] for name in (said.method, "Random noise"))
    assert (ours["train_norm"], ours["train_epsilon"]) == (
        noise["train_norm"],
        noise["train_epsilon"],
    )


@readings.of(findings.GAIN)
def _(run, said):
    column = COLUMNS[said.quantity]
    same((said.ours, mean(run, said.method, column)), (said.theirs, mean(run, "Standard", column)))
    assert said.agrees(said.ours - said.theirs)


@readings.of(findings.GAIN_BOTH_WAYS)
def _(run, said):
    one, other = (
        gain(run, said.method, COLUMNS[said.quantity], variant=way)
        for way in (said.variant, said.other)
    )
    same((said.ours - said.theirs, one), (said.other_ours - said.other_theirs, other))
    assert said.agrees(one)
    assert said.agrees(other, "other_verdict")


@readings.of(findings.SHIFT, findings.SHIFTED)
def _(run, said):
    shifted, attacked = (gain(run, said.method, column) for column in (OOD, ROBUST))
    same((said.ours - said.theirs, shifted), (said.robust - said.fragile, attacked))
    assert said.agrees(shifted)


@readings.of(findings.SWITCHED)
def _(run, said):
    ours, theirs = (
        mean(run, said.method, COLUMNS[said.quantity], way) for way in (said.variant, said.other)
    )
    same((said.ours, ours), (said.theirs, theirs))
    assert said.agrees(ours - theirs)


@readings.of(findings.IDLE_SWITCH)
def _(run, said):
    assert {row["variant"] for row in run.rows} == {None}


@readings.of(findings.BEATEN, findings.UNBEATEN)
def _(run, said):
    for name in said.methods:
        assert gain(run, name, "forward_passes", over="PGD") >= 0
        lead = gain(run, name, ROBUST, over="PGD")
        assert lead < unsure_below(run) if said.code.endswith("unbeaten") else lead > 0


@readings.of(findings.CHEAPER)
def _(run, said):
    ours, pgd = (mean(run, name, "forward_passes") for name in (said.method, "PGD"))
    assert said.share == ours / pgd < 1
    assert said.agrees(gain(run, said.method, ROBUST, over="PGD"))


@readings.of(findings.FLATTERED, findings.NOT_FLATTERED)
def _(run, said):
    same(
        (said.one, mean(run, said.method, "fgsm_accuracy")),
        (said.many, mean(run, said.method, ROBUST)),
    )
    gap = said.one - said.many
    assert gap < unsure_below(run) if "not-" in said.code else gap > 0


@readings.of(findings.STRONGER, findings.WEAKER, findings.BESIDE_PGD)
def _(run, said):
    gap = mean(run, said.method, ROBUST) - mean(run, said.method, "pgd_accuracy")
    same((said.ours - said.theirs, gap))
    assert said.attack == ATTACKS[params(run).attack].label
    if said.code.endswith("beside-pgd"):
        assert said.agrees(gap)
        assert "clear" not in said.verdict
    else:
        assert (gap < 0) == said.code.endswith("stronger")


@readings.of(findings.RESCALED, findings.NORMALISED)
def _(run, said):
    """The cause is whether the table of the model that it speaks of is normalised."""
    trials = zip(run.request.trials, run.rows, strict=True)
    normalised = said.code.endswith("normalised")
    rows = [row for trial, row in trials if trial.inputs.normalize_embeddings == normalised]
    rows = [row for row in rows if row["method"] == METHODS[said.method]]
    means = [
        [
            np.mean([r[c] for r in rows if r["variant"] == way])
            for c in (ROBUST, "rescaled_robust_accuracy")
        ]
        for way in {row["variant"] for row in rows}
    ]
    assert pytest.approx([said.before, said.after]) in means
    assert said.after == said.before if normalised else said.after > said.before


@readings.of(findings.TRADED)
def _(run, said):
    assert said.low < said.high
    high, low = (f"TRADES (β = {weight})" for weight in (said.high, said.low))
    assert said.agrees(gain(run, high, CLEAN, over=low))
    assert said.agrees(gain(run, high, ROBUST, over=low), "robust_verdict")


@readings.of(findings.PEAKED)
def _(run, said):
    assert said.weight < said.high
    assert gain(run, f"TRADES (β = {said.weight})", ROBUST, f"TRADES (β = {said.high})") > 0


@readings.of(findings.NO_RADIUS)
def _(run, said):
    assert {trial.inputs.attack_radius for trial in run.request.trials} == {0}


@readings.of(findings.GREY, findings.ERASED)
def _(run, said):
    dataset, least = ("handwritten", 0.5) if said.code.endswith("grey") else ("toy_reviews", 1)
    assert params(run).dataset == dataset
    assert max(params(run).epsilon, params(run).attack_radius) >= least


@readings.of(findings.UNLABELLED)
def _(run, said):
    [inputs] = {
        t.inputs
        for t in run.request.trials
        if (t.inputs.method, t.inputs.repeat) == ("vat", 0)
        and t.labels["variant"] in (None, params(run).variant)
    }
    assert inputs.train_size - inputs.labelled == said.unlabelled > 0
    assert dict(inputs.options)["weight"] > 0


@readings.of(findings.BORROWED_L2)
def _(run, said):
    assert params(run).attack_norm_name == "Linf"
    assert {rows_of(run, name)[0]["train_norm"] for name in said.methods} == {"L2"}


@readings.of(findings.OTHER_BALL)
def _(run, said):
    assert (said.radius, said.attack_radius) == (params(run).epsilon, params(run).attack_radius)
    assert said.radius != said.attack_radius


@readings.of(collapse.COLLAPSED)
def _(run, said):
    assert said.clean < 0.6 < said.best
    for name in (name for name in said.methods if isinstance(name, str)):
        assert mean(run, name, CLEAN) <= said.clean + 1e-9


@readings.of(collapse.RESCUE)
def _(run, said):
    """A smaller ε can only save a model that was perturbed."""
    assert any(row[CLEAN] <= 0.5 and row["train_epsilon"] for row in run.rows)


@readings.of(collapse.GUESSING)
def _(run, said):
    assert max(row[CLEAN] for row in run.rows if not row.get("baseline")) < 0.6


def height(run, name):
    """How far a method's rows lie above the line, in points."""
    line, rows = run.summary["line"], rows_of(run, name)
    logits = [np.log(row[CLEAN] / (1 - row[CLEAN])) for row in rows]
    predicted = 1 / (1 + np.exp(-line["intercept"] - line["slope"] * np.array(logits)))
    return 100 * np.mean([row[OOD] for row in rows] - predicted)


def interval(run, name):
    variant = rows_of(run, name)[0]["variant"]
    id = METHODS[name] + (f".{variant}" if variant else "")
    return run.summary["by_method"][id]["effective_robustness"]


@readings.of(baseline.ABOVE, baseline.BELOW)
def _(run, said):
    side = 1 if "above" in said.code else -1
    same((side * said.points, height(run, said.method)))
    assert said.points >= 2
    assert min(side * interval(run, said.method)[end] for end in ("low", "high")) > 0


@readings.of(baseline.ON, baseline.NEAR)
def _(run, said):
    same((said.points, max((height(run, name) for name in rivals(run)), key=abs)))
    for found in (interval(run, name) for name in rivals(run)):
        within_two_points = found["low"] > -0.02 and found["high"] < 0.02
        assert within_two_points or ("near" in said.code and found["low"] <= 0 <= found["high"])


@readings.of(baseline.NO_LINE)
def _(run, said):
    assert run.summary["line"]["r2"] < 0.7


@readings.of("falling-line")
def _(run, said):
    assert run.summary["line"]["slope"] < 0


def excesses(run, name):
    """By how much the examined attack leaves more than each check expects."""
    ours = mean(run, name, ROBUST)
    many = mean(run, name, "pgd_accuracy") if params(run).attack == "fgsm" else ours
    found = [ours - mean(run, name, column) for column in OTHER_ATTACKS[1:]]
    return [many - mean(run, name, "fgsm_accuracy"), *found, mean(run, name, "unbounded_accuracy")]


@readings.of(checklist.MASKED, checklist.MISLED)
def _(run, said):
    assert said.attack == ATTACKS[params(run).attack].label
    lowest = min(mean(run, said.method, column) for column in (ROBUST, *OTHER_ATTACKS))
    same((said.robust, mean(run, said.method, ROBUST)), (said.lowest, lowest))
    assert 1 <= said.failed <= sum(excess >= 0.02 for excess in excesses(run, said.method))
    assert (said.robust - lowest >= 0.02) == said.code.endswith("masked")


@readings.of(checklist.ALSO_MASKED, checklist.PERHAPS_MASKED, checklist.UNMASKED)
def _(run, said):
    for name in said.methods:
        assert (max(excesses(run, name)) < 0.02) == said.code.endswith("unmasked")


def test_every_sentence_agrees_with_its_rows():
    readings.check(runs())
