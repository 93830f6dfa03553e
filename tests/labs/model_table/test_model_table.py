import json
from zipfile import ZipFile

import numpy as np
import pytest
from scipy import special, stats

from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.model_table.lab import MODEL_TABLE
from tests.labs.compute import NO_DATASETS, compute
from tests.labs.drawn import drawn, points

TABLE = """model,family,id accuracy,ood accuracy,night accuracy
<b>a</b>,<i>old,60,40,30
b,<i>old,70,52,
c,<i>old,80,61,45
d,<i>old,100,90,70
e,new,75,70,60
f,new,85,81,66
g,,50,0,20
"""


def upload(datasets, text=TABLE):
    columns = {"id_column": "id accuracy", "ood_column": "ood accuracy", "group_column": "family"}
    return datasets.upload(text.encode(), "accuracies", "mine.csv", columns=columns)[0].id


@pytest.mark.parametrize(
    ("shift", "expected"),
    [
        ("v2", [0.908, -0.477, 0.995, 0.002, 0.044]),
        ("sketch", [1.127, -2.409, 0.914, 0.076, 0.316]),
        ("r", [0.972, -1.650, 0.896, 0.104, 0.432]),
    ],
)
def test_the_imagenet_fits_match_to_three_decimals(datasets, shift, expected):
    summary = compute(MODEL_TABLE, datasets, ood_column=shift).summary
    groups = [summary["by_mixture"][group]["mean"] for group in ("extra_data", "zero_shot")]
    found = [summary["slope"], summary["intercept"], summary["r2"], *groups]
    assert [round(value, 3) for value in found] == expected


def test_the_imagenet_page_has_every_model_with_details_credits_and_caveats(datasets):
    run = compute(MODEL_TABLE, datasets, ood_column="r")
    chart = drawn(run)["scatter"]
    assert [len(trace["x"]) for trace in points(chart)] == [870, 288, 108, 121]
    assert sum(row["baseline"] for row in run.rows) == 870
    first = run.rows[0]
    assert run.summary["by_model"][first["model"]]["mean"] == first["effective_robustness"]
    clip = points(chart)[-1]
    assert run.rows[clip["meta"]["rows"][0]]["model"] in clip["text"][0]
    assert "986.7 million parameters" in clip["text"][0]
    assert "Wightman" in chart.caption
    assert "Zero-shot OpenCLIP” lies 43 points above" in run.findings[0]
    assert {"table.guessed_groups", "table.fewer_classes"} < set(run.codes)
    assert "24 to its left" in " ".join(run.findings)


@pytest.mark.parametrize(
    "settings",
    [
        *(preset.settings for preset in MODEL_TABLE.presets),
        {"scale": "probit", "id_column": "v2"},
        {"group_column": ""},
        {"baseline_group": None},
        {"ood_column": "imagenet"},
    ],
)
def test_every_imagenet_setting_plans_without_a_download_and_draws(datasets, settings):
    request(MODEL_TABLE, settings, NO_DATASETS)
    assert not NO_DATASETS.has("imagenet")
    assert "scatter" in drawn(compute(MODEL_TABLE, datasets, **settings))


def test_an_upload_offers_its_columns_and_all_its_rows_make_the_line(datasets):
    run = compute(MODEL_TABLE, datasets, dataset=upload(datasets))
    choices = run.request.resolved.choices
    assert list(choices["ood_column"]) == ["id accuracy", "ood accuracy", "night accuracy"]
    assert list(choices["baseline_group"]) == ["", "<i>old", "new"]
    x = special.logit([0.6, 0.7, 0.8, 0.9995, 0.75, 0.85, 0.5])
    y = special.logit([0.4, 0.52, 0.61, 0.9, 0.7, 0.81, 0.0005])
    assert run.summary["slope"] == pytest.approx(stats.linregress(x, y).slope)


def test_settings_are_resolved_without_the_tables_rows(datasets):
    dataset = upload(datasets, TABLE.replace("e,new", "only here,new"))
    path = datasets.uploads.folder / f"{dataset}.zip"
    with ZipFile(path) as archive:
        about = archive.read("about.json")
    with ZipFile(path, "w") as archive:
        archive.writestr("about.json", about)
    planned = request(MODEL_TABLE, {"dataset": dataset, "baseline_group": "new"}, datasets)
    assert planned.params["ood_column"] == "ood accuracy"


def test_a_baseline_group_makes_the_line_and_names_stay_text(datasets):
    run = compute(
        MODEL_TABLE, datasets, dataset=upload(datasets), baseline_group="<i>old", scale="linear"
    )
    assert [row["baseline"] for row in run.rows] == [True] * 4 + [False] * 3
    assert run.summary["by_mixture"]["new"]["mean"] == pytest.approx(0.12, abs=0.005)
    figures = json.dumps([chart.figure for chart in drawn(run).values()])
    assert "&lt;b&gt;a" in figures
    assert "<b>a" not in figures
    assert "<i>" not in figures


def test_a_model_without_the_chosen_accuracy_is_counted_and_named(datasets):
    run = compute(MODEL_TABLE, datasets, dataset=upload(datasets), ood_column="night accuracy")
    assert len(run.rows) == 6
    assert run.findings[-1].endswith("1 in all, such as b.")


def test_too_small_a_baseline_gives_no_line(datasets):
    run = compute(MODEL_TABLE, datasets, dataset=upload(datasets), baseline_group="new")
    assert run.codes == ["table.no_line"]
    assert list(drawn(run)) == ["scatter"]


def test_columns_that_never_meet_give_an_explanation(datasets):
    header = TABLE.splitlines()[0]
    dataset = upload(datasets, f"{header}\na,x,60,40,\nb,x,70,,50\nc,y,80,60,\nd,y,75,,55\n")
    run = compute(
        MODEL_TABLE,
        datasets,
        dataset=dataset,
        id_column="night accuracy",
        ood_column="ood accuracy",
    )
    assert run.codes[0] == "table.no_rows"
    assert drawn(run) == {}


def test_a_long_table_is_fitted_whole_and_drawn_in_part(datasets):
    ids = np.random.default_rng(0).uniform(50, 90, 12_000)
    rows = "".join(f"m{n},g{n % 30},{x:.2f},{x - 20:.2f},10\n" for n, x in enumerate(ids))
    run = compute(
        MODEL_TABLE, datasets, dataset=upload(datasets, f"{TABLE.splitlines()[0]}\n{rows}")
    )
    chart = drawn(run)["scatter"]
    assert len(run.rows) == 12_000
    assert len(points(chart)) == 10
    assert sum(len(trace["x"]) for trace in points(chart)) <= 5000
    assert "of the 12,000 models" in chart.caption


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"ood_column": "a"}, "v2, sketch, r"),
        ({"baseline_group": "clip"}, "zero_shot"),
        ({"dataset": "toy_reviews"}, "table of accuracies"),
    ],
)
def test_an_unknown_column_group_or_table_is_refused_with_the_choices(settings, words):
    with pytest.raises(SettingsError) as refused:
        request(MODEL_TABLE, settings, NO_DATASETS)
    assert words in refused.value.errors[next(iter(settings))]
