"""What pretraining does for `line`, what it costs, and how far agreement's estimates are out.

    python -m benchmarks.off_the_line [pretraining] [agreement] [speed] [memory] [--seeds 10]

The first two run in this process, with the seeds of `benchmarks.honesty`. `speed` starts a server
with two workers and an empty cache. `memory` gives one worker an upload at the limits, and reads
its peak from Linux. The real reviews and the model go to the usual data folder.
"""

import argparse
import re
import time
from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks.headlines import holds
from benchmarks.honesty import (
    FIRST_SEED,
    analysis_of,
    real_reviews,
    scratch,
    uploaded,
    with_settings,
)
from benchmarks.serving import provide, serve
from shiftlab.data.public.reviews import SITES
from shiftlab.kit.claims import claims
from shiftlab.kit.series import Series
from shiftlab.labs.line.embedded import EMBEDDING_MODELS
from shiftlab.labs.line.estimates import ESTIMATE
from shiftlab.labs.line.lab import LINE
from shiftlab.settings import server_settings

PRESETS = {preset.id: preset.settings for preset in LINE.presets}


def spread(shares):
    points = 100 * np.array(shares)
    return f"{points.mean():+.1f} ({points.min():+.1f} to {points.max():+.1f})"


def held(preset, runs):
    count = sum(holds("line", preset, claims(run.findings)[0]) for run in runs)
    return f"the headline holds in {count} of {len(runs)}"


def pretraining(datasets, seeds):
    for preset in "pretrained", "pretrained-phones", "pretrained-toy":
        runs = [analysis_of("line", PRESETS[preset], seed, datasets) for seed in seeds]
        print(f"{preset}: {held(preset, runs)}")
        rows = Series.of(row for run in runs for row in run.rows)
        largest = rows.where(n_train=max(rows.where(baseline=True).column("n_train")))
        for model in "bow_logreg", *EMBEDDING_MODELS:
            height = spread([run.summary["by_model"][model]["mean"] for run in runs])
            id, ood = (largest.where(model=model).mean(f"{t}_accuracy") for t in ("id", "ood"))
            print(f"  {model}: {height} points; ID {id:.2f}, OOD {ood:.2f}", flush=True)


def changed_shares(datasets, rng):
    """Real reviews of all three sites: 1,400 that are 85% positive, and 1,400 that are 15%."""
    table, rows = real_reviews(datasets), []
    for label, name, in_train in (1, "positive", 1190), (0, "negative", 210):
        own = rng.permutation(np.flatnonzero(table.labels == label))[:1400]
        sources = ["train"] * in_train + ["prod"] * (1400 - in_train)
        rows += [(table.texts[row], name, one) for row, one in zip(own, sources, strict=True)]
    return uploaded(datasets, "texts", ["text", "label", "source"], rows)


def agreement(datasets, seeds):
    """A miss is the estimate less the truth, for the largest models, which the headline is about.

    Each pair's range spans the misses of all the pairs of sites that have another test source.
    """
    preset, misses = PRESETS["labels-revealed"], {}
    cases = {
        (a, b): preset | {"train_source": a, "test_source": b} for a, b in permutations(SITES, 2)
    }
    cases["train", "prod"] = with_settings(changed_shares, ood_labels="revealed", repeats=5)
    for (train, test), settings in cases.items():
        runs = [analysis_of("line", settings, seed, datasets) for seed in seeds]
        passed = [run for run in runs if run.summary["estimate_error"]]
        largest = [Series.of(run.rows).where(baseline=True).largest("n_train") for run in passed]
        misses[train, test] = [one.mean(ESTIMATE) - one.mean("ood_accuracy") for one in largest]
        drops = [-run.summary["change"]["mean"] for run in runs]
        print(f"{train} to {test}: the check passes in {len(passed)}, drop {spread(drops)}")
        print(f"  miss {spread(misses[train, test]) if passed else 'none'}", flush=True)
    for (train, test), own in misses.items():
        others = [m for (_, to), some in misses.items() if to not in (test, "prod") for m in some]
        covered = sum(min(others) <= miss <= max(others) for miss in own)
        print(f"{train} to {test}: the other pairs' range holds the truth in {covered}")
    runs = [analysis_of("line", PRESETS["no-estimate"], seed, datasets) for seed in seeds]
    print(f"no-estimate: {held('no-estimate', runs)}")


def speed(_datasets, _seeds):
    for preset, sizes in ("pretrained", [16, 64, 300, 700]), ("pretrained-toy", [16, 64, 200]):
        with serve() as server, server.http() as http:
            provide(server, "real_reviews", "pretrained")
            for what, change in ("cold", {}), ("a changed size", {"sizes": sizes}):
                started, before = time.perf_counter(), _processor_seconds(server)
                _run(http, PRESETS[preset] | change)
                waited, used = time.perf_counter() - started, _processor_seconds(server) - before
                print(f"{preset}, {what}: {waited:.1f} s, and {used:.1f} s of the workers' cores")
            most = max(worker.memory_info().rss for worker in server.workers())
            print(f"{preset}: the largest worker holds {most / 1e6:.0f} MB", flush=True)


def memory(_datasets, _seeds):
    words = np.random.default_rng(0).integers(50_000, size=(100_000, 26))
    rows = (f"w{' w'.join(map(str, text))},{n % 2},s{n % 3}" for n, text in enumerate(words))
    table = "\n".join(["text,label,source", *rows])
    with serve("--workers", "1") as server, server.http() as http:
        provide(server, "pretrained")
        upload = http.post("/api/v1/datasets?kind=texts", content=table).json()
        _run(http, {"dataset": upload["id"], "models": ["mlp", *EMBEDDING_MODELS], "repeats": 1})
        states = (Path(f"/proc/{worker.pid}/status").read_text() for worker in server.workers())
        peak = max(int(re.search(r"VmHWM:\s*(\d+)", state)[1]) for state in states) * 1024
    print(f"{len(table) / 1e6:.0f} MB of texts: the worker peaks at {peak / 1e6:.0f} MB")


def _run(http, settings):
    path = "/api/v1/experiments/line/runs?wait=60"
    while (status := http.post(path, json=settings).json()["status"]) != "done":
        assert status in ("queued", "running"), status


def _processor_seconds(server):
    return sum(sum(worker.cpu_times()[:2]) for worker in server.workers())


def main():
    parts = {part.__name__: part for part in (pretraining, agreement, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    for name in given.parts:
        parts[name](
            scratch(server_settings().data_dir), range(FIRST_SEED, FIRST_SEED + given.seeds)
        )


if __name__ == "__main__":
    main()
