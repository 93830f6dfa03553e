"""Each sentence of `line` is read back from the rows, over random settings and planted scores."""

import numpy as np
import pytest
from scipy.special import expit, logit

from benchmarks.honesty import uploaded
from shiftlab.i18n import worded
from shiftlab.labs.line.lab import LINE
from shiftlab.labs.line.names import mixture_texts
from shiftlab.labs.line.settings import MODEL_NAMES, WORD_MODELS
from tests.labs.compute import compute
from tests.labs.drawn import drawn
from tests.labs.planted import Readings, World, planted

ID, OOD, HEIGHT = "id_accuracy", "ood_accuracy", "effective_robustness"
MODELS = {name: model for model, name in MODEL_NAMES.items()}
TINY = {"models": ["centroid"], "mixture_models": ["centroid"], "sizes": [8], "mixture_sizes": [8]}
WORLDS = 160
readings = Readings("line.")


def table(datasets, second, shares=(0.5, 0.5)):
    """The sources A to D. Those after A use the word `second`, and have the second share."""
    rows = [
        (f"{second if s != 'A' else 'one'} {s}{n}", int(n < 400 * shares[s != "A"]), s)
        for s in "ABCD"
        for n in range(400)
    ]
    return uploaded(datasets, "texts", ["text", "label", "source"], rows)


def scores_in(world):
    """Models on a planted line, from which their kind and their mixture move them."""
    slope, drop = world.pick(0.5, 0.5, 0.8, 1, 1, -0.5, 0), world.pick(0, 0.3, 0.3, -0.4)
    skill, full = world.pick(0.03, *[1] * 12), world.pick(32, 256)
    by_kind, trained = world.pick(0, 0.04, 0.04, 0.12), {}

    def scores(row):
        is_mixed, model = row["shares"] != "A=1", row["model"]
        id = 0.5 + skill * 0.06 * np.log2(min(row["n_train"], full) / 4)
        id += 0.5 * abs(world.effect("id", model)) * (model == "pretrained") * skill
        ood = expit(slope * logit(id) - drop)
        ood += world.effect(model, most=0.2 if model == "pretrained" else by_kind)
        if is_mixed or model == "pretrained":
            key = row["shares"] if is_mixed else model
            moved = world.effect("id", key, "moved", most=0.15) * skill
            follows_the_line = world.effect("along", key) > 0
            ood += 0.8 * slope * moved if follows_the_line else world.effect("ood", key)
            id += moved
        noisy = np.clip([x + world.gauss(0, world.noise) for x in (id, ood)], 0.02, 0.98).tolist()
        # Rows with equal inputs share one model.
        noisy = trained.setdefault((row["repeat"], model, row["n_train"], row["shares"]), noisy)
        names = [name for name in row if name.endswith("accuracy")]
        return {name: noisy[name.startswith("ood")] for name in names}

    return scores


def answers_in(world):
    """Models that agree more the more they have read, by more or by less under the shift."""
    shift = world.pick(0.3, 1, 1.6)

    def details(row, details):
        rng, wrong = np.random.default_rng(world.getrandbits(32)), 0.7 * row["n_train"] ** -0.4
        tests = {ID: wrong, OOD: shift * wrong}
        letters = {test: np.where(rng.random(400) < p, "b", "a") for test, p in tests.items()}
        return {"answers": {test: "".join(some) for test, some in letters.items()}}

    return details


@pytest.fixture(scope="module")
def runs(datasets):
    tables = [
        {},
        table(datasets, "two"),
        table(datasets, "one"),
        table(datasets, "one", (0.5, 0.2)),
    ]
    templates = [compute(LINE, datasets, **one, **TINY, repeats=1) for one in tables]
    mixtures = {"A": 0.5, "C": 0.5}, {"C": 1}, {"D": 1}, {"A": 0.5, "B": 0.5}
    made = []
    for world in map(World, range(WORLDS)):
        which, ood_labels = world.pick(0, 0, 0, 1, 1, 2, 3), world.pick(*["used"] * 5, "revealed")
        settings = tables[which] | {
            "train_source": "A",
            "test_source": world.pick("A", *"B" * 20),
            "models": [*world.some(*WORD_MODELS[:3]), *world.pick([], [], ["pretrained"])],
            "sizes": [8, 256, *world.some(16, 32, 64)],
            "mixtures": [*world.pick([], [{"A": 1}]), *world.some(*mixtures, fewest=0)]
            or [{"A": 1}],
            "mixture_models": ["bow_logreg"],
            "mixture_sizes": world.some(64, 256),
            "ood_labels": ood_labels,
            "repeats": world.pick(2, 3, 5),
        }
        details = [answers_in(world)] if ood_labels == "revealed" else []
        made.append(planted(templates[which], scores_in(world), *details, **settings))
    return made


