import ast
from pathlib import Path

import pytest

from shiftlab import kit
from shiftlab.labs import shift
from shiftlab.labs.shift.lab import SHIFT
from tests.labs.compute import compute
from tests.labs.drawn import drawn

SWISS = {"dataset": "hospitals", "test_source": "switzerland"}


def headline(run):
    first = run.analysis.findings[0]
    return [one["code"].removeprefix("shift.") for one in (first, *first["args"]["also"])]


def test_the_lab_uses_only_the_public_kit_and_the_mathematics():
    public = {"kit": kit, "kit.sentences": kit.sentences}
    for path in Path(shift.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level > 1:
                names = {alias.name for alias in node.names}
                allowed = set(public[node.module].__all__) if node.module in public else {"kit"}
                assert names <= allowed or node.module.startswith("ml"), path
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("kit", "tables"):
                assert node.attr in (kit if node.value.id == "kit" else kit.tables).__all__


@pytest.mark.parametrize(
    ("kind", "amount", "mends", "does_not"),
    [
        ("covariate", 0.5, "importance", ["prior"]),
        ("label", 0.8, "prior", []),
        ("concept", 0.3, "labels", ["importance", "prior"]),
    ],
)
def test_each_kind_is_named_and_mended_by_its_own_remedy(kind, amount, mends, does_not):
    run = compute(SHIFT, **{kind: amount})
    gain = {
        remedy: run.mean("ood_accuracy", remedy=remedy) - run.mean("ood_accuracy", remedy="none")
        for remedy in [mends, *does_not]
    }
    assert (run.summary["kind"], headline(run)[-1]) == (kind, "helped")
    assert gain.pop(mends) > 0.04
    assert all(value < 0.01 for value in gain.values())
    assert ("shift.hurt" in run.codes) == (kind == "covariate")
    assert next(iter(drawn(run))) == "picture"


def test_without_labels_a_changed_rule_leaves_no_trace():
    still, turned = (compute(SHIFT, concept=c, ood_labels="hidden", repeats=1) for c in (0, 1))
    assert (turned.summary["kind"], headline(turned)) == ("unknown", ["inputs_alike", "no_labels"])
    assert (turned.rows, turned.summary) == (still.rows, still.summary)
    assert {(row["ood_accuracy"], row["diverged"]) for row in turned.rows} == {(None, False)}


def test_the_swiss_zeros_are_given_away_and_leave_no_overlap(datasets):
    run = compute(SHIFT, datasets, **SWISS, remedies=["none"])
    moved = run.summary["moved"][0]
    assert (moved["column"], moved["values"][moved["spike"]]) == ("cholesterol", "0")
    assert headline(run) == ["unknown", "changed_shares", "drop", "apart"]
    assert "“Ill” is 46% of the source and 93% of the target." in run.findings[0]
    assert run.summary["id_accuracy"] > 0.75 > 0.65 > run.summary["ood_accuracy"]


def test_a_gain_from_weights_without_overlap_is_owned_and_explained(datasets):
    run = compute(SHIFT, datasets, **SWISS, remedies=["importance"])
    weighted = run.mean("ood_accuracy", remedy="importance")
    assert weighted > run.summary["ood_accuracy"] + 0.05
    assert f"cannot be trusted to help: their {weighted:.0%} here rests on" in run.findings[0]


def test_corrected_shares_in_switzerland_only_match_calling_everyone_ill(datasets):
    run = compute(SHIFT, datasets, **SWISS, zero_as_missing=True, remedies=["prior"])
    assert run.summary["ood_accuracy"] > 0.68
    assert run.mean("ood_accuracy", remedy="prior") == pytest.approx(115 / 123, abs=0.02)
    assert "always answering “Ill” scores 93%" in run.findings[0]


def test_balanced_accuracy_shows_that_calling_everyone_ill_is_no_skill(datasets):
    run = compute(SHIFT, datasets, **SWISS, zero_as_missing=True, remedies=["prior"])
    assert run.mean("ood_balanced_accuracy", remedy="prior") < 0.65
    assert run.mean("id_balanced_accuracy", remedy="none") == pytest.approx(0.8, abs=0.05)


def test_one_source_in_both_roles_is_split_at_random(datasets):
    sources = {"train_source": "yelp", "test_source": "yelp"}
    run = compute(SHIFT, datasets, dataset="real_reviews", **sources, remedies=["none"], repeats=1)
    assert (run.summary["kind"], "halves" in headline(run)) == ("none", True)
    assert sum(run.summary["row_counts"]) <= 1000
