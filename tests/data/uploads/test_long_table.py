import pytest

from tests.data.uploads.files import MODELS, accepted, as_csv, asked, clean_models, refused

LONG = [(m, test, a) for m, id, ood in MODELS for test, a in (("drawings", ood), ("photos", id))]


@pytest.mark.parametrize(
    "table",
    [
        as_csv("model,dataset,acc5,acc1", ((m, t, 90.5, a) for m, t, a in LONG)),
        as_csv("net,where,how good", LONG),
        as_csv("model,test set,error", ((m, t, 100 - a) for m, t, a in LONG)),
        as_csv("模型,测试集,准确率", ((m, t, f"{a}%") for m, t, a in LONG)),
        as_csv(
            "model,task,metric,value",
            [row for m, t, a in LONG for row in ((m, t, "acc_stderr", 1.5), (m, t, "acc", a))],
        ),
        as_csv("model,dataset,accuracy,host", ((*row, f"node{n}") for n, row in enumerate(LONG))),
        as_csv(
            "Model,Tasks,Version,Filter,n-shot,Metric,Value,Stderr",
            [(m, t, 1, "none", 0, k, a, 0.01) for m, t, a in LONG for k in ("acc", "acc_norm")],
        ),
        as_csv("model,downstream_dataset,acc1,acc5", ((*row, 90.5) for row in LONG)),
        as_csv(
            "model,dataset,acc1,acc5,mean_average_precision",
            [*((*row, 90.5, "") for row in LONG), ("net-0", "boxes", "", "", 0.61)],
        ),
    ],
    ids=[
        "harness",
        "no known heading",
        "errors",
        "chinese",
        "metrics",
        "an aside",
        "lm-eval",
        "a longer heading",
        "another measure",
    ],
)
def test_a_long_table_reads_as_the_wide_one(table):
    assert accepted("accuracies", table).rows == clean_models()


def test_repeated_measurements_are_averaged_with_a_note():
    rows = ((m, t, seed, a + d) for m, t, a in LONG for seed, d in ((1, -2), (2, 0.5), (3, 1.5)))
    reading = accepted("accuracies", as_csv("model,dataset,seed,accuracy", rows))
    assert reading.rows == clean_models()
    assert any("averaged: 36 rows gave 12 accuracies" in said for said in reading.warnings)


def test_checkpoints_are_models_of_their_own_and_keep_their_group():
    rows = [("CNN", "net", m, t, a) for m, t, a in LONG]
    table = as_csv("group,model,pretrained,dataset,acc1", rows)
    expected = [(f"net / {m}", id, ood, "CNN") for m, id, ood in clean_models()]
    assert accepted("accuracies", table).rows == expected
    assert "repeats" in asked("accuracies", table, name_column="model")
    averaged = accepted("accuracies", table, name_column="model", repeats="average")
    assert (averaged.rows, averaged.warnings) == ([("net", 0.63, 0.3825, "CNN")], [])


def test_every_column_of_a_long_table_can_be_chosen():
    table = as_csv("model,where,first,second", ((m, t, 50.5, a) for m, t, a in LONG))
    chosen = {"test_set_column": "where", "accuracy_column": "second", "id_column": "drawings"}
    reading = accepted("accuracies", table, **chosen)
    assert reading.rows == [(name, ood, id) for name, id, ood in clean_models()]
    assert reading.about["shape_roles"] == {"test_set_column": "where", "accuracy_column": "second"}
    fault = refused("accuracies", table, **chosen | {"ood_column": "night"})
    assert (fault.settings, fault.members["columns"]) == (
        ["ood_column"],
        ["model", "photos", "drawings"],
    )


@pytest.mark.parametrize(
    ("header", "chosen"),
    [
        ("model,dataset,clean,corrupted", {}),
        ("model,dataset,accuracy,robust accuracy", {}),
        ("model,dataset,acc1,acc5", {"id_column": "acc1", "ood_column": "acc5"}),
        ("model,dataset,acc1,acc5", {"test_set_column": ""}),
    ],
)
def test_a_wide_table_with_a_column_of_data_sets_stays_wide(header, chosen):
    reading = accepted("accuracies", as_csv(header, ((*row, 20.5) for row in LONG)), **chosen)
    assert (len(reading.rows), reading.about["shape_roles"]) == (12, {})


def test_a_row_without_an_accuracy_is_counted():
    reading = accepted(
        "accuracies", as_csv("model,dataset,acc", [*LONG, ("net-0", "night", "failed")])
    )
    assert "Row 14 was left out: no accuracy." in reading.warnings
