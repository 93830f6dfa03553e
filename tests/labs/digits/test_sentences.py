"""Every sentence that compares or explains, read back from made-up rows over random settings."""

from statistics import fmean

import pytest

from shiftlab.kit import AUGMENTATIONS, CLEANERS
from shiftlab.labs.digits.findings import augmentation as a
from shiftlab.labs.digits.findings import label_noise as n
from shiftlab.labs.digits.findings import preprocessing as p
from shiftlab.labs.digits.findings import sample_size as s
from shiftlab.labs.digits.lab import AUGMENTATION, LABEL_NOISE, PREPROCESSING, SAMPLE_SIZE
from shiftlab.labs.digits.methods import NAMES
from tests.labs.compute import compute
from tests.labs.planted import Readings, World, planted

TEST, TRAIN, STEPS = "test_accuracy", "train_accuracy", "steps_to_learn"
BRIEF = {"steps": 20}
sizes, copies = Readings("sample-size."), Readings("augmentation.")
noise, methods = Readings("label-noise."), Readings("preprocessing.")


@pytest.fixture(autouse=True)
def mine():
    """A method of each kind that is not built in. Planted runs never call it."""
    for table in (AUGMENTATIONS, CLEANERS):
        table.add(print, id="mine")
    yield
    for table in (AUGMENTATIONS, CLEANERS):
        table.remove("mine")


def is_mean(value, run, column=TEST, **where):
    return value == pytest.approx(run.mean(column, **where))


def sample_size_run(world, template):
    def scores(row):
        return {TEST: world.accuracy(row, TEST, "n_train"), TRAIN: 1.0}

    shifts = {name: world.pick(0, 1, 1, 2) for name in ("train_shift", "test_shift")}
    chosen = {"sizes": world.some(20, 40, 80), "repeats": world.pick(2, 3, 5), **shifts}
    return planted(template, scores, **chosen, **BRIEF)


@sizes.of(*s.TREND.values())
def _(run, said):
    assert said.few < said.many
    assert is_mean(said.low, run, n_train=said.few)
    assert is_mean(said.high, run, n_train=said.many)
    growth = said.high - said.low
    assert said.agrees(growth)
    assert {"rises": growth > 0, "falls": growth < 0, "level": abs(growth) < 0.1}[said.code[12:]]
    assert is_mean(said.narrow / 100, run, "gap", n_train=said.many)


def positions(shift):
    return {(x, y) for x in range(-shift, shift + 1) for y in range(-shift, shift + 1)}


@sizes.of(s.WIDER, s.NARROWER)
def _(run, said):
    train, test = (positions(run.request.params[f"{one}_shift"]) for one in ("train", "test"))
    if said.code == s.WIDER.code:
        assert 1 > said.useful == pytest.approx(len(train & test) / len(train))
    else:
        assert 0 < said.unseen == pytest.approx(len(test - train) / len(test))


def augmentation_run(world, template):
    def scores(row):
        # Identical copies train the network that no copies do.
        recipe = row | {"copies": row["copies"] if row["shift"] or row["flips"] else 1}
        return {TEST: world.accuracy(recipe, TEST, "copies", "shift", "flips")}

    transforms = [{"shift": shift, "flips": flips} for shift in (0, 1, 2) for flips in (0, 2)]
    chosen = {"transforms": world.sample(transforms, world.pick(1, 1, 2, 4))}
    chosen |= {"copies": world.some(2, 4), "test_shift": world.pick(0, 1, 3)}
    return planted(template, scores, **chosen, repeats=world.pick(2, 3, 5), **BRIEF)


def gain_of(run, said):
    """The gain of the recipe that a sentence names, with the interval that the chart draws."""
    recipe = {name: getattr(said, name) for name in ("copies", "shift", "flips")}
    assert is_mean(said.made, run, **recipe)
    assert is_mean(said.plain, run, copies=1)
    [entry] = [one for one in run.summary["by_recipe"] if recipe.items() <= one.items()]
    assert entry["gain"]["mean"] == pytest.approx(said.made - said.plain)
    return entry["gain"]


@copies.of(a.HELPS)
def _(run, said):
    assert gain_of(run, said)["low"] > 0


@copies.of(a.HELPS_IN_MEASURE)
def _(run, said):
    assert gain_of(run, said)["low"] > 0
    assert is_mean(
        said.strong, run, copies=said.copies, shift=said.strong_shift, flips=said.strong_flips
    )
    assert said.strong < said.made
    assert min(said.strong_shift - said.shift, said.strong_flips - said.flips) >= 0


@copies.of(a.HURTS, a.HURTS_BY_SHIFT)
def _(run, said):
    assert gain_of(run, said)["high"] < 0
    if said.code == a.HURTS_BY_SHIFT.code:
        assert said.flips == 0
        assert run.result.params.train_shift + said.shift > run.result.params.test_shift


@copies.of(a.MORE_COPIES)
def _(run, said):
    assert is_mean(said.before, run, copies=said.fewer, shift=said.shift, flips=said.flips)
    assert said.fewer < said.copies
    assert said.before < said.made


