import pytest

from shiftlab.errors import SettingsError
from tests.teaching.lessons.sample import Played, edited, read

GUESS = "### And of the test? `guess fresh`\n\nOnly {fresh}."


def with_written(question):
    return edited(GUESS, question).replace("reveal: fresh", "bar: fresh")


def test_a_written_question_has_a_prompt_with_numbers_and_nothing_to_check():
    step = read(with_written("### Why only {fresh}? `write`")).steps[0]
    assert (step.question, step.written) == (None, "Why only {fresh}?")
    assert "fresh" in Played(step).picture(answered=False).numbers


@pytest.mark.parametrize(
    ("question", "words"),
    [("### Why? `write`\n\nBecause.", "has no reason"), ("### Why {nothing}? `write`", "nothing")],
)
def test_a_written_questions_mistakes_are_named(question, words):
    with pytest.raises(SettingsError, match=words):
        read(with_written(question))
