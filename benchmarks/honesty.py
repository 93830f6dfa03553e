"""How often findings claim an effect that is not there, and how often they find one that is.

    python -m benchmarks.honesty [EXPERIMENT ...] [--runs 100] [--seeds 20] [--first-seed 880001]

False claims: each case of `NULLS` has nothing to find, and is run with `--runs` seeds. Where its
data is a table, each seed also draws a new table. A run counts if any of its claims is an `effect`.

Headlines: each default and preset is run with `--seeds` seeds. Its headline holds if it is one of
those in `benchmarks/headlines.py`, which the lessons and explanations rely on.

The real reviews and the pretrained model are downloaded if need be. The exit status is 1 if over 5%
of a case's runs make a false claim, or a headline holds for under 90% of the seeds.
"""

import argparse
import csv
import io
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.headlines import HEADLINES, holds
from shiftlab.data.datasets import Datasets
from shiftlab.data.tables import Texts
from shiftlab.engine.requests.request import request
from shiftlab.kit.analysis import analyse
from shiftlab.kit.claims import claims
from shiftlab.kit.parts import Trained
from shiftlab.labs.debias.methods import LOSSES
from shiftlab.labs.registry import LABS
from shiftlab.settings import server_settings

FIRST_SEED = 1001  # The other benchmarks start here, and rules were tuned on these seeds.
# Nothing was tuned on the seeds from here up. Once a rule is changed to suit them, move this on.
UNSEEN_SEED = 880_001
MOST_FALSE, LEAST_HELD = 0.05, 0.9


def uploaded(datasets, kind, header, rows, **columns):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    upload, _ = datasets.upload(text.getvalue().encode(), kind, "null.csv", columns=columns)
    return {"dataset": upload.id}


def real_reviews(datasets):
    datasets.fetch("real_reviews")
    return Texts.decode(datasets.content("real_reviews"))


def random_split(datasets, rng):
    """1,500 real reviews, dealt at random to two sources."""
    table = real_reviews(datasets)
    chosen = rng.permutation(len(table.texts))[:1500]
    rows = [(table.texts[i], table.labels[i], "AB"[place % 2]) for place, i in enumerate(chosen)]
    return uploaded(datasets, "texts", ["text", "label", "source"], rows)


def random_labels(datasets, rng):
    """The reviews of two real sites, labelled by the toss of a coin."""
    table = real_reviews(datasets)
    chosen = rng.permutation(np.flatnonzero(table.sources < 2))[:1500]
    rows = [(table.texts[i], rng.integers(2), "AB"[table.sources[i]]) for i in chosen]
    return uploaded(datasets, "texts", ["text", "label", "source"], rows)


def random_groups(datasets, rng):
    """40 models scattered by five points about one line, and dealt at random to five groups."""
    at_home = rng.uniform(0.5, 0.95, 40)
    shifted = at_home - 0.25 + rng.normal(0, 0.05, 40)
    rows = [(f"m{i}", f"g{i % 5}", at_home[i], shifted[i]) for i in range(40)]
    header = ["model", "group", "id_accuracy", "ood_accuracy"]
    return uploaded(datasets, "accuracies", header, rows) | {"baseline_group": "g0"}


def debias_on(table, **settings):
    return with_settings(table, task="texts", **settings)


def with_settings(make_table, **settings):
    return lambda datasets, rng: make_table(datasets, rng) | settings


AUDIT = {"planted_word": "", "bias_model": "known", "methods": ["none"], "steps": 1, "repeats": 1}
PRETRAINED = {"models": ["bow_logreg", "naive_bayes", "pretrained"], "mixtures": [{"A": 1}]}


UNATTACKED_LINE = {"focus": "line", "attack_epsilon": 0.0, "attack_steps": 1}


def unshifted_line(datasets, rng):
    """Without a shift every model is on y = x. With no attack, nothing else can be claimed."""
    methods = {"methods": ["fgm", "freelb"], "updates": 60}
    return random_split(datasets, rng) | methods | UNATTACKED_LINE


