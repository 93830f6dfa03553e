import pytest

from shiftlab.kit.questions import Question, offered
from shiftlab.labs.registry import LABS


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_leads_with_three_or_four_questions_and_offers_each_once(lab):
    leading, others = offered(LABS[lab].questions)
    assert 3 <= len(leading) <= 4
    assert "" not in others
    ids = [one.id for group in (leading, *others.values()) for one in group]
    assert sorted(ids) == sorted(preset.id for preset in LABS[lab].presets)


def test_without_groups_the_first_four_lead():
    questions = [Question(f"Is it {number}?") for number in range(7)]
    assert offered(questions) == (questions[1:5], {"": questions[5:]})
