import numpy as np
import pytest

from benchmarks.honesty import random_groups, uploaded
from shiftlab.labs.model_table.lab import MODEL_TABLE
from tests.labs.compute import compute


def test_a_falling_line_is_said_to_fall(datasets):
    rows = [(f"m{i}", 0.5 + 0.04 * i, 0.6 - 0.03 * i + 0.01 * (i % 2)) for i in range(10)]
    settings = uploaded(datasets, "accuracies", ["model", "id_accuracy", "ood_accuracy"], rows)
    run = compute(MODEL_TABLE, datasets, **settings)
    assert run.findings[0].startswith("The line falls")
    assert run.findings[0].endswith("better models do worse.")
    assert run.verdicts[0] == "note"


def test_a_group_beyond_the_lines_reach_needs_more_than_a_tight_cluster(datasets):
    """Four models fix the line poorly, so far away it may well miss by this much."""
    line = [(0.50, 0.30), (0.52, 0.31), (0.54, 0.35), (0.56, 0.35)]
    rows = [(f"a{i}", "old", *scores) for i, scores in enumerate(line)]
    rows += [(f"b{i}", "new", 0.9, 0.76 + i / 1000) for i in range(5)]
    header = ["model", "group", "id_accuracy", "ood_accuracy"]
    settings = uploaded(datasets, "accuracies", header, rows) | {"baseline_group": "old"}
    run = compute(MODEL_TABLE, datasets, **settings, scale="linear")
    bar = run.summary["by_mixture"]["new"]
    assert bar["low"] < 0 < 0.05 < bar["mean"]
    assert run.codes[:2] == ["table.line", "table.level"]


def test_groups_dealt_at_random_are_not_set_apart(datasets):
    run = compute(MODEL_TABLE, datasets, **random_groups(datasets, np.random.default_rng(0)))
    assert run.verdicts.count("unclear") == 4


@pytest.mark.parametrize(
    ("columns", "said"),
    [
        (["ID accuracy", "OOD accuracy"], "Accuracy on ID predicts accuracy on OOD:"),
        (["val_acc", "acc_night"], "Accuracy on val predicts accuracy on night:"),
        (["acc1", "acc5"], "Accuracy on acc1 predicts accuracy on acc5:"),
        (["Accra", "Vaccine"], "Accuracy on Accra predicts accuracy on Vaccine:"),
    ],
)
def test_a_heading_does_not_say_accuracy_twice(datasets, columns, said):
    rows = [(f"m{i}", 0.5 + 0.04 * i, 0.3 + 0.03 * i) for i in range(5)]
    settings = uploaded(datasets, "accuracies", ["model", *columns], rows, id_column=columns[0])
    run = compute(MODEL_TABLE, datasets, **settings, id_column=columns[0], ood_column=columns[1])
    assert run.findings[0].startswith(said)
