"""The lesson that a shared link amounts to."""

from functools import partial
from html import unescape
from urllib.parse import urlencode

import pytest

from shiftlab.engine.requests import links
from shiftlab.errors import SettingsError
from shiftlab.labs.registry import LABS
from shiftlab.teaching.lessons.checking import check
from shiftlab.teaching.lessons.link_lesson import (
    class_lesson,
    guess_answer,
    site_lesson,
    step_source,
)
from shiftlab.teaching.lessons.markdown import line_to_html
from shiftlab.teaching.lessons.shared_link import SharedLink
from tests.labs.compute import NO_DATASETS
from tests.teaching.lessons.sample import Played, read


def pasted(url):
    source = step_source(SharedLink.read(url, LABS, NO_DATASETS))
    return source, read(f"# Mine\n\n{source}").steps[0]


@pytest.mark.parametrize("id", LABS)
def test_every_lab_and_preset_gives_a_step_that_can_be_read(id):
    for settings in [{}, *(preset.settings for preset in LABS[id].presets)]:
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


def test_a_links_guess_is_judged_alike_in_the_lab_a_class_a_site_and_a_pasted_step():
    url = "/lab/sample-size?sizes=20&repeats=1&steps=60&view.guess=1"
    link, played = SharedLink.read(url, LABS, NO_DATASETS), Played(pasted(url)[1])
    in_lab = guess_answer(played.experiment, played.run.result)
    low, high = in_lab.accepted
    for step in played.step, class_lesson(link).steps[0], site_lesson(link, []).steps[0]:
        judge = partial(check, step, played.values)
        assert judge(None).answer == in_lab.answer
        assert [n for n in range(101) if judge(n).correct] == [*range(int(low), int(high) + 1)]