def largest(run, column):
    return run.mean(column, baseline=True, n_train=max(run.request.params["sizes"]))


def labels_of(run, names):
    by_name = {name: label for label, name in mixture_texts(run.result.params).items()}
    return [by_name[worded(name)] for name in (names if isinstance(names, list) else [names])]


def gain(run, label, column):
    """Over the unmixed model of the same kind, size and repeat, or else over the nearest."""
    alone = [r for r in run.rows if r["shares"] == "A=1" and r["model"] in WORD_MODELS]

    def unlikeness(row, other):
        surplus = other["n_train"] - row["n_train"]
        return (
            other["repeat"] != row["repeat"],
            other["model"] != row["model"],
            surplus < 0,
            abs(surplus),
        )

    ours = [row for row in run.rows if row["mixture"] == label]
    pairs = [(row, min(alone, key=lambda other: unlikeness(row, other))) for row in ours]
    exact = [pair for pair in pairs if not any(unlikeness(*pair))]
    return np.mean([row[column] - control[column] for row, control in exact or pairs])


def each(run, names):
    """For each mixture that is named: its OOD gain, its ID gain and its height."""
    for label in labels_of(run, names):
        yield gain(run, label, OOD), gain(run, label, ID), run.mean(HEIGHT, mixture=label)


def bar_agrees(said, bar):
    is_clear = said.verdict in ("a clear gain", "a clear loss")
    assert is_clear == (bar["low"] > 0 or bar["high"] < 0) or "matters" in said.verdict


def points(share):
    return pytest.approx(100 * share, abs=1e-6)


@readings.of("line.change", "line.change_on_line", "line.drop")
def _(run, said):
    assert (said.id, said.ood) == pytest.approx((largest(run, ID), largest(run, OOD)))
    if said.code != "line.drop":
        assert said.agrees(said.ood - said.id)
        bar_agrees(said, run.summary["change"])
    if said.code == "line.change_on_line":
        assert said.r2 >= 0.7
        assert run.summary["slope"] > 0


@readings.of("line.raised", "line.raised_range")
def _(run, said):
    names = said.mixture if said.code == "line.raised" else [said.strongest, said.weakest]
    found = list(each(run, names))
    assert said.most == points(max(ood for ood, _id, _height in found))
    assert all(ood > 0 and height >= 0.02 for ood, _id, height in found)
    for label in labels_of(run, names):
        assert "B" not in label
        assert run.summary["by_mixture"][label]["low"] > 0
        assert gain(run, label, HEIGHT) >= 0.02


@readings.of("line.not_raised", "line.other_mixture")
def _(run, said):
    [label] = labels_of(run, said.mixture)
    assert said.points == points(gain(run, label, OOD))
    assert said.agrees(said.points / 100)
    if bar := run.summary["ood_gain"].get(label):
        bar_agrees(said, bar)
    if said.code == "line.not_raised":
        rivals = {row["mixture"] for row in run.rows} - {"A", *run.summary["not_ood"]}
        assert said.points == points(max(gain(run, rival, OOD) for rival in rivals))


@readings.of("line.along")
def _(run, said):
    assert all(ood > 0 and abs(height) < 0.02 for ood, _id, height in each(run, said.mixtures))


@readings.of("line.below")
def _(run, said):
    assert all(ood < 0 and height <= -0.02 for ood, _id, height in each(run, said.mixtures))


@readings.of("line.hollow")
def _(run, said):
    [(ood, id, height)], [label] = each(run, said.mixture), labels_of(run, said.mixture)
    assert said.points == points(height)
    assert id < 0 < run.summary["slope"]
    assert gain(run, label, HEIGHT) - ood > max(ood, height / 2)


@readings.of("line.gain")
def _(run, said):
    [(ood, id, _height)] = each(run, said.mixture)
    assert (said.ood, said.id) == (points(ood), points(id))


