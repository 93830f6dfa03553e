"""With an upload open, a lab's questions are asked of that upload wherever they can be."""

import pytest

from shiftlab.data.datasets import Datasets
from shiftlab.engine.requests.request import request
from shiftlab.errors import SettingsError
from shiftlab.labs.registry import LABS
from tests.data.uploads.files import as_csv
from tests.labs.compute import compute
from tests.messages import ROOT

# The rest are about the built-in data, as their words say.
BUILT_IN = {
    "line": {"no-new-words", "real-reviews", "pretrained-toy"},
    "adversarial": {"text", "moons", "few-digits", "all-digits", "few-labels", "swaps", "rescale"},
}
KEPT = {
    "debias": {"planted", "unaided", "audit", "validation", "worst-group"},
    "shift": {"no-labels"},
}


@pytest.fixture(scope="module")
def datasets(tmp_path_factory):
    return Datasets(tmp_path_factory.mktemp("data"))


def upload(datasets, labelled, unlabelled=()):
    rows = [
        (
            f"{place} {('poor', 'fine')[n % 2]} {n}",
            n % 2 if place in labelled else "",
            place,
        )
        for place in (*labelled, *unlabelled)
        for n in range(200)
    ]
    file, columns = as_csv("text,label,source", rows).encode(), {"source_column": "source"}
    return datasets.upload(file, "texts", "ours.csv", columns=columns)[0].id


def asked_of(dataset, lab, datasets):
    """The resolved settings of each question that the page would keep on the upload."""
    opened = {"dataset": dataset} | ({"task": "texts"} if lab.id == "debias" else {})
    own = lab.own_presets(request(lab, opened, datasets).resolved.params, datasets)
    kept = {}
    for preset in lab.presets:
        settings = own.get(preset.id, preset.settings)
        if settings is None or "dataset" in settings:
            continue
        try:
            planned = request(lab, {"dataset": dataset} | settings, datasets)
        except SettingsError:
            assert preset.id not in own
            continue
        if not settings.keys() & {*planned.resolved.unused}:
            # The page keeps a question as its heading only while its settings hold.
            assert {name: planned.params[name] for name in settings} == settings
            kept[preset.id] = planned.params
    return kept


@pytest.mark.parametrize("id", [*BUILT_IN, *KEPT])
def test_only_a_question_about_the_built_in_data_leaves_the_upload(id, datasets):
    lab, table = LABS[id], upload(datasets, ["cafe", "hotel", "shop"])
    expected = KEPT.get(id) or {preset.id for preset in lab.presets} - BUILT_IN[id]
    assert asked_of(table, lab, datasets).keys() == expected


def test_mixtures_are_made_of_the_uploads_own_sources(datasets):
    asked = asked_of(upload(datasets, ["cafe", "hotel", "shop"]), LABS["line"], datasets)
    assert asked["variety"]["mixtures"] == [{"cafe": 1}, {"cafe": 0.5, "shop": 0.5}, {"shop": 1}]
    assert asked["little-coverage"]["mixtures"][1] == {"cafe": 0.99, "hotel": 0.01}
    assert "variety" not in asked_of(upload(datasets, ["cafe", "hotel"]), LABS["line"], datasets)


@pytest.mark.parametrize("id", ["line", "shift"])
def test_an_upload_without_labels_is_asked_the_question_about_that(id, datasets):
    asked = asked_of(upload(datasets, ["cafe"], ["hotel"]), LABS[id], datasets)
    assert asked["no-labels"]["test_source"] == "hotel"


@pytest.mark.parametrize(("preset", "code"), [("dilution", "not_ood"), ("variety", "not_raised")])
def test_the_headline_on_an_upload_is_about_the_questions_mixtures(datasets, preset, code):
    lab, sample = LABS["line"], (ROOT / "static" / "samples" / "texts.csv").read_bytes()
    table = datasets.upload(sample, "texts", "sample.csv")[0].id
    small = {
        "models": ["bow_logreg", "naive_bayes"],
        "mixture_models": ["bow_logreg"],
        "repeats": 2,
    }
    run = compute(lab, datasets, **asked_of(table, lab, datasets)[preset] | small)
    assert run.codes[0] == f"line.{code}"
