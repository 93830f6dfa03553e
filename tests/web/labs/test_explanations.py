"""A refused setting is explained in the labels and units of the page, and its item is named."""

import json
import re

import pytest

from shiftlab.engine.requests import links
from shiftlab.labs.registry import LABS
from tests.labs.compute import NO_DATASETS

REAL = {"dataset": "real_reviews"}
ROW = {"shift": 1, "flips": 2}


def refused(http, experiment, settings, lang="en"):
    path = f"/api/v1/experiments/{experiment}/resolve?lang={lang}"
    answer = http.post(path, content=json.dumps(settings))
    assert answer.status_code == 422, answer.text
    return answer.json()["errors"]


@pytest.mark.parametrize(
    ("experiment", "settings", "explanation", "index", "key"),
    [
        ("line", {"repeats": 0}, "“Repeats” must be a whole number from 1 to 20.", None, None),
        ("line", {"label_noise": 0.8}, "must be a number from 0% to 50%.", None, None),
        ("line", {"scale": "log"}, "must be one of “Logit”, “Probit”, “Linear”.", None, None),
        ("line", {"sizes": []}, "“Training set sizes” cannot be empty.", None, None),
        ("line", {"sizes": [*range(2, 15)]}, "can hold at most 12 items.", None, None),
        ("line", {"sizes": [8, 1]}, "must be a whole number from 2 to 50,000.", 1, None),
        ("line", {"sizes": [2048, 8, 2048]}, "2,048 is in “Training set sizes” twice.", 2, None),
        ("line", {"models": ["mlp", "mlp"]}, "“Neural network” is in", 1, None),
        ("line", {"mixtures": [{"A": 1}, {}]}, "Row 2 of “Mixtures” cannot be empty.", 1, None),
        ("line", {"mixtures": [{"A": 1}, {"A": 1.0}]}, "repeats row 1.", 1, None),
        ("line", {"mixtures": [{"C": 2}]}, "must be a number from 0% to 100%.", 0, "C"),
        ("line", {"mixtures": [{"\ud800": "x"}]}, "in row 1 of “Mixtures”", 0, "\ufffd" * 3),
        ("label-noise", {"rates": [0.07, 0.07]}, "7% is in", 1, None),
        ("label-noise", {"clean": 1}, "must be on or off.", None, None),
        (
            "augmentation",
            {"transforms": [ROW, ROW]},
            "Row 2 of “Transforms” repeats row 1",
            1,
            None,
        ),
        ("augmentation", {"transforms": [ROW | {"shift": 9}]}, "“Shift” in row 1", 0, "shift"),
        ("augmentation", {"transforms": [{"shift": 1}]}, "is missing.", 0, "flips"),
        ("augmentation", {"transforms": [ROW | {"tilt": 1}]}, "no column called tilt", 0, "tilt"),
    ],
)
def test_the_explanation_names_the_actual_problem_and_the_item(
    http, experiment, settings, explanation, index, key
):
    [error] = refused(http, experiment, settings)
    assert explanation in error["explanation"]
    assert ([error["setting"]], error["index"], error["key"]) == (list(settings), index, key)


def test_a_scripts_message_keeps_the_names_and_units_of_the_api(http):
    noise, sizes = refused(http, "line", {"label_noise": 0.8, "sizes": [8, 16, 8]})[::-1]
    assert noise["message"] == "label_noise must be a number from 0 to 0.5."
    assert sizes["message"].startswith("sizes must be a list of 1 to 12 different items")
    assert sizes["message"].endswith("sizes[2] repeats sizes[0].")


def code_names(http, experiment, text):
    """Return the names of settings and choices in `text`, unless the page's labels use them too."""
    fields = http.get(f"/api/v1/experiments/{experiment}?lang=zh").json()["schema"]["properties"]
    names, labels = {*fields, "true", "false"}, []
    for field in fields.values():
        names |= {*field.get("x-labels", {}), *field.get("items", {}).get("properties", {})}
        labels += [field["title"], *field.get("x-labels", {}).values()]
    words = set(re.findall(r"\w+", text, re.ASCII))
    return words & names - set(re.findall(r"\w+", " ".join(labels), re.ASCII))


@pytest.mark.parametrize("experiment", LABS)
def test_no_chinese_explanation_of_a_wrong_value_holds_a_code_name(http, experiment):
    for wrong in (0.5e9, -1, [], [None], [{}]):
        settings = dict.fromkeys(LABS[experiment].settings.model_fields, wrong)
        errors = refused(http, experiment, settings, "zh")
        assert len(errors) == len(settings)
        assert code_names(http, experiment, " ".join(e["explanation"] for e in errors)) == set()


@pytest.mark.parametrize(
    ("experiment", "settings", "explanation", "index"),
    [
        ("line", {"mixtures": [{"A": 1}, {"A": 0.5, "C": 0.2}]}, "100%, but sum to 70%.", 1),
        ("line", {"mixtures": [{"C": 1}, {"A": 1}, {"A": 1, "B": 0}]}, "repeats row 2.", 2),
        ("line", {"mixtures": [{"Z": 1}]}, "Row 1 of “Mixtures” names Z", 0),
        ("line", {"dataset": "0" * 32}, "Upload the file again", None),
        ("line", {"test_source": "Z"}, "“Test on” must be a source", None),
        ("line", REAL | {"sizes": [5000, 8]}, "“Training set sizes” must be at most", 0),
        ("line", REAL | {"mixture_sizes": [8, 5000]}, "“Mixture sizes” must be at most", 1),
        ("line", REAL | {"test_size": 5000}, "“Texts in each test” must be at most", None),
        ("model-table", {"dataset": "0" * 32}, "Upload the file again", None),
        ("model-table", {"baseline_group": "x"}, "must be one of “All models”", None),
        ("label-noise", {"hidden": 128, "widen": 8}, "“Hidden units” times “", None),
        ("debias", {"task": "excluder", "shared_answers": True}, "needs the task “", None),
        ("adversarial", {"train_size": 50, "labelled": 60}, "at most “Training rows”", None),
        ("adversarial", {"compare": "perturb_table"}, "must be one of “Nothing”", None),
    ],
)
def test_settings_that_do_not_fit_together_are_explained_in_the_same_way(
    http, experiment, settings, explanation, index
):
    error = refused(http, experiment, settings)[0]
    assert explanation in error["explanation"]
    assert error["index"] == index
    assert error["setting"] in error["message"]
    chinese = refused(http, experiment, settings, "zh")[0]["explanation"]
    assert code_names(http, experiment, chinese) == set()


def test_too_costly_a_run_is_explained_by_the_labels_of_its_settings(http):
    error = refused(http, "adversarial", {"repeats": 20, "updates": 3000})[0]
    assert "“Repeats”" in error["explanation"]
    assert "Lower or shorten repeats" in error["message"]


def test_a_link_explains_what_it_ignored_as_the_form_would():
    _, ignored = links.read(LABS["line"], [("unseen_share", "80")], NO_DATASETS)
    assert ignored == {
        "unseen_share": "“New words in Foodie reviews” must be a number from 0% to 100%."
    }