HANDWRITTEN = {"dataset": "handwritten"}
# Each case's settings, or a function that makes a table and gives the settings for it. The two
# slowest labs train briefly, which only adds to the noise that could be mistaken for an effect.
NULLS = {
    "shift": {
        "no shift": {},
        "one hospital, halved": {
            "dataset": "hospitals",
            "train_source": "cleveland",
            "test_source": "cleveland",
        },
        "reviews, split at random": random_split,
    },
    "line": {
        "no shift": random_split,
        "random labels": random_labels,
        "no shift, pretrained": with_settings(random_split, **PRETRAINED),
        "random labels, pretrained": with_settings(random_labels, **PRETRAINED),
        "no shift, estimated": with_settings(random_split, ood_labels="revealed"),
    },
    "model-table": {"random groups": random_groups},
    "sample-size": {"one more image": {**HANDWRITTEN, "sizes": [39, 40]}},
    "augmentation": {"identical copies": {"transforms": [{"shift": 0, "flips": 0}]}},
    "label-noise": {"random labels": {**HANDWRITTEN, "rates": [1.0], "widen": 2}},
    "preprocessing": {"random labels": {"label_noise": 1.0, "copies": 2, "steps": 50}},
    "debias": {
        # Group DRO is left out: with no shortcut, it still lifts the hardest label.
        "a shortcut that says nothing": {
            "bias_strength": 1 / 3,
            "methods": [method for method in LOSSES.built_in if method != "group_dro"],
            "steps": 300,
        },
        "a weak model and groups, with no shortcut": {
            "bias_strength": 1 / 3,
            "bias_model": "learned",
            "methods": ["none", "reweight", "bias_product"],
            "focus": "worst_group",
            "steps": 300,
        },
        "a planted word that says nothing": debias_on(
            random_split,
            planted_word="Honestly",
            bias_strength=0.5,
            methods=["none", "bias_product"],
            steps=100,
        ),
        "an audit with no shift": debias_on(random_split, **AUDIT),
        "an audit of random labels": debias_on(random_labels, **AUDIT),
    },
    "adversarial": {
        "epsilon 0": {
            "epsilon": 0.0,
            "methods": ["standard", "noise", "fgsm"],
            "focus": "clean",
            "train_size": 100,
            "updates": 100,
        },
        "epsilon 0, against the line": {
            "epsilon": 0.0,
            "methods": ["standard", "noise"],
            "train_size": 200,
            "updates": 100,
            **UNATTACKED_LINE,
        },
        "sound gradients": {
            "methods": ["standard"],
            "epsilon": 0.1,
            "attack": "pgd",  # The strong one rightly claims to find what PGD misses.
            "focus": "masking",
            "updates": 100,
        },
        "no shift, against the line": unshifted_line,
    },
}


@cache
def scratch(folder):
    settings = server_settings()
    return Datasets(Path(folder), settings.data_mirror, settings.model_dir)


@lru_cache(maxsize=2000)  # Presets share many of their models.
def outcome(training, inputs, content):
    with threadpool_limits(1), np.errstate(all="ignore"):
        return training.train(inputs, content)


def analysis_of(id, settings, seed, datasets):
    experiment = LABS[id]
    if callable(settings):
        settings = settings(datasets, np.random.default_rng(seed))
    planned = request(
        experiment, settings | ({"seed": seed} if experiment.training else {}), datasets
    )
    params, trained = planned.resolved.params, []
    for name in experiment.downloads(params):
        datasets.fetch(name)
    for trial in planned.trials:
        content = datasets.content(trial.content) if trial.content else None
        model = outcome(experiment.training, trial.inputs, content)
        row = {**trial.labels, **model.scores, "diverged": model.diverged}
        trained.append(Trained(row, model.details))
    return analyse(experiment, params, trained, datasets)


def claims_of(id, settings, seed, datasets):
    return claims(analysis_of(id, settings, seed, datasets).findings)


def false_claims(id, seed, folder):
    """Whether each of an experiment's null cases claims an effect with this seed."""
    found = {name: claims_of(id, case, seed, scratch(folder)) for name, case in NULLS[id].items()}
    return {name: any(c["verdict"] == "effect" for c in said) for name, said in found.items()}


def headlines(id, seed, folder):
    """Whether each of an experiment's headlines holds with this seed."""
    presets = {"default": {}} | {preset.id: preset.settings for preset in LABS[id].presets}
    return {
        name: holds(id, name, claims_of(id, presets[name], seed, scratch(folder))[0])
        for name in HEADLINES.get(id, ())
    }


def shares(pool, measure, id, seeds, folder, what):
    """Print in how many of the `seeds`' runs each case came out true, and return the shares."""
    count = len(seeds)
    runs = list(pool.map(measure, [id] * count, seeds, [folder] * count))
    totals = {name: sum(run[name] for run in runs) for name in (runs[0] if runs else ())}
    for name, total in totals.items():
        print(f"{id}, {name}: {what} in {total} of {count}", flush=True)
    return [total / count for total in totals.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("experiments", nargs="*", default=list(NULLS))
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=UNSEEN_SEED)
    given = parser.parse_args()
    runs, seeds = (range(given.first_seed, given.first_seed + n) for n in (given.runs, given.seeds))
    false, held = [], []
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        for id in given.experiments:
            false += shares(pool, false_claims, id, runs, folder, "a false claim")
            held += shares(pool, headlines, id, seeds, folder, "the headline holds")
    sys.exit(max(false, default=0) > MOST_FALSE or min(held, default=1) < LEAST_HELD)


if __name__ == "__main__":
    main()
