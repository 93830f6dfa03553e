"""What a step shows of its run."""

import pytest

from shiftlab.i18n import use_language
from tests.teaching.lessons.sample import SAMPLE, Played, edited, line_of, read

GUESS, CHOICE, GOAL = read().steps


def names(picture):
    return [trace["name"] for trace in picture.chart.figure["data"]]


def test_a_held_back_bar_has_no_value_until_the_answer():
    played = Played(GUESS)
    before, after = played.picture(answered=False), played.picture()
    assert [(bar.value, bar.guessed) for bar in before.bars] == [(100, False), (None, True)]
    assert before.numbers == {"seen": "100%"}
    assert after.bars[1].value == played.values["fresh"]


def test_a_chart_has_only_the_named_series_under_the_steps_labels():
    played = Played(CHOICE)
    assert names(played.picture(answered=False)) == ["Seen"]
    assert names(played.picture()) == ["Seen", "Test accuracy"]
    axis = played.picture().chart.figure["layout"]["yaxis"]
    assert (axis["title"]["text"], axis["range"]) == ("Share right", [0, 1])


def test_a_series_is_found_in_any_language_and_shown_in_the_readers():
    with use_language("zh"):
        assert names(Played(CHOICE).picture()) == ["Seen", "测试准确率"]


def test_series_picked_by_their_rows_become_one_and_a_label_is_no_markup():
    link = "/lab/line?models=bow_logreg,centroid&sizes=8,64&repeats=1&mixture_sizes=8"
    source = f"# L\n## S\n```step\nlink: {link}\nseries: where baseline=true | <b>All</b>\n```"
    traces = Played(read(source).steps[0]).picture().chart.figure["data"]
    assert [trace["name"] for trace in traces] == ["&lt;b&gt;All&lt;/b&gt;"] * 2
    assert [trace.get("showlegend", True) for trace in traces] == [True, False]
    assert traces[0]["marker"]["color"] == traces[1]["marker"]["color"]


def test_a_question_that_holds_nothing_back_covers_the_whole_picture():
    played = Played(read(edited("reveal: Test", "series: Test")).steps[1])
    assert played.picture(answered=False).chart is None
    assert played.picture().chart


def test_a_gallery_has_only_the_picked_cards():
    assert [card.title for card in Played(GOAL).picture().gallery.cards] == ["The second image"]


def test_a_replay_names_the_first_row_that_passes_each_filter():
    source = edited("gallery: 1\ncard: 2 | The second image", "replay: n_train=320 | repeat=0")
    assert Played(read(source).steps[2], sizes=[20, 320]).picture().replay.rows == [1, 0]


@pytest.mark.parametrize(
    ("step", "old", "new", "said"),
    [
        (1, "chart: accuracy", "chart: accuracies", "accuracy, history"),
        (1, "series: Training accuracy", "series: Training", "Training accuracy"),
        (1, "where n_train=320", "where n_train=32", "no value for “many”"),
        (2, "gallery: 1", "gallery: 9", "1, 2, 3"),
        (2, "gallery: 1\ncard: 2 | The second image", "replay: n_train=7", "No model"),
        (2, "gallery: 1\ncard: 2 | The second image", "replay: repeat=0\npanels: gate", "train, "),
    ],
)
def test_a_mistake_that_only_a_run_shows_has_its_line_too(step, old, new, said):
    first = Played(read(edited(old, new)).steps[step]).picture().mistakes[0]
    assert first.startswith(f"Line {line_of(SAMPLE, old)}: ")
    assert said in first