@copies.of(a.IDENTICAL)
def _(run, said):
    assert said.shift == said.flips == 0
    assert abs(gain_of(run, said)["mean"]) < 0.05


@copies.of(a.TOO_FEW_REPEATS)
def _(run, said):
    gain = gain_of(run, said)
    assert gain["low"] <= 0 <= gain["high"]
    nearer_end = min(gain["high"] - gain["mean"], gain["mean"] - gain["low"])
    assert said.margin == pytest.approx(100 * nearer_end)


@copies.of(a.LEVEL)
def _(run, said):
    assert said.agrees(gain_of(run, said)["mean"])


@copies.of(a.NONE_HELPS)
def _(run, said):
    gain_of(run, said)
    fullest = [one for one in run.summary["by_recipe"] if one["copies"] == said.copies]
    assert all(one["gain"]["mean"] < 0 for one in fullest)


def label_noise_run(world, template):
    threshold, precision = world.pick(0, 0.25, 0.25, 0.25), world.pick(0.4, 1.0)
    peak, late_fit = world.pick(0, 0.2), world.pick(0.2, -0.2)

    def scores(row):
        drops = row["cleaned"] and threshold > 0
        level = row | {"cleaned": drops}
        around = 0.8 - row["rate"] / 2
        test = world.accuracy(level, TEST, "rate", "cleaned", "hidden", around=around, most=0.15)
        flags = {"flag_precision": precision if drops else None, "flag_recall": 0.8}
        return {TEST: test, "n_train": 300 if drops else 400, **flags}

    def details(row, kept):
        flat = [row[TEST]] * (len(kept["history"]["test"]) - 2)
        fit = [*[0.6] * len(flat), 0.6, 0.6 + late_fit]
        history = {"test": [*flat, row[TEST] + peak, row[TEST]], "train": fit}
        memorised = world.accuracy(row, "memorised", around=0.5) if row["rate"] else None
        distinct = 90 if world.effect("repeated images") else 400
        return {"history": history, "memorised": memorised, "distinct": distinct}

    chosen = {"rates": world.some(0, 0.2, 0.8), "widen": world.pick(1, 2), "threshold": threshold}
    chosen |= {"clean": world.pick(True, True, False), "repeats": world.pick(2, 3, 5)}
    return planted(template, scores, details, **chosen, **BRIEF)


REMEDIES = {"noisy": ("none", 32), "cleaned": ("credible", 32), "wider": ("none", 64)}


def remedies(run, said):
    """Each remedy's stored gain at the sentence's rate, once the sentence's means are checked."""
    gains = {}
    for entry in run.summary["by_rate"]:
        for name, remedy in REMEDIES.items():
            if (entry["rate"], entry["method"], entry["hidden"]) == (said.rate, *remedy):
                where = {"rate": said.rate, "method": remedy[0], "hidden": remedy[1]}
                assert not hasattr(said, name) or is_mean(getattr(said, name), run, **where)
                gains[name] = entry["gain"]
    return gains


def damage(run, said):
    assert said.least < said.rate
    assert is_mean(said.right, run, rate=said.least, cleaned=False, hidden=32)
    return said.right - said.noisy


@noise.of(n.RECOVERS)
def _(run, said):
    assert said.least == 0 < damage(run, said)
    assert remedies(run, said)["cleaned"]["low"] > 0


@noise.of(n.OVERWHELMED)
def _(run, said):
    assert 0 < remedies(run, said)["cleaned"]["mean"] < damage(run, said) / 2
    assert said.rate > 0.5


@noise.of(n.DAMAGE)
def _(run, said):
    remedies(run, said)
    assert damage(run, said) > 0


@noise.of(n.NOISIER)
def _(run, said):
    assert said.agrees(-damage(run, said))


@noise.of(*n.CLEANING.values())
def _(run, said):
    gain = remedies(run, said)["cleaned"]
    assert said.agrees(gain["mean"])
    if said.code == n.CLEANING[1].code:
        assert gain["low"] > 0
    if said.code == n.CLEANING[-1].code:
        assert gain["high"] < 0
        assert run.mean("flag_precision", rate=said.rate, cleaned=True) < 0.9


@noise.of(n.NEEDLESS)
def _(run, said):
    plain, cleaned = (run.mean(TEST, rate=0, cleaned=on, hidden=32) for on in (False, True))
    assert 0 < said.cost == pytest.approx(100 * (plain - cleaned))
    assert is_mean(400 - said.dropped, run, "n_train", rate=0, cleaned=True)


@noise.of(n.NOTHING_DROPPED)
def _(run, said):
    assert run.mean("n_train", rate=said.rate, cleaned=True) == 400


@noise.of(n.CONTEST[1], n.CONTEST[-1])
def _(run, said):
    winner, loser = ("cleaned", "wider")[:: 1 if said.code == n.CONTEST[1].code else -1]
    assert getattr(said, winner) > getattr(said, loser)
    assert remedies(run, said)[winner]["low"] > 0


