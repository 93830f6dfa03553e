"""One repeat of `line` (71 models) over HTTP, against the same grid as scikit-learn pipelines.

    python -m benchmarks.line

Both sides have two worker processes, the same reviews, and a first pass that loads their modules.
Each timed run has a seed of its own, so nothing is cached. Shiftlab's time covers drawing the
reviews, training, analysis and HTTP; scikit-learn is handed its reviews ready-made. Times are
wall-clock medians. The exit status is 1 if the target is missed.
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import fmean, median

from joblib import Parallel, delayed
from rich.console import Console
from rich.table import Table
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestCentroid
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from benchmarks.serving import serve
from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import request
from shiftlab.labs.line.lab import LINE
from shiftlab.labs.line.tasks import toy

TARGET = 70
COLUMNS = ("id_accuracy", "ood_accuracy")


def pipeline(model):
    """Defaults, but for what defines the model."""
    steps = {
        "bow_logreg": [CountVectorizer(), LogisticRegression()],
        "char3_logreg": [
            CountVectorizer(analyzer="char_wb", ngram_range=(3, 3)),
            LogisticRegression(),
        ],
        "naive_bayes": [CountVectorizer(), MultinomialNB()],
        "centroid": [CountVectorizer(), Normalizer(), NearestCentroid()],
        "mlp": [CountVectorizer(), MLPClassifier((32,), random_state=0)],
    }
    return make_pipeline(*steps[model])


def fit_and_score(model, train, tests):
    with warnings.catch_warnings(action="ignore"):  # the network stops at its default 200 epochs
        fitted = (pipeline(model) if len(set(train[1])) > 1 else DummyClassifier()).fit(*train)
        return dict(zip(COLUMNS, (fitted.score(*test) for test in tests), strict=True))


def written(draw, purpose, parts):
    drawn = [toy(draw, purpose, source, n) for source, n in parts]
    texts = [reviews.text(row) for reviews in drawn for row in range(len(reviews.labels))]
    return texts, [label for reviews in drawn for label in reviews.labels.tolist()]


def jobs(seed):
    with tempfile.TemporaryDirectory() as folder:
        trials = request(LINE, {"repeats": 1, "seed": seed}, Datasets(Path(folder))).trials
    draw = trials[0].inputs.draw
    tests = [written(draw, "test", [(source, draw.test_size)]) for source in "AB"]
    return [(t.inputs.model, written(draw, "train", t.inputs.parts), tests) for t in trials]


def time_theirs(seeds):
    seconds, rows = [], []
    with Parallel(n_jobs=2, batch_size=1) as parallel:
        parallel(delayed(fit_and_score)(*job) for job in jobs(0)[:20])
        for seed in seeds:
            ready, started = jobs(seed), time.perf_counter()
            rows += parallel(delayed(fit_and_score)(*job) for job in ready)
            seconds.append(time.perf_counter() - started)
    return seconds, rows


def time_ours(seeds):
    """The first time is that of the server's very first run."""
    seconds, rows = [], []
    with serve() as server, server.http() as http:
        for seed in [0, *seeds]:
            started = time.perf_counter()
            answer = http.post(
                "/api/v1/experiments/line/runs?wait=60", json={"repeats": 1, "seed": seed}
            )
            run = answer.raise_for_status().json()
            seconds.append(time.perf_counter() - started)
            if run["status"] != "done" or run["progress"]["cached"] > 4:
                raise SystemExit(f"Not a finished, uncached run: {run['progress']}")
            rows += run["result"]["rows"] if seed else []
    return seconds, rows


def accuracies(ours, theirs):
    groups = {}
    for pair in zip(ours, theirs, strict=True):
        name = f"{pair[0]['model']} on A" if pair[0]["baseline"] else pair[0]["mixture"]
        groups.setdefault(name, []).append(pair)
    table = Table("Mean accuracy", "ID, ours", "ID, theirs", "OOD, ours", "OOD, theirs")
    for name, pairs in groups.items():
        means = (fmean(pair[side][c] for pair in pairs) for c in COLUMNS for side in (0, 1))
        table.add_row(name, *(f"{mean:.3f}" for mean in means))
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=3, help="timed runs on each side")
    seeds = range(1, parser.parse_args().runs + 1)
    (first, *our_seconds), ours = time_ours(seeds)
    their_seconds, theirs = time_theirs(seeds)
    ratio = median(their_seconds) / median(our_seconds)
    Console().print(accuracies(ours, theirs))
    print(f"Shiftlab      {median(our_seconds):6.2f} s (a new server's first run: {first:.2f} s)")
    print(f"scikit-learn  {median(their_seconds):6.2f} s")
    print(f"Shiftlab is {ratio:.0f} times faster; the target is {TARGET}.")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
