"""How often `shift` names the right kind, what its remedies score, and `label-noise` on an upload.

python -m benchmarks.shift kinds remedies suspects shares

The last two need cleanlab and QuaPy, which Shiftlab does not depend on.
"""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np

from shiftlab.data.datasets import Datasets
from shiftlab.labs.registry import LABS
from shiftlab.labs.shift.settings import REMEDIES
from shiftlab.ml.shift import classifier, remedies
from shiftlab.settings import server_settings
from shiftlab.testing import compute

UNSEEN_SEED = 770_001  # Nothing was tuned on these. Once a rule is changed to suit them, move on.
PURE = {"covariate": (0.25, 0.5, 1.0), "label": (0.4, 0.8), "concept": (0.1, 0.3)}
PRESETS = [{}, {"covariate": 0.5}, {"label": 0.8}, {"concept": 0.3}]
SWISS = {"dataset": "hospitals", "test_source": "switzerland"}
REAL = [{"dataset": "hospitals"}, SWISS, SWISS | {"zero_as_missing": True}]


def halved(dataset, source):
    return {"dataset": dataset, "train_source": source, "test_source": source}


def kinds(datasets, first):
    def found(settings, count):
        quick = settings | {"remedies": ["none"], "repeats": 1}
        seeds = range(first, first + count)
        runs = (compute(LABS["shift"], quick | {"seed": s}, datasets=datasets) for s in seeds)
        counts = Counter(run.summary["kind"] for run in runs)
        print(settings, dict(counts), flush=True)
        return counts

    right = [found({kind: amount}, 20)[kind] for kind in PURE for amount in PURE[kind]]
    nulls = [{}, halved("hospitals", "cleveland"), halved("real_reviews", "yelp")]
    quiet = [found(settings, 100)["none"] for settings in nulls]
    for settings in [{"covariate": 0.5, "concept": 0.3}, *REAL, {"dataset": "real_reviews"}]:
        found(settings, 20)
    return min(right) >= 18 and min(quiet) >= 95


def table_of_remedies(datasets, first):
    for settings in [*PRESETS, *REAL]:
        start = time.process_time()
        run = compute(LABS["shift"], settings | {"seed": first, "repeats": 10}, datasets=datasets)
        scores = {name: round(100 * run.mean("ood_accuracy", remedy=name)) for name in REMEDIES}
        seconds = (time.process_time() - start) / 10
        print(
            settings,
            f"source {run.summary['id_accuracy']:.0%}",
            scores,
            f"{seconds:.2f} s a repeat",
        )
    return True


def suspects(datasets, first):
    from cleanlab.filter import find_label_issues
    from sklearn.datasets import load_digits
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    x, truth = load_digits(return_X_y=True)
    scores = {"Shiftlab": [], "cleanlab": []}
    for seed in range(first + 1000, first + 1005):
        rng = np.random.default_rng(seed)
        wrong = rng.permutation(len(x)) < 0.1 * len(x)
        given = np.where(wrong, (truth + rng.integers(1, 10, len(x))) % 10, truth)
        rows = [[*(f"p{j}" for j in range(64)), "label"], *np.column_stack([x, given]).astype(int)]
        text = "\n".join(",".join(map(str, row)) for row in rows)
        upload, _ = datasets.upload(text.encode(), "features")
        run = compute(LABS["label-noise"], {"dataset": upload.id}, datasets=datasets)
        listed = [one["row"] - 1 for one in run.experiment.suspects(run.result)]
        model = LogisticRegression(max_iter=1000)
        p = cross_val_predict(model, x / 16, given, cv=5, method="predict_proba")
        flags = np.isin(np.arange(len(x)), listed), find_label_issues(given, p, n_jobs=1)
        for found, flagged in zip(scores.values(), flags, strict=True):
            precision, recall = wrong[flagged].mean(), flagged[wrong].mean()
            found.append((precision, recall, 2 * precision * recall / (precision + recall)))
    for name, found in scores.items():
        print(name, "precision, recall and F1:", np.mean(found, axis=0).round(3))
    ours, theirs = (fmean(one[2] for one in found) for found in scores.values())
    return ours > theirs


def shares(datasets, first):
    from quapy.method.aggregative import EMQ

    gaps = []
    for seed in range(first, first + 20):
        rng = np.random.default_rng(seed)
        y, y_target = (rng.choice(3, 1000, p=rng.dirichlet([3, 3, 3])) for _side in range(2))
        X, target = (2 * np.eye(3)[c] + rng.standard_normal((1000, 3)) for c in (y, y_target))
        p, before = classifier.fit(X, y, 3).probabilities(target), np.bincount(y) / len(y)
        gaps.append(np.abs(remedies.em_shares(p, before) - EMQ.EM(before, p, 1e-7)[0]).max())
    print(f"The largest gap between our EM's shares and QuaPy's is {max(gaps):.1e}.")
    return max(gaps) < 1e-4


PARTS = {"kinds": kinds, "remedies": table_of_remedies, "suspects": suspects, "shares": shares}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--first-seed", type=int, default=UNSEEN_SEED)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        datasets = Datasets(Path(folder), server_settings().data_mirror)
        held = [PARTS[part](datasets, args.first_seed) for part in args.parts]
    sys.exit(not all(held))