@readings.of("line.bought")
def _(run, said):
    before = run.analysis.findings[run.codes.index(said.code) - 1]
    [(_ood, id, height)] = each(run, before["args"]["mixture"])
    assert id < 0 < min(height, run.summary["slope"])


@readings.of("line.not_ood")
def _(run, said):
    [label] = labels_of(run, said.mixture)
    assert "B" in label
    assert said.points == points(gain(run, label, OOD))


@readings.of("line.model_apart", "line.furthest_model")
def _(run, said):
    kinds = {row["model"] for row in run.rows if row["baseline"]}
    heights = {model: run.mean(HEIGHT, model=model, baseline=True) for model in kinds}
    assert said.points == points(max(heights.values(), key=abs))
    assert said.points == points(heights[MODELS[said.model]])
    bar = run.summary["by_model"][MODELS[said.model]]
    assert said.code == "line.furthest_model" or bar["low"] * bar["high"] > 0


@readings.of("line.levels_off", "line.climbs")
def _(run, said):
    for size in (size for size in run.request.params["sizes"] if size >= said.size):
        for column in ID, OOD:
            assert abs(run.mean(column, baseline=True, n_train=size) - largest(run, column)) < 0.02
    for model in {row["model"] for row in run.rows if row["baseline"]}:
        assert 100 * abs(run.mean(HEIGHT, model=model, baseline=True)) <= said.distance + 1e-6


@readings.of("falling-line", "line.loose")
def _(run, said):
    setups = {(row["model"], row["n_train"]) for row in run.rows if row["baseline"]}
    x, y = ([run.mean(c, baseline=True, model=m, n_train=n) for m, n in setups] for c in (ID, OOD))
    r = np.corrcoef(logit(x), logit(y))[0, 1]
    assert said.r2 == pytest.approx(r**2, abs=1e-3)
    assert r**2 < 0.7 if said.code == "line.loose" else r < 0


@readings.of("line.no_shift")
def _(run, said):
    assert run.request.params["train_source"] == run.request.params["test_source"]


@readings.of("line.at_chance")
def _(run, said):
    assert largest(run, ID) - 1e-9 <= said.best < said.chance + 0.1


@readings.of("line.sources_alike")
def _(run, said):
    assert not run.analysis.details["sources_differ"]
    assert run.summary["chance"]["id"] == run.summary["chance"]["ood"]
    assert abs(largest(run, ID) - largest(run, OOD)) < 0.1


@readings.of("line.pretraining_lifts", "line.pretraining_height", "line.pretraining_no_gain")
def _(run, said):
    ours, theirs = {"model": "pretrained"}, {"model": MODELS[said.other], "baseline": True}
    assert said.points == points(run.mean(HEIGHT, **ours))
    assert said.gain == points(run.mean(OOD, **ours) - run.mean(OOD, **theirs))
    if said.code == "line.pretraining_height":
        assert said.agrees(said.points / 100)
        bar_agrees(said, run.summary["by_model"]["pretrained"])
    else:
        assert run.summary["by_model"]["pretrained"]["low"] > 0
        assert said.gain > 0 if said.code.endswith("lifts") else said.agrees(said.gain / 100)


@readings.of("line.estimate_high", "line.estimate_low")
def _(run, said):
    miss = run.mean("ood_estimate", baseline=True) - run.mean(OOD, baseline=True)
    assert said.points == points(miss if said.code.endswith("high") else -miss)
    assert said.points > 0


def test_every_sentence_agrees_with_its_rows(runs):
    readings.check(runs)


def test_a_clear_change_between_the_tests_is_always_claimed(runs):
    for run in runs:
        change, is_moot = run.summary["change"], {"line.no_shift", "line.at_chance"} & {*run.codes}
        if change["low"] * change["high"] > 0 and abs(change["mean"]) >= 0.03 and not is_moot:
            claims = zip(run.codes, run.verdicts, strict=True)
            assert [v for code, v in claims if code.startswith("line.change")] == ["effect"]


def test_a_bar_is_the_interval_of_the_summary(runs):
    run = next(run for run in runs if len(run.summary["ood_gain"]) > 1)
    bars = drawn(run)["gains"].figure["data"][0]["error_x"]["array"]
    gains = [one for label, one in run.summary["ood_gain"].items() if label != "A"]
    assert bars == pytest.approx([100 * (one["high"] - one["mean"]) for one in gains], abs=0.06)
