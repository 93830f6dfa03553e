import re

import pytest

from shiftlab.i18n import use_language
from shiftlab.labs.debias.lab import DEBIAS
from shiftlab.labs.debias.tasks import TASKS, WORDED
from tests.labs.compute import compute

QUICK = {"steps": 50, "repeats": 2}


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize("task", [task for task in TASKS if task not in WORDED])
def test_every_example_has_its_shortcut_marked(task, code):
    with use_language(code):
        galleries = DEBIAS.examples(compute(DEBIAS, task=task, **QUICK).result)
    for card in (card for gallery in galleries for card in gallery.cards):
        spans = [span for block in card.blocks for span in getattr(block, "spans", [])]
        assert [span.mark for span in spans].count("shortcut") == 1


def test_a_scene_shows_its_answer_and_a_hypothesis_reads_as_its_label():
    count = DEBIAS.examples(compute(DEBIAS, task="vqa", **QUICK).result)[0].cards[2]
    number = ["one", "two", "three"][len(count.blocks[0].shapes) - 1]
    assert count.title == f"Right answer: {number}"
    for card in DEBIAS.examples(compute(DEBIAS, **QUICK).result)[0].cards:
        topics = {re.search("door|lamp|cup", block.spans[-1].text)[0] for block in card.blocks}
        assert (len(topics) == 2) == card.title.endswith("neutral")
