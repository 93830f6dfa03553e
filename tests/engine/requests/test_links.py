from urllib.parse import parse_qsl

import hypothesis
import pytest
from hypothesis import strategies as st

from shiftlab.engine.requests import links
from shiftlab.engine.requests.request import overrides, request
from shiftlab.labs.registry import LABS
from tests.labs.compute import NO_DATASETS

PRESETS = [
    pytest.param(experiment, preset.settings, id=f"{id} {preset.id}")
    for id, experiment in LABS.items()
    for preset in experiment.presets
]


def read(query, id="line"):
    return links.read(LABS[id], parse_qsl(query, keep_blank_values=True), NO_DATASETS)


def test_links_are_readable():
    settings = {"sizes": [8, 16], "clean": False, "rate": 1.0, "models": ["mlp"]}
    assert links.write(settings) == "sizes=8,16&clean=false&rate=1&models=mlp"


@pytest.mark.parametrize(("experiment", "settings"), PRESETS)
def test_a_preset_is_within_the_limits_and_survives_its_link(experiment, settings):
    params = request(experiment, settings, NO_DATASETS).params
    given, ignored = read(links.write(overrides(experiment, params, NO_DATASETS)), experiment.id)
    assert ignored == {}
    assert request(experiment, given, NO_DATASETS).params == params


def test_a_link_omits_defaults_even_those_that_depend_on_the_data_set():
    query = "dataset=moons&epsilon=0.35&repeats=3&lang=zh&key=k&view.title=Hi"
    assert read(query, "adversarial") == ({"dataset": "moons"}, {})


@pytest.mark.parametrize(
    ("part", "name"),
    [
        ("sizes=8,1", "sizes"),
        ("sizes=", "sizes"),
        ("label_noise=nan", "label_noise"),
        ('mixtures=[{"A":0.5,"C', "mixtures"),
        ('mixtures=[{"A":0.5}]', "mixtures"),
        ("train_source=Z", "train_source"),
        ("dataset=gone", "dataset"),
        ("fbclid=abc", "fbclid"),
    ],
)
def test_a_mangled_part_is_named_and_the_rest_is_kept(part, name):
    given, ignored = read(f"repeats=2&{part}&scale=probit")
    assert (given, list(ignored)) == ({"repeats": 2, "scale": "probit"}, [name])


@pytest.mark.parametrize("id", LABS)
@hypothesis.settings(max_examples=40, derandomize=True, deadline=None, database=None)
@hypothesis.given(st.data())
def test_any_link_gives_settings_that_can_run(id, data):
    names = st.sampled_from([*LABS[id].settings.model_fields, "other"])
    texts = st.text('0123456789.,-e[]{}":ABn ', max_size=8) | st.integers(0, 6000).map(str)
    pairs = data.draw(st.lists(st.tuples(names, texts), max_size=4))
    given, ignored = links.read(LABS[id], pairs, NO_DATASETS)
    assert request(LABS[id], given, NO_DATASETS).params
    assert all(ignored.values())
