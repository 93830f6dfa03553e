"""Time and memory for an uploaded table of texts, as it grows from 10,000 rows to 100,000.

    python -m benchmarks.texts

Each size gets a fresh process, which reads a made-up CSV file as an upload and then runs `line`
on it. Training sets and tests grow with the table, so no fixed size hides a cost. Times are CPU
seconds. Memory is the peak of the reading process, and of the one that trains and analyses.
The exit status is 1 if anything grows faster than the rows. Needs Linux or macOS.
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table
from threadpoolctl import threadpool_limits

from shiftlab.data.datasets import Datasets
from shiftlab.data.uploads.reading.process import stop_idle_workers
from shiftlab.engine.requests.request import request
from shiftlab.kit.analysis import analyse
from shiftlab.kit.parts import Trained
from shiftlab.labs.line.lab import LINE

ROWS = (10_000, 30_000, 100_000)
VOCABULARY, LENGTH = 50_000, 24


def write_table(path, rows):
    """Zipf's words, two of them telling the label in a way that partly depends on the source."""
    rng = np.random.default_rng(0)
    letters = np.array(list("etaoinshrdlucmfwyp"))
    words = np.array(["".join(rng.choice(letters, rng.integers(3, 9))) for _ in range(VOCABULARY)])
    weights = 1 / np.arange(1, VOCABULARY + 1)
    tokens = rng.choice(VOCABULARY, (rows, LENGTH), p=weights / weights.sum())
    labels, sources = rng.integers(2, size=(2, rows))
    tokens[:, :2] = (1000 + 500 * labels + 100 * sources)[:, None] + rng.integers(
        200, size=(rows, 2)
    )
    lines = (
        f"{' '.join(words[text])},{('bad', 'good')[label]},{('shop', 'forum')[source]}\n"
        for text, label, source in zip(tokens, labels, sources, strict=True)
    )
    path.write_text("text,label,source\n" + "".join(lines))


def peak_megabytes(who):
    return resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(path, rows):
    datasets = Datasets(path.parent / "data")
    upload, _ = datasets.upload(path.read_bytes(), "texts", path.name)
    stop_idle_workers()
    reading = resource.getrusage(resource.RUSAGE_CHILDREN)
    sizes = [rows // 100, rows // 20, rows // 4]
    settings = {"sizes": sizes, "mixture_sizes": sizes[-1:], "test_size": rows // 20}
    started = time.process_time()
    planned = request(LINE, {"dataset": upload.id, "repeats": 1, **settings}, datasets)
    content, trained = datasets.content(upload.id), []
    with threadpool_limits(1):
        for trial in planned.trials:
            outcome = LINE.training.train(trial.inputs, content)
            row = {**trial.labels, **outcome.scores, "diverged": outcome.diverged}
            trained.append(Trained(row, outcome.details))
        analyse(LINE, planned.resolved.params, trained, datasets)
    return {
        "Reading, s": reading.ru_utime + reading.ru_stime,
        "Reading, MB": peak_megabytes(resource.RUSAGE_CHILDREN),
        "Run, s": time.process_time() - started,
        "Run, MB": peak_megabytes(resource.RUSAGE_SELF),
    }


def apart(function, *args):
    """A child's peak memory starts at its parent's, so the parent does no work itself."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def main():
    results = {}
    for rows in ROWS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "texts.csv"
            apart(write_table, path, rows)
            results[rows] = apart(measure, path, rows)
    first, last, allowed = results[ROWS[0]], results[ROWS[-1]], ROWS[-1] / ROWS[0]
    growth = [last[name] / first[name] for name in first]
    table = Table("Texts", *first)
    for rows, result in results.items():
        table.add_row(f"{rows:,}", *(f"{value:.1f}" for value in result.values()))
    table.add_row(f"× {allowed:.0f}", *(f"× {factor:.1f}" for factor in growth), style="bold")
    Console().print(table)
    return int(max(growth) > allowed)


if __name__ == "__main__":
    sys.exit(main())