@noise.of(n.MEMORISED, n.RESISTED, n.OUTVOTED)
def _(run, said):
    plain = [
        m
        for m in run.trained
        if (m.row["rate"], m.row["cleaned"], m.row["hidden"]) == (said.rate, False, 32)
    ]
    assert said.memorised == pytest.approx(fmean(model.details["memorised"] for model in plain))
    assert (said.memorised >= 0.5) == (said.code == n.MEMORISED.code)
    assert said.code != n.OUTVOTED.code or plain[0].details["distinct"] < 200


@noise.of(n.PEAK)
def _(run, said):
    history = run.result.details["history"]["noisy"]
    assert said.peak == max(history["test"]) > said.noisy
    assert history["train"][-1] > history["train"][history["test"].index(said.peak)]


def preprocessing_run(world, template):
    def scores(row):
        test, raw, slowness = (
            world.accuracy(row, column, "method", "augmented") for column in (TEST, "raw", STEPS)
        )
        return {TEST: test, "raw_test_accuracy": raw, STEPS: round(100 * slowness)}

    chosen = {"methods": world.some(*NAMES, fewest=2), "copies": world.pick(0, 2, 2)}
    chosen |= {"copy_shift": world.pick(0, 1, 1), "repeats": world.pick(2, 3, 5)}
    return planted(template, scores, **chosen, **BRIEF)


def arm(name, augmented=False):
    [method] = [id for id, label in NAMES.items() if label == name]
    return {"method": method, "augmented": augmented}


PLAIN, TAUGHT = (arm(NAMES["none"], on) for on in (False, True))


def stored_gain(run, where):
    return next(one["gain"] for one in run.summary["by_method"] if where.items() <= one.items())


@methods.of(p.REMOVE, p.TEACH)
def _(run, said):
    assert is_mean(said.plain, run, **PLAIN)
    assert is_mean(said.taught, run, **TAUGHT)
    assert is_mean(said.removed, run, **arm(said.method))
    removes = said.code == p.REMOVE.code
    assert (said.removed > said.taught) == removes
    assert stored_gain(run, arm(said.method) if removes else TAUGHT)["low"] > 0
    if removes:
        assert said.method in ("Centring", "Deskewing")
        assert run.result.params.copy_shift


@methods.of(p.BEST, p.HURTS)
def _(run, said):
    assert is_mean(said.ours, run, **arm(said.method))
    assert is_mean(said.theirs, run, **PLAIN)
    if said.code == p.HURTS.code:
        assert stored_gain(run, arm(said.method))["high"] < 0
    else:
        assert said.agrees(said.ours - said.theirs)
        others = set(run.result.params.methods) - {"none"}
        assert all(run.mean(TEST, method=m, augmented=False) < said.ours + 1e-9 for m in others)


@methods.of(p.COPIES)
def _(run, said):
    assert is_mean(said.ours, run, **arm(said.method, True))
    assert is_mean(said.theirs, run, **arm(said.method))
    assert said.agrees(said.ours - said.theirs)


@methods.of(p.SPEED)
def _(run, said):
    assert is_mean(said.ours, run, STEPS, **arm(said.method))
    assert is_mean(said.theirs, run, STEPS, **PLAIN)
    assert said.agrees((said.theirs - said.ours) / said.theirs / 2)


@methods.of(p.FORGOTTEN)
def _(run, said):
    assert is_mean(said.ours, run, "raw_test_accuracy", **arm(said.method))
    assert is_mean(said.theirs, run, **arm(said.method))
    assert said.agrees(said.ours - said.theirs)


def with_own_method(world, template, **chosen):
    def scores(row):
        return {TEST: world.accuracy(row, TEST, "method")}

    built_in = template.request.params["methods"]
    chosen |= {"methods": ["mine", *world.pick([], built_in)], "repeats": world.pick(2, 5)}
    details = {"flagged": []}
    return planted(template, scores, lambda row, kept: details, **chosen, **BRIEF)


@copies.of(a.METHOD, a.RIVAL)
@noise.of(n.METHOD, n.RIVAL)
def _(run, said):
    control = said.code.endswith(".method")
    theirs = {"method": "none" if control else run.request.params["methods"][1]}
    theirs |= {"shift": said.shift, "flips": said.flips} if hasattr(said, "shift") else {}
    assert is_mean(said.ours, run, method=said.method)
    assert is_mean(said.theirs, run, **theirs)
    assert said.agrees(said.ours - said.theirs)


@pytest.mark.parametrize(
    ("lab", "tiny", "made_up", "readings"),
    [
        (SAMPLE_SIZE, {"sizes": [20]}, sample_size_run, sizes),
        (AUGMENTATION, {"copies": [2]}, augmentation_run, copies),
        (LABEL_NOISE, {"rates": [0.2]}, label_noise_run, noise),
        (PREPROCESSING, {"copies": 0}, preprocessing_run, methods),
    ],
    ids=["sample-size", "augmentation", "label-noise", "preprocessing"],
)
def test_each_sentence_agrees_with_the_rows(lab, tiny, made_up, readings):
    template = compute(lab, **tiny, **BRIEF, repeats=1)
    runs = [made_up(World(seed), template) for seed in range(120)]
    if lab in (AUGMENTATION, LABEL_NOISE):
        runs += [with_own_method(World(seed), template, **tiny) for seed in range(12)]
    readings.check(runs)
