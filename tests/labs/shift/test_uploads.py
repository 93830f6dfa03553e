import numpy as np
import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.labs.shift import points
from shiftlab.labs.shift.lab import SHIFT
from tests.labs.compute import compute
from tests.labs.drawn import drawn


def run_on(folder, kind, lines):
    datasets = Datasets(folder)
    upload, _ = datasets.upload("\n".join(lines).encode(), kind)
    run = compute(SHIFT, datasets, dataset=upload.id, remedies=["prior", "labels"], repeats=1)
    return run, drawn(run)


def test_the_drop_and_the_slices_are_those_of_the_users_own_model(tmp_path):
    x, y = points.draw(800, np.random.default_rng(0))
    lines = ["a,b,plan,label,source,prediction"]
    for row, ((a, b), label) in enumerate(zip(x, y, strict=True)):
        is_new, plan = row >= 400, "pqrs"[row % 4]
        said = 1 - label if is_new and plan == "r" else label
        lines.append(f"{a},{b},{plan},{label},{'new' if is_new else 'old'},{said}")
    run, charts = run_on(tmp_path, "features", lines)
    assert (run.summary["kind"], run.summary["drop"]) == ("none", pytest.approx(0.25))
    assert "Your model's accuracy goes from 100% to 75%: a clear loss." in run.findings[0]
    assert "it may only have memorised them" in run.findings[0]
    worst = run.summary["slices"][0]
    assert (worst["column"], worst["values"], worst["accuracy"]) == ("plan", "r", [1, 0])
    assert "slices" in charts


def test_copies_of_rows_are_counted_once_and_raise_no_alarm(tmp_path):
    x, y = points.draw(300, np.random.default_rng(0))
    lines = [f"{a},{b},{y[row]},{'pq'[row % 2]}" for row, (a, b) in enumerate(x)]
    run, _charts = run_on(tmp_path, "features", ["a,b,label,source", *lines * 6])
    assert (run.summary["kind"], run.summary["row_counts"]) == ("none", [150, 150])
    assert "counted once, leaving out 1,500." in run.findings[0]


@pytest.mark.parametrize("kind", ["covariate", "label", "concept", "unknown"])
def test_new_words_new_shares_flipped_labels_and_no_labels_get_their_own_kinds(tmp_path, kind):
    rng, lines = np.random.default_rng(0), ["text,label,source"]
    for row in range(600):
        is_new = row >= 300
        label = int(rng.random() < (0.85 if is_new and kind == "label" else 0.5))
        words = [f"w{word}" for word in rng.integers(60, size=5)]
        words += [["bad", "good"][label ^ (rng.random() < 0.1)]]
        words += ["novel"] * (is_new and kind == "covariate" and rng.random() < 0.5)
        given = {"concept": 1 - label, "unknown": ""}.get(kind, label) if is_new else label
        lines.append(f"{' '.join(words)},{given},{'new' if is_new else 'old'}")
    assert run_on(tmp_path, "texts", lines)[0].summary["kind"] == kind
