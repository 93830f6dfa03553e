"""A shared link as a step to paste."""

from html import unescape
from urllib.parse import urlencode

import pytest

from shiftlab.errors import SettingsError
from shiftlab.labs import links
from shiftlab.labs.registry import EXPERIMENTS
from shiftlab.lessons.markdown import line_to_html
from shiftlab.lessons.writing import step_source
from tests.labs.compute import NO_DATASETS
from tests.lessons.sample import Played, read


def pasted(url):
    source = step_source(url, EXPERIMENTS, NO_DATASETS)
    return source, read(f"# Mine\n\n{source}").steps[0]


@pytest.mark.parametrize("id", EXPERIMENTS)
def test_every_lab_and_preset_gives_a_step_that_can_be_read(id):
    for settings in [{}, *(preset.settings for preset in EXPERIMENTS[id].presets)]:
        step = pasted(f"http://class.test/lab/{id}?{links.write(settings)}")[1]
        assert step.experiment == id
        assert step.settings.keys() >= settings.keys()
        assert step.controls


def test_what_share_chose_carries_over_but_the_key_does_not():
    question = "# Why {this}, *not* `that` <b>?\n```step"
    view = {"title": "Week\n3", "question": question, "controls": "steps,nothing", "guess": 1}
    query = urlencode({f"view.{name}": value for name, value in view.items()} | {"key": "secret"})
    source, step = pasted(f"/lab/sample-size?sizes=20&repeats=1&steps=60&{query}")
    assert "secret" not in source
    assert step.title == "Week 3"
    assert unescape(line_to_html(step.text)) == question.replace("\n", " ")
    assert [control.setting for control in step.controls] == ["steps"]
    played = Played(step)
    assert played.check().answer == round(100 * played.run.mean("test_accuracy"))


def test_a_link_that_the_lab_refuses_gives_the_labs_reason():
    with pytest.raises(SettingsError, match=r"^repeats must be"):
        pasted("/lab/line?repeats=0")
